import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import corpora, stored_ngrams, train_lines

import nextgram
from nextgram import GenerationError


def has(text, phrase):
    return re.search(r"\b" + r"\W+".join(phrase.split()) + r"\b", text, re.IGNORECASE)


@pytest.fixture(scope="module")
def letters():
    return nextgram.train(text=nextgram.sample_text(), tokenizer="chars", order=6)


@pytest.mark.parametrize(
    "include", ["goat", "GOAT", "green book", ["ferryman", "goat"], ["book", "Green Book"]]
)
def test_a_sentence_grows_around_what_it_must_include(tales, include):
    texts = tales.generate_many(30, include=include, seed=1)
    for text in texts:
        assert all(has(text, one) for one in ([include] if isinstance(include, str) else include))
        assert text.lstrip('"')[0].isupper()
        assert text.rstrip('"')[-1] in ".?!"
    assert len(set(texts)) > 15
    assert texts == tales.generate_many(30, include=include, seed=1)


@given(corpora, st.integers(2, 4))
def test_a_grown_sentence_is_one_that_the_chain_could_write(sentences, order):
    model = nextgram.train(sequences=sentences, order=order)
    known = stored_ngrams(model)
    for text in model.generate_many(5, include=sentences[-1][-1], seed=1, novel=False):
        tokens = ["<s>", *text.split(), "</s>"]
        assert set(nextgram.ngrams(tokens, order)) <= known.keys()


@pytest.mark.parametrize("as_arpa", [False, True])
def test_growing_leftwards_follows_the_counts(as_arpa, tmp_path):
    model = train_lines(["a x y"] * 60 + ["b x y"] * 30 + ["c x z"] * 10, smoothing="witten-bell")
    if as_arpa:
        model.save(tmp_path / "model.arpa")
        model = nextgram.load(tmp_path / "model.arpa")
    drawn = Counter(model.generate_many(2000, include="x", seed=1, novel=False))
    shares = {text: count / 2000 for text, count in drawn.items()}
    assert shares == pytest.approx({"a x y": 0.6, "b x y": 0.3, "c x z": 0.1}, abs=0.04)


def test_the_context_is_shortened_where_nothing_else_is_new():
    model = train_lines(["a x y", "c x z"])
    assert set(model.generate_many(50, "a x", seed=1, novel=False)) == {"a x y"}
    assert set(model.generate_many(50, "a x", seed=1)) == {"a x z"}


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        ({"max_words": 7}, 1, 7),
        ({"min_words": 40, "max_words": 44}, 40, 44),
        ({"words": 2}, 2, 2),
        ({"words": 70}, 70, 70),
        ({"sentences": 2, "max_words": 30}, 2, 30),
        ({"prompt": "She said", "max_words": 20}, 3, 20),
        ({"prompt": "It rained.", "max_chars": 90, "smoothed": True}, 3, 30),
    ],
)
def test_limits_and_prompts_hold_with_include(tales, options, least, most):
    for text in tales.generate_many(8, include="goat", seed=1, novel=False, **options):
        assert has(text, "goat")
        assert text.startswith(options.get("prompt", ""))
        assert least <= len(re.findall(r"\w+(?:['-]\w+)*", text)) <= most
        assert len(text) <= options.get("max_chars", 1000)


def test_include_works_without_boundaries_and_at_order_one():
    for options in ({"boundaries": False}, {"order": 1}):
        model = train_lines(["a b c d", "b a e"], **options)
        assert all("e" in text for text in model.generate_many(20, include="E", novel=False))


def test_a_phrase_in_the_prompt_counts_as_included(tales):
    assert tales.generate("The goat", include="goat", seed=1) == tales.generate("The goat", seed=1)


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "chars"])
def test_avoided_words_and_phrases_never_appear(tokenizer):
    order = 6 if tokenizer == "chars" else 3
    model = nextgram.train(text=nextgram.sample_text(), tokenizer=tokenizer, order=order)
    avoid = ["AND", "keeper", "of the", "said the ferryman"]
    free = model.generate_many(200, seed=1, novel=False)
    assert all(any(has(text, one) for text in free) for one in avoid)
    for include in (None, "goat"):
        texts = model.generate_many(200, seed=1, novel=False, avoid=avoid, include=include)
        assert not any(has(text, one) for text in texts for one in avoid)
        assert any(has(text, "of") for text in texts)


def test_a_banned_phrase_is_steered_round_even_without_chance():
    model = train_lines(["my dear friend"] * 3 + ["my old friend", "oh dear me"])
    assert model.generate("my", avoid="My Dear", temperature=0, novel=False) == "my old friend"
    assert model.generate("oh", avoid="my dear", novel=False) == "oh dear me"


def test_spelled_out_words_are_whole_words(letters):
    assert all(has(text, "goat") for text in letters.generate_many(20, include="Goat", seed=1))
    text = letters.generate(avoid="the", words=400, seed=1)
    assert not has(text, "the")
    assert re.search(r"\bthe\w", text)


def test_where_nothing_parts_words_any_run_can_be_avoided_or_included():
    dna = nextgram.train(text="ACGTTGCAACCGATAG" * 50, tokenizer="chars", boundaries=False, order=2)
    text = dna.generate(words=500, avoid="acg", include="TTTTT", seed=1)
    assert len(text) == 500
    assert "TTTTT" in text
    assert "ACG" not in text


def test_words_made_of_learned_pieces_are_whole_words(tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train_from_iterator([nextgram.sample_text()], vocab_size=400, show_progress=False)
    pieces.save(str(tmp_path / "tokenizer.json"))
    name = f"hf:{tmp_path / 'tokenizer.json'}"
    model = nextgram.train(text=nextgram.sample_text(), tokenizer=name, order=5)
    for text in model.generate_many(40, include="light", avoid=["and", "of the"], seed=1):
        assert has(text, "light")
        assert not has(text, "and")
        assert not has(text, "of the")


def test_the_first_word_of_an_endless_text_can_be_avoided():
    model = nextgram.train(text=nextgram.sample_text(), split="none")
    first = model.generate(words=1, novel=False)
    assert not has(model.generate(avoid=first, seed=1), first)


def test_sharps_are_not_punctuation():
    model = nextgram.train(sequences=[["C", "G"], ["C#", "G"]])
    assert set(model.generate_many(20, avoid="c", novel=False)) == {"C# G"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"include": "the zebra"}, "never seen 'zebra'"),
        ({"include": "green book", "avoid": "Book"}, "include 'green book' and avoid it"),
        ({"include": "the green book", "avoid": "green book"}, "and avoid it"),
        ({"include": "the green book", "max_words": 2}, "3 words, more than the 2"),
        ({"include": "ferryman", "max_chars": 5}, "max_chars"),
        ({"include": "ferryman", "max_words": 1}, "no sentence that meets .*ferryman"),
    ],
)
def test_what_cannot_be_done_fails_with_the_reason(tales, options, cause):
    with pytest.raises(GenerationError, match=cause):
        tales.generate(**options)


def test_avoiding_every_way_on_fails():
    with pytest.raises(GenerationError, match="avoid"):
        train_lines(["tea is hot"]).generate(avoid="is", novel=False)
    with pytest.raises(TypeError, match="strings"):
        train_lines(["tea is hot"]).generate(avoid=[3])
