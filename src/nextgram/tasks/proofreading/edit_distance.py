"""The words within a weighted edit distance of a written one.

The words form a trie, stored in the order of a walk. For `an`, `and`, `at`:

    letter [a n d t]   depth [1 2 3 2]   after [4 3 3 4]   (the node after each one's subtree)

The search keeps a row of the edit-distance table for each depth, and leaves a subtree once its
distance, with the rarity of its most frequent word, is past the limit. Letters count from 1.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import address_of, inline, kernel, prefetch, signed
from nextgram.tasks.proofreading.error_model import (
    AT_THE_START,
    BEAM,
    DOUBLING,
    LEFT_OUT,
    MISTAKEN,
    OTHER_LETTER,
    OTHER_SCRIPT,
    PUT_IN,
    SILENT_E,
    SOUND_ALIKE,
    SOUNDS,
    SPREAD,
    SWAP,
    E,
    sound_of,
)
from nextgram.text.casefold import LONGEST_WORD

_NODE = np.dtype(
    [(name, np.int32) for name in ("letter", "sound", "depth", "after", "word")]
    + [("rarity", np.float32), ("least_rarity", np.float32)]
)
_MATCH = np.dtype([(name, np.int64) for name in ("rule", "to_come", "end", "length", "earlier")])
_MOST_ROWS = 256


class _Table(NamedTuple):
    """Wagner and Fischer's table, for the written word and the path to the current node."""

    written: Array
    sounds: Array
    put_in: Array
    """For each written letter, the cost of its being one too many."""
    meant: Array
    meant_sounds: Array
    distances: Array
    """Between the first `i` letters of `meant` and the first `j` of `written`."""
    floors: Array
    """For each depth and each sound that may come next, a floor under the next row."""


def letter_trie(words: Sequence[str], rarities: Array) -> Array:
    """The bytes of the trie of distinct words. A word's rarity is -log10 of its frequency."""
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    letters = _letters("".join(words[number] + "\0" for number in order.tolist()))
    sounds = np.zeros(int(letters.max(initial=0)) + 1, np.int32)
    for letter in np.flatnonzero(np.bincount(letters)).tolist():
        sounds[letter] = sound_of(chr(letter))
    nodes = np.zeros(len(letters), _NODE)
    return nodes[: _grow(letters, sounds, order, rarities, nodes)].copy().view(np.uint8)


class NearWords:
    def __init__(self, trie: Array, sound_alikes: list[list[str]]) -> None:
        """`trie` comes from `letter_trie`; `sound_alikes` are pairs of spellings of one sound."""
        self._nodes = trie.view(_NODE)
        pairs = sound_alikes + [pair[::-1] for pair in sound_alikes]
        longest = max((len(spelling) for pair in pairs for spelling in pair), default=0)
        self._rules = np.zeros((len(pairs), 2, longest + 1), np.int32)
        """For each rule, the letters as written and as meant, both backwards and ending in 0."""
        for rule, pair in zip(self._rules, pairs, strict=True):
            for side, spelling in zip(rule, pair, strict=True):
                side[: len(spelling)] = _letters(spelling[::-1])

    def find(self, word: str, farthest: float, limit: float, most: int) -> list[tuple[int, float]]:
        """Words' numbers and distances, best first by distance plus rarity, up to `limit`."""
        written, sounds = _letters("\0" + word), bytes([0, *map(sound_of, word)])
        found = _search(self._nodes, self._rules, written, sounds, farthest, limit)
        best = sorted(found.tolist(), key=itemgetter(2))[:most]
        return [(int(number), distance) for number, distance, _ in best]


def _letters(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


@kernel
def _grow(letters: Array, sounds: Array, numbers: Array, rarities: Array, nodes: Array) -> int:
    """Fill in `nodes` from sorted words that each end in 0, and return how many there are."""
    path = np.zeros(LONGEST_WORD + 1, np.int64)
    size = at = last_length = 0
    for number in numbers:
        depth, is_shared = 0, True
        while letters[at + depth]:
            letter = letters[at + depth]
            is_shared = is_shared and depth < last_length and nodes[path[depth]].letter == letter
            if not is_shared:
                node = nodes[size]
                node.letter, node.sound, node.depth = letter, sounds[letter], depth + 1
                node.rarity = node.least_rarity = np.inf
                path[depth], size = size, size + 1
            depth += 1
        for above in range(depth):
            node = nodes[path[above]]
            node.after, node.least_rarity = size, min(node.least_rarity, rarities[number])
        nodes[size - 1].word, nodes[size - 1].rarity = number, rarities[number]
        at, last_length = at + depth + 1, depth
    return size


@kernel
def _search(
    nodes: Array, rules: Array, written: Array, sounds: bytes, farthest: float, limit: float
) -> Array:
    """A row for each word found: its number, its distance, and that plus its rarity."""
    table = _Table(
        written,
        np.frombuffer(sounds, np.uint8),
        np.empty(len(written)),
        np.zeros(LONGEST_WORD + 1, np.int32),
        np.full(LONGEST_WORD + 1, OTHER_SCRIPT),
        np.empty((LONGEST_WORD + 1, len(written))),
        np.zeros((LONGEST_WORD + 1, SOUNDS)),
    )
    matches, last_match = np.empty(_MOST_ROWS, _MATCH), np.empty(SOUNDS, np.int64)
    found, count = np.empty((_MOST_ROWS, 3)), 0
    _fill_top_row(table)
    _match_rules(rules, written, matches, last_match)
    # Words with the same first letter go first, as they are likeliest to bring the limit down.
    middle = _branch(nodes, written[1])
    for at, stop in ((middle, len(nodes)), (0, middle)):
        while at < stop:
            node, parent = nodes[at], at
            prefetch(address_of(nodes) + node.after * nodes.itemsize)
            at, i = signed(node.after), signed(node.depth)
            slack = min(farthest, limit - node.least_rarity, _allowance(i))
            if table.floors[i - 1, node.sound] > slack:
                continue
            table.meant[i], table.meant_sounds[i] = node.letter, node.sound
            _fill_row(table, i)
            begun, awaited = _apply_rules(table, i, rules, matches, last_match[node.sound])
            least = _put_letters_in(table, i)
            distance = table.distances[i, len(written) - 1]
            total = distance + node.rarity
            if 0 < distance <= farthest and total <= limit and count < len(found):
                found[count, 0], found[count, 1], found[count, 2] = node.word, distance, total
                count, limit = count + 1, min(limit, total + BEAM)
            if min(least, begun) <= slack:
                _set_floors(table, i, node.sound, least, last_match)
                _await(table, i, begun, awaited)
                at = parent + 1
    return found[:count]


@inline
def _branch(nodes: Array, letter: int) -> int:
    """The first node of the words that begin with `letter`, or the end."""
    at = 0
    while at < len(nodes) and nodes[at].letter != letter:
        at = signed(nodes[at].after)
    return at


@inline
def _allowance(depth: int) -> float:
    """One slip in the first three letters, and a little more with each after them."""
    return OTHER_LETTER + SPREAD * max(depth - 2.9, 0.1)


@inline
def _fill_top_row(table: _Table) -> None:
    written, put_in, last = table.written, table.put_in, len(table.written) - 1
    table.distances[0, 0] = 0
    for j in range(1, last + 1):
        put_in[j] = SILENT_E if j == last and table.sounds[j] == E else PUT_IN[table.sounds[j]]
        put_in[j] = DOUBLING if written[j] == written[j - 1] else put_in[j]
        table.distances[0, j] = table.distances[0, j - 1] + put_in[j] + AT_THE_START


@inline
def _fill_row(table: _Table, i: int) -> None:
    """Row `i` from those above: `meant[i]` is written, mistaken, left out or swapped."""
    written, meant, distances = table.written, table.meant, table.distances
    letter, first, last = meant[i], AT_THE_START * (i == 1), len(written) - 1
    before, sound = table.meant_sounds[i - 1], table.meant_sounds[i]
    left_out = DOUBLING if letter == meant[i - 1] else LEFT_OUT[before, sound] + first
    distances[i, 0] = distances[i - 1, 0] + left_out
    for j in range(1, last + 1):
        mistaken = min(MISTAKEN[sound, table.sounds[j]] + first, OTHER_LETTER)
        best = distances[i - 1, j - 1] + mistaken * (written[j] != letter)
        best = min(best, distances[i - 1, j] + left_out)
        if written[j - 1] == letter and written[j] == meant[i - 1]:
            best = min(best, distances[i - 2, j - 2] + SWAP)
        distances[i, j] = best
    if sound == E:
        distances[i, last] = min(distances[i, last], distances[i - 1, last] + SILENT_E)


@inline
def _apply_rules(table: _Table, i: int, rules: Array, matches: Array, at: int) -> tuple[float, int]:
    """Lower row `i` where `meant` ends in another spelling of what is written.

    Of those only begun, as "ph" is by "p", return the least distance and a bit for each next sound.
    """
    begun, awaited = np.inf, 0
    while at >= 0:
        match = matches[at]
        length = _length_ending(rules[match.rule, 1, match.to_come :], table.meant, i)
        if length:
            distance = table.distances[i - length, match.end - match.length] + SOUND_ALIKE
            if match.to_come:
                begun = min(begun, distance)
                awaited |= 1 << (rules[match.rule, 1, match.to_come - 1] - ord("a"))
            else:
                table.distances[i, match.end] = min(table.distances[i, match.end], distance)
        at = match.earlier
    return begun, awaited


@inline
def _put_letters_in(table: _Table, i: int) -> float:
    """Lower row `i` where a written letter is one too many, and return the row's least."""
    distances, least = table.distances, table.distances[i, 0]
    for j in range(1, len(table.written)):
        distances[i, j] = min(distances[i, j], distances[i, j - 1] + table.put_in[j])
        least = min(least, distances[i, j])
    return least  # type: ignore[no-any-return]


@inline
def _set_floors(table: _Table, i: int, sound: int, least: float, last_match: Array) -> None:
    """The next letter is left out or begins a rule, the cheapest slips, or is written."""
    written, floors = table.written, table.floors
    for following in range(SOUNDS):
        floors[i, following] = least + LEFT_OUT[sound, following]
        if last_match[following] >= 0:
            floors[i, following] = min(floors[i, following], least + SOUND_ALIKE)
    floors[i, sound] = min(floors[i, sound], least + DOUBLING)
    for j in range(1, len(written)):
        floor = table.distances[i, j - 1]
        if j + 1 < len(written) and written[j + 1] == table.meant[i]:
            floor = min(floor, table.distances[i - 1, j - 1] + SWAP)
        floors[i, table.sounds[j]] = min(floors[i, table.sounds[j]], floor)


@inline
def _await(table: _Table, i: int, begun: float, awaited: int) -> None:
    """Or it goes on with a rule."""
    for following in range(SOUNDS if awaited else 0):
        if awaited >> following & 1:
            table.floors[i, following] = min(table.floors[i, following], begun)


@inline
def _match_rules(rules: Array, written: Array, matches: Array, last_match: Array) -> None:
    """Find where rules apply. Each sound has a list, of those whose meant side has it."""
    count = 0
    for sound in range(len(last_match)):
        last_match[sound] = -1
    for j in range(1, len(written)):
        for rule in range(len(rules)):
            if rules[rule, 0, 0] != written[j]:
                continue
            length = _length_ending(rules[rule, 0], written, signed(j))
            for to_come in range(rules.shape[2]):
                if length and rules[rule, 1, to_come] and count < len(matches):
                    match, sound = matches[count], rules[rule, 1, to_come] - ord("a")
                    match.rule, match.to_come, match.end, match.length = rule, to_come, j, length
                    match.earlier, last_match[sound], count = last_match[sound], count, count + 1


@inline
def _length_ending(backwards: Array, letters: Array, end: int) -> int:
    """The length of a rule's side if it ends at `letters[end]`, and otherwise 0."""
    length = 0
    while backwards[length]:
        if backwards[length] != letters[end - length]:  # Letters begin with a 0, which stops this.
            return 0
        length += 1
    return length
