"""`Proofreader`: what users hold."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

import regex

from nextgram.errors import warn, words_of
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.proofreading import parameters, sense
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.findings import Finding, Licence, apply_fixes, word_findings
from nextgram.tasks.proofreading.grammar import Grammar, tagger_tokens
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.passage import RULES, Excerpt
from nextgram.text.casefold import fold

# A list of authors, with "et al." and addresses, is not another language.
_NOT_A_NAME = regex.compile(r"(?<![^\s\"“«(¿¡])\p{Ll}{3,}+(?![-./@]\w)|\p{Lo}")


class Proofreader:
    """Finds misspelt words, wrong words and forms, and nonsense. Threads may share it.

    model: a model of words, or its path.
    grammar: from `Grammar.train`, or its path; it adds the evidence of parts of speech.
    words: more words to accept, in any letter case.
    """

    def __init__(
        self,
        model: Model | PathLike,
        *,
        grammar: Grammar | PathLike | None = None,
        words: Iterable[str] = (),
    ) -> None:
        is_ready = grammar is None or isinstance(grammar, Grammar)
        self._grammar: Grammar | None = grammar if is_ready else Grammar.load(grammar)  # type: ignore[arg-type, assignment]
        self._accepted = _accepted(words)
        self._language = Language(model)
        self._licence = _licence(self._language)

    def __repr__(self) -> str:
        return f"<Proofreader: a model of {self._language.tokens:,} tokens>"

    def check(self, text: str) -> list[Finding]:
        """What looks wrong, in the order of the text."""
        findings: list[Finding] = []
        foreign: list[list[int]] = []
        for passage in self._language.passages(text, self._accepted):
            for start, end in map(passage.place, passage.foreign):
                if not foreign or any(map(str.isalpha, text[foreign[-1][1] : start])):
                    foreign.append([start, end])
                foreign[-1][1] = end
            if passage.blocks:
                weighed = self._weigh(text, passage)
                findings += self._word_findings(text, passage, weighed)
                findings += self._nonsense(text, passage, weighed)
        for start, end in foreign:
            if len(_NOT_A_NAME.findall(text, start, end)) > 1:
                findings.append(Finding(start, end, "foreign", text[start:end]))
        return sorted(findings, key=attrgetter("start"))

    def correct(self, text: str) -> str:
        """The text with the safe fixes made, and all else as it was."""
        findings: list[Finding] = []
        for passage in self._language.passages(text, self._accepted):
            if passage.blocks:
                findings += self._word_findings(text, passage, self._weigh(text, passage))
        return apply_fixes(text, findings)

    def acceptability(self, sentence: str) -> float:
        """How much likelier the words are in this order than in none, in log10 for each word.

        Good sentences score above 0 and nonsense below, however long they are or rare their words.
        """
        language, total, count = self._language, 0.0, 0
        for passage in language.passages(sentence, self._accepted):
            entries = passage.entries()
            fits = language.fluency.fits(entries)
            fit, words = sense.total_fit(sentence, passage, fits, language.lexicon)
            if self._grammar:
                tokens = tagger_tokens(sentence, passage, entries, language)
                fit += parameters.SENSE_OF_TAGS * self._grammar.tagger.fits([tokens])[0]
            total, count = total + fit, count + words
        return float(total / count) if count else 0.0

    def _weigh(self, text: str, passage: Excerpt) -> Weighed:
        weighed = self._language.weigh(passage)
        if self._grammar:
            return self._grammar.reweigh(text, passage, weighed, self._language)
        return weighed

    def _word_findings(self, text: str, passage: Excerpt, weighed: Weighed) -> Iterator[Finding]:
        spellings = self._language.candidates.spellings
        return word_findings(text, passage, weighed, spellings, self._licence)

    def _nonsense(self, text: str, passage: Excerpt, weighed: Weighed) -> Iterator[Finding]:
        if not self._language.is_small:
            fits = self._language.fluency.fits(weighed.entries)
            for run in sense.implausible_runs(passage, weighed.entries, fits):
                start, end = passage.place(run)
                yield Finding(start, end, "sense", text[start:end])


def _licence(language: Language) -> Licence:
    is_english = language.candidates.is_english
    if language.is_small:
        warn(
            f"the model is too small to proofread well: it has {language.tokens:,} tokens, and "
            f"judging a word by its context takes {parameters.SMALL_MODEL:,}"
            + "; only plain misspellings are fixed. builtin:english is large enough"
            * is_english
        )
    if not is_english:
        warn("there is no full dictionary for the model's language, so nothing is fixed")
        return "nothing"
    return "non-words" if language.is_small else "any"


def _accepted(words: Iterable[str]) -> frozenset[str]:
    words = words_of("words", words)
    tokens = [token for word in words for one in RULES.tokens(word) for token in one]
    return frozenset(fold(token) + ending for token in tokens for ending in ("", "'s"))
