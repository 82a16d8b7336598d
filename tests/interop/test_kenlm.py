import copy
import os
import pickle
import sys
from importlib import metadata, util

import pytest
from arpa_files import TEA
from reference import train_lines, zipf_lines

import nextgram
from nextgram.interop import kenlm


@pytest.fixture
def tea(tmp_path):
    (tmp_path / "tea.arpa").write_text(TEA)
    return kenlm.Model(str(tmp_path / "tea.arpa"), kenlm.Config())


def test_sentences(tea):
    assert tea.score("hot tea") == pytest.approx(-0.563838)
    assert tea.score(b" hot\ttea\n", bos=False, eos=False) == pytest.approx(-0.69897 - 0.154902)
    assert tea.score("") == pytest.approx(-0.30103 - 0.522879)
    assert tea.score("", False, False) == 0
    assert tea.score("<s> hot tea </s>", False, False) == pytest.approx(-99.563838)
    assert tea.perplexity("hot tea") == pytest.approx(10 ** (0.563838 / 3))
    assert list(tea.full_scores("hot soup")) == [
        (pytest.approx(-0.221849), 2, False),
        (pytest.approx(-1.30103), 1, True),
        (pytest.approx(-0.522879), 1, False),
    ]


def test_the_model_object(tea, tmp_path):
    assert tea
    assert (tea.order, tea.path) == (2, os.fsencode(tmp_path / "tea.arpa"))
    known = [word in tea for word in ("tea", b"tea", "<s>", "</s>", "<unk>", "Tea")]
    assert known == [True, True, True, True, False, False]
    assert pickle.loads(pickle.dumps(tea)).score("hot tea") == tea.score("hot tea")
    assert kenlm.LanguageModel(tea.path).order == 2
    (tmp_path / "notes.txt").write_text("not a model")
    for name in ("notes.txt", "absent.arpa"):
        with pytest.raises(OSError, match=name):
            kenlm.Model(str(tmp_path / name))


def test_states(tea):
    state, empty = kenlm.State(), kenlm.State()
    tea.BeginSentenceWrite(state)
    tea.NullContextWrite(empty)
    start = copy.copy(state)
    assert tea.BaseScore(state, "hot", state) == pytest.approx(-0.221849)
    assert len({start, state, copy.deepcopy(state), empty}) == 3
    assert (start < state) != (state < start)
    result = tea.BaseFullScore(state, "soup", state)
    assert (result.log_prob, result.ngram_length, result.oov) == (pytest.approx(-1.30103), 1, True)
    assert state == empty


def test_a_state_of_another_model_is_safe(tea, tales):
    state = kenlm.State()
    kenlm.Model(tales).BaseScore(state, tales.vocabulary[500], state)
    assert tea.BaseScore(state, "tea", state) == pytest.approx(-0.39794)


def test_it_never_tokenises():
    model = kenlm.Model(nextgram.train(text="Hot tea, please.", lowercase=True))
    unknown = [oov for _, _, oov in model.full_scores("Hot tea, tea ,", eos=False)]
    assert unknown == [True, True, False, False]


@pytest.mark.parametrize("name", ["m.arpa", "m.binary"])
@pytest.mark.parametrize("prune", [None, [0, 1, 2]])
def test_against_the_real_module(tmp_path, prune, name):
    real = pytest.importorskip("kenlm")
    train_lines(zipf_lines(500), order=4, prune=prune).save(tmp_path / name)
    ours, theirs = (module.Model(str(tmp_path / name)) for module in (kenlm, real))
    for kind in ("Model", "State", "Config", "FullScoreReturn", "LoadMethod", "ARPALoadComplain"):
        public = {one for one in dir(getattr(real, kind)) if not one.startswith("_")}
        assert public <= {*dir(getattr(kenlm, kind)), *dir(ours)}
    same_states = set()
    for line in ["", "<s> w1 </s> <s> w1 w2 <unk> </s>", *zipf_lines(80, 400, seed=1)]:
        for ends in [(True, True), (True, False), (False, True), (False, False)]:
            assert ours.score(line, *ends) == pytest.approx(theirs.score(line, *ends), abs=1e-5)
            rows = [pytest.approx(row, abs=1e-6) for row in theirs.full_scores(line, *ends)]
            assert list(ours.full_scores(line, *ends)) == rows
        assert ours.perplexity(line) == pytest.approx(theirs.perplexity(line), rel=1e-5)
        states = kenlm.State(), real.State()
        ours.BeginSentenceWrite(states[0])
        theirs.BeginSentenceWrite(states[1])
        for word in line.split():
            before, states = states, (kenlm.State(), real.State())
            expected = theirs.BaseScore(before[1], word, states[1])
            assert ours.BaseScore(before[0], word, states[0]) == pytest.approx(expected, abs=1e-6)
            same_states.add(states)
    assert len(same_states) == len(dict(same_states)) == len({state for _, state in same_states})


@pytest.mark.parametrize("word", [None, b"tea", "\ud800"])
def test_a_word_must_be_text(tea, word):
    with pytest.raises(TypeError, match="must be a string"):
        tea.BaseScore(kenlm.State(), word, kenlm.State())


def test_words_of_any_length_and_script_are_found():
    words = ["é", "雨の日", "a" * 7, "a" * 8, "👍" * 40]
    model, state = kenlm.Model(nextgram.train(sequences=[words], smoothing="mle")), kenlm.State()
    unknown = [model.BaseFullScore(state, word, state).oov for word in [*words, "", "a" * 9]]
    assert unknown == [False] * 5 + [True] * 2


def test_install_makes_it_the_package_that_libraries_look_for(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setitem(sys.modules, "kenlm", None)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    kenlm.install()
    kenlm.install()
    from kenlm import Model

    assert Model is kenlm.Model
    assert util.find_spec("kenlm").name == "kenlm"
    assert [one.name for one in metadata.distributions()] == ["kenlm"]
    assert metadata.version("kenlm")
