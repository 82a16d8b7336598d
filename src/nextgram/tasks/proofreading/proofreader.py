"""`Proofreader`: what users hold."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter

from nextgram.errors import InputTypeError
from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.tasks.proofreading import sense
from nextgram.tasks.proofreading.channel import Weighed, weigh
from nextgram.tasks.proofreading.features import spellings
from nextgram.tasks.proofreading.findings import Finding, apply_fixes
from nextgram.tasks.proofreading.grammar import Grammar
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.passage import RULES, Passage, Reader
from nextgram.tasks.proofreading.verdicts import word_findings
from nextgram.text.casefold import fold

_TAG_WEIGHT = 0.5


class Proofreader:
    """Finds misspelt words, wrong words and forms, and nonsense. Threads may share it.

    grammar: from `Grammar.train` or `Grammar.load`; it adds the evidence of parts of speech.
    words: more words to accept, in any letter case.
    """

    def __init__(
        self, model: Model, *, grammar: Grammar | None = None, words: Iterable[str] = ()
    ) -> None:
        if grammar is not None and not isinstance(grammar, Grammar):
            raise InputTypeError(
                f"grammar must come from Grammar.train or load, not {grammar!r:.40}"
            )
        self._language, self._grammar = Language(model), grammar
        self._reader = Reader(self._language.proposals, _accepted(words))

    def check(self, text: str) -> list[Finding]:
        """What looks wrong, in the order of the text."""
        findings: list[Finding] = []
        for passage, weighed in self._weighed(text):
            findings += word_findings(text, passage, weighed, self._language.lexicon)
            fits = self._language.fluency.fits(weighed.entries)
            for first, last in sense.implausible_stretches(passage, weighed.entries, fits):
                start, end = passage.spans[first][0], passage.spans[last][1]
                findings.append(Finding(start, end, "sense", text[start:end]))
        return sorted(findings, key=attrgetter("start"))

    def correct(self, text: str) -> str:
        """The text with the confident fixes made, and all else as it was."""
        lexicon = self._language.lexicon
        found = (word_findings(text, *one, lexicon) for one in self._weighed(text))
        return apply_fixes(text, chain.from_iterable(found))

    def acceptability(self, sentence: str) -> float:
        """How much likelier the words are in this order than in none, in log10 for each word.

        Good sentences score above 0 and nonsense below, however long they are or rare their words.
        """
        language, total, count = self._language, 0.0, 0
        for passage in self._passages(sentence):
            entries = passage.entries()
            fits = language.fluency.fits(entries)
            fit, words = sense.total_fit(sentence, passage, fits, language.lexicon)
            if self._grammar:
                tokens = spellings(sentence, passage, entries, language)
                fit += _TAG_WEIGHT * self._grammar.tagger.fits([tokens])[0]
            total, count = total + fit, count + words
        return float(total / count) if count else 0.0

    def _passages(self, text: str) -> Iterator[Passage]:
        if not isinstance(text, str):
            raise InputTypeError(f"text must be a string, not {type(text).__name__}")
        return self._reader.passages(text)

    def _weighed(self, text: str) -> Iterator[tuple[Passage, Weighed]]:
        for passage in self._passages(text):
            checkpoint()
            if passage.blocks:
                weighed = weigh(passage, self._language.fluency)
                if self._grammar:
                    weighed = self._grammar.reweigh(text, passage, weighed, self._language)
                yield passage, weighed


def _accepted(words: Iterable[str]) -> frozenset[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputTypeError(f"words must be a list of words, not {words!r:.40}")
    tokens = [token for word in words for one in RULES.tokens(word) for token in one]
    return frozenset(fold(token) + ending for token in tokens for ending in ("", "'s"))
