"""Listing, training, describing, downloading and removing models."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import Field

from nextgram.errors import InputError
from nextgram.model.model import Model
from nextgram.sources.documents import Documents
from nextgram.web import limits, notes, uploads
from nextgram.web.routes.shapes import Answer, Ask, Id, OnModel, Order, TheShelf, Tokenizer
from nextgram.web.subjects import Subject

router = APIRouter(tags=["Models"])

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


class Train(Ask):
    name: Name = "My text"
    text: str = Field(default="", max_length=limits.CORPUS_BYTES)
    files: list[File] = Field(default=[], max_length=limits.FILES)
    order: Order = 3
    tokenizer: Tokenizer = "words"
    lowercase: bool = False
    encoding: Encoding | None = None
    column: Name | None = Field(
        default=None, description="The column of a table that holds the text."
    )


class Download(OnModel):
    format: Literal["ngram", "arpa"] = "ngram"


class Card(Answer):
    id: str
    name: str
    has_text: bool = Field(description="False for a saved model.")
    order: int
    tokenizer: str
    tokens: int
    vocabulary: int
    ngrams: list[int] = Field(description="How many of each length.")
    notes: list[str] = Field(default=[], description="What was left out of the files.")


class Cards(Answer):
    models: list[Card]


@router.get("/api/models")
def list_models(shelf: TheShelf) -> Cards:
    """The models that the server started with. Visitors' own are listed nowhere."""
    return Cards(models=[_card(one, one.model) for one in shelf.served.values() if one.model])


@router.post("/api/models", status_code=201)
def train(ask: Train, shelf: TheShelf) -> Card:
    """Train a model on text or files. Only those who know its id can use it."""
    with notes.collected() as remarks, shelf.store.turn("building"):
        files = ((file.name, file.base64) for file in ask.files)
        documents, size = uploads.read_files(files, ask.encoding, ask.column)
    if ask.text:
        documents.append(Documents(ask.name, [ask.text]))
        size = uploads.check_size(size + len(ask.text.encode()))
    if not documents:
        raise InputError(
            "there is no text in the files" if ask.files else "there is no text: give text or files"
        )
    options = ask.model_dump(include={"order", "tokenizer", "lowercase"})
    subject = shelf.add(ask.name, documents, size, **options)
    model = shelf.trained(subject, subject.order, subject.tokenizer)
    return _card(subject, model).model_copy(update={"notes": remarks})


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
    folder = tempfile.TemporaryDirectory(prefix="nextgram-")
    path = os.path.join(folder.name, name)
    with shelf.store.turn("building"):
        model.save(path)
    headers = {
        "content-disposition": f'attachment; filename="{name}"',
        "content-length": str(os.path.getsize(path)),
    }

    def blocks() -> Iterator[bytes]:
        with folder, open(path, "rb") as file:
            yield from iter(partial(file.read, limits.MB), b"")

    return StreamingResponse(blocks(), headers=headers, media_type="application/octet-stream")


def _card(subject: Subject, model: Model) -> Card:
    about = model.info
    return Card(
        id=subject.id,
        name=subject.name,
        has_text=bool(subject.documents),
        order=about.order,
        tokenizer=about.tokenizer,
        tokens=about.tokens,
        vocabulary=about.vocabulary,
        ngrams=about.ngrams,
    )
