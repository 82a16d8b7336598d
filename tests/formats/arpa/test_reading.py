import bz2
import gzip
import lzma
import math
import tracemalloc

import pytest
from arpa_files import TEA, arpa_text, assert_closed, backed_off, load_text
from hypothesis import given
from hypothesis import strategies as st
from reference import stored_ngrams

import nextgram
from nextgram import InputError, ModelFileError
from nextgram.formats.arpa import scanner
from nextgram.model.load import is_model


def assert_scores_as_tea(model):
    assert model.score("hot tea").log10 == pytest.approx(-0.563838, abs=1e-6)
    assert model.score("tea hot").log10 == pytest.approx(-2.522879, abs=1e-6)


def without(text, word):
    return "".join(line for line in text.splitlines(keepends=True) if word not in line)


LAYOUTS = {
    "clean": TEA,
    "crlf": TEA.replace("\n", "\r\n"),
    "cr": TEA.replace("\n", "\r"),
    "bom": "\ufeff" + TEA.replace("\n", "\r\n"),
    "tab after =": TEA.replace("=", "=\t"),
    "padded counts": TEA.replace("ngram ", "ngram  ").replace("=", " =   "),
    "spaces": TEA.replace("\t", " "),
    "no blank lines": TEA.replace("\n\n", "\n"),
    "spaces on blank lines": TEA.replace("\n\n", "\n  \n"),
    "indented and trailing": TEA.replace("\n", " \t\n "),
    "no last newline": TEA.rstrip(),
    "preamble": "Made by hand. The mark is \\data\\\nngram 1=n\n\\1-grams:\n\n" + TEA,
    "exponents": TEA.replace("-0.154902", "-1.54902E-01").replace("-0.39794", "-.039794e+1"),
    "zero on the top order": TEA.replace("hot tea\n", "hot tea\t-0.0\n"),
    "gzip": gzip.compress(TEA.encode()),
    "bzip2": bz2.compress(TEA.encode()),
    "xz": lzma.compress(TEA.encode()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_does_not_matter(tmp_path, layout):
    model, notes = load_text(tmp_path, LAYOUTS[layout], "lm.txt")
    assert_scores_as_tea(model)
    assert not notes
    assert is_model(str(tmp_path / "lm.txt"))


@pytest.mark.parametrize("size", [1, 7, 30])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, size):
    monkeypatch.setattr(scanner, "_BLOCK_BYTES", size)
    assert_scores_as_tea(load_text(tmp_path, TEA)[0])
    with pytest.raises(ModelFileError, match="line 15"):
        load_text(tmp_path, TEA.replace("tea </s>", "tea"))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (TEA.replace("hot tea\n", "hot tea\t-0.2\n"), "looks truncated"),
        (TEA.replace("2=3", "2=40"), "says 40 2-grams but the file has 3"),
        (without(TEA, "<unk>").replace("1=5", "1=4"), "no <unk>"),
        (TEA.replace("<unk>", "<UNK>"), "<UNK> is read as <unk>"),
        (
            TEA.replace("2=3", "2=4").replace("\n\n\\end", "\n-3\thot tea\n\\end"),
            "repeated 2-grams",
        ),
        (TEA.replace("1=5", "1=6").replace("\n\n\\2", "\n-3\ttea\n\\2"), "repeated 1-grams"),
        (TEA.replace("-1\t<unk>", "0.01\t<unk>"), "above 0"),
        (TEA + "Thanks for reading\n", "after \\end\\"),
    ],
    ids=range(8),
)
def test_each_repair_is_named_once(tmp_path, text, note):
    model, notes = load_text(tmp_path, text)
    assert_scores_as_tea(model)
    assert len(notes) == 1
    assert note in notes[0]


def test_unknown_words(tmp_path):
    capitals = TEA.replace("<unk>", "<UNK>").replace("hot tea", "hot <UNK>")
    model, _ = load_text(tmp_path, capitals)
    assert model.probability("coffee") == pytest.approx(0.1)
    assert model.probability("coffee", ["hot"]) == pytest.approx(0.7)
    assert "<UNK>" not in model.vocabulary
    model, _ = load_text(tmp_path, without(TEA, "<unk>"))
    assert model.explain("coffee")[0].log10 == pytest.approx(-100.30103)


def test_missing_sentence_markers(tmp_path):
    model, notes = load_text(tmp_path, without(TEA, "</s>"))
    assert "no </s>" in notes[0]
    assert "5 1-grams but the file has 4, and 3 2-grams but the file has 2" in notes[1]
    assert model.score("hot tea").log10 == pytest.approx(-0.221849 - 0.154902 - 1.30103)
    assert model.generate(seed=1)
    model, notes = load_text(tmp_path, without(TEA, "s>"))
    assert "without sentence markers" in notes[0]
    assert model.score("hot tea")[:2] == (pytest.approx(-0.69897 - 0.154902), 2)
    assert "no <s>" in load_text(tmp_path, without(TEA, "<s>"))[1][0]


values = st.tuples(st.integers(-300, -1), st.integers(-100, 20)).map(
    lambda pair: (pair[0] / 100, pair[1] / 100)
)
words = st.sampled_from(["a", "b", "c", "<unk>"])


@given(
    longer=st.dictionaries(st.lists(words, min_size=2, max_size=5).map(tuple), values, min_size=1),
    text=st.lists(words, min_size=1, max_size=8),
)
def test_filling_in_prefixes_and_suffixes_changes_no_score(tmp_path, longer, text):
    unigrams = ["a", "</s>", "b", "<s>", "c", "<unk>"]
    entries = {(word,): (-0.5 - i / 10, -i / 20) for i, word in enumerate(unigrams)} | longer
    model, notes = load_text(tmp_path, arpa_text(entries))
    stored = stored_ngrams(model)
    assert_closed(stored)
    assert bool(notes) == (len(stored) > len(entries))
    for tokens in [text, *longer]:
        padded = ("<s>", *tokens, "</s>")
        expected = [
            backed_off(entries, word, padded[max(at - model.order + 1, 0) : at])
            for at, word in enumerate(padded)
        ]
        found = [token.log10 for token in model.explain(" ".join(tokens))]
        assert found == pytest.approx(expected[1:], abs=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: this is not a nextgram model, and not an ARPA file"),
        ("Dear diary,\nit rained.\n", "line 2: .* not an ARPA file"),
        (b"mmap lm http://kheafield.com/code format version 5\n\0", "cut short"),
        ("iARPA\n" + TEA, "iARPA.*compile-lm"),
        (TEA[: TEA.index("-0.154902")], "line 13: the file is cut short"),
        (TEA[: TEA.index("54902")], "line 14: the file is cut short"),
        (TEA.replace("-0.154902", "-0,154902"), "line 14: .*`-0,154902\thot tea`.*log prob"),
        (TEA.replace("-0.154902", "nan"), "line 14: .*log probability"),
        (TEA.replace("-0.154902", "1e999"), "line 14: .*log probability"),
        (TEA.replace("hot tea", "hot"), "line 14: .*too few words"),
        (TEA.replace("hot tea", "hot tea now"), "line 14: .*not a back-off weight"),
        (TEA.replace("hot tea", "hot tea 0 0"), "line 14: .*too many fields"),
        (TEA.replace("hot tea", "hot soup"), "line 14: .*`soup` is not among the unigrams"),
        (TEA.replace("\\2-", "\\3-"), r"line 12: expected \\2-grams:"),
        (TEA.replace("ngram 2", "ngram 7"), "line 3: expected `ngram 2=`"),
        (TEA.replace("tea", "thé").encode("latin-1"), "line 9: .*encoding"),
        (TEA.encode("utf-16"), "encoding='utf-16'"),
        ("\\data\\\n\\1-grams:\n\\end\\", "no unigrams"),
        ("\\data\\\n" + "".join(f"ngram {n}=0\n" for n in range(1, 99)), "limit of 32"),
        ('# nextgram {"tokenizer": 3}\n' + TEA, "damaged"),
    ],
    ids=range(20),
)
def test_refusals_name_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(ModelFileError, match=message):
        load_text(tmp_path, text)


def test_every_cut_is_refused(tmp_path):
    for end in range(len("\\data\\"), len(TEA) - 1):
        with pytest.raises(ModelFileError, match="cut short"):
            load_text(tmp_path, TEA[:end])
    with pytest.raises(nextgram.FileError, match="incomplete"):
        load_text(tmp_path, gzip.compress(TEA.encode())[:-12])


def test_absurd_counts_allocate_nothing(tmp_path):
    load_text(tmp_path, TEA)
    tracemalloc.start()
    model, notes = load_text(
        tmp_path, TEA.replace("1=5", "1=4000000000").replace("=3", "=" + "9" * 30)
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert "4,000,000,000" in notes[0]
    assert_scores_as_tea(model)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings(tmp_path, encoding):
    model, _ = load_text(tmp_path, TEA.replace("tea", "thé").encode(encoding), encoding=encoding)
    assert model.score("hot thé").log10 == pytest.approx(-0.563838)


@pytest.mark.parametrize("word", ["-1.5", "\\end\\", "a\fb", "#", "x" * 100, "no\u00a0break"])
def test_words_that_look_like_syntax(tmp_path, word):
    model, _ = load_text(tmp_path, TEA.replace("tea", word))
    assert model.probability(word, ["hot"]) == pytest.approx(0.7)


def test_minus_infinity(tmp_path):
    for spelling in ("-inf", "-Infinity", "-1e40"):
        model, _ = load_text(tmp_path, TEA.replace("-0.154902", spelling))
        assert model.score("hot tea").log10 == -math.inf


def test_it_predicts_and_generates(tmp_path):
    model, _ = load_text(tmp_path, TEA)
    assert model.predict("hot", k=1) == [("tea", pytest.approx(0.7))]
    assert "hot tea" in model.generate_many(20, seed=1)


def test_rules_can_be_given(tmp_path, tales):
    assert load_text(tmp_path, TEA)[0].score("Hot tea!").unknown == 2
    model, _ = load_text(tmp_path, TEA, tokenizer="words", lowercase=True)
    assert [token.unknown for token in model.explain("Hot tea!")] == [False, False, True, False]
    tales.save(tmp_path / "tales.ngram")
    with pytest.raises(InputError, match="only ARPA and binary files"):
        nextgram.load(tmp_path / "tales.ngram", tokenizer="chars")
