"""`Oracle`: calls the next key of someone who is trying to press keys at random.

People cannot do that: they switch too often, cut runs short, and react to being caught. A context
tree looks for each kind of habit, and the trees are trusted as far as they have been right.
"""

from collections import deque
from collections.abc import Hashable, Iterable
from math import log
from typing import Any, Generic, NamedTuple, TypeVar

from nextgram.errors import InputError, InputTypeError, items_of

Symbol = TypeVar("Symbol", bound=Hashable)

MAX_SYMBOLS = 64
_CONTEXTS = 1024  # A tree is as deep as gives about this many longest contexts.
_DEEPEST = 8


class OracleSettings(NamedTuple):
    """`benchmarks/quality/oracle.py --fit` searches for better ones."""

    fading: float = 0.005
    """Habits change, so each visit to a context fades what it knew by this share."""
    doubt: float = 0.01
    """The trust that is shared out afresh after each press, so that none is lost for good."""
    prior: float = 4.0
    """The visits that it takes for a context to outweigh the next shorter one."""
    spread: float = 2.0
    """For moves, one tree has a prior this many times lower, for strong habits, and one higher."""
    trust_in_moves: float = 4.0
    """At first, against that in each of the other trees."""


class _Node:
    __slots__ = ("counts", "trust")

    def __init__(self, size: int) -> None:
        self.counts = [0.0] * size
        self.trust = 0.5
        """In this context's own estimate, against those of the longer ones."""


class _Tree:
    """Context-tree weighting, in which each context starts from the next shorter one's estimate."""

    def __init__(self, size: int, events: int, settings: OracleSettings) -> None:
        """It predicts one of `size` outcomes from a past made of `events` kinds of event."""
        self._size, self._prior, self._settings = size, settings.prior, settings
        self._past: deque[int] = deque(maxlen=min(int(log(_CONTEXTS + 1, events)), _DEEPEST))
        self._nodes: dict[tuple[int, ...], _Node] = {}
        self._look()

    def _look(self) -> None:
        """Work out `chances` for the present context."""
        contexts = (tuple(self._past)[:depth] for depth in range(len(self._past) + 1))
        self._path = [self._nodes.setdefault(context, _Node(self._size)) for context in contexts]
        self._estimates, own = [], [1 / self._size] * self._size
        for node in self._path:
            total, pairs = sum(node.counts) + self._prior, zip(node.counts, own, strict=True)
            own = [(count + self._prior * p) / total for count, p in pairs]
            self._estimates.append(own)
        self._blends = [own]
        for node, own in zip(self._path[-2::-1], self._estimates[-2::-1], strict=True):
            pairs = zip(own, self._blends[0], strict=True)
            self._blends.insert(0, [node.trust * p + (1 - node.trust) * q for p, q in pairs])
        self.chances = self._blends[0]

    def update(self, outcome: int, event: int) -> None:
        doubt, kept = self._settings.doubt, 1 - self._settings.fading
        for node, own, blend in zip(self._path, self._estimates, self._blends, strict=True):
            node.trust = (1 - doubt) * node.trust * own[outcome] / blend[outcome] + doubt / 2
            node.counts = [count * kept for count in node.counts]
            node.counts[outcome] += 1
        self._past.appendleft(event)
        self._look()


class Oracle(Generic[Symbol]):
    """Guesses each next symbol from those before it. It starts out knowing nothing.

    >>> oracle = Oracle("fd")
    >>> hits = [oracle.observe(key) for key in "ffdffdffdffdffdff"]
    >>> oracle.guess()
    'd'
    """

    _settings = OracleSettings()

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        given: Any = symbols.tolist() if hasattr(symbols, "tolist") else symbols
        self.symbols: tuple[Symbol, ...] = tuple(
            items_of("symbols", [*given] if isinstance(given, str) else given)
        )
        try:
            self._numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        except TypeError:
            raise InputTypeError('symbols must be a list such as ["0", "1"]') from None
        size = len(self.symbols)
        if not 2 <= len(self._numbers) == size <= MAX_SYMBOLS:
            raise InputError(f"an oracle needs 2 to {MAX_SYMBOLS} symbols, all different")
        self.presses = self.hits = 0
        self._last = 0
        # A move is the step from one symbol to the next; with two symbols, "repeat" or "switch".
        settings = self._settings
        priors = settings.prior / settings.spread, settings.prior * settings.spread
        self._by_symbols = _Tree(size, size, settings)
        self._by_moves = [_Tree(size, size, settings._replace(prior=prior)) for prior in priors]
        # Moves, each with how far off the guess was.
        self._by_results = _Tree(size, size * size, settings)
        trust = [1, settings.trust_in_moves, settings.trust_in_moves, 1]
        self._trust = [one / sum(trust) for one in trust]

    def __repr__(self) -> str:
        return f"<Oracle of {len(self.symbols)} symbols: {self.hits:,} of {self.presses:,} right>"

    @property
    def hit_rate(self) -> float:
        """The share of presses guessed right; 0 before the first."""
        return self.hits / max(self.presses, 1)

    def probabilities(self) -> dict[Symbol, float]:
        """The chance of each symbol coming next."""
        return {symbol: sum(self._votes(number)) for number, symbol in enumerate(self.symbols)}

    def guess(self) -> Symbol:
        """The likeliest next symbol. It stays the same until `observe` is called."""
        return self.symbols[self._guess()]

    def observe(self, symbol: Symbol) -> bool:
        """Learn the next symbol. Returns whether it was the one guessed."""
        if symbol not in self.symbols:
            raise InputError(f"{symbol!r:.40} is not one of the symbols {list(self.symbols)}")
        size, number, guessed = len(self.symbols), self._numbers[symbol], self._guess()
        move, miss = (number - self._last) % size, (number - guessed) % size
        votes, doubt = self._votes(number), self._settings.doubt
        self._trust = [(1 - doubt) * vote / sum(votes) + doubt / len(votes) for vote in votes]
        self._by_symbols.update(number, number)
        if self.presses:
            for tree in self._by_moves:
                tree.update(move, move)
            self._by_results.update(move, move * size + miss)
        self._last, self.presses, self.hits = number, self.presses + 1, self.hits + (not miss)
        return not miss

    def _votes(self, number: int) -> list[float]:
        move = (number - self._last) % len(self.symbols)
        chances = (
            self._by_symbols.chances[number],
            *(tree.chances[move] for tree in self._by_moves),
            self._by_results.chances[move],
        )
        return [trust * chance for trust, chance in zip(self._trust, chances, strict=True)]

    def _guess(self) -> int:
        return max(range(len(self.symbols)), key=lambda number: sum(self._votes(number)))
