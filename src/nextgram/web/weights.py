"""The bytes that each thing is charged in `VisitorMemory`, by estimates that lean high.

They include what is built on first use, and were taken with tracemalloc on novels.
"""

from collections.abc import Iterable

from nextgram.index.index import Index
from nextgram.model.model import Model
from nextgram.sources.documents import Documents
from nextgram.web.limits import LEARNED, MB
from nextgram.web.subjects import Subject

SESSION = 4 * LEARNED
BELONGING, LEARNER = MB, 6 * MB
"""A session's chat, keyboard or game; and one that has learned words."""
_NGRAM, _WORD, _CELL = 14, 300, 100


def of_text(documents: Iterable[Documents], size: int) -> int:
    cells = sum(len(block.texts) * (1 + len(block.metadata)) for block in documents)
    return 2 * size + _CELL * cells + MB // 10


def of_training(subject: Subject, order: int, tokenizer: str) -> int:
    """Known before the work starts: the table, if no n-gram were to repeat."""
    tokens = subject.characters // (4 if tokenizer in ("words", "whitespace") else 1)
    return tokens * order * _NGRAM


def of_model(model: Model) -> int:
    """Writing backwards doubles the table, and suggestions add tables of word classes."""
    words = len(model.vocabulary)
    return 2 * model.info.bytes + _WORD * words + min(5_000 * words, 60 * MB)


def of_proofreader(model: Model) -> int:
    words = len(model.vocabulary)
    return model.info.bytes + _WORD * words + min(5_000 * words, 120 * MB)


def of_index(index: Index) -> int:
    return len(index.collection.text) + 16 * index.tokens + _WORD * len(index.vocabulary)
