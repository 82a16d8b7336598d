"""The known words that a written word may be a misspelling of.

The words form a trie, stored in the order of a walk. For `an`, `and`, `at`:

    letter [a n d t]   depth [1 2 3 2]   after [4 3 3 4]   (the node after each one's subtree)

The search keeps a row of the edit-distance table for each depth, and leaves a subtree once its
distance, with the rarity of its most frequent word, is past the limit.
"""

from operator import itemgetter

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.jit import address_of, inline, kernel, prefetch, signed
from nextgram.tasks.proofreading.english import SOUND_ALIKES, groups
from nextgram.tasks.proofreading.error_model import (
    AT_THE_START,
    DOUBLING,
    LEFT_OUT,
    MISTAKEN,
    OTHER_LETTER,
    PUT_IN,
    SILENT_E,
    SOUND_ALIKE,
    SOUNDS,
    SWAP,
    E,
    sound_of,
)
from nextgram.text.casefold import LONGEST_WORD

_NODE = np.dtype(
    [(name, np.int32) for name in ("letter", "sound", "depth", "after", "entry")]
    + [("rarity", np.float32), ("least_rarity", np.float32)]
)
_BEAM = 3.0  # Context seldom makes up for a larger gap to the best word.
_SPREAD = 0.8  # How much more may go wrong with each letter after the third.
_RULE_LENGTH = 5
_MOST_ROWS = 256


class Nearby:
    def __init__(self, lexicon: ModelLexicon) -> None:
        entries = np.array(
            sorted(lexicon.spelled.tolist(), key=lexicon.words.__getitem__), np.int64
        )
        letters = _letters("".join(lexicon.words[entry] + "\0" for entry in entries.tolist()))
        sounds = np.zeros(int(letters.max(initial=0)) + 1, np.int32)
        for letter in np.flatnonzero(np.bincount(letters)).tolist():
            sounds[letter] = sound_of(chr(letter))
        nodes = np.zeros(len(letters), _NODE)
        self._nodes = nodes[: _grow(letters, sounds, entries, -lexicon.log10s, nodes)].copy()
        pairs = groups(SOUND_ALIKES) if lexicon.is_english else []
        self._rules = np.zeros((2 * len(pairs), 2, _RULE_LENGTH), np.int32)
        """For each rule, the letters as written and as meant, both backwards."""
        for rule, pair in zip(self._rules, pairs + [pair[::-1] for pair in pairs], strict=True):
            for side, spelling in zip(rule, pair, strict=True):
                side[: len(spelling)] = _letters(spelling[::-1])

    def find(self, word: str, farthest: float, limit: float, most: int) -> list[tuple[int, float]]:
        """Entries and their distances, best first by distance plus rarity, which is -log10 P."""
        written, sounds = _letters("\0" + word), bytes([0, *map(sound_of, word)])
        found = _search(self._nodes, self._rules, written, sounds, farthest, limit)
        best = sorted(found.tolist(), key=itemgetter(2))[:most]
        return [(int(entry), distance) for entry, distance, _ in best]


def _letters(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


@kernel
def _grow(letters: Array, sounds: Array, entries: Array, rarities: Array, nodes: Array) -> int:
    """Fill in `nodes` from sorted words that each end in 0, and return how many there are."""
    path = np.zeros(LONGEST_WORD + 1, np.int64)
    size = at = last_length = 0
    for entry in entries:
        depth, is_shared = 0, True
        while letters[at + depth]:
            letter = letters[at + depth]
            is_shared = is_shared and depth < last_length and nodes[path[depth]].letter == letter
            if not is_shared:
                node = nodes[size]
                node.letter, node.sound, node.depth = letter, sounds[letter], depth + 1
                node.least_rarity = np.inf
                path[depth], size = size, size + 1
            depth += 1
        for above in range(depth):
            node = nodes[path[above]]
            node.after, node.least_rarity = size, min(node.least_rarity, rarities[entry])
        nodes[size - 1].entry, nodes[size - 1].rarity = entry, rarities[entry]
        at, last_length = at + depth + 1, depth
    return size


@inline
def _length_ending(backwards: Array, letters: Array, end: int) -> int:
    """The length of a rule's side if it ends at `letters[end]`, and otherwise 0."""
    length = 0
    while backwards[length]:
        if backwards[length] != letters[end - length]:  # Letters begin with a 0, which stops this.
            return 0
        length += 1
    return length


@inline
def _match_rules(rules: Array, written: Array, matches: Array, last_match: Array) -> None:
    """List where rules apply, as rows of a rule, its end, its length, and the row before.

    Each sound has a list of its own, of the rules whose meant side ends in it.
    """
    count = 0
    for sound in range(len(last_match)):
        last_match[sound] = -1
    for j in range(1, len(written)):
        for rule in range(len(rules)):
            if rules[rule, 0, 0] != written[j]:
                continue
            length = _length_ending(rules[rule, 0], written, signed(j))
            if length and count < len(matches):
                sound = rules[rule, 1, 0] - ord("a")
                matches[count, 0], matches[count, 1], matches[count, 2] = rule, j, length
                matches[count, 3], last_match[sound], count = last_match[sound], count, count + 1


@kernel
def _search(
    nodes: Array, rules: Array, written: Array, sounds: bytes, farthest: float, limit: float
) -> Array:
    """Rows of an entry, its distance, and that plus its rarity. Letters are counted from 1."""
    size = len(written)
    matches, last_match = np.empty((_MOST_ROWS, 4), np.int64), np.empty(SOUNDS, np.int64)
    _match_rules(rules, written, matches, last_match)
    table, meant = np.empty((LONGEST_WORD + 1, size)), np.zeros(LONGEST_WORD + 1, np.int32)
    put_in = np.empty(size)
    table[0, 0] = 0
    for j in range(1, size):
        put_in[j] = SILENT_E if j == size - 1 and sounds[j] == E else PUT_IN[sounds[j]]
        put_in[j] = DOUBLING if written[j] == written[j - 1] else put_in[j]
        table[0, j] = table[0, j - 1] + put_in[j] + AT_THE_START
    # For each depth and each sound that may come next, a floor under the next row.
    floors = np.zeros((LONGEST_WORD + 1, SOUNDS))

    found = np.empty((_MOST_ROWS, 3))
    # Words with the same first letter go first, as they are likeliest to bring the limit down.
    begin = count = 0
    while begin < len(nodes) and nodes[begin].letter != written[1]:
        begin = nodes[begin].after
    begin = begin if begin < len(nodes) else 0
    at, stop = begin, len(nodes)
    while at < stop or stop > begin:
        if at == stop:
            at, stop = 0, begin
            continue
        node = nodes[at]
        prefetch(address_of(nodes) + node.after * nodes.itemsize)
        i, letter, sound = signed(node.depth), node.letter, node.sound
        slack = min(farthest, limit - node.least_rarity, OTHER_LETTER + _SPREAD * max(i - 2.9, 0.1))
        if floors[i - 1, sound] > slack:
            at = node.after
            continue
        meant[i], first = letter, AT_THE_START * (i == 1)
        left_out = DOUBLING if letter == meant[i - 1] else LEFT_OUT[sound] + first
        table[i, 0] = table[i - 1, 0] + left_out
        for j in range(1, size):
            mistaken = min(MISTAKEN[sound, sounds[j]] + first, OTHER_LETTER) * (
                written[j] != letter
            )
            table[i, j] = min(table[i - 1, j - 1] + mistaken, table[i - 1, j] + left_out)
            if written[j - 1] == letter and written[j] == meant[i - 1]:
                table[i, j] = min(table[i, j], table[i - 2, j - 2] + SWAP)
        if sound == E:
            table[i, size - 1] = min(table[i, size - 1], table[i - 1, size - 1] + SILENT_E)
        match = last_match[sound]
        while match >= 0:
            j, length = matches[match, 1], _length_ending(rules[matches[match, 0], 1], meant, i)
            if length:
                before = table[i - length, j - matches[match, 2]]
                table[i, j] = min(table[i, j], before + SOUND_ALIKE)
            match = matches[match, 3]
        least = table[i, 0]
        for j in range(1, size):
            table[i, j] = min(table[i, j], table[i, j - 1] + put_in[j])
            least = min(least, table[i, j])
        distance = table[i, size - 1]
        total = distance + node.rarity
        if node.entry and 0 < distance <= farthest and total <= limit and count < len(found):
            found[count, 0], found[count, 1], found[count, 2] = node.entry, distance, total
            count, limit = count + 1, min(limit, total + _BEAM)
        if least > slack:
            at = node.after
            continue
        for following in range(SOUNDS):
            floors[i, following] = least + LEFT_OUT[following]
        floors[i, sound] = min(floors[i, sound], least + DOUBLING)
        for j in range(1, size):
            floor = table[i, j - 1]
            if j + 1 < size and written[j + 1] == letter:
                floor = min(floor, table[i - 1, j - 1] + SWAP)
            floors[i, sounds[j]] = min(floors[i, sounds[j]], floor)
        at += 1
    return found[:count]
