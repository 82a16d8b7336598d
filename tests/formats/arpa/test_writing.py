import numpy as np
import pytest
from arpa_files import TEA, assert_closed, backed_off, load_text, read_entries
from reference import train_lines, zipf_lines

import nextgram
from nextgram.estimate.discounts import METHODS
from nextgram.formats.arpa import writer


def round_trip(model, path):
    model.save(path)
    return nextgram.load(path)


def test_the_layout_is_lmplz_s(tmp_path):
    lines = ["to do is to be", "to be is to do", "to be or no to be", "do be do be do"]
    train_lines(lines).save(tmp_path / "m.arpa")
    text = (tmp_path / "m.arpa").read_bytes().decode()
    assert text.startswith("\\data\\\nngram 1=9\nngram 2=")
    assert text.endswith("\n\n\\end\\\n")
    rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
    assert all(len(row) == (2 if row[1].count(" ") == 2 else 3) for row in rows)
    entries = read_entries(tmp_path / "m.arpa")
    assert entries["<unk>",] == pytest.approx((-1.0078254, 0), abs=1e-6)
    assert entries["to", "be"] == pytest.approx((-0.9437078, -0.30103), abs=1e-6)
    assert entries["<s>", "to", "be"][0] == pytest.approx(-0.4086538, abs=1e-6)
    assert entries["<s>",][0] == 0


def test_a_file_s_own_numbers_come_back(tmp_path):
    model, _ = load_text(tmp_path, TEA)
    model.save(tmp_path / "again.arpa")
    assert sorted((tmp_path / "again.arpa").read_text().split("\n")) == sorted(TEA.split("\n"))


def test_any_reader_scores_as_we_do(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_LINES_AT_ONCE", 37)
    model = train_lines(zipf_lines(400), order=4, prune=[0, 0, 1])
    model.save(tmp_path / "m.arpa")
    entries = read_entries(tmp_path / "m.arpa")
    assert_closed(entries)
    assert len(entries) == sum(model.info.ngrams)
    for line in zipf_lines(40, seed=1):
        ids = ["<s>", *(word if word in model.vocabulary else "<unk>" for word in line.split())]
        for at, token in enumerate(model.explain(line)[:-1], 1):
            expected = backed_off(entries, ids[at], tuple(ids[max(at - 3, 0) : at]))
            assert token.log10 == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["m.arpa", "M.ARPA.GZ", "m.lm.bz2", "m.arpa.xz", "m.arpa.zst"])
def test_round_trips_are_exact(tmp_path, tales, name):
    again = round_trip(tales, tmp_path / name)
    assert (b"\\data\\" in (tmp_path / name).read_bytes()[:400]) == (
        name == "m.arpa"
    ) or "zst" in name
    texts = nextgram.sample_text().split("\n\n")
    assert np.array_equal(again.score_many(texts).rows, tales.score_many(texts).rows)


@pytest.mark.parametrize(
    "options",
    [
        *({"smoothing": method} for method in METHODS),
        *({"order": order} for order in (1, 7, 20)),
        {"tokenizer": "chars", "order": 5},
        {"tokenizer": "chars", "split": "none"},
        {"tokenizer": "whitespace", "split": "lines", "smoothing": "mle"},
        {"lowercase": True},
        {"boundaries": False},
    ],
    ids=str,
)
def test_settings_survive(tmp_path, options):
    model = nextgram.train(
        text="One two three four five six seven, 100% eight.\n\tŻółw śpi.", **options
    )
    (tmp_path / "模型").mkdir()
    again = round_trip(model, tmp_path / "模型" / "żółw.arpa")
    assert (again.order, again.rules.settings) == (model.order, model.rules.settings)
    assert set(again.vocabulary) == set(model.vocabulary)
    for text in ("One two three", "Żółw śpi.", "two ONE nine. And ten"):
        assert again.score(text) == pytest.approx(model.score(text))
    assert again.generate(seed=1)


def test_tokens_with_spaces(tmp_path):
    tokens = ["New York", "New%20York", "%", " ", "a\tb\nc", "<UNK>", "100%25"]
    model = nextgram.train(sequences=[tokens, tokens[::-1]])
    again = round_trip(model, tmp_path / "m.arpa")
    assert set(again.vocabulary) == set(model.vocabulary)
    assert again.probability(" ", tokens[1:3]) == model.probability(" ", tokens[1:3])


def test_literal_markers_are_written_once(tmp_path):
    with pytest.warns(nextgram.NextgramWarning):
        train_lines(["price <s> ten </s> now five", "the <unk> sat down"]).save(tmp_path / "m.arpa")
    unigrams = (tmp_path / "m.arpa").read_text().split("-grams:")[1]
    assert [unigrams.count(marker) for marker in ("<s>", "</s>", "<unk>")] == [1, 1, 1]


@pytest.mark.parametrize("order", [3, 8])
def test_one_long_line(tmp_path, order):
    model = train_lines(["a b b a c " * 20000], order=order)
    assert round_trip(model, tmp_path / "m.arpa").score("a b b") == model.score("a b b")


@pytest.mark.parametrize("name", ["m.ngram.gz", "m.klm.gz"])
def test_only_text_formats_are_compressed(tmp_path, tales, name):
    with pytest.raises(nextgram.InputError, match="cannot be compressed"):
        tales.save(tmp_path / name)


@pytest.mark.parametrize(
    "options",
    [{"order": 1}, {"order": 5, "prune": [0, 1]}, *({"smoothing": one} for one in METHODS)],
    ids=str,
)
def test_kenlm_scores_our_export_as_we_do(tmp_path, options):
    kenlm = pytest.importorskip("kenlm")
    model = train_lines(zipf_lines(300), **options)
    model.save(tmp_path / "m.arpa.gz")
    theirs = kenlm.Model(str(tmp_path / "m.arpa.gz"))
    for line in zipf_lines(50, seed=1):
        ours = np.maximum([token.log10 for token in model.explain(line)], -99)
        found = np.maximum([log10 for log10, _, _ in theirs.full_scores(line)], -99)
        assert found == pytest.approx(ours, abs=1e-5)
