import numpy as np
import pytest
from binary_files import FOLDER, LINES, path_of, quietly
from reference import train_lines, zipf_lines

import nextgram
from nextgram.backoff.probing import SIGN
from nextgram.formats.binary import writer
from nextgram.formats.binary.inversion import _fields
from nextgram.formats.save import save_contents

kenlm = pytest.importorskip("kenlm")


def assert_kenlm_agrees(model, path, lines):
    theirs = kenlm.Model(str(path))
    expected = pytest.approx(model.score_many(lines).log10, abs=1e-4)
    assert [sum(row[0] for row in theirs.full_scores(line)) for line in lines] == expected
    assert nextgram.load(path).score_many(lines).log10 == expected


@pytest.mark.parametrize(
    "options",
    [
        {"order": 1},
        {"order": 2, "smoothing": "witten-bell"},
        {"order": 4, "prune": [0, 1, 2]},
        {"order": 6},
        {"order": 3, "smoothing": "stupid-backoff", "min_count": 2},
    ],
    ids=str,
)
def test_kenlm_scores_our_files_as_we_do(options, tmp_path):
    lines = zipf_lines(400)
    model = train_lines(lines, **options)
    model.save(tmp_path / "lm.binary")
    assert_kenlm_agrees(model, tmp_path / "lm.binary", lines[:50] + zipf_lines(50, 400, seed=1))


def test_the_values_and_flags_are_build_binarys(tmp_path):
    def values(path, depth):
        tables = nextgram.load(path)._contents.trie
        rows = _fields(tables, depth)
        rows = rows[rows[:, :2].any(axis=1), 2:] if depth else rows[: tables.sizes[0]]
        rows = rows[rows[:, 0] % SIGN > 0]  # The flag of <s> bears on nothing.
        return sorted(np.column_stack([rows >= SIGN, rows.view("<f4").round(4)]).tolist())

    quietly(FOLDER / "tales.arpa").save(tmp_path / "lm.klm")
    for depth in range(4):
        assert values(tmp_path / "lm.klm", depth) == values(path_of("probing"), depth)


def test_a_table_that_is_made_in_pieces_is_the_same(tmp_path, monkeypatch):
    model = train_lines(zipf_lines(1500), order=3)
    model.save(tmp_path / "whole.bin")
    monkeypatch.setattr(writer, "MAX_PROBES", 150)
    monkeypatch.setattr("nextgram.runtime.workspace.Workspace.block_bytes", 1000)
    assert model.info.ngrams[-1] > 3 * 8 * 150
    save_contents(model._contents, tmp_path / "pieces.bin")
    assert (tmp_path / "pieces.bin").read_bytes() == (tmp_path / "whole.bin").read_bytes()


@pytest.mark.parametrize("name", ["lm.binary", "lm.arpa.bin", "LM.KLM"])
def test_the_command_trains_straight_to_one(name, run, tales, tales_file, tmp_path):
    for _ in range(2):  # The second run replaces the first one's file.
        assert run("train", tales_file, "-o", tmp_path / name, "--order", tales.order).code == 0
    expected = tales.score("The door was shut.").log10
    assert kenlm.Model(str(tmp_path / name)).score("The door was shut .") == pytest.approx(expected)


@pytest.mark.parametrize(
    "options",
    [{"lowercase": True}, {"tokenizer": "chars", "split": "none"}, {"boundaries": False}],
    ids=str,
)
def test_it_reads_text_as_the_model_did(options, tmp_path):
    model = nextgram.train(text=nextgram.sample_text(), order=3, **options)
    model.save(tmp_path / "lm.bin")
    read, text = nextgram.load(tmp_path / "lm.bin"), "The door was shut.\nShe said, no."
    assert read.score(text) == pytest.approx(model.score(text))
    read.save(tmp_path / "lm.ngram")
    assert nextgram.load(tmp_path / "lm.ngram").score(text) == pytest.approx(model.score(text))


def test_an_order_that_the_wheel_cannot_read_is_noted(tmp_path):
    model = train_lines(LINES, order=7)
    with pytest.warns(nextgram.NextgramWarning, match="KenLM stops at 6"):
        model.save(tmp_path / "lm.bin")
    assert nextgram.load(tmp_path / "lm.bin").score(LINES[0]) == pytest.approx(
        model.score(LINES[0])
    )


def test_arpa_can_begin_with_its_data_line(run, tales, tales_file, tmp_path):
    tales.save(tmp_path / "a.arpa", comment=False)
    assert run("convert", tales_file, tmp_path / "b.arpa", "--no-comment").code == 0
    for name in ("a.arpa", "b.arpa"):
        assert (tmp_path / name).read_bytes().startswith(b"\\data\\\n")
    assert (
        "--no-comment is for ARPA"
        in run("convert", tales_file, tmp_path / "c.bin", "--no-comment").err
    )
