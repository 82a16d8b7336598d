"""The application: the routes, behind the guard."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse

import nextgram
from nextgram.errors import NextgramError
from nextgram.web import limits
from nextgram.web.guard import Access, Guard
from nextgram.web.jobs import Jobs
from nextgram.web.problems import in_plain_words, problem
from nextgram.web.routes import (
    chat,
    corpus,
    generation,
    keyboard,
    models,
    ngrams,
    oracle,
    page,
    predictions,
    scores,
    trends,
)
from nextgram.web.routes.shapes import Problem
from nextgram.web.shelf import Shelf
from nextgram.web.subjects import Subject
from nextgram.web.warmup import Warmer


def create_app(
    subjects: Sequence[Subject],
    access: Access | None = None,
    memory: int = limits.MEMORY,
    seconds: float | None = None,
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
    # The first request of a kind builds tables as large as the model.
    largest = max((sum(one.model.info.ngrams) for one in subjects if one.model), default=0)
    app.state.jobs = Jobs(seconds or limits.SECONDS + largest // 1_000_000)
    app.state.warmer = Warmer(app.state.shelf)

    @app.get("/api/health", tags=["Models"])
    async def health() -> dict[str, str]:
        """An empty object, for as long as the server runs."""
        return {}

    of_model = (predictions, models, generation, keyboard, chat, scores)
    for topic in (*of_model, ngrams, corpus, trends, oracle, page):
        app.include_router(topic.router)
    app.exception_handler(NextgramError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.add_middleware(predictions.Shortcut, shelf=app.state.shelf)
    app.add_middleware(Guard, access=access, jobs=app.state.jobs)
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
            app.state.shelf.memory.expire()

    current_default_thread_limiter().total_tokens = limits.THREADS
    sweeping = asyncio.create_task(sweep())
    app.state.warmer.start()
    yield
    sweeping.cancel()
    app.state.warmer.stop()


async def _refused(_: Request, error: NextgramError) -> JSONResponse:
    return problem(error)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    return problem(in_plain_words(error))
