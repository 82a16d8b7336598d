"""From a request to texts: a prompt, then as many sentences or words as were asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from random import Random
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import find_contexts
from nextgram.backoff.score import Prediction
from nextgram.errors import GenerationError, InputError, option, warn
from nextgram.generation.chain import Chain
from nextgram.generation.constraints import Bans, phrases_to_include
from nextgram.generation.drafts import LONGEST, Drafter, Sentence
from nextgram.generation.options import Request
from nextgram.generation.prompts import Opening, Prompt, no_prompt, read_prompt
from nextgram.generation.sample import BANNED, candidates
from nextgram.generation.walk import Room
from nextgram.text.traits import count_words
from nextgram.text.vocabulary import EOS

_POLISHED = 2000  # Sentences. A longer text is wanted for its bulk, and is only checked for copies.
_RETRY_WORK = 2_000_000
DEFAULT_WORDS = 50  # For a model whose text has no ends.


def write(chain: Chain, prompt: str | Sequence[str], count: int, request: Request) -> list[str]:
    if request.novel and not chain.knows_its_text:
        raise GenerationError(
            "this model does not know its training text, "
            f"so {option('novel', 'True')} cannot be checked"
        )
    drafter = Drafter(chain, request)
    writer = _Writer(drafter, read_prompt(chain, prompt))
    texts = writer.texts(count)
    if drafter.settled_for_copies and not writer.circled:
        warn(
            "found nothing new to say, so some text is copied from the training text; use more text"
        )
    return texts


def sentences_around(
    chain: Chain, phrases: Sequence[Sequence[int]], count: int, seed: int, said: Iterable[str]
) -> tuple[list[str], bool]:
    drafter = Drafter(chain, Request(seed=seed), said)
    opening = no_prompt(chain.start).opening.including(phrases, chain)
    room = Room(1, LONGEST // 2, cut=True) if chain.endless else Room()
    found = drafter.offer(opening, room, count)
    return [text for text, _ in found], drafter.settled_for_copies


class Step(NamedTuple):
    """One draw of the chain, laid open."""

    choices: list[Prediction]
    """Every token that may come next, likeliest first."""
    context: int
    """How many of the last tokens they depend on."""
    point: float
    """The random number. The choices share out 0 to 1 in their order."""
    rank: int | None
    """The place of the drawn token in `choices`; None if nothing can follow."""

    def __repr__(self) -> str:
        drawn = None if self.rank is None else self.choices[self.rank].token
        return f"<Step: {drawn!r} of {len(self.choices):,} choices after {self.context} tokens>"


def take_step(chain: Chain, history: Array, request: Request) -> Step:
    levels, style = chain.trie.levels, request.style(chain.trie.has_counts, chain.normalised)
    bans = Bans.of(chain, request.avoid)
    if len(bans.phrases):
        raise InputError(f"in a single step, {option('avoid')} takes single tokens, not phrases")
    words, chances, context = candidates(levels, find_contexts(levels, history), bans.flags, style)
    order, tokens = np.lexsort((words, -chances)), chain.vocabulary.tokens
    words, chances = words[order], chances[order]
    choices = list(map(Prediction, map(tokens.__getitem__, words.tolist()), chances.tolist()))
    point = Random(request.seed).random()
    rank = int(np.searchsorted(chances.cumsum()[:-1], point, "right")) if choices else None
    return Step(choices, context, point, rank)


class _Writer:
    def __init__(self, drafter: Drafter, prompt: Prompt) -> None:
        self.drafter, self.chain, self.request = drafter, drafter.chain, drafter.request
        self.prompt, self.opening, self.afterwards = prompt, prompt.opening, prompt.afterwards
        self.fresh = no_prompt(self.chain.start).opening
        self.circled = False
        self.phrases: dict[str, tuple[int, ...]] = {}
        if self.request.include:
            self.phrases = phrases_to_include(self.chain, self.request, prompt.text)
            self.opening, self.afterwards = map(self._steered, (self.opening, self.afterwards))

    def _steered(self, opening: Opening) -> Opening:
        return opening.including(self.phrases.values(), self.chain)

    def _refuse_the_impossible(self) -> None:
        request, bans = self.request, self.drafter.walker.bans
        words, characters = self.prompt.words, len(self.prompt.text)
        for text, ids in self.phrases.items():
            if (bans.flags[list(ids)] & BANNED).any() or bans.found_in(text):
                raise GenerationError(f"cannot include {text!r} and avoid it, or a part of it")
            words += count_words(self.chain.lexicon.length_traits[list(ids)])
            characters += len(text)
        given = " with ".join(
            ["the prompt"] * bool(self.prompt.text) + ["include"] * bool(self.phrases)
        )
        most = request.words or request.max_words
        if most is not None and words > most:
            raise GenerationError(f"{given} has {words} words, more than the {most} allowed")
        if request.max_chars is not None and characters + (not self.phrases) > request.max_chars:
            raise GenerationError(
                f"{given} leaves no room within {option('max_chars')} ({request.max_chars})"
            )

    def texts(self, count: int) -> list[str]:
        request, prompt = self.request, self.prompt
        if prompt.text or self.phrases:
            self._refuse_the_impossible()
        if (request.sentences or 1) > _POLISHED or (request.words or 0) > 20 * _POLISHED:
            self.drafter.polishes = False
        if request.words:
            return [self._exactly(request.words) for _ in range(count)]
        if not self.chain.endless:
            texts = self._sentences(count)
            if texts is not None:
                return texts
            if not self._may_cut():
                raise self._failure()
        words = DEFAULT_WORDS + prompt.words * (prompt.words >= DEFAULT_WORDS)
        words = max(words * (request.sentences or 1), request.min_words or 0)
        return [self._at_most(min(words, request.max_words or words)) for _ in range(count)]

    def _may_cut(self) -> bool:
        """With no sentence in reach: stop in mid-sentence, unless limits are to blame."""
        if self.chain.rules.split == "none":
            return True
        request = self.request
        limited = request.min_words or request.max_words or request.max_chars or request.include
        if limited or (request.avoid and not request.greedy):
            return False
        self.circled = True
        warn("the text went round in circles without ending, so it is cut short")
        return True

    def _demands(self) -> str:
        names = ("min_words", "max_words", "max_chars", "include", "avoid")
        given = {name: getattr(self.request, name) for name in names}
        return ", ".join(f"{option(name)}={value!r:.60}" for name, value in given.items() if value)

    def _failure(self) -> GenerationError:
        if not self._demands() and self.drafter.walker.style["listed"][0]:
            return GenerationError(
                "the likeliest tokens go round in circles of punctuation without a word; "
                f"raise temperature, {option('top_k')} or {option('top_p')}"
            )
        if not self._demands():
            return GenerationError("the model has nothing to write: it knows no words")
        after = " after the prompt" * bool(self.prompt.text)
        return GenerationError(
            f"found no sentence{after} that meets {self._demands()}; ask for less"
        )

    def _first(self, room: Room, count: int) -> list[Sentence] | None:
        """The prompt with its sentence finished, or with a new one if it cannot go on."""
        prompt = self.prompt
        if not prompt.opening.fresh:
            found = self.drafter.take(self.opening, room, count)
            if found is not None:
                return [(prompt.text + text, prompt.words + words) for text, words in found]
            if self.drafter.take(prompt.opening, Room(cut=True, max_words=1), 1):
                return None
        lead = prompt.text + self.chain.separator * (prompt.text[-1:].strip() != "")
        chars = room.max_chars and room.max_chars - (len(lead) - len(prompt.text))
        room = room._replace(min_words=max(room.min_words, 1), max_chars=chars)
        found = self._anew(self.afterwards, room, count)
        if found is None or not lead:
            return found
        return [(lead + text, prompt.words + words) for text, words in found]

    def _anew(self, opening: Opening, room: Room, count: int) -> list[Sentence] | None:
        found = self.drafter.take(opening, room, count)
        if found is None and self.chain.endless:  # Its one first word may be avoided.
            anywhere = replace(opening, history=np.array([EOS], np.int32))
            found = self.drafter.take(anywhere, room, count)
        return found

    def _room(self, characters: int, words: int, left: int) -> Room:
        """An even share of the limits, with `left` sentences to go."""
        request = self.request
        least = -(-max((request.min_words or 0) - words, 0) // left)
        most = request.max_words and max((request.max_words - words) // left, least)
        chars = request.max_chars and (request.max_chars - characters) // left
        return Room(least, most, chars)

    def _sentences(self, count: int) -> list[str] | None:
        wanted = self.request.sentences or 1
        firsts = self._first(self._room(len(self.prompt.text), self.prompt.words, wanted), count)
        if firsts is None:
            return None
        if wanted == 1:
            return [text for text, _ in firsts]
        texts = [self._followed(first, wanted - 1) for first in firsts]
        return None if None in texts else list(filter(None, texts))

    def _followed(self, first: Sentence, left: int) -> str | None:
        """With `left` more sentences. They come half at a time, as limits are shared out anew."""
        separator, pieces = self.chain.separator, [first[0]]
        characters, words = len(first[0]), first[1]
        while left:
            room = self._room(characters + left * len(separator), words, left)
            room = room._replace(min_words=room.min_words or 1)
            found = self.drafter.take(self.fresh, room, (left + 1) // 2)
            if found is None:
                return None
            pieces += [text for text, _ in found]
            characters += sum(len(separator) + len(text) for text, _ in found)
            words, left = words + sum(more for _, more in found), left - len(found)
        return separator.join(pieces)

    def _run_on(self, total: int) -> str:
        """Exactly `total` words, across sentence ends."""
        if total == self.prompt.words:
            return self.prompt.text
        # Far from the end, whole sentences are taken, many at a time. The last may be cut short.
        take, longest = (
            self.drafter.take,
            LONGEST if self.drafter.polishes else 40 * self.chain.mean_tokens,
        )
        far = inf if self.chain.endless or self.request.greedy else longest
        left = total - self.prompt.words
        found = self._first(Room(0, longest), 1) if left > far else None
        found = found or self._first(Room(0, left, cut=True), 1)
        left, pieces = total, list[str]()
        while found is not None:
            pieces += [text for text, _ in found]
            left -= sum(words for _, words in found)
            if left <= 0:
                return self.chain.separator.join(pieces)
            found = take(self.fresh, Room(1, longest), left // longest) if left > far else None
            found = found or self._anew(self.fresh, Room(1, left, cut=True), 1)
        raise self._failure()

    def _exactly(self, words: int) -> str:
        walker = self.drafter.walker
        patience = walker.work + _RETRY_WORK
        for _ in range(200):
            text = self._run_on(words)
            excess = len(text) - (self.request.max_chars or len(text))
            if excess <= 0:
                return text
            is_hopeless = excess > 12 * words**0.5 + 20  # Far more than luck could make up for.
            if is_hopeless or walker.work > patience:
                break
        raise GenerationError(
            f"found no {words} words within {option('max_chars')} ({self.request.max_chars})"
        )

    def _at_most(self, words: int) -> str:
        """As many of `words` as `max_chars` has room for."""
        limit = self.request.max_chars
        least = max(self.request.min_words or 0, self.prompt.words + 1)
        while words > least:
            text = self._run_on(words)
            if limit is None or len(text) <= limit:
                return text
            words = max(min(words - 1, words * limit // len(text)), least)
        return self._exactly(words)
