"""Drafting sentences until enough are good, and settling for less when none are."""

from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import GenerationError
from nextgram.generation.chain import Chain, Drafts, Opening
from nextgram.generation.options import Request
from nextgram.generation.outward import grow
from nextgram.generation.walker import Room, Walker
from nextgram.runtime.cancellation import checkpoint

# A draft's grade. Being new counts for more than being tidy.
_UNFIT, _TIDY, _NEW = -1, 1, 2
_PATIENCE_TOKENS = 60_000  # How much is drafted in vain before settling for less.
_REWINDS = 100
_CIRCLE_COST = 30  # In tries.
_LARGEST_ROUND = 4096


Sentence = tuple[str, int]
"""A text and its number of words. In bulk, a named tuple would take a sixth of the time."""


@dataclass
class _Effort:
    bar: int = _NEW + _TIDY
    rewinds: int = 0


class Chooser:
    """Lasts for one call of `generate`, and remembers what proved too much to ask."""

    def __init__(self, chain: Chain, request: Request) -> None:
        self.chain, self.request, self.walker = chain, request, Walker(chain, request)
        self.checks_copies = request.novel is not False and chain.knows_its_text
        self.settled_for_copies = False
        listed = self.walker.style["listed"][0]
        patience = _PATIENCE_TOKENS // chain.mean_tokens // (8 if listed else 1)
        self._patience = 1 if request.greedy else max(patience, 8)
        self._efforts: dict[object, _Effort] = {}

    def take(self, opening: Opening, room: Room, count: int) -> list[Sentence] | None:
        """`count` sentences, or None if the model has none that fits the room."""
        kind = (opening, room.min_words, min(room.max_words or 99, 99), room.max_chars, room.cut)
        effort = self._efforts.setdefault(kind, _Effort())
        limited = room.min_words > 1 or room.max_chars or (room.max_words and not room.cut)
        unhindered = not (limited or opening.phrases or self.request.avoid)
        length = room.max_words if room.cut and self.chain.endless else 0
        patience = -(-self._patience // (1 + (length or 0) // (4 * self.chain.mean_tokens)))
        taken: list[Sentence] = []
        tried = in_vain = 0
        best, runner_up, hindered = _UNFIT, None, False
        while len(taken) < count:
            checkpoint()
            wanted = (count - len(taken)) * (tried + 2) // (len(taken) + 1)
            tries = min(
                wanted, _LARGEST_ROUND, max(patience, count) // (1 + effort.rewinds // 8) + 1
            )
            room = room._replace(rewinds=effort.rewinds) if effort.rewinds else room
            drafts, grades, tries = self._round(opening, room, tries)
            good = np.flatnonzero(grades >= effort.bar)[: count - len(taken)].tolist()
            words = drafts.words.tolist()
            taken += [(drafts.texts[i], words[i]) for i in good]
            self.settled_for_copies |= effort.bar < _NEW and bool(drafts.copied[good].any())
            tried += tries
            # With no limit to miss, a walk fails only by going round in circles, at great length.
            circling = not len(grades) and unhindered
            cost = _CIRCLE_COST if circling else 1 + effort.rewinds // 25
            in_vain = 0 if good else in_vain + tries * cost
            hindered |= 2 * len(grades) < tries and not circling
            if not good and grades.max(initial=_UNFIT) > best:
                at = int(grades.argmax())
                best, runner_up = int(grades[at]), (drafts.texts[at], words[at])
            if in_vain < patience * (8 if room.max_chars and runner_up is None else 1):
                continue
            if hindered and not effort.rewinds and not self.request.greedy:
                effort.rewinds = _REWINDS
            elif runner_up is None:
                return (taken * count)[:count] or None
            else:
                self._settle(best)
                taken.append(runner_up)
                effort.bar, best, runner_up = best, _UNFIT, None
            in_vain = 0
        return taken

    def _settle(self, grade: int) -> None:
        if grade < _NEW and self.request.novel:
            raise GenerationError(
                "found no novel text: every draft copied the training text; "
                "use more text or a lower order, or allow copies"
            )
        self.settled_for_copies |= grade < _NEW

    def _round(self, opening: Opening, room: Room, tries: int) -> tuple[Drafts, Array, int]:
        chain, walker = self.chain, self.walker
        ids, words, tries = grow(walker, opening, room, tries)
        if not len(words):
            return Drafts([], words, words, words, words), words, tries
        drafts = chain.finish(ids, words, opening, self.checks_copies)
        tidy = drafts.tidy
        if chain.has_stops and not (self.request.smoothed or room.cut):
            tidy = tidy & drafts.stopped
        grades = np.where(drafts.copied, 0, _NEW) + tidy
        if room.max_chars is not None:
            grades[np.fromiter(map(len, drafts.texts), np.int64) > room.max_chars] = _UNFIT
        if walker.bans.pattern:
            grades[[walker.bans.found_in(text) for text in drafts.texts]] = _UNFIT
        return drafts, grades, tries
