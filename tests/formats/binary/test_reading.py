import gzip
import pickle
import shutil
from math import log10

import numpy as np
import pytest
from binary_files import FOLDER, HASHED, KINDS, LINES, PROBING, TRIES, entries, path_of, quietly

import nextgram
from nextgram.formats.binary import inversion


@pytest.fixture(scope="module")
def source():
    return quietly(FOLDER / "tales.arpa")


def assert_same_entries(found, expected):
    found, expected = entries(found), entries(expected)
    assert found.keys() == expected.keys()
    values = [np.array([table[key] for key in expected], float) for table in (found, expected)]
    np.testing.assert_allclose(*values, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_scores_as_kenlm_does(kind):
    theirs = pytest.importorskip("kenlm").Model(str(path_of(kind)))
    ours = nextgram.load(path_of(kind))
    expected = [list(theirs.full_scores(line)) for line in LINES]
    totals = pytest.approx([sum(row[0] for row in rows) for rows in expected], abs=1e-4)
    assert ours.score_many(LINES).log10.tolist() == totals
    assert [ours.score(line).log10 for line in LINES] == totals
    for line, rows in zip(LINES[:-1:4], expected[::4], strict=False):
        explained = [(one.log10, one.length, one.unknown) for one in ours.explain(line)]
        assert explained == [pytest.approx(row, abs=1e-5) for row in rows]
        words = ["<s>", *line.split()]
        chances = [ours.probability(words[i], words[:i]) for i in range(1, len(words))]
        assert list(map(log10, chances)) == pytest.approx([row[0] for row in rows[:-1]], abs=1e-5)
    assert ours.probability("<s>") == 0


@pytest.mark.parametrize("kind", ["trie", "array", *PROBING])
def test_conversion_gives_back_the_arpa_file(kind, source, run, tmp_path):
    assert run("convert", path_of(kind), tmp_path / "back.arpa").code == 0
    assert_same_entries(nextgram.load(tmp_path / "back.arpa"), source)


def test_saving_converts_or_copies(source, tmp_path):
    model = nextgram.load(path_of("probing"))
    model.save(tmp_path / "m.ngram")
    assert_same_entries(nextgram.load(tmp_path / "m.ngram"), source)
    model.save(tmp_path / "m.klm")
    assert (tmp_path / "m.klm").read_bytes() == path_of("probing").read_bytes()


def test_conversion_reports_its_progress(monkeypatch, source):
    monkeypatch.setattr(inversion, "_CANDIDATES_AT_ONCE", 500)
    reports = []
    contents = nextgram.load(path_of("probing"))._contents
    converted = inversion.inverted(contents, 2, lambda *report: reports.append(report))
    assert_same_entries(nextgram.Model(converted), source)
    done = [(done, total) for stage, done, total in reports if stage == "Recovering 2-grams"]
    assert len(done) > 10
    assert done == sorted(done)
    assert done[-1][0] == done[-1][1]


def test_a_key_that_two_ngrams_share_is_refused(monkeypatch, tmp_path):
    grouped = inversion._grouped

    def with_a_twin(*arguments):
        return tuple(np.insert(column, 0, column[0]) for column in grouped(*arguments))

    monkeypatch.setattr(inversion, "_grouped", with_a_twin)
    with pytest.raises(nextgram.InputError, match="more than one has the same key"):
        nextgram.load(path_of("probing")).save(tmp_path / "m.arpa")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", TRIES)
def test_a_trie_is_an_ordinary_model(kind, source):
    model = nextgram.load(path_of(kind))
    assert model.info.ngrams == source.info.ngrams
    assert model.predict("", 1)[0].token == source.predict("", 1)[0].token
    assert set(model.generate(seed=1).split()) <= set(source.vocabulary)


@pytest.mark.parametrize(
    "feature",
    [
        lambda model: model.generate(),
        lambda model: model.predict("the"),
        lambda model: list(model.ngrams(2)),
        lambda model: nextgram.prune(model, 300),
        lambda model: nextgram.compact(model),
        lambda model: nextgram.mix([model, model]),
        lambda model: nextgram.fill(model, "the ___ was"),
    ],
)
def test_what_lists_ngrams_says_to_convert(feature):
    with pytest.raises(nextgram.InputError, match="nextgram convert"):
        feature(nextgram.load(path_of("probing")))


@pytest.mark.parametrize("kind", HASHED)
def test_a_file_without_words_finds_them_but_cannot_spell_them(kind, source, tmp_path):
    model = pickle.loads(pickle.dumps(nextgram.load(path_of(kind), tokenizer="words")))
    assert all(word in model.vocabulary for word in source.vocabulary)
    assert "zebra" not in model.vocabulary
    assert model.info.vocabulary == len(source.vocabulary)
    assert model.score("The door.").log10 == pytest.approx(source.score("The door .").log10)
    with pytest.raises(nextgram.InputError, match="without its words"):
        model.save(tmp_path / "m.arpa")


def test_a_binary_is_known_by_its_content(run, tmp_path):
    (tmp_path / "lm.txt.gz").write_bytes(gzip.compress(path_of("probing").read_bytes()))
    (tmp_path / "text.txt").write_text("\n".join(LINES), "utf-8")
    paths = [tmp_path / "lm.txt.gz", path_of("probing-hashed"), path_of("trie")]
    results = [run("score", path, tmp_path / "text.txt") for path in paths]
    assert [one.code for one in results] == [0, 0, 0]
    assert results[0].out == results[1].out == results[2].out


def test_a_probing_model_is_pickled_by_its_path(tmp_path):
    path = shutil.copy(path_of("probing"), tmp_path / "lm.binary")
    model = nextgram.load(path)
    pickled = pickle.dumps(model)
    assert len(pickled) < path.stat().st_size // 2
    assert pickle.loads(pickled).score(LINES[0]) == model.score(LINES[0])
    shutil.copy(path_of("rest"), path)
    with pytest.raises(nextgram.InputError, match="not the file"):
        pickle.loads(pickled)
    assert pickle.loads(pickle.dumps(model)).score(LINES[0]) == model.score(LINES[0])


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_sphinx_files_score_as_their_source_does(order, tmp_path):
    sphinx = pytest.importorskip("pocketsphinx")
    model = nextgram.train(text=LINES[:40], order=order, tokenizer="whitespace", split="lines")
    model.save(tmp_path / "m.arpa", comment=False)
    if order == 1:  # Sphinx takes no empty section.
        text = (tmp_path / "m.arpa").read_text("utf-8")
        text = text.replace("ngram 2=0\n", "").replace("\\2-grams:\n", "")
        (tmp_path / "m.arpa").write_text(text, "utf-8")
    theirs = sphinx.NGramModel(sphinx.Config(), sphinx.LogMath(), str(tmp_path / "m.arpa"))
    theirs.write(str(tmp_path / "m.lm.bin"))
    read = nextgram.load(tmp_path / "m.lm.bin")
    assert read.info.ngrams == model.info.ngrams
    expected = model.score_many(LINES[:-1]).log10
    assert read.score_many(LINES[:-1]).log10 == pytest.approx(expected, abs=1e-4)


def test_the_phone_model_of_pocketsphinx():
    sphinx = pytest.importorskip("pocketsphinx")
    path = sphinx.get_model_path("en-us/en-us-phone.lm.bin")
    with pytest.warns(nextgram.NextgramWarning, match="<UNK> is read as <unk>"):
        ours = nextgram.load(path)
    theirs = sphinx.NGramModel(sphinx.Config(), sphinx.LogMath(), path)
    phones = list(ours.vocabulary)[3:]
    for a, b, c in np.random.default_rng(0).choice(phones, (300, 3)).tolist():
        expected = theirs.prob([c, b, a]) * log10(1.0001)  # It rounds to whole logarithms.
        assert log10(ours.probability(c, [a, b])) == pytest.approx(expected, abs=1e-4)
