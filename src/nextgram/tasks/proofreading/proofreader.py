"""`Proofreader`: what users hold."""

from collections.abc import Iterable, Iterator

from nextgram.errors import InputError, InputTypeError
from nextgram.model.model import Model
from nextgram.tasks.proofreading import sense
from nextgram.tasks.proofreading.findings import Finding, apply_fixes
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.proofreading.lexicon import Lexicon
from nextgram.tasks.proofreading.passage import RULES, Passage, Reader
from nextgram.tasks.proofreading.proposals import Proposals
from nextgram.tasks.proofreading.verdicts import word_findings
from nextgram.tasks.proofreading.weighing import weigh


class Proofreader:
    """Finds misspelt words, wrong words and forms, and nonsense. Threads may share it.

    words: more words to accept, in any letter case.
    """

    def __init__(self, model: Model, *, words: Iterable[str] = ()) -> None:
        if not isinstance(model, Model):
            raise InputTypeError(f"Proofreader takes a model from train or load, not {model!r:.40}")
        tokenizer = model.rules.tokenizer.name
        if tokenizer not in ("words", "whitespace", "sequences"):
            raise InputError(
                f"proofreading needs a model of words, and this one has {tokenizer} tokens; "
                "train it with the default tokenizer"
            )
        self._lexicon = Lexicon(model)
        self._fluency = Fluency(model, self._lexicon)
        self._proposals = Proposals(self._lexicon, self._fluency)
        self._reader = Reader(self._proposals, _accepted(words))

    def check(self, text: str) -> list[Finding]:
        """What looks wrong, in the order of the text."""
        findings = [one for part in self._passages(text) for one in self._findings(text, part)]
        return sorted(findings, key=lambda finding: finding.start)

    def correct(self, text: str) -> str:
        """The text with the confident fixes made, and all else as it was."""
        return apply_fixes(text, self.check(text))

    def acceptability(self, sentence: str) -> float:
        """How much likelier the words are in this order than in none, in log10 for each word.

        Good sentences score above 0 and nonsense below, however long they are or rare their words.
        """
        total = count = 0.0
        for passage in self._passages(sentence):
            fits = self._fluency.fits(passage.entries())
            fit, words = sense.total_fit(sentence, passage, fits, self._lexicon)
            total, count = total + fit, count + words
        return float(total / count) if count else 0.0

    def _passages(self, text: str) -> Iterator[Passage]:
        if not isinstance(text, str):
            raise InputTypeError(f"text must be a string, not {type(text).__name__}")
        return self._reader.passages(text)

    def _findings(self, text: str, passage: Passage) -> Iterator[Finding]:
        if not passage.blocks:
            return
        weighed = weigh(passage, self._fluency)
        entries = weighed.entries
        yield from word_findings(text, passage, weighed, self._lexicon)
        for first, last in sense.implausible_stretches(entries, self._fluency.fits(entries)):
            start, end = passage.spans[first][0], passage.spans[last][1]
            yield Finding(start, end, "sense", text[start:end])


def _accepted(words: Iterable[str]) -> frozenset[str]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputTypeError(f"words must be a list of words, not {words!r:.40}")
    tokens = [token for word in words for one in RULES.tokens(word) for token in one]
    return frozenset(token.lower() + ending for token in tokens for ending in ("", "'s"))
