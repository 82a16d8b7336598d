import io
import json
import pickle

import pytest

import nextgram
from nextgram import storage
from nextgram.sources.documents import from_strings
from nextgram.text.rules import TextRules
from nextgram.text.token_lists import token_lists

sentencepiece = pytest.importorskip("sentencepiece")
TEXT = "The ﬁrst café,  in the\train: 雨雨. <s>"


@pytest.fixture(scope="module")
def proto():
    made, lines = io.BytesIO(), nextgram.split_sentences(nextgram.sample_text())
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=made, vocab_size=300, minloglevel=2
    )
    return made.getvalue()


@pytest.fixture
def name(proto, tmp_path):
    (tmp_path / "en.sp.model").write_bytes(proto)
    return f"sp:{tmp_path / 'en.sp.model'}"


def test_tokens_are_the_librarys_own_however_they_are_asked_for(name, proto):
    expected = sentencepiece.SentencePieceProcessor(model_proto=proto).encode_as_pieces(TEXT)
    rules = pickle.loads(pickle.dumps(TextRules(name, split="lines")))
    [located] = rules.locate(" " + TEXT)
    [bulk] = token_lists(from_strings(TEXT), rules)
    assert [expected] == rules.tokens(TEXT) == bulk == [[token.text for token in located]]
    assert [(" " + TEXT)[start:end] for text, start, end in located if "雨" in text] == ["雨雨"]
    assert nextgram.detokenize(expected, tokenizer=name) == "The first café, in the rain: 雨雨. <s>"


def test_a_model_file_holds_the_tokenizer(name, tmp_path):
    model = nextgram.train(text=nextgram.sample_text(), tokenizer=name, order=5)
    model.save(tmp_path / "a.ngram")
    (tmp_path / "en.sp.model").unlink()
    loaded = nextgram.load(tmp_path / "a.ngram")
    assert loaded.score(TEXT) == model.score(TEXT)
    assert "▁" not in loaded.generate(seed=1)


def test_a_kenlm_binary_of_pieces_gives_ccnets_perplexity(name, proto, tmp_path):
    kenlm, path = pytest.importorskip("kenlm"), tmp_path / "en.arpa.bin"
    with pytest.warns(nextgram.NextgramWarning, match="no room for its tokenizer.*sp:"):
        nextgram.train(text=nextgram.sample_text(), tokenizer=name, split="lines").save(path)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=proto).encode_as_pieces(TEXT)
    model = nextgram.load(path, tokenizer=name)
    expected = pytest.approx(kenlm.Model(str(path)).perplexity(" ".join(pieces)), rel=1e-5)
    assert model.score(TEXT).perplexity == expected
    assert model.score_many([TEXT]).perplexity == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sp:", "name a file"),
        ("sp:gone", "cannot read"),
        ("sp:a", "not a Sen"),
        ("sp:b", "not a Sen"),
    ],
)
def test_what_is_no_tokenizer_is_refused(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("<unk>\t0\n")
    (tmp_path / "b").touch()
    with pytest.raises(nextgram.NextgramError, match=message):
        nextgram.train(text="rain", tokenizer=name)


def test_a_saved_file_cannot_make_us_open_another(name, tmp_path):
    model = nextgram.train(text="rain", tokenizer=name, smoothing="witten-bell")
    model.save(tmp_path / "a.ngram")
    settings, arrays = storage.load(tmp_path / "a.ngram", "model")
    del arrays["tokenizer"]
    storage.save(tmp_path / "b.ngram", "model", settings, arrays)
    model.save(tmp_path / "a.arpa")
    comment, rest = (tmp_path / "a.arpa").read_text("utf-8").split("\n", 1)
    settings = json.loads(comment.removeprefix("# nextgram")) | {"definition": ""}
    (tmp_path / "b.arpa").write_text(f"# nextgram {json.dumps(settings)}\n{rest}", "utf-8")
    for file in ("b.ngram", "b.arpa"):
        with pytest.raises(nextgram.ModelFileError, match="does not hold"):
            nextgram.load(tmp_path / file)
