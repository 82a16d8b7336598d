"""Drafting sentences until enough are good, and asking for less when too few are.

Most walks copy the training text, or ramble, or leave a quotation half open. So a search goes down
a ladder of standards, from the longest context that the text can afford, and gives each a fixed
amount of work. Of every few drafts that meet the highest, it keeps the one that reads best.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.descent import child
from nextgram.errors import GenerationError, option, warn
from nextgram.generation.brackets import pair_up
from nextgram.generation.chain import Chain
from nextgram.generation.novelty import NEW, ORIGINAL
from nextgram.generation.options import Request
from nextgram.generation.outward import grow
from nextgram.generation.prompts import Opening, no_prompt
from nextgram.generation.walk import Room, Walker, Walks
from nextgram.jit import kernel, signed
from nextgram.runtime.cancellation import checkpoint
from nextgram.text.traits import JOINS, JOINS_LEFT, WORD
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.columns import real
from nextgram.trie.search import MISSING

# A draft's grade is a sum: `NEW` counts for more than `TIDY`, and that for more than `ORIGINAL`.
_UNFIT, TIDY = -1, 2
_GOOD, _BEST = NEW + TIDY, NEW + TIDY + ORIGINAL

# Work is counted in tokens drawn, of which a second has about five million.
_PATIENCE, _LAST_PATIENCE, _ROUND_WORK = 60_000, 1_500_000, 600
_FEWEST_TRIES, _LARGEST_ROUND, _REWINDS = 4, 4096, 100

_SOUND_ORDER = 3  # A shorter context serves only to keep from copying.
_SURVEY_WALKS, _AFFORDABLE = 500, 0.04  # The share of drafts that must be original.
SHORTEST, LONGEST = 9, 30  # Words in a sentence of prose, unless others are asked for.

_RIVALS, _USED_SLOTS = 4, 1 << 14
_EASY_WORDS, _RAMBLING = 20, 0.02  # Each word beyond so many costs this much merit.
_ECHO = 1.5  # What a pair of tokens costs, in powers of ten, if the sentence has just had it.
MERIT = (-3.0, 0.5)
"""Beside the mean log probability of a draft's bigrams: what its share of capitalised words adds,
and its share of words that this call has not used yet. `benchmarks/quality/merit.py` fits them."""

Sentence = tuple[str, int]
"""A text and its number of words. In bulk, a named tuple would take a sixth of the time."""


class _Standard(NamedTuple):
    order: int
    room: Room
    grade: int
    patience: int = _PATIENCE
    """The work that may be done in vain. Each sentence found earns a quarter of it back."""


class _Survey(NamedTuple):
    """What a chain's own walks show of it."""

    order: int
    """The longest that leaves enough to say that is new."""
    shortest: int
    longest: int
    tries: float
    """For each draft of the best grade."""


class _Drafts(NamedTuple):
    walks: Walks
    traits: Array
    """For each position."""
    grades: Array


@dataclass
class _Search:
    """How far down the ladder it has had to go, for one opening and room."""

    ladder: Iterator[_Standard] = field(init=False)
    standard: _Standard | None = None
    best_met: _Standard | None = None


_surveys: "WeakKeyDictionary[Chain, _Survey]" = WeakKeyDictionary()


class Drafter:
    """Lasts for one call of `generate`, and remembers what proved too much to ask."""

    def __init__(self, chain: Chain, request: Request, said: Iterable[str] = ()) -> None:
        """Texts that were `said`, and those that it writes, come again only if they must."""
        self.chain, self.request = chain, request
        self._checks_copies = request.novel is not False and chain.knows_its_text
        exact = request.novel is False or request.smoothed or request.greedy
        self._survey = None if exact else _surveyed(chain)
        self.walker = Walker(
            chain, request, self._survey.order if self._survey else chain.trie.order
        )
        self._top_order = self.walker.order
        self.polishes = not exact and chain.is_prose
        """Whether it begins with the best grade, at several times the cost."""
        self.settled_for_copies = False
        self._said, self._used = set(said), np.zeros(_USED_SLOTS, np.bool_)
        self._searches: dict[tuple[Opening, Room], _Search] = {}

    def take(self, opening: Opening, room: Room, count: int) -> list[Sentence] | None:
        """`count` sentences, or None if none fits the room."""
        search = self._searches.get((opening, room))
        if search is None:
            search = self._searches[opening, room] = _Search()
            search.ladder = self._ladder(search, opening, room)
            search.standard = next(search.ladder)
        wanted = 1 if self.request.greedy else count
        taken: list[Sentence] = []
        while search.standard:
            taken += self._pursue(search, search.standard, opening, wanted - len(taken))
            if len(taken) == wanted:
                break
            search.standard = next(search.ladder, None)
        if len(taken) == count or not taken:
            return taken or None
        if len(taken) < wanted:
            warn(f"found only {len(taken):,} of the {count:,} sentences, so they are repeated")
        return (taken * count)[:count]

    def offer(self, opening: Opening, room: Room, count: int) -> list[Sentence]:
        """Up to `count` sentences of the highest standard that any meets, to choose among.

        It does not settle for less in order to have several phrases: the caller can ask for fewer.
        """
        search = _Search()
        for standard in self._ladder(search, opening, room):
            if standard.grade < _BEST and len(opening.phrases) > 1:
                break
            if found := self._pursue(search, standard, opening, count):
                return found
        return []

    def _ladder(self, search: _Search, opening: Opening, room: Room) -> Iterator[_Standard]:
        top = self._top_order
        orders = [top]
        if self._survey:
            orders = sorted({top, max(top - 1, min(top, 2)), min(top, _SOUND_ORDER), min(top, 2)})[
                ::-1
            ]
        if self.polishes and self._survey:
            usual = _usual_room(self._survey, opening, room)
            for order in orders:
                if order == top or (order >= _SOUND_ORDER and self._checks_copies):
                    yield _Standard(order, usual, _BEST)
        limited = room.min_words > 1 or room.max_chars or (room.max_words and not room.cut)
        hindered = (limited or opening.phrases or self.request.avoid) and not self.request.greedy
        winding = room._replace(rewinds=_REWINDS)
        for order in orders:
            if order < min(top, _SOUND_ORDER) and (
                not search.best_met or search.best_met.grade >= NEW
            ):
                break
            yield _Standard(order, room, _GOOD)
            if hindered:
                yield _Standard(order, winding, _GOOD)
        if search.best_met:
            yield search.best_met._replace(patience=_LAST_PATIENCE)
        elif hindered:
            yield _Standard(max(orders[-1], min(top, _SOUND_ORDER)), winding, 0, _LAST_PATIENCE)

    def _pursue(
        self, search: _Search, standard: _Standard, opening: Opening, count: int
    ) -> list[Sentence]:
        """Up to `count` sentences that meet the standard: as many as its patience allows."""
        walker, taken = self.walker, list[Sentence]()
        walker.order = standard.order
        is_best = standard.grade == _BEST
        rivals = _RIVALS if is_best and not self.chain.lexicon.spells_words else 1
        tried, passed = self._survey.tries if self._survey and is_best else 1.3, 1
        credit, in_vain = standard.patience, 0
        while len(taken) < count and (credit > 0 or in_vain < _FEWEST_TRIES):
            checkpoint()
            wanted, work, tries = count - len(taken), walker.work, walker.tries
            # Nothing draws a lone sentence towards unused words, so fewer rivals do as well.
            sought = min(rivals, 2) if count == 1 else wanted * rivals
            planned = min(int(sought * tried / passed) + 1, _LARGEST_ROUND)
            drafts = self._round(opening, standard.room, planned)
            good = (drafts.grades >= standard.grade).nonzero()[0]
            found = self._keep(drafts, good[: wanted * rivals], rivals, opening, is_best)
            if len(found) < wanted:
                _note_best(search, standard, drafts.grades)
            if self.request.greedy:
                return found
            taken += found
            tries = max(walker.tries - tries, 1)
            tried, passed = tried + tries, passed + min(len(good), len(found) * rivals)
            in_vain = 0 if found else in_vain + tries
            credit += len(found) * standard.patience // 4 - (walker.work - work) - _ROUND_WORK
            credit = min(credit, standard.patience)
        return taken

    def _round(self, opening: Opening, room: Room, tries: int) -> _Drafts:
        """Walk, mend and grade."""
        chain, bans = self.chain, self.walker.bans
        walks = grow(self.walker, opening, room, tries)
        must_stop = chain.has_stops and not (self.request.smoothed or room.cut)
        drafts = _graded(chain, walks, opening, self._checks_copies, must_stop)
        if len(walks.words) and (room.max_chars is not None or bans.pattern):
            texts = _spell(chain, drafts, np.arange(len(walks.words)), opening)
            most = room.max_chars if room.max_chars is not None else 2**62
            drafts.grades[[len(text) > most or bans.found_in(text) for text in texts]] = _UNFIT
            self.walker.work += len(walks.ids) * (2 if bans.pattern else 1) // 2
        return drafts

    def _keep(
        self, drafts: _Drafts, good: Array, rivals: int, opening: Opening, once: bool
    ) -> list[Sentence]:
        """The best of every few `good` drafts, as text; with `once`, only what was not yet said."""
        if not len(good):
            return []
        chain, (ids, bounds, words) = self.chain, drafts.walks
        if rivals > 1:
            good = _winners(
                chain.trie.levels, chain.tokens, chain.capitals, ids, bounds, good, self._used
            )
        if not once and self._checks_copies and drafts.grades[good].min() < NEW:
            if self.request.novel:
                raise GenerationError(
                    "found no novel text: every draft copied the training text; "
                    f"use more text, or allow copies with {option('novel', 'False')}"
                )
            self.settled_for_copies = True
        found = list(zip(_spell(chain, drafts, good, opening), words[good].tolist(), strict=True))
        if once:
            found = [one for one in dict(found).items() if one[0] not in self._said]
            self._said.update(text for text, _ in found)
        return found


def _note_best(search: _Search, standard: _Standard, grades: Array) -> None:
    """Remember the best grade below `_BEST` that was met, and where, in order to settle for it."""
    grade = min(int(grades.max(initial=_UNFIT)), _GOOD)
    grade -= grade % 2 * (grade > 0)
    if standard.grade < _BEST and grade > (search.best_met.grade if search.best_met else _UNFIT):
        search.best_met = standard._replace(grade=grade)


def _usual_room(survey: _Survey, opening: Opening, room: Room) -> Room:
    """The room, narrowed to the lengths that read well, as far as its own limits allow."""
    if room.cut:
        return room
    least, most = survey.shortest - opening.words, room.max_words
    if room.min_words > 1 or (most is not None and most < least + 3):
        least = 0
    least = max(least, room.min_words)
    usual = max(survey.longest - opening.words, least + survey.longest // 2)
    usual += sum(map(len, opening.phrases[1:]))
    return Room(least, usual if most is None else min(most, usual), room.max_chars)


def _surveyed(chain: Chain) -> _Survey:
    if chain not in _surveys:
        _surveys[chain] = _survey(chain)
    return _surveys[chain]


def _survey(chain: Chain) -> _Survey:
    """Walk at each order from the model's down, with one seed, until enough drafts are original."""
    walker, opening = (
        Walker(chain, Request(seed=0), chain.trie.order),
        no_prompt(chain.start).opening,
    )
    room = Room(0, LONGEST, cut=True) if chain.endless else Room()
    while True:
        walker.tries = 0
        walks = grow(walker, opening, room, _SURVEY_WALKS)
        grades = _graded(
            chain, walks, opening, chain.knows_its_text, chain.has_stops and not room.cut
        ).grades
        median = int(np.median(walks.words)) if len(grades) else 0
        shortest = min(SHORTEST, median * 4 // 5)
        longest = LONGEST if chain.has_stops else max(LONGEST, 2 * median)
        usual = grades[(walks.words >= shortest) & (walks.words <= longest)]
        wanted = NEW + ORIGINAL * chain.is_prose
        affordable = np.count_nonzero(usual & wanted == wanted) >= _AFFORDABLE * max(len(usual), 1)
        if affordable or walker.order <= _SOUND_ORDER:
            tries = min(walker.tries / (np.count_nonzero(usual == _BEST) + 1), 100)
            return _Survey(walker.order, shortest, longest, max(float(tries), 1))
        walker.order -= 1


def _graded(
    chain: Chain, walks: Walks, opening: Opening, checks_copies: bool, must_stop: bool
) -> _Drafts:
    ids, bounds, words = walks
    given = len(opening.history)
    if opening.history[0] != BOS:
        ids[bounds[:-1]] = BOS
    grades: Array | int = NEW + ORIGINAL
    if checks_copies:
        grades = chain.copies.grades(ids, opening.asked_words)
    lone = chain.spacing.lone_quotes(ids)
    ids, traits, bounds, tidy = pair_up(
        chain.tokens, ids, bounds, lone, given, opening.still_open, must_stop
    )
    if not opening.fresh:
        traits[bounds[:-1] + given - 1] = opening.last_traits
        if opening.after_space and not chain.lexicon.spells_words:
            tidy &= traits[bounds[:-1] + given] & JOINS != JOINS_LEFT
    return _Drafts(Walks(ids, bounds, words), traits, TIDY * tidy + grades)


def _spell(chain: Chain, drafts: _Drafts, chosen: Array, opening: Opening) -> list[str]:
    """What each of the `chosen` drafts adds to the opening, as text."""
    ids, bounds, _ = drafts.walks
    if len(chosen) == 1:
        wanted: Array | slice = slice(*bounds[chosen[0] : chosen[0] + 2].tolist())
    else:
        wanted = np.repeat(np.bincount(chosen, minlength=len(bounds) - 1) > 0, np.diff(bounds))
    ids, traits = ids[wanted], drafts.traits[wanted].copy()
    chain.spacing.correct(ids, traits)
    own = ids != BOS
    if opening.fresh:
        return chain.spell(ids[own], traits[own])
    # Spell each after the prompt's last token, to learn whether a space comes first.
    own[np.add.outer(np.flatnonzero(~own), np.arange(len(opening.history) - 1))] = False
    last = np.array([opening.history[-1], EOS], np.int32), np.zeros(2, np.uint8)
    alone, *texts = chain.spell(np.append(last[0], ids[own]), np.append(last[1], traits[own]))
    texts = [text[len(alone) :] for text in texts]
    return [text.removeprefix(" ") for text in texts] if opening.after_space else texts


@kernel
def _winners(
    levels: Array,
    tokens: Array,
    capitals: Array,
    ids: Array,
    bounds: Array,
    drafts: Array,
    used: Array,
) -> Array:
    """Of each `_RIVALS` of the `drafts` in turn, the one with the most `MERIT`.

    The winners' tokens are marked as `used`. Common turns of phrase hide the joins in a sentence,
    and names show them; the reward for unused words keeps a batch from growing bland.
    """
    winners = np.empty((len(drafts) + _RIVALS - 1) // _RIVALS, np.int64)
    for group in range(len(winners)):
        best = -np.inf
        for rival in range(group * _RIVALS, min((group + 1) * _RIVALS, len(drafts))):
            first, stop = bounds[drafts[rival]] + 1, bounds[drafts[rival] + 1]
            total = unused = words = 0.0
            for at in range(first, stop):
                id = signed(ids[at])
                node = child(levels[1], signed(ids[at - 1]), id) if len(levels) > 1 else MISSING
                total += -3.0 if node == MISSING else max(real(levels[1].log10s, node), -6.0)
                total += MERIT[0] * (capitals[id] and words > 0)
                for earlier in range(max(at - _EASY_WORDS, first), at - 1):
                    total -= _ECHO * (ids[earlier] == id and ids[earlier - 1] == ids[at - 1])
                is_word = tokens[id].traits & WORD != 0 and id != EOS
                words, unused = words + is_word, unused + (is_word and not used[id % _USED_SLOTS])
            merit = total / (stop - first) + MERIT[1] * unused / (words + 1e-9)
            merit -= _RAMBLING * max(words - _EASY_WORDS, 0.0)
            if merit > best:
                best, winners[group] = merit, drafts[rival]
        for at in range(bounds[winners[group]], bounds[winners[group] + 1]):
            used[ids[at] % _USED_SLOTS] = True
    return winners
