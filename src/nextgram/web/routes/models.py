"""Listing, training, describing, downloading and removing models."""

import asyncio
import os
import shutil
import tempfile
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal, get_args

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from nextgram.errors import InputError, option
from nextgram.model.builtin import ENGLISH, has_english
from nextgram.model.model import Model
from nextgram.model.recipe import DEFAULT_ORDER, DEFAULT_ORDER_OF_WORDS
from nextgram.model.train import READING
from nextgram.sources import ReadAs
from nextgram.text.vocabulary import MARKERS
from nextgram.web import limits, notes, scratch
from nextgram.web.routes.shapes import Answer, Ask, Id, Noted, OnModel, Order, TheShelf, Tokenizer
from nextgram.web.subjects import Subject
from nextgram.web.uploads import Upload

router = APIRouter(tags=["Models"])

_TRAINING = {"order", "tokenizer", "split", "lowercase"}

Name = Annotated[str, Field(min_length=1, max_length=255)]
Encoding = Literal[
    "utf-8",
    "latin-1",
    "cp1250",
    "cp1251",
    "cp1252",
    "mac-roman",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5",
    "shift-jis",
    "euc-kr",
]


class File(Ask):
    name: Name = Field(description="A label, whose extension tells the format. It is not opened.")
    base64: str = Field(max_length=limits.UPLOAD_BYTES)
    encoding: Encoding | None = Field(default=None, description="In place of the one for all.")


class Train(Ask):
    """The options mean what they do in `nextgram.train`."""

    name: Name = "My text"
    text: str = Field(default="", max_length=limits.CORPUS_BYTES)
    files: list[File] = Field(
        default=[], max_length=limits.FILES, description="Texts, or one saved model."
    )
    order: Order | None = Field(default=None, description="By default 4 for words, or else 3.")
    tokenizer: Tokenizer = "words"
    split: Literal["auto", "sentences", "lines", "none"] = "auto"
    lowercase: bool = False
    encoding: Encoding | None = None
    column: Name | None = Field(
        default=None, description="The column of a table that holds the text."
    )
    date: Name | None = Field(default=None, description="The column that dates it, for trends.")
    where: dict[Name, list[Name]] | None = None
    header: bool | None = None
    read_as: ReadAs | None = None
    keep_licence: bool = False


class Download(OnModel):
    format: Literal["ngram", "arpa"] = "ngram"


class Card(Noted):
    id: str
    name: str
    has_text: bool = Field(description="False for a saved model.")
    order: int
    tokenizer: str
    tokens: int
    vocabulary: int
    distinct: int = Field(description="The vocabulary without its three markers.")
    ngrams: list[int] = Field(description="How many of each length.")
    columns: list[str] = Field(description="Those of its tables, besides the text.")


class Cards(Answer):
    models: list[Card]


class Offer(Answer):
    encodings: list[str]
    formats: list[str] = Field(description="For `read_as`.")
    limits: dict[str, int]
    builtin: list[str] = Field(description="More ids for `model`. Each is loaded when first used.")


@router.get("/api/models")
def list_models(shelf: TheShelf) -> Cards:
    """The models that the server started with. Visitors' own are listed nowhere."""
    return Cards(models=[_card(one, one.model) for one in shelf.served.values() if one.model])


@router.get("/api/options")
def options(shelf: TheShelf) -> Offer:
    """What this server takes."""
    names = ("CORPUS_BYTES", "TEXT", "PHRASE", "ORDER", "ROWS", "PRESSES")
    return Offer(
        encodings=list(get_args(Encoding)),
        formats=list(get_args(ReadAs)),
        limits={name.lower(): getattr(limits, name) for name in names},
        builtin=[ENGLISH] if has_english() and ENGLISH not in shelf.served else [],
    )


@router.post("/api/models", status_code=201)
def train(ask: Train, shelf: TheShelf) -> Card:
    """Train a model on text or files, or take a saved one. Only its id leads to it."""
    upload, reading = Upload(), ask.model_dump(include=set(READING))
    with shelf.building(), notes.collected() as remarks:
        for file in ask.files:
            encoding = file.encoding or ask.encoding
            upload.add_file(file.name, file.base64, reading | {"encoding": encoding})
        if ask.text:
            upload.add_text(ask.name, ask.text, ask.keep_licence)
    subject = _subject(ask, upload)
    subject.notes += remarks
    shelf.add(subject, upload.size)
    return _card(subject, shelf.trained(subject, subject.order, subject.tokenizer))


def _subject(ask: Train, upload: Upload) -> Subject:
    if upload.models:
        if upload.documents or len(upload.models) > 1:
            raise InputError("a saved model must be added on its own, without other files or text")
        subject = Subject.saved(ask.name, upload.models[0])
        for name, value in ask.model_dump(exclude_unset=True, include=_TRAINING).items():
            if value != getattr(upload.models[0].info, name):
                subject.notes.append(f"a saved model stays as it is, so {option(name)} is not used")
        return subject
    if not upload.documents:
        raise InputError(
            "there is no text in the files" if ask.files else "there is no text: give text or files"
        )
    training = ask.model_dump(include=_TRAINING)
    usual = DEFAULT_ORDER_OF_WORDS if ask.tokenizer == "words" else DEFAULT_ORDER
    training["order"] = ask.order or usual
    subject = Subject("", ask.name, upload.documents, training, date=ask.date)
    if ask.date and ask.date.casefold() not in map(str.casefold, subject.columns):
        others = ", ".join(subject.columns) or "none"
        raise InputError(
            f"{option('date')}: there is no column {ask.date!r}; the others are: {others}"
        )
    return subject


@router.delete("/api/models/{id}", status_code=204)
def remove(id: Id, shelf: TheShelf) -> None:
    """Drop a visitor's text, and all that was made from it."""
    shelf.remove(id)


@router.post("/api/info")
def info(ask: OnModel, shelf: TheShelf) -> Card:
    """Describe a model. With another order or tokenizer, this trains it."""
    return _card(shelf.subject(ask.model), shelf.model(ask))


@router.post(
    "/api/download",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def download(ask: Download, shelf: TheShelf) -> StreamingResponse:
    """The file of a model that this server trained."""
    if not shelf.subject(ask.model).documents:
        raise InputError("only a model that was trained here can be downloaded")
    model, name = shelf.model(ask), f"model.{ask.format}"
    with shelf.building(), scratch.folder() as folder:
        model.save(path := os.path.join(folder, name))
        return _Attachment(path)


class _Attachment(StreamingResponse):
    """A copy of a file. It has no name on disk, and goes however its sending ends."""

    def __init__(self, path: str) -> None:
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        with open(path, "rb") as file:
            shutil.copyfileobj(file, self._copy)
        headers = {
            "content-disposition": f'attachment; filename="{os.path.basename(path)}"',
            "content-length": str(self._copy.tell()),
        }
        self._copy.seek(0)
        blocks = iter(partial(self._copy.read, limits.SLOWEST * limits.STALL_SECONDS), b"")
        super().__init__(blocks, headers=headers, media_type="application/octet-stream")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            await asyncio.wait_for(send(message), 3 * limits.STALL_SECONDS)

        with self._copy, suppress(TimeoutError, ClientDisconnect):
            await super().__call__(scope, receive, send_in_time)


def _card(subject: Subject, model: Model) -> Card:
    about = model.info
    remarks = subject.notes + subject.training_notes.get((about.order, about.tokenizer), [])
    return Card(
        id=subject.id,
        name=subject.name,
        has_text=bool(subject.documents),
        order=about.order,
        tokenizer=about.tokenizer,
        tokens=about.tokens,
        vocabulary=about.vocabulary,
        distinct=about.vocabulary - len(MARKERS),
        ngrams=about.ngrams,
        columns=subject.columns,
        notes=list(map(notes.spelled, remarks)),
    )
