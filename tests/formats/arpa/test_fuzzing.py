"""Damaged files either work or are refused. Run with NUMBA_BOUNDSCHECK=1, no read goes astray.

NEXTGRAM_FUZZ sets the number of rounds, for a longer run.
"""

import copy
import os
import random
import re
import warnings
from contextlib import suppress

import numpy as np
import pytest
from arpa_files import TEA

import nextgram
from nextgram import NextgramError, storage
from nextgram.interop import kenlm

ROUNDS = int(os.environ.get("NEXTGRAM_FUZZ", "120"))
TEXT = "hot tea is hot\ntea is tea\nhot hot tea\nis tea hot or not"
PIECES = [
    *(b"\n", b" ", b"\t", b"\0", b"\r", b"\\", b"\xff", b"-", b".", b"e", b"%00", b"0", b"-99"),
    *(b"-inf", b"1e5", b"-1e5", b"400", b"1e-400", b"9" * 400, b"<s>", b"</s>", b"<unk>", b"<UNK>"),
    *(b"\\end\\", b"\\3-grams:", b"tea", b"hot"),
]
ODDITIES = [None, -1, 0, 1, 33, 57, 2**63, 1.5, float("nan"), "", "x", [], [1], {}, {"a": 1}, True]


def exercise(path):
    """Everything may refuse, but only with one of our errors."""
    with suppress(NextgramError), warnings.catch_warnings(action="ignore"):
        model = nextgram.load(path)
        for use in (
            lambda: repr(model),
            lambda: model.score_many(TEXT.split("\n")).perplexity,
            lambda: model.explain("hot tea or soup"),
            lambda: model.predict("hot", k=9),
            lambda: model.complete("hot t"),
            lambda: model.generate_many(2, seed=1, max_words=12),
            lambda: model.generate("tea", seed=1, max_words=12, smoothed=True, top_k=2),
            lambda: kenlm.Model(model).score("hot <s> tea"),
            lambda: model.save(path.with_name("again.arpa")),
            lambda: nextgram.compact(model, 4).score("hot tea"),
            lambda: nextgram.prune(model, len(model.vocabulary) + 2).score("hot tea"),
            lambda: nextgram.mix([model, model]).score("hot tea"),
            lambda: nextgram.merge([model, model]).score("hot tea"),
        ):
            with suppress(NextgramError):
                use()
        return True
    return False


def damaged_text(data, chance):
    parts = re.split(rb"(\s)", data)
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
        cut = chance.randrange(len(parts[at]) + 1)
        spliced = parts[at][:cut] + chance.choice(PIECES) + parts[at][cut + 1 :]
        parts[at] = chance.choice([b"", parts[other], parts[other], chance.choice(PIECES), spliced])
    lines = b"".join(parts).split(b"\n")
    return b"\n".join(line for line in lines if chance.random() > 0.02)


def test_arpa_files(tmp_path):
    nextgram.train(text=TEXT, order=4).save(tmp_path / "seed.arpa")
    seeds, loaded = [TEA.encode(), (tmp_path / "seed.arpa").read_bytes()], 0
    for number in range(ROUNDS):
        (tmp_path / "m.arpa").write_bytes(damaged_text(seeds[number % 2], random.Random(number)))
        loaded += exercise(tmp_path / "m.arpa")
    assert 0 < loaded < ROUNDS


def damage(settings, arrays, chance):
    name = chance.choice(sorted(arrays))
    array = arrays[name] = arrays[name].copy()
    match chance.randrange(8):
        case 0:
            settings[chance.choice(sorted(settings))] = chance.choice(ODDITIES)
        case 1:
            shape = settings["columns"][chance.choice(sorted(settings["columns"]))]
            shape[chance.randrange(2)] = chance.choice([*ODDITIES, shape[0] + 1, shape[1] - 1])
        case 2:
            arrays[name] = chance.choice([array[:-1], array[:0], array.view(np.uint8), array[None]])
        case 3:
            del arrays[name]
        case _ if array.dtype.kind == "f":
            array[chance.randrange(len(array))] = chance.choice([np.nan, np.inf, -np.inf, 1e30, 5])
        case _ if array.size:
            data = array.reshape(-1).view(np.uint8)
            data[chance.randrange(min(len(data), 16))] = chance.randrange(256)


@pytest.mark.parametrize("compact", [False, True])
def test_model_files_with_a_valid_checksum(tmp_path, tales, compact):
    model = nextgram.compact(tales, 4) if compact else nextgram.train(text=TEXT + '\n"tea"')
    model.save(tmp_path / "seed.ngram")
    seed, loaded = storage.load(tmp_path / "seed.ngram", "model"), 0
    for number in range(ROUNDS):
        settings, arrays = copy.deepcopy(seed[0]), dict(seed[1])
        damage(settings, arrays, random.Random(number))
        storage.save(tmp_path / f"{number}.ngram", "model", settings, arrays)
        loaded += exercise(tmp_path / f"{number}.ngram")
    assert 0 < loaded < ROUNDS


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("1.starts", 1, "no context"),  # Drawing a unigram would run off its array.
        ("1.log10s", np.nan, "not a number"),
        ("2.backoffs", np.inf, "not a number"),
    ],
)
def test_what_fuzzing_found(tmp_path, tales, name, value, cause):
    tales.save(tmp_path / "seed.ngram")
    settings, arrays = storage.load(tmp_path / "seed.ngram", "model")
    arrays[name] = arrays[name].copy()
    arrays[name][0] = value
    storage.save(tmp_path / "bad.ngram", "model", settings, arrays)
    with pytest.raises(nextgram.ModelFileError, match=cause):
        nextgram.load(tmp_path / "bad.ngram")


def test_pruning_refuses_a_file_that_lacks_a_suffix(tmp_path):
    nextgram.compact(nextgram.train(text=TEXT)).save(tmp_path / "seed.ngram")
    settings, arrays = storage.load(tmp_path / "seed.ngram", "model")
    arrays["3.words"] = np.zeros_like(arrays["3.words"])
    storage.save(tmp_path / "bad.ngram", "model", settings, arrays)
    with pytest.raises(nextgram.ModelFileError, match="suffix"):
        nextgram.prune(tmp_path / "bad.ngram", 12)
