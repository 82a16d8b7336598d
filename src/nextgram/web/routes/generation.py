"""Generating text, whole or a token at a time."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from nextgram.errors import InputError
from nextgram.model.model import Model
from nextgram.text.vocabulary import BOS, EOS, MARKERS
from nextgram.web import limits
from nextgram.web.routes.shapes import (
    K,
    Noted,
    OnModel,
    Phrase,
    Prediction,
    Rows,
    Seed,
    TheShelf,
    Token,
)

router = APIRouter(tags=["Write"])

_SENTENCE_WORDS = 50  # What a sentence counts for against the limit.

Length = Annotated[int, Field(ge=1, le=limits.WORDS)]


class Draw(OnModel):
    prompt: Phrase = ""
    seed: Seed | None = None
    temperature: float = Field(default=1.0, ge=0, le=100)
    top_k: K | None = None
    top_p: float | None = Field(default=None, gt=0, le=1)


class Generate(Draw):
    """The options mean what they do in `Model.generate`."""

    count: int = Field(default=1, ge=1, le=100)
    sentences: Length | None = None
    words: Length | None = None
    min_words: Length | None = None
    max_words: Length | None = None
    max_chars: int | None = Field(default=None, ge=1, le=limits.TEXT)
    include: list[Phrase] = Field(default=[], max_length=5)
    avoid: list[Phrase] = Field(default=[], max_length=100)
    novel: bool | None = None


class Generated(Noted):
    texts: list[str]


class TakeStep(Draw):
    tokens: list[Token] = Field(
        default=[], max_length=limits.K, description="Chosen since the prompt."
    )
    k: Rows = 8


class Drawn(Prediction):
    rank: int = Field(description="Its place among all the candidates, from 0.")
    point: float = Field(description="The random number: candidates share out 0 to 1 in order.")


class Stepped(Noted):
    text: str = Field(description="The prompt and the tokens, as text.")
    tokens: list[str] = Field(description="The same as tokens, with sentence markers.")
    context: int = Field(description="How many of the last tokens the candidates depend on.")
    candidates: list[Prediction]
    others: int = Field(description="How many candidates there are beyond `k`.")
    others_probability: float
    drawn: Drawn | None = Field(description="Null if nothing can follow.")


@router.post("/api/generate")
def generate(ask: Generate, shelf: TheShelf) -> Generated:
    """Texts that continue the prompt."""
    _check_length(ask)
    model = shelf.model(ask)
    options = ask.model_dump(exclude={"prompt", "count", *OnModel.model_fields})
    return Generated(texts=model.generate_many(ask.count, ask.prompt, **options))


@router.post("/api/step")
def step(ask: TakeStep, shelf: TheShelf) -> Stepped:
    """One step of generation laid open: the context, the candidates and a draw among them."""
    model = shelf.model(ask)
    sentences = _sentences(model, ask.prompt, ask.tokens)
    opening = [MARKERS[BOS]] * model.boundaries
    choices, context, point, rank = model.step(
        [*opening, *sentences[-1]],
        seed=ask.seed,
        temperature=ask.temperature,
        top_k=ask.top_k,
        top_p=ask.top_p,
    )
    marked = [token for one in sentences for token in (*opening, *one, MARKERS[EOS])]
    return Stepped(
        text=" ".join(map(model.detokenize, sentences)).strip(),
        tokens=marked[:-1],
        context=context,
        candidates=list(map(Prediction.model_validate, choices[: ask.k])),
        others=len(choices[ask.k :]),
        others_probability=sum(choice.probability for choice in choices[ask.k :]),
        drawn=None if rank is None else Drawn(**choices[rank]._asdict(), rank=rank, point=point),
    )


def _check_length(ask: Generate) -> None:
    usual = max(_SENTENCE_WORDS * (ask.sentences or 1), ask.min_words or 0)
    if ask.count * (ask.words or usual) > limits.WORDS:
        raise InputError(
            f"one request writes at most {limits.WORDS:,} words, "
            f"where a sentence counts for {_SENTENCE_WORDS}"
        )


def _sentences(model: Model, prompt: str, chosen: list[str]) -> list[list[str]]:
    """The tokens of each sentence so far. The last one is still open, and may be empty."""
    last, sentences = model.rules.open_sentence(prompt), model.rules.tokens(prompt)
    sentences = [*(sentences[:-1] if last else sentences), last]
    for token in chosen:
        if token == MARKERS[EOS]:
            sentences.append([])
        else:
            sentences[-1].append(token)
    return sentences
