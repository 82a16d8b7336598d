"""Scoring text, token by token or in bulk, and proofreading it."""

from math import log2

from fastapi import APIRouter
from pydantic import Field

from nextgram.text.vocabulary import BOS, EOS, MARKERS
from nextgram.web import limits
from nextgram.web.routes.shapes import Answer, Finite, Noted, OnModel, Span, Text, TheShelf

router = APIRouter(tags=["Score"])


class OneText(OnModel):
    text: Text


class ManyTexts(OnModel):
    texts: list[Text] = Field(max_length=limits.BATCH)


class Score(Answer):
    log10: Finite
    perplexity: Finite
    tokens: int
    unknown: int


class Scores(Noted):
    scores: list[Score]
    total: Score


class TokenScore(Span):
    token: str
    log10: Finite
    probability: float
    bits: Finite = Field(description="The surprise; null where the probability is 0.")
    unknown: bool
    ngram: list[str] = Field(description="The longest one that ends here and that the model has.")


class Explained(Noted):
    tokens: list[TokenScore]
    total: Score


class Finding(Span):
    kind: str
    message: str
    text: str
    suggestions: list[str]
    confidence: float
    is_confident: bool


class Findings(Noted):
    findings: list[Finding]


@router.post("/api/score")
def score(ask: ManyTexts, shelf: TheShelf) -> Scores:
    """The log probability and perplexity of each text, and of all together."""
    scores = shelf.model(ask).score_many(ask.texts, threads=1)
    return Scores.model_validate({"scores": list(scores), "total": scores.total})


@router.post("/api/explain")
def explain(ask: OneText, shelf: TheShelf) -> Explained:
    """The score of each token, with the n-gram behind it."""
    model, tokens = shelf.model(ask), []
    sentence = [MARKERS[BOS]]
    for one in model.explain(ask.text):
        sentence.append(one.token)
        worked = {"probability": 10**one.log10, "bits": -one.log10 * log2(10)}
        tokens.append(one._asdict() | worked | {"ngram": sentence[-one.length :]})
        if one.token == MARKERS[EOS]:
            sentence = [MARKERS[BOS]]
    return Explained.model_validate({"tokens": tokens, "total": model.score(ask.text)})


@router.post("/api/check")
def check(ask: OneText, shelf: TheShelf) -> Findings:
    """Misspelt words, wrong words and nonsense, with what might stand there instead."""
    reader = shelf.proofreader(ask)
    return Findings.model_validate({"findings": reader.check(ask.text)})
