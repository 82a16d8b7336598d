import random

import pytest

import nextgram
from nextgram import Oracle


def played(symbols, presses):
    oracle = Oracle(symbols)
    for key in presses:
        guess, chances = oracle.guess(), oracle.probabilities()
        assert sum(chances.values()) == pytest.approx(1)
        assert chances[guess] == max(chances.values())
        assert oracle.observe(key) == (key == guess)
    return oracle


def test_it_finds_a_habit_and_notices_when_it_changes():
    assert played("01", "0010111" * 40).hit_rate > 0.85
    assert played("rps", "rps" * 50 + "rrppss" * 30).hit_rate > 0.85


def test_it_cannot_beat_chance():
    oracle = played([0, 1], random.Random(1).choices([0, 1], k=4000))
    assert (oracle.presses, oracle.hit_rate) == (4000, pytest.approx(0.5, abs=0.025))


def test_it_catches_a_player_who_changes_only_when_caught():
    oracle, key, chance = Oracle("rps"), "r", random.Random(1)
    for _ in range(400):
        if oracle.observe(key) or chance.random() < 0.2:
            key = {"r": "p", "p": "s", "s": "r"}[key]
    assert oracle.hit_rate > 0.85


def test_mistakes_are_named_and_cost_nothing():
    for symbols in (["a"], ["a", "a"], 2):
        with pytest.raises(nextgram.InputError, match="symbols"):
            Oracle(symbols)
    oracle = Oracle("01")
    with pytest.raises(nextgram.InputError, match="'2' is not one of"):
        oracle.observe("2")
    assert (oracle.presses, oracle.hit_rate) == (0, 0)
