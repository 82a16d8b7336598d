"""These files have no checksum. A damaged one is refused or scores; it never crashes or hangs."""

import os
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from binary_files import KINDS, LINES, path_of, quietly

import nextgram
from nextgram.formats.binary.inversion import inverted

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))


@pytest.fixture(params=[*KINDS, "sphinx"])
def sound(request):
    if request.param != "sphinx":
        return path_of(request.param).read_bytes()
    sphinx = pytest.importorskip("pocketsphinx")
    return Path(sphinx.get_model_path("en-us/en-us-phone.lm.bin")).read_bytes()


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        anywhere, late = (
            rng.randrange(len(data)),
            len(data) - 1 - rng.randrange(min(len(data), 70_000)),
        )
        at = rng.choice([anywhere, late, late, rng.randrange(19, 36), rng.randrange(88, 160)])
        size = min(rng.choice([1, 1, 4, 8, 300]), len(data) - at)
        flipped = bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 : at + size]
        data[at : at + size] = rng.choice(
            [flipped, flipped, rng.randbytes(size), bytes(size), b"\xff" * size]
        )
    return data


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_damage_is_refused_or_scores(sound, tmp_path):
    rng, scored = random.Random(len(sound)), 0
    for _ in range(ROUNDS):
        (tmp_path / "lm").write_bytes(damaged(sound, rng))
        with suppress(nextgram.NextgramError):
            model = quietly(tmp_path / "lm")
            assert len(model.score_many(LINES)) == len(LINES)
            scored += 1
            model.probability("was", ["<s>", "The", "door"])
            contents = inverted(model._contents)
            contents.trie.check(len(contents.vocabulary))
    assert 0 < scored < ROUNDS


def test_a_cut_file_is_refused(sound, tmp_path):
    for size in [*range(0, 160, 17), *range(160, len(sound), len(sound) // 12), len(sound) - 1]:
        (tmp_path / "lm").write_bytes(sound[:size])
        with pytest.raises(nextgram.ModelFileError, match="cut short" if size > 34 else None):
            nextgram.load(tmp_path / "lm")


@pytest.mark.parametrize(
    ("at", "written", "message"),
    [
        (34, b"incomplete\n", "did not finish"),
        (49, b"4", "format version 5"),
        (88, b"\0", "order is out of range"),
        (92, np.float32("nan").tobytes(), "no room"),
        (96, b"\6", "kind is unknown"),
        (116, np.int64(2**62).tobytes(), "cut short"),
        (-3, b"#", "do not match their hashes"),
    ],
)
def test_the_cause_is_named(at, written, message, tmp_path):
    data = bytearray(path_of("probing").read_bytes())
    data[at : at + len(written)] = written
    (tmp_path / "lm").write_bytes(data)
    with pytest.raises(nextgram.ModelFileError, match=message):
        nextgram.load(tmp_path / "lm")


def test_a_table_with_no_empty_bucket_does_not_hang(tmp_path):
    data = bytearray(path_of("probing").read_bytes())
    start, buckets, stride, _ = nextgram.load(path_of("probing"))._contents.trie.tables[1]
    data[start : start + buckets * stride] = b"\1" * buckets * stride
    (tmp_path / "lm").write_bytes(data)
    with pytest.raises(nextgram.ModelFileError, match="table is full"):
        nextgram.load(tmp_path / "lm").score_many(LINES)
