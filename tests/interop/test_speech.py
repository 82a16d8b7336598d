"""pyctcdecode pins NumPy below 2, so these run in an environment of their own."""

import numpy as np
import pytest

import nextgram

pyctcdecode = pytest.importorskip("pyctcdecode")
speech = pytest.importorskip("nextgram.interop.pyctcdecode")

LABELS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]


def heard(text, noise=0.0, seed=0):
    """Logits with a frame for each letter and a blank after it. `?` is a toss-up of a and u."""
    logits = np.random.default_rng(seed).normal(0, noise, (2 * len(text), len(LABELS)))
    logits[1::2, 0] += 9
    for at, letter in enumerate(text):
        for one, strength in {"a": 8.8, "u": 9}.items() if letter == "?" else [(letter, 9)]:
            logits[2 * at, LABELS.index(one)] += strength
    return logits


@pytest.fixture(scope="module")
def pets():
    return nextgram.train(text=["the cat sat", "the cat ran", "we cut bread", "we cut wood"] * 3)


def test_the_model_settles_what_the_sound_does_not(pets):
    assert speech.build_ctcdecoder(LABELS).decode(heard("the c?t sat")) == "the cut sat"
    decoder = speech.build_ctcdecoder(LABELS, pets)
    assert decoder.decode(heard("the c?t sat")) == "the cat sat"
    assert decoder.decode(heard("we c?t wood")) == "we cut wood"
    decoder.reset_params(alpha=0.0)
    assert decoder.decode(heard("the c?t sat")) == "the cut sat"


def test_saving_and_loading(pets, tmp_path):
    model = speech.LanguageModel(pets, ["cat", "the", "emu"], alpha=0.7)
    model.save_to_dir(tmp_path)
    again = speech.LanguageModel.load_from_dir(tmp_path)
    for word in ("the", "we", "emu"):
        assert again.score(again.get_start_state(), word) == model.score(
            model.get_start_state(), word
        )
    assert [again.score_partial_token(part) for part in ("ca", "em", "x" * 12)] == [0, -10, -20]


@pytest.mark.parametrize("boundary", [True, False])
def test_it_decodes_as_with_kenlm(tmp_path, boundary):
    pytest.importorskip("kenlm")
    sentences = nextgram.split_sentences(nextgram.sample_text().lower())
    lines = [" ".join(filter(str.isalpha, nextgram.tokenize(one))) for one in sentences]
    nextgram.train(text=lines[10:], tokenizer="whitespace").save(tmp_path / "m.arpa")
    ours, theirs = (
        module.build_ctcdecoder(LABELS, str(tmp_path / "m.arpa"), lm_score_boundary=boundary)
        for module in (speech, pyctcdecode)
    )
    for seed, line in enumerate(lines[:10]):
        logits = heard(line[:60], 2.2, seed)
        found, expected = (one.decode_beams(logits, 20) for one in (ours, theirs))
        assert [beam[0] for beam in found] == [beam[0] for beam in expected]
        assert found[0][-1] == pytest.approx(expected[0][-1], abs=1e-4)
