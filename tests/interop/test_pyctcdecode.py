import json
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from speech import LABELS, PETS, heard

import nextgram
from nextgram.interop.pyctcdecode import BeamSearchDecoderCTC, build_ctcdecoder


@pytest.fixture(scope="module")
def pets():
    return nextgram.train(text=PETS, order=3, tokenizer="whitespace", split="lines")


def test_pyctcdecodes_calls(pets):
    decoder, logits = build_ctcdecoder(LABELS, pets), heard("the c?t")
    assert decoder.decode_batch(None, [logits] * 2, 10) == ["the cat"] * 2
    text, _, words, acoustic, score = decoder.decode_beams(logits)[0]
    assert (text, words) == ("the cat", [("the", (0, 5)), ("cat", (8, 13))])
    assert decoder.decode_beams_batch(None, [logits])[0][0] == (text, words, acoustic, score)
    decoder.reset_params(alpha=0.0)
    assert decoder.decode(logits) == "the cut"


@pytest.mark.parametrize("name", [None, "pets.arpa", "pets.ngram"])
def test_a_folder_is_saved_loaded_and_saved_again(pets, tmp_path, name):
    if name:
        pets.save(tmp_path / name)
    labels, model = ["<pad>", "|", *LABELS[2:]], tmp_path / name if name else pets
    decoder = build_ctcdecoder(labels, model, ["the", "cat", "sat"], alpha=0.7)
    decoder.save_to_dir(tmp_path / "a")
    assert json.loads((tmp_path / "a/alphabet.json").read_text())["labels"] == LABELS
    loaded = BeamSearchDecoderCTC.load_from_dir(tmp_path / "a")
    loaded.reset_params(beta=1.0)
    decoder.reset_params(beta=1.0)
    for folder in ("a", "b", "b"):
        loaded.save_to_dir(tmp_path / folder)
        again = BeamSearchDecoderCTC.load_from_dir(tmp_path / folder)
        found, expected = (one.decode_beams(heard("we c?t"))[0] for one in (again, decoder))
        assert (found[0], found[-1]) == (expected[0], pytest.approx(expected[-1]))


def test_a_folder_of_the_first_release_opens(pets, tmp_path):
    (tmp_path / "language_model").mkdir()
    pets.save(tmp_path / "language_model/model.ngram")
    weights = {"alpha": 0.7, "beta": 1.0, "unk_score_offset": -9.0, "score_boundary": True}
    (tmp_path / "language_model/settings.json").write_text(
        json.dumps(weights | {"unigrams": ["cat"]})
    )
    (tmp_path / "alphabet.json").write_text(json.dumps({"labels": LABELS, "is_bpe": False}))
    decoder = BeamSearchDecoderCTC.load_from_dir(tmp_path)
    assert (decoder.decoder.alpha, decoder.decode(heard("c?t"))) == (0.7, "cat")


def test_it_decodes_as_pyctcdecode_does(tmp_path):
    pyctcdecode = pytest.importorskip("pyctcdecode")
    sentences = nextgram.split_sentences(nextgram.sample_text().lower())
    lines = [" ".join(filter(str.isalpha, nextgram.tokenize(one))) for one in sentences]
    path = str(tmp_path / "m.arpa")
    nextgram.train(text=lines[10:], order=3, tokenizer="whitespace", split="lines").save(path)
    ours, theirs = build_ctcdecoder(LABELS, path), pyctcdecode.build_ctcdecoder(LABELS, path)
    for seed, line in enumerate(lines[:10]):
        logits = heard(line[:60].strip(), 1.5, seed)
        found, expected = (one.decode_beams(logits)[0] for one in (ours, theirs))
        assert (found[0], found[-1]) == (expected[0], pytest.approx(expected[-1], abs=0.02))


PROCESSOR = """
import json, sys, numpy, torch
from nextgram.interop import pyctcdecode
pyctcdecode.install()
import transformers as t

logits = numpy.load("logits.npy")
tokenizer = t.Wav2Vec2CTCTokenizer("vocab.json", bos_token=None, eos_token=None, unk_token="<unk>")
decoder = pyctcdecode.build_ctcdecoder(list(json.load(open("vocab.json"))), "pets.arpa")
t.Wav2Vec2ProcessorWithLM(t.Wav2Vec2FeatureExtractor(), tokenizer, decoder).save_pretrained("a")
processor = pyctcdecode.load_processor("a")
processor.decode(logits, alpha=0.6)
processor.save_pretrained("b")
is_sound = hasattr(t.ProcessorMixin, "_get_arguments_from_pretrained")
processor = (t.AutoProcessor.from_pretrained if is_sound else pyctcdecode.load_processor)("b")
assert processor.language_model.alpha == 0.6
assert processor.batch_decode(logits[None]).text == ["the cat sat"]
assert processor.decode(logits, output_word_offsets=True).word_offsets[1]["start_offset"] == 8
assert decoder.decode(torch.tensor(logits, requires_grad=True).half()) == "the cat sat"
"""


@pytest.mark.skipif(not (find_spec("transformers") and find_spec("torch")), reason="optional")
def test_a_transformers_processor_loads_decodes_and_saves(pets, tmp_path):
    labels = ["<pad>", "|", *LABELS[2:], "<unk>"]
    (tmp_path / "vocab.json").write_text(json.dumps({one: at for at, one in enumerate(labels)}))
    np.save(tmp_path / "logits.npy", np.pad(heard("the c?t sat"), [(0, 0), (0, 1)]))
    pets.save(tmp_path / "pets.arpa")
    subprocess.run([sys.executable, "-c", PROCESSOR], cwd=tmp_path, check=True)
