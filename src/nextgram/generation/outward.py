"""`include=`: drafts that grow outwards from a phrase, to the start and the end of a sentence.

To get to a phrase from words already written (a prompt, or another phrase), some walks go forward
from those and some backward from the phrase, and two are joined where they pass through the same
context. So every step of the sentence is still one that the chain could have taken.
"""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

import numpy as np

from nextgram.arrays import Array
from nextgram.generation.chain import Opening
from nextgram.generation.walker import Room, Walker, Walks
from nextgram.runtime.cancellation import checkpoint
from nextgram.text.traits import PIECE, count_words
from nextgram.text.vocabulary import EOS

_BRIDGE_WALKS = 48  # From each side.
_BRIDGE_WORDS = 7
_BRIDGE_COST = 20  # In plain tries.


def grow(walker: Walker, opening: Opening, room: Room, tries: int) -> Walks:
    """Like `Walker.forward`, but each walk has all of the opening's phrases."""
    if not opening.phrases:
        return walker.forward(opening.history, room, tries)
    chance = Random(int(walker.style["random"][0]))
    cost = 1 + _BRIDGE_COST * (len(opening.phrases) - opening.fresh)
    count = -(-tries // cost)
    drafts = [draft for _ in range(count) if (draft := _draft(walker, opening, room, chance))]
    walker.style["random"] = chance.getrandbits(63)
    ids = np.array([id for draft, _ in drafts for id in draft], np.int32)
    return Walks(ids, np.array([words for _, words in drafts], np.int64), count * cost)


def _draft(
    walker: Walker, opening: Opening, room: Room, chance: Random
) -> tuple[list[int], int] | None:
    path, begun = opening.history.tolist(), len(opening.history)
    ends = []
    for phrase in chance.sample(opening.phrases, len(opening.phrases)):
        checkpoint()
        if opening.fresh and len(path) == begun:
            lead = _lead_in(walker, phrase, room, chance)
        else:
            lead = _bridge(walker, path, phrase, chance)
        if lead is None:
            return None
        path += [*lead, *phrase]
        ends.append(len(path))
    ids = np.array(path, np.int32)
    words = _words(walker, ids) - _words(walker, opening.history)
    most = None if room.max_words is None else room.max_words - words
    if most is not None and most < 0:
        return None
    rest = room._replace(min_words=max(room.min_words - words, 0), max_words=most, min_tokens=0)
    ending = walker.forward(ids, rest, 1)
    if not len(ending.words):
        return None
    chain, path = walker.chain, path + ending.ids.tolist()
    # Where words come in pieces, the phrase's last must not have grown into a longer word.
    in_pieces = chain.lexicon.spells_words and chain.lexicon.parts_words and not chain.gap
    if in_pieces and any(
        chain.lexicon.traits[path[end]] & PIECE for end in ends if path[end] != EOS
    ):
        return None
    return path[begun:], words + int(ending.words[0])


def _words(walker: Walker, ids: Array) -> int:
    return count_words(walker.chain.lexicon.length_traits[ids])


def _lead_in(
    walker: Walker, phrase: tuple[int, ...], room: Room, chance: Random
) -> list[int] | None:
    """From the start of a sentence up to the phrase."""
    ids = np.array(phrase, np.int32)
    most = None if room.max_words is None else max(room.max_words - _words(walker, ids), 0)
    # A text that may stop anywhere may start anywhere too, if no sentence's start is in reach.
    cut = most is not None and room.cut and (walker.chain.endless or room.rewinds > 0)
    most = chance.randint(0, most) if most and cut else most
    found = walker.backward(ids, Room(0, most, room.max_chars, cut, 0, room.rewinds), 1)
    return found.ids[-2::-1].tolist() if len(found.words) else None


def _bridge(
    walker: Walker, path: list[int], phrase: tuple[int, ...], chance: Random
) -> list[int] | None:
    """A few tokens that lead from the end of `path` to the phrase."""
    room = Room(max_words=_BRIDGE_WORDS, cut=True, min_tokens=0)
    onward = list(_each(walker.forward(np.array(path, np.int32), room, _BRIDGE_WALKS)))
    leads = [
        lead[::-1]
        for lead in _each(walker.backward(np.array(phrase, np.int32), room, _BRIDGE_WALKS))
    ]
    longest = min(
        walker.chain.trie.order - 1, len(path), 8 if walker.chain.lexicon.spells_words else 3
    )
    for width in range(longest, min(longest, 1) - 1, -1):
        rests = {
            tuple(lead[at - width : at]): lead[at:]
            for lead in leads
            for at in range(width, len(lead) + 1)
        }
        bridges = []
        for walk in onward:
            ids = path[len(path) - width :] + walk
            for at in range(len(walk) + 1):
                if (rest := rests.get(tuple(ids[at : at + width]))) is not None:
                    bridges.append(walk[:at] + rest)
                    break
        if bridges:
            return min(chance.choices(bridges, k=3), key=len)
    return None


def _each(walks: Walks) -> Iterator[list[int]]:
    ids = walks.ids.tolist()
    ends = np.flatnonzero(walks.ids == EOS).tolist()
    return (ids[start + 1 : end] for start, end in pairwise([-1, *ends]))
