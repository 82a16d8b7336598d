"""Possible replies: sentences grown around topics, with less demanded when few turn up."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from nextgram.generation.chain import Chain
from nextgram.generation.options import Request
from nextgram.generation.outward import grow
from nextgram.generation.walker import Room, Walker
from nextgram.tasks.chat.topics import Topic
from nextgram.tasks.notebook import Notebook
from nextgram.text.casefold import key_of
from nextgram.text.vocabulary import MARKERS, UNK

_TRIES = 48
_ENOUGH = 6  # Good drafts to choose among, before trying shorter contexts.
_LONGEST_ORDER = 4  # Longer contexts only copy.
_CLOSE = 2.0  # A second topic whose weight is this near the first's is worked in too.
# From eight words up, the copy check also knows a piece cut out of a longer sentence.
_ROOMS = (Room(8, 20), Room(8, 30, rewinds=20), Room(1, 60, rewinds=20))
_CUT_SHORT = Room(1, 14, cut=True, rewinds=20)


class Faults(NamedTuple):
    """From the worst down, so that the least of two is the better."""

    copied: bool
    said: bool
    untidy: bool


@dataclass(frozen=True)
class Draft:
    text: str
    tokens: list[str]
    keys: tuple[str, ...]
    faults: Faults


def word_keys(tokens: list[str]) -> tuple[str, ...]:
    """What makes two sentences the same: their words, in any letter case."""
    words = tuple(key_of(token) for token in tokens if any(map(str.isalnum, token)))
    return words or tuple(tokens)


@dataclass
class Drafter:
    chain: Chain
    notebook: Notebook
    said: Container[int]
    """The hashes of the `word_keys` of what must not be said again."""
    chance: Random

    def drafts(self, topics: list[Topic]) -> list[Draft]:
        """About the first topic if at all possible, and some about the second as well."""
        drafts: list[Draft] = []
        if len(topics) > 1 and topics[1].weight > topics[0].weight - _CLOSE:
            drafts += self._about(topics[:2], 3, _ROOMS[0], 6 * _TRIES)
        words = [[word] for topic in topics[:1] if topic.ids[1:] for word in topic.words()]
        for wanted in [topics[:1], *words, []]:
            drafts += self._best_efforts(wanted)
            if not all(draft.faults.copied for draft in drafts):
                return drafts
        return drafts or [*self._about([], 2, _CUT_SHORT, _TRIES)]

    def _best_efforts(self, topics: list[Topic]) -> list[Draft]:
        drafts: dict[tuple[str, ...], Draft] = {}
        longest = min(self.chain.trie.order, _LONGEST_ORDER)
        for room in [_CUT_SHORT] if self.chain.endless else _ROOMS:
            for order in range(longest, min(longest, 2) - 1, -1):
                drafts |= {one.keys: one for one in self._about(topics, order, room, _TRIES)}
                good = sum(not any(draft.faults) for draft in drafts.values())
                if good >= (_ENOUGH if order == _LONGEST_ORDER else 1):
                    return list(drafts.values())
        return list(drafts.values())

    def _about(self, topics: list[Topic], order: int, room: Room, tries: int) -> Iterator[Draft]:
        """Drafts that have all the topics; some with words that were used of them in messages."""
        if all(UNK not in topic.ids for topic in topics):
            yield from self._around([topic.ids for topic in topics], [], order, room, tries)
        if len(topics) == 1 and topics[0].keys[0] in self.notebook.numbers:
            for tokens in self._recollections(topics[0].keys[0]):
                ids = self.chain.lexicon.likeliest_forms(tokens)
                new = [token for token, id in zip(tokens, ids, strict=True) if id == UNK]
                yield from self._around([tuple(ids)], new, order, room, tries // 4)

    def _recollections(self, key: str) -> Iterator[list[str]]:
        """Stretches of learned sentences around a word, ending in words that the model knows."""
        known = self.chain.lexicon.forms.first_ids
        for sentence, at in self.chance.choices(self.notebook.places(key), k=4):
            start = max(at - self.chance.randint(0, 2), 0)
            stop = min(at + self.chance.randint(2, 5), len(sentence))
            while start > max(at - 6, 0) and key_of(sentence[start]) not in known:
                start -= 1
            while stop < min(at + 8, len(sentence)) and key_of(sentence[stop - 1]) not in known:
                stop += 1
            yield sentence[start:stop]

    def _around(
        self, phrases: list[tuple[int, ...]], new: list[str], order: int, room: Room, tries: int
    ) -> Iterator[Draft]:
        """`new` has the spelling of each `UNK` in the phrases."""
        chain = self.chain
        walker = Walker(chain, Request(seed=self.chance.getrandbits(63)), order)
        ids, words, _ = grow(walker, replace(chain.fresh, phrases=tuple(phrases)), room, tries)
        if not len(words):
            return
        drafts = chain.finish(ids, words, chain.fresh, chain.knows_its_text)
        tidy = drafts.tidy & (drafts.stopped | (not chain.has_stops))
        for text, copied, neat in zip(drafts.texts, drafts.copied, tidy, strict=True):
            for word in new:
                text = text.replace(MARKERS[UNK], word, 1)
            tokens = chain.rules.tokenizer.split(text)
            keys = word_keys(tokens)
            yield Draft(text, tokens, keys, Faults(copied, hash(keys) in self.said, not neat))
