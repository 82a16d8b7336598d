"""The application: routes behind the guard, and every user's mistake as `{"detail": "..."}`."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

import nextgram
from nextgram.errors import NextgramError
from nextgram.web import limits, notes
from nextgram.web.guard import Access, Guard
from nextgram.web.routes import (
    conversing,
    exploring,
    judging,
    models,
    page,
    playing,
    predicting,
    writing,
)
from nextgram.web.routes.shapes import Problem
from nextgram.web.shelf import Shelf
from nextgram.web.subjects import Subject
from nextgram.web.warming import Warmer

_LIGHT_THREADS = 20  # Beyond those that may be waiting for training.


def create_app(
    subjects: Sequence[Subject], access: Access | None = None, memory: int = limits.MEMORY
) -> FastAPI:
    access = access or Access()
    app = FastAPI(
        title="nextgram",
        summary="Predict, write, score and explore with n-gram language models.",
        version=nextgram.__version__,
        docs_url=None,  # Both of FastAPI's viewers load scripts from other sites.
        redoc_url=None,
        lifespan=_lifespan,
        responses={"4XX": {"model": Problem, "description": "What is wrong, in one sentence."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.shelf = Shelf(subjects, memory)
    app.state.warmer = Warmer(app.state.shelf)

    @app.get("/api/health", tags=["Models"])
    async def health() -> dict[str, str]:
        """An empty object, for as long as the server runs."""
        return {}

    for topic in (predicting, models, writing, conversing, judging, exploring, playing, page):
        app.include_router(topic.router)
    app.exception_handler(NextgramError)(_refused)
    app.exception_handler(ClientDisconnect)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.add_middleware(Guard, access=access)
    if access.origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=access.origins, allow_methods=["*"], allow_headers=["*"]
        )
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async def sweep() -> None:
        while True:
            await asyncio.sleep(60)
            app.state.shelf.store.expire()

    current_default_thread_limiter().total_tokens = limits.WAITING + _LIGHT_THREADS
    sweeping = asyncio.create_task(sweep())
    with notes.routed():
        app.state.warmer.start()
        yield
        sweeping.cancel()
        app.state.warmer.stop()


async def _refused(_: Request, error: Exception) -> JSONResponse:
    return _problem(str(error), error.status if isinstance(error, limits.Refusal) else 422)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the input, which can be huge, or impossible to encode."""
    first = error.errors()[0]
    if isinstance(error.body, bytes):
        return _problem("the body must be JSON, sent as `Content-Type: application/json`", 422)
    where = ".".join(str(part) for part in first["loc"] if part != "body")
    if first["type"] == "json_invalid" or not where:
        where = "the body"
    return _problem(f"{where:.80}: {first['msg']}", 422)


def _problem(detail: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="backslashreplace").decode()}, status)
