"""The trie search against a plain table of edit distances."""

import functools

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nextgram.tasks.proofreading import error_model
from nextgram.tasks.proofreading.edit_distance import NearWords, letter_trie

WORDS = "ab abb abe bad bade bead bed bee dab dad dead deed ebb éd add added".split()  # noqa: SIM905
NEAR = functools.cache(lambda: NearWords(letter_trie(WORDS, np.ones(len(WORDS))), []))


def distance(written, meant):
    @functools.cache
    def cost(i, j):
        if not i and not j:
            return 0
        ways, first = [], error_model.AT_THE_START * (i == 1)
        new, old = error_model.sound_of(meant[i - 1]), error_model.sound_of(written[j - 1])
        if i:
            is_double = meant[i - 2 : i] == meant[i - 1] * 2
            left_out = error_model.LEFT_OUT[error_model.sound_of(f"-{meant}"[i - 1]), new]
            ways += [cost(i - 1, j) + (error_model.DOUBLING if is_double else left_out + first)]
            ways += [cost(i - 1, j) + error_model.SILENT_E] * (
                new == error_model.E and j == len(written)
            )
        if j:
            put_in = (
                error_model.SILENT_E
                if old == error_model.E and j == len(written)
                else error_model.PUT_IN[old]
            )
            put_in = error_model.DOUBLING if written[j - 2 : j] == written[j - 1] * 2 else put_in
            ways += [cost(i, j - 1) + put_in + error_model.AT_THE_START * (i == 0)]
        if i and j:
            mistaken = min(error_model.MISTAKEN[new, old] + first, error_model.OTHER_LETTER)
            ways += [cost(i - 1, j - 1) + mistaken * (meant[i - 1] != written[j - 1])]
        if i > 1 and j > 1 and meant[i - 2 : i] == written[j - 2 : j][::-1]:
            ways += [cost(i - 2, j - 2) + error_model.SWAP]
        return min(ways)

    return cost(len(meant), len(written))


@example("ead")
@example("ée")
@given(st.text("abdeéx", min_size=1, max_size=6))
def test_it_finds_every_near_word_at_its_distance(written):
    farthest = 2.45
    found = {WORDS[number]: cost for number, cost in NEAR().find(written, farthest, 99.0, 99)}
    distances = {word: distance(written, word) for word in WORDS}
    assert found == pytest.approx({w: d for w, d in distances.items() if 0 < d <= farthest})


def test_usual_slips_cost_less_than_others():
    assert distance("ad", "add") < distance("bad", "bed") < distance("bex", "bed")


@pytest.mark.parametrize(
    ("written", "meant"),
    [("graf", "graph"), ("nite", "night"), ("fone", "phone"), ("nife", "knife"), ("ort", "ought")],
)
def test_two_spellings_of_a_sound_are_one_slip(written, meant):
    sounds = [["f", "ph"], ["ite", "ight"], ["n", "kn"], ["ort", "ought"]]
    near = NearWords(letter_trie([meant], np.ones(1)), sounds)
    assert near.find(written, error_model.SOUND_ALIKE, 99.0, 9) == [(0, error_model.SOUND_ALIKE)]
