import math
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram import Index, storage
from nextgram.index.sais import sort_suffixes
from nextgram.sources.documents import Documents, from_strings

AS_GIVEN = {"tokenizer": "whitespace", "split": "lines"}
WORDS = st.sampled_from(["a", "b", "A", "é", "<unk>"])
PHRASE = st.lists(WORDS, min_size=1, max_size=4)
CORPUS = st.lists(st.lists(st.lists(WORDS, max_size=8), max_size=4), max_size=4).filter(
    lambda documents: any(map(any, documents))
)


def build(documents):
    return Index.build(text=["\n".join(map(" ".join, one)) for one in documents], **AS_GIVEN)


def occurrences(documents, phrase, same=str.__eq__):
    """The document, the line, its words and the place in them."""
    return [
        (row, number, line, at)
        for row, lines in enumerate(documents, 1)
        for number, line in enumerate(lines, 1)
        for at in range(len(line) - len(phrase) + 1)
        if all(map(same, phrase, line[at:]))
    ]


@given(st.lists(st.integers(0, 3), max_size=12), st.integers(1, 9), st.lists(st.integers(0, 3)))
def test_suffixes_are_sorted(unit, repeats, tail):
    ids = unit * repeats + tail
    expected = sorted(range(len(ids)), key=lambda at: ids[at:])
    assert sort_suffixes(np.array(ids, np.int32), 4).tolist() == expected


def test_one_token_a_million_times():
    suffixes = sort_suffixes(np.zeros(1_000_000, np.int32), 1)
    assert np.array_equal(suffixes, np.arange(1_000_000)[::-1])


@given(CORPUS, st.lists(PHRASE, min_size=1, max_size=40))
def test_counts_and_continuations_equal_brute_force(documents, phrases):
    index = build(documents)
    counts = [len(occurrences(documents, phrase)) for phrase in phrases]
    assert index.count_many(map(" ".join, phrases)).tolist() == counts
    for phrase, count in zip(phrases, counts, strict=True):
        assert index.count(phrase) == index.count(" ".join(phrase)) == count
        found = occurrences(documents, phrase)
        following = Counter([*line, "</s>"][at + len(phrase)] for *_, line, at in found)
        rows = index.continuations(phrase)
        assert {row.token: row.count for row in rows} == following
        assert [row.probability for row in rows] == [n / count for _, n in following.most_common()]


@given(CORPUS, st.lists(WORDS | st.just("*"), min_size=1, max_size=3), st.booleans())
def test_concordance_equals_brute_force(documents, phrase, ignore_case):
    fold = str.lower if ignore_case else str
    expected = []
    for row, number, line, at in occurrences(
        documents, phrase, lambda a, b: fold(a) in ("*", fold(b))
    ):
        lines, stop = documents[row - 1], at + len(phrase)
        left = [word for one in [*lines[: number - 1], line[:at]] for word in one]
        right = [word for one in [line[stop:], *lines[number:]] for word in one]
        name = f"text#{row}" if len(documents) > 1 else "text"
        expected.append((name, number, left, line[at:stop], right))
    found = build(documents).concordance(" ".join(phrase), width=999, ignore_case=ignore_case)
    assert [(*line[:2], *map(str.split, line[2:])) for line in found] == expected


@given(CORPUS, st.lists(WORDS | st.just("new"), max_size=10), st.integers(1, 3))
def test_prediction_and_overlaps_equal_brute_force(documents, words, shortest):
    index = build(documents)
    endings = [n for n in range(1, len(words) + 1) if occurrences(documents, words[-n:])]
    longest = max(endings, default=0)
    assert index.predict(words, None) == index.continuations(words[len(words) - longest :])
    assert index.predict(words)[0].context == longest

    text = " ".join(words)
    starts = [
        at
        for at in range(len(words) - shortest + 1)
        if occurrences(documents, words[at : at + shortest])
    ]
    covered = set()
    for overlap in index.overlaps(text, shortest):
        first = len(text[: overlap.start].split())
        covered.update(range(first, first + overlap.tokens))
        found = occurrences(documents, overlap.text.split())
        assert (overlap.count, overlap.line) == (len(found), found[0][1])
    assert covered == {at + step for at in starts for step in range(shortest)}


@given(CORPUS, st.lists(st.sampled_from("abé"), min_size=1, max_size=3))
def test_search_equals_the_textbook(documents, query):
    documents = [[[word.lower() for word in line] for line in one] for one in documents]
    lengths = [sum(map(len, one)) for one in documents]
    units, scores = np.count_nonzero(lengths), Counter()
    for term in {term for n in (1, 2, 3) for term in nextgram.ngrams(query, n)}:
        counts = Counter(row for row, *_ in occurrences(documents, term))
        idf = math.log(1 + (units - len(counts) + 0.5) / (len(counts) + 0.5))
        for row, count in counts.items():
            damping = 1.2 * (0.25 + 0.75 * lengths[row - 1] / (sum(lengths) / units))
            scores[row] += idf * count * 2.2 / (count + damping) / min(len(term), 2)
    hits = build(documents).search(" ".join(query).upper(), by="document")
    assert {int(hit.document[5:] or 1): hit.score for hit in hits} == pytest.approx(scores)
    assert all(hit.snippet[a:b] in query for hit in hits for a, b in hit.matches)


def test_search_finds_the_passage_and_prefers_the_phrase():
    filler = "Nothing at all happened on that day. " * 30
    index = Index.build(
        text=f"{filler}\nA heron, grey as ash.\n{filler}\nThe Grey  Heron left.\n{filler}"
    )
    first, second = index.search("grey heron")
    assert (first.line, second.line) == (4, 2)
    assert [first.snippet[a:b] for a, b in first.matches] == ["Grey", "Heron"]
    assert first.snippet.startswith("…")


def test_a_phrase_runs_across_sentences_but_not_documents():
    index = Index.build(text=["It rains. We stay.", "They go.", '"Who?" Ann asked.'])
    phrases = ["rains. We stay", "stay. They", '"Who?" Ann', "", "zebra"]
    assert list(map(index.count, phrases)) == index.count_many(phrases).tolist() == [1, 0, 1, 0, 0]
    assert index.concordance("rains. We")[0].match == "rains. We"
    assert [one.text for one in index.overlaps("So, It rains. We stay here", 4)] == [
        "It rains. We stay"
    ]


def test_concordance_has_the_text_as_written():
    text = "Tea.\r\n\r\n“Won’t you\r\nstay?” she asked.\rNo, I won't."
    play = Documents("play", [text], first_line=10)
    index = Index.build(documents=[play], lowercase=True, split="sentences")
    assert index.concordance("WON'T", width=6) == [
        ("play", 12, "Tea. “", "Won’t", " you s"),
        ("play", 14, "No, I ", "won't", "."),
    ]
    assert [line.match for line in index.concordance("you st*")] == ["you stay"]
    assert index.concordance("you *", wildcards=False) == []


@pytest.mark.parametrize(("tokenizer", "size"), [("words", 1 << 15), ("chars", 1 << 22)])
def test_a_very_long_sentence(tokenizer, size):
    text = "supercalifragilistic " * 15_000 + "needle" + " supercalifragilistic" * 2000
    index = Index.build(
        documents=from_strings(["Before.", text, "After."], size=size), tokenizer=tokenizer
    )
    assert index.collection.sentences.shape[1] > 3
    assert index.count("supercalifragilistic supercalifragilistic") == 14_999 + 1999
    assert index.concordance("needle", width=3) == [("text#2", 1, "ic ", "needle", " su")]
    assert index.concordance("After")[0].document == "text#3"


def test_subwords_match_at_a_sentence_start_and_after_a_space(tmp_path):
    made = tokenizers.ByteLevelBPETokenizer()
    made.train_from_iterator(["sea air and sea air"] * 2, show_progress=False)
    made.save(str(tmp_path / "tokenizer.json"))
    index = Index.build(text="sea air and sea air", tokenizer=f"hf:{tmp_path}")
    assert index.count("sea air") == index.count_many(["sea air"])[0] == 2
    assert [line.match for line in index.concordance("sea air")] == ["sea air"] * 2


def test_ready_tokens():
    index = Index.build(sequences=[["C", "G", "A+"], [60, "C", "G"]])
    assert (index.count(["C", "G"]), index.count([60]), index.top(2, 1)[0].ngram) == (2, 1, "C G")


def test_saved_and_pickled(tmp_path, tales_file):
    index = Index.build(tales_file)
    index.save(tmp_path / "tales.index")
    for other in (Index.load(tmp_path / "tales.index"), pickle.loads(pickle.dumps(index))):
        assert other.concordance("the lamp") == index.concordance("the lamp") != []


@pytest.mark.parametrize("name", ["ids", "suffixes", "sentences", "offsets", "text", "catalog"])
@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: a + 100, lambda a: a * 1.0])
def test_a_file_that_would_mislead_a_kernel_is_refused(tmp_path, name, damage):
    Index.build(text=["One two.", "Three."]).save(tmp_path / "sound")
    settings, arrays = storage.load(tmp_path / "sound", "index")
    storage.save(tmp_path / "bad", "index", settings, arrays | {name: damage(arrays[name])})
    with pytest.raises(nextgram.ModelFileError, match="damaged"):
        Index.load(tmp_path / "bad")


def test_format_version_1_still_opens():
    index = Index.load(Path(__file__).parent.parent / "fixtures" / "index-v1.index")
    assert (index.documents, index.tokens, index.columns) == (3, 21, ["date", "keeper"])
    assert index.count("The Tide") == 3
    assert index.continuations("the tide")[0][:2] == ("turned", 2)
    assert index.concordance("café", width=9) == [("log.csv#2", 2, "ned. The ", "café", " shut.")]
    assert [point[1:4] for point in index.trends("tide", "year")] == [(1901, 2, 10), (1902, 1, 6)]
    assert index.search("gulls")[0].document == "log.csv#3"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Index.build(text=" "), "no text"),
        (lambda: Index.build(text="a", order=2), "no option order"),
        (lambda: Index.build(sequences=[["New York"]]), "space"),
        (lambda: Index.build(text="a").count(5), "string or a list"),
        (lambda: Index.build(text="a").concordance(" "), "no tokens"),
        (lambda: Index.build(text="a").search("a " * 300), "256"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(nextgram.InputError, match=cause):
        call()
