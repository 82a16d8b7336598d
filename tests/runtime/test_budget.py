import os
import shutil
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from reference import train_lines, zipf_lines

import nextgram
from nextgram.arrays import index_type
from nextgram.runtime import workspace
from nextgram.runtime.chunked import Chunked, Part
from nextgram.text.vocabulary import MAX_VOCABULARY
from nextgram.trie import bitpack
from nextgram.trie.columns import Column
from nextgram.trie.count import Piece, join_pieces
from nextgram.trie.windows import Packing

LINES = zipf_lines(60_000, vocabulary=5000)


@pytest.fixture
def spill(tmp_path, monkeypatch):
    """A folder to spill to, with budgets small enough that every level takes several blocks."""
    monkeypatch.setattr(workspace, "MIN_MEMORY", 1)
    (tmp_path / "spill").mkdir()
    return tmp_path / "spill"


@pytest.mark.parametrize(
    "options", [{}, {"boundaries": False, "prune": [0, 1]}, {"smoothing": "add-k"}]
)
def test_a_budget_changes_nothing_in_the_file(tmp_path, spill, options):
    files_seen = []

    def watch(*_):
        files_seen.append(sum(len(files) for _, _, files in os.walk(spill)))

    train_lines(LINES, order=4, **options).save(tmp_path / "free.ngram")
    tight = train_lines(LINES, order=4, memory="1M", temp_dir=spill, progress=watch, **options)
    tight.save(tmp_path / "tight.ngram")
    assert (tmp_path / "tight.ngram").read_bytes() == (tmp_path / "free.ngram").read_bytes()
    assert max(files_seen) > 10
    del tight
    assert not list(spill.iterdir())


@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_temporary_files_go_away_on_failure(spill, failure):
    def fail(stage, *_):
        if stage == "Smoothing":
            assert list(spill.iterdir())
            raise failure

    with pytest.raises(failure):
        train_lines(LINES, memory="1M", temp_dir=spill, progress=fail)
    assert not list(spill.iterdir())


def test_too_little_disk_is_reported_before_counting(spill, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    stages = set()
    with pytest.raises(nextgram.FileError, match="temp_dir"):
        train_lines(
            LINES, memory="1M", temp_dir=spill, progress=lambda stage, *_: stages.add(stage)
        )
    assert "Counting" not in stages


def test_too_little_room_for_the_output_is_reported_before_smoothing(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100_000))
    stages = set()
    with pytest.raises(nextgram.FileError, match="another output"):
        nextgram.train_to_file(
            tmp_path / "a.ngram", text=LINES, progress=lambda stage, *_: stages.add(stage)
        )
    assert "Counting" in stages
    assert "Smoothing" not in stages


def test_the_peak_of_memory_stays_within_the_budget(tmp_path):
    """NumPy's and Numba's arrays are all traced, so the figure is free of the machine's noise."""
    words = np.array([f"w{id} " for id in range(1000, 6000)], "S6")
    rows = words[np.random.default_rng(0).integers(0, len(words), (80_000, 20))]
    rows[:, -1] = b"stop.\n"
    rows.tofile(tmp_path / "large.txt")
    rows[:2000].tofile(tmp_path / "small.txt")

    def peak(name, memory):
        tracemalloc.reset_peak()
        options = {"order": 5, "tokenizer": "whitespace", "split": "lines", "temp_dir": tmp_path}
        nextgram.train_to_file(tmp_path / "m.ngram", tmp_path / name, memory=memory, **options)
        return tracemalloc.get_traced_memory()[1]

    peak("small.txt", "64M")  # Compiles what it must.
    tracemalloc.start()
    try:
        peaks = [peak("large.txt", memory) for memory in ("96M", "4G")]
    finally:
        tracemalloc.stop()
    assert peaks[0] < 96 << 20 < peaks[1] / 2


def test_without_a_budget_the_free_memory_sets_one(spill, monkeypatch):
    monkeypatch.setattr(workspace, "available_memory", lambda: 4 << 20)
    with workspace.workspace(temp_dir=spill) as work:
        assert work.memory == 3 << 20


def test_sizes():
    sizes = ["512M", "1.5 GB", "2g", "64MiB", 1000]
    assert [workspace.parse_size("memory", size) for size in sizes] == [
        2**29,
        3 * 2**29,
        2**31,
        2**26,
        1000,
    ]


def test_offsets_and_counts_pass_two_to_the_32():
    """Three pieces of two billion nodes each, which take no memory since all are one zero."""
    nodes = 2_000_000_000
    zeros = Part.of(np.broadcast_to(np.int32(0), nodes))
    root = Part.of(np.zeros(1, np.int32))
    pieces = [
        [
            Piece(root, zeros, zeros, (0, i), (0, i + 1), nodes, nodes),
            Piece(zeros, zeros, zeros, (0, 1), (nodes - 1, 0), 1, 1),
        ]
        for i in range(3)
    ]
    unigrams, bigrams = join_pieces(pieces, index_type(3 * nodes))
    assert (len(unigrams), len(bigrams)) == (3 * nodes - 2, 3 * nodes)
    assert unigrams.counts[nodes - 1] == 2 * nodes  # One n-gram on the border of two pieces.
    last = bigrams.starts.read(bigrams.contexts - 1)
    assert last.tolist() == [2 * nodes, 3 * nodes]
    shape, arrays = bitpack.plain(bitpack.Values.of(Chunked.of(last), 1, len(bigrams)))
    assert Column(arrays[""].gather(), *shape).integers().tolist() == last.tolist()


def test_a_sort_key_has_room_for_the_largest_vocabulary():
    packing = Packing.of(32, MAX_VOCABULARY, boundaries=True)
    assert packing.bits + 2 * packing.row_bits <= 63
    assert packing.row_bits >= 16
