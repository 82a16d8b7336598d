import json
import pickle

import pytest

import nextgram
from nextgram.sources.documents import from_strings
from nextgram.text.rules import TextRules
from nextgram.text.token_lists import token_lists

tokenizers = pytest.importorskip("tokenizers")


@pytest.fixture(params=["within words", "across spaces"])
def path(request, tmp_path):
    """A byte-level tokenizer like GPT-2's, trained on the sample."""
    made = tokenizers.Tokenizer(tokenizers.models.BPE())
    levels = tokenizers.pre_tokenizers.ByteLevel
    made.pre_tokenizer = levels(add_prefix_space=False, use_regex=request.param == "within words")
    made.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=600, initial_alphabet=levels.alphabet(), show_progress=False
    )
    made.train_from_iterator(nextgram.split_sentences(nextgram.sample_text()), trainer)
    made.enable_truncation(4)
    made.save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json"


def test_tokens_are_the_librarys_own_and_join_up_again(path):
    theirs, text = tokenizers.Tokenizer.from_file(str(path)), "The café in the rain: 雨!"
    theirs.no_truncation()
    [tokens] = TextRules(f"hf:{path.parent}", split="lines").tokens(text.replace(" ", "\t  "))
    assert tokens == theirs.encode(text).tokens
    assert nextgram.detokenize(tokens, tokenizer=f"hf:{path}") == text


@pytest.mark.parametrize(("lowercase", "split"), [(False, "auto"), (True, "none")])
def test_bulk_and_located_tokens_agree(path, lowercase, split):
    rules = pickle.loads(pickle.dumps(TextRules(f"hf:{path}", lowercase, split)))
    text = nextgram.sample_text()[:4000] + " İ\0 👍🏽\r\nend"
    bulk = [one for batch in token_lists(from_strings(text), rules) for one in batch]
    located = rules.locate(text)
    assert bulk == rules.tokens(text) == [[token.text for token in one] for one in located]
    assert located[-1][-1].end == len(text)


def test_the_model_file_holds_the_tokenizer(path):
    model = nextgram.train(text=nextgram.sample_text(), tokenizer=f"hf:{path}", order=5)
    model.save(path.with_name("a.ngram"))
    path.unlink()
    loaded = nextgram.load(path.with_name("a.ngram"))
    assert loaded.score("The door was shut.") == model.score("The door was shut.")
    assert loaded.generate("The", seed=1) == model.generate("The", seed=1)
    assert "Ġ" not in loaded.generate(seed=1)


@pytest.mark.parametrize(
    ("name", "message"),
    [("hf:", "name a model"), ("hf:gone.json", "cannot read"), ("hf:a.json", "not a usable")],
)
def test_what_is_no_tokenizer_is_refused(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text("{}")
    with pytest.raises(nextgram.NextgramError, match=message):
        nextgram.train(text="rain", tokenizer=name)


def test_dropout_is_turned_off(path):
    text, settings = nextgram.sample_text()[:2000], json.loads(path.read_text("utf-8"))
    settings["model"]["dropout"] = 0.5
    path.with_name("noisy.json").write_text(json.dumps(settings))
    noisy = TextRules(f"hf:{path.with_name('noisy.json')}")
    assert noisy.tokens(text) == TextRules(f"hf:{path}").tokens(text)
