"""What each slip of the pen costs: about -log10 of its chance, given that a word is misspelt.

People double letters and fail to, mix up vowels and like-sounding consonants, drop letters more
often than they add them, and seldom get the first letter wrong. These costs are chosen, not fitted;
`weights` fits how much they count.
"""

import unicodedata
from functools import cache
from itertools import pairwise, permutations

import numpy as np

from nextgram.arrays import Array

ACCENT = 0.5
DOUBLING = 0.8
SILENT_E = 1.0
SOUND_ALIKE = 1.0
SWAP = 1.3
OTHER_VOWEL = 1.5
DROPPED_VOWEL = 1.1
SECOND_VOWEL = 0.8  # Dropped after another, as in "bosting".
DROPPED = 1.3
DROPPED_APOSTROPHE = 0.1
ADDED_VOWEL = 2.0
ADDED = 2.7
LIKE_CONSONANT = 1.7
NEXT_KEY = 2.4
OTHER_LETTER = 2.9
AT_THE_START = 0.8
"""On top of the slip's own cost."""

HOMOPHONE = 0.3
REPEATED_WORD = 1.0
ADDED_SPACE = 2.3
DROPPED_SPACE = 3.3
USUAL_RUN_ON = 1.0
OVERREGULAR = 0.5  # Twice that for a participle.
FOR_A_NAME = 1.0  # A name is seldom what a word in small letters was meant as.
DROPPED_ENDING, OTHER_ENDING = 1.3, 1.9

BEAM = 3.0  # Context seldom makes up for a larger gap to the best word.
SPREAD = 0.8  # How much more may go wrong with each letter after the third.

_VOWELS = "aeiouy"
_LIKE_CONSONANTS = "ck cs sz gj mn bd bp dt fv gk kq cq vw sx cg"
_KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm"
_FOREIGN_VOWELS = dict(zip("аеиоуыэюяіαεηιουωøæı", "aeiouyeuaiaeiiouooai", strict=True))

OTHER_SCRIPT, APOSTROPHE, SOUNDS = 26, 27, 28
"""A *sound* is a letter from a to z without its accents, as 0 to 25, or one of these."""
E = ord("e") - ord("a")


def wrong_form(written: str, meant: str) -> float:
    """Endings are left off more often than they are added or changed."""
    is_dropped = len(meant) > len(written) and meant.startswith(written[:-1])
    return DROPPED_ENDING if is_dropped else OTHER_ENDING


@cache
def sound_of(letter: str) -> int:
    base = unicodedata.normalize("NFD", letter)[0]
    base = _FOREIGN_VOWELS.get(base, base)
    return ord(base) - 97 if "a" <= base <= "z" else APOSTROPHE if base == "'" else OTHER_SCRIPT


def _mistaken() -> Array:
    costs = np.full((SOUNDS, SOUNDS), OTHER_LETTER)
    for cost, pairs in (
        (NEXT_KEY, [pair for row in _KEY_ROWS.split() for pair in pairwise(row)]),
        (LIKE_CONSONANT, [(pair[0], pair[1]) for pair in _LIKE_CONSONANTS.split()]),
        (OTHER_VOWEL, list(permutations(_VOWELS, 2))),
    ):
        for one, other in pairs:
            costs[sound_of(one), sound_of(other)] = costs[sound_of(other), sound_of(one)] = cost
    np.fill_diagonal(costs[:OTHER_SCRIPT], ACCENT)
    return costs


def _by_sound(vowel: float, consonant: float, apostrophe: float) -> Array:
    costs = np.full(SOUNDS, consonant)
    costs[list(map(sound_of, _VOWELS))], costs[APOSTROPHE] = vowel, apostrophe
    return costs


MISTAKEN = _mistaken()
"""By the two sounds."""
LEFT_OUT = np.array(
    [
        _by_sound(SECOND_VOWEL if is_vowel else DROPPED_VOWEL, DROPPED, DROPPED_APOSTROPHE)
        for is_vowel in _by_sound(True, False, False)
    ]
)
"""By the sound before it and its own."""
PUT_IN = _by_sound(ADDED_VOWEL, ADDED, OTHER_VOWEL)
