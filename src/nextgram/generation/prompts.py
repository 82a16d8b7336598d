"""Reading a prompt: what it leaves to be continued, and how long it is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from nextgram.arrays import Array
from nextgram.generation.brackets import left_open
from nextgram.generation.chain import Chain
from nextgram.generation.walk import Walks
from nextgram.text import quotes
from nextgram.text.encoded import Runs
from nextgram.text.traits import JOINS, JOINS_LEFT, JOINS_RIGHT, WORD, count_words
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary

_REMEMBERED = 64  # Tokens of a prompt's last sentence; no context is longer.


@dataclass(frozen=True, eq=False)
class Opening:
    """What a draft goes on from."""

    history: Array
    """`<s>`, or `</s>` for no context at all; then the ids of the sentence so far."""
    still_open: Array = field(default_factory=lambda: np.empty(0, np.int32))
    """The quotes and brackets that the draft must close."""
    words: int = 0
    """In the history."""
    last_traits: int = 0
    after_space: bool = False
    phrases: tuple[tuple[int, ...], ...] = ()
    """Runs of ids that the draft must have."""
    asked_words: int = 0
    """In the history or the longest phrase."""

    def including(self, phrases: Iterable[Sequence[int]], chain: Chain) -> "Opening":
        runs = tuple(map(tuple, phrases))
        lengths = (count_words(chain.lexicon.length_traits[list(run)]) for run in runs)
        return replace(self, phrases=runs, asked_words=max([self.words, *lengths]))

    @property
    def fresh(self) -> bool:
        return len(self.history) == 1

    @cached_property
    def beginning(self) -> Walks:
        return Walks.of([self.history.tolist()])


@dataclass(frozen=True)
class Prompt:
    text: str
    words: int
    opening: Opening
    """For going on with its last sentence, or after it if that has ended."""
    afterwards: Opening
    """For a new sentence, should the model know no way to go on."""


@cache
def no_prompt(start: int) -> Prompt:
    """`start` is `Chain.start`."""
    opening = Opening(np.array([start], np.int32))
    return Prompt("", 0, opening, opening)


def read_prompt(chain: Chain, prompt: str | Sequence[str]) -> Prompt:
    """A text, or exactly these tokens."""
    if not len(prompt):
        return no_prompt(chain.start)
    rules, vocabulary = chain.rules, chain.vocabulary
    if not isinstance(prompt, str):
        return _of_tokens(chain, prompt)
    if written_out := rules.tokenizer.written_out(prompt):
        read = _of_tokens(chain, [MARKERS[BOS], *written_out])
        opening = replace(read.opening, after_space=prompt[-1].isspace())
        return replace(read, text=prompt, opening=opening)
    tokens = [token for sentence in rules.locate(prompt) for token in sentence]
    marked = quotes.mark_openings(prompt + "x")
    opens = [marked[token.start] in quotes.OPENING for token in tokens]
    last = rules.open_sentence(prompt) if rules.open_sentence(prompt + " ") else []
    history = [chain.start, *(_id_in_any_case(vocabulary, token) for token in last)]
    return _prompt(chain, prompt, [token.text for token in tokens], opens, history)


def _of_tokens(chain: Chain, tokens: Sequence[str]) -> Prompt:
    own = [token for token in tokens if token not in MARKERS[BOS:]]
    runs = Runs.of([own])
    traits = chain.rules.tokenizer.traits_in_order(runs.vocabulary, np.append(runs.ids, EOS))
    ids = [EOS, *chain.rules.tokenizer.ids(chain.vocabulary, tokens)]
    start = max(at for at, id in enumerate(ids) if id in (BOS, EOS))
    history = [chain.start if start else EOS, *ids[start + 1 :]]
    opens = (traits & JOINS == JOINS_RIGHT).tolist()[:-1]
    return _prompt(chain, chain.detokenize(own), own, opens, history)


def _prompt(
    chain: Chain, text: str, tokens: list[str], opens: list[bool], history: list[int]
) -> Prompt:
    runs, lexicon = Runs.of([tokens]), chain.lexicon
    traits = chain.rules.tokenizer.traits(runs.vocabulary)[runs.ids]
    words = count_words(traits | np.uint8(WORD * (not lexicon.parts_words)))
    ids = np.array([BOS, *chain.vocabulary.ids(tokens)], np.int32)
    still_open = left_open(chain.tokens, ids[1:], opens, chain.spacing.lone_quotes(ids)[1:])
    afterwards = Opening(np.array([chain.start], np.int32), still_open)
    if len(history) == 1:
        return Prompt(text, words, afterwards, afterwards)
    if (
        tokens[-1] in quotes.STRAIGHT + tuple("".join(quotes.GUILLEMETS))
        and traits[-1] & JOINS != JOINS
    ):
        is_open = opens[-1] or (tokens[-1] not in quotes.STRAIGHT and ids[-1] in still_open)
        traits[-1] = JOINS_RIGHT if is_open else JOINS_LEFT
    kept = np.array(
        history if len(history) <= _REMEMBERED else [EOS, *history[-_REMEMBERED:]], np.int32
    )
    given = count_words(lexicon.length_traits[kept])
    opening = Opening(kept, still_open, given, int(traits[-1]), text[-1:].isspace(), (), given)
    return Prompt(text, words, opening, afterwards)


def _id_in_any_case(vocabulary: Vocabulary, token: str) -> int:
    forms = (token, token.lower(), token.capitalize(), token.upper())
    return next(filter(None, map(vocabulary.id, forms)), UNK)
