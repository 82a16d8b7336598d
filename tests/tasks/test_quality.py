"""Floors under the keyboard and blanks on real prose: news from the Penn Treebank."""

import random

import pytest
import treebank

import nextgram


def lines(part, count):
    return treebank.penn[part].replace("<unk>", "UNK").splitlines()[:count]


@pytest.fixture(scope="module")
def news():
    model = nextgram.train(text="\n".join(lines("train", 15_000)), tokenizer="whitespace", order=3)
    assert model.lexicon.is_ample
    return model


def keystrokes_saved(model):
    """A word costs its letters + 1; one that shows after k letters costs k + 1."""
    keyboard, plain, spent = nextgram.Predictor(model), 0, 0
    for words in map(str.split, lines("valid", 80)):
        for at, word in enumerate(words):
            before, typed = " ".join([*words[:at], ""]), 0
            while typed < len(word) and word not in dict(keyboard.suggest(before + word[:typed])):
                typed += 1
            plain, spent = plain + len(word) + 1, spent + typed + 1
        keyboard.learn(" ".join(words))
    return 1 - spent / plain


def blanks_right(model):
    chance, hits = random.Random(1), []
    for words in map(str.split, lines("valid", 500)):
        at = chance.randrange(len(words))
        [(guess, _)] = nextgram.fill(model, " ".join([*words[:at], "___", *words[at + 1 :]]), 1)
        hits.append(guess == words[at])
    return sum(hits) / len(hits)


@pytest.mark.parametrize(("measure", "floor"), [(keystrokes_saved, 0.535), (blanks_right, 0.28)])
def test_quality_holds_and_word_classes_add_to_it(news, monkeypatch, measure, floor):
    with_classes = measure(news)
    assert with_classes > floor
    monkeypatch.setattr(news.lexicon, "is_ample", False)
    assert with_classes > measure(news)
