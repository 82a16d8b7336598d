import pickle
from collections import defaultdict
from itertools import groupby, product
from math import inf, log
from pathlib import Path

import numpy as np
import pytest
from speech import LABELS, PETS, heard

import nextgram
from nextgram import CTCDecoder, InputError, NextgramWarning


@pytest.fixture(scope="module")
def pets():
    return nextgram.train(text=PETS, order=3)


def test_the_model_settles_what_the_sound_does_not(pets):
    assert CTCDecoder(LABELS).decode(heard("the c?t sat")) == "the cut sat"
    decoder = pickle.loads(pickle.dumps(CTCDecoder(LABELS, pets)))
    batch = [heard("the c?t sat"), heard("we c?t wood"), heard("")]
    assert decoder.decode_many(batch, threads=2) == ["the cat sat", "we cut wood", ""]
    decoder.alpha = 0
    assert decoder.decode(heard("the c?t sat")) == "the cut sat"


@pytest.mark.parametrize(
    "labels", [["", " ", "a", "b"], ["▁a", "b", "▁ab", ""], ["a", "##b", "b", ""]]
)
@pytest.mark.parametrize("seed", range(3))
def test_without_pruning_every_text_gets_the_sum_of_its_paths(labels, seed):
    model = nextgram.train(text=["a ab b", "ab a", "b b a", "ba"], order=3, split="lines")
    chances = np.random.default_rng(seed).dirichlet(np.ones(4), 5)
    spelled = (
        [{"a": " a", "b": " b"}.get(one, one) for one in labels] if "##b" in labels else labels
    )
    sums = defaultdict(float)
    for path in product(range(4), repeat=5):
        text = "".join(spelled[column] for column, _ in groupby(path))
        text = " ".join(text.replace("▁", " ").replace("##", "").split())
        sums[text] += chances[range(5), path].prod()
    decoder = CTCDecoder(labels, model, token_min_logp=-inf, beam_prune_logp=-inf)
    found = decoder.nbest(chances, 1000, beam_width=1000)
    assert {one.text: np.exp(one.acoustic) for one in found} == pytest.approx(sums, rel=1e-4)
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    for one in filter(lambda one: one.text, found):
        score = model.score(one.text)
        language = 0.5 * log(10) * (score.log10 - 10 * score.unknown) + 1.5 * len(one.words)
        assert (one.log10, one.score) == pytest.approx((score.log10, one.acoustic + language))


@pytest.mark.parametrize("width", [1, 2, 7])
def test_a_beam_keeps_its_width_among_ties_and_finds_a_clear_text(pets, width):
    decoder = CTCDecoder(LABELS, pets)
    ties = np.eye(len(LABELS))[[0] * 30] / 100
    assert 1 <= len(decoder.nbest(ties, 99, beam_width=width)) <= width
    assert decoder.decode(heard("we cut bread " * 40, 1), beam_width=width).split() == (
        "we cut bread".split() * 40  # noqa: SIM905
    )


def test_words_have_their_frames(pets):
    logits = np.repeat(heard(" we cut"), 2, axis=0)
    assert CTCDecoder(LABELS, pets).nbest(logits)[0].words == [("we", 4, 10), ("cut", 16, 26)]
    pieces = CTCDecoder(["▁we", "▁c", "ut"]).nbest(9 * np.eye(4)[[3, 0, 0, 1, 3, 2, 3]])
    assert pieces[0].words == [("we", 1, 3), ("cut", 3, 6)]


def test_a_hotword_wins_even_if_the_model_lacks_it(pets):
    decoder = CTCDecoder(LABELS, pets)
    assert decoder.decode(heard("the cat s?t")) == "the cat sat"
    assert decoder.decode(heard("the cat s?t"), hotwords=["Sut Lee"]) == "the cat sut"
    with pytest.warns(NextgramWarning, match="R2D2"):
        decoder.decode(heard("the"), hotwords=["R2D2"])
    with pytest.raises(TypeError, match="list of strings"):
        decoder.decode(heard("the"), hotwords="Sut")


@pytest.mark.parametrize("written", [str.lower, str.upper, str.capitalize])
@pytest.mark.parametrize("spoken", [str.lower, str.upper])
def test_letter_case_is_matched(written, spoken):
    model = nextgram.train(text=list(map(written, PETS)), order=3)
    labels = {"<pad>": 0, "|": 1} | {spoken(one): at for at, one in enumerate(LABELS[2:], 2)}
    best = CTCDecoder(labels, model).nbest(heard("the c?t sat"))[0]
    assert best.text == spoken("the cat sat")
    assert best.log10 == pytest.approx(model.score(written("the cat sat")).log10)


@pytest.mark.parametrize(("word", "spoken"), [("Straße", "STRASSE"), ("İzmir", "izmir")])
def test_letters_whose_case_is_irregular_are_matched(word, spoken):
    model, labels = nextgram.train(text=word), ["", " ", *sorted(set(spoken))]
    path = [column for letter in spoken for column in (labels.index(letter), 0)]
    best = CTCDecoder(labels, model).nbest(20 * np.eye(len(labels))[path])[0]
    assert (best.text, best.log10) == (spoken, pytest.approx(model.score(word).log10))


@pytest.mark.parametrize("unigrams", [None, ["the", "CAT", "cut"]])
def test_a_probing_file_without_words_decodes(unigrams):
    folder, labels = Path(__file__).parents[1] / "fixtures/kenlm", list(map(str.upper, LABELS))
    hashed = CTCDecoder(labels, folder / "probing-hashed.binary", unigrams=unigrams)
    best = hashed.nbest(heard("the c?t"))[0]
    assert best.text == "THE CAT"
    assert best.log10 == pytest.approx(hashed.model.score("the cat").log10)


def test_a_damaged_probability_does_not_empty_the_beam(pets, tmp_path):
    pets.save(path := tmp_path / "pets.binary")
    data, ending = path.read_bytes(), np.float32(-pets.explain("zyx")[-1].log10)
    path.write_bytes(data.replace(ending.tobytes(), np.float32("nan").tobytes()))
    assert np.isnan(nextgram.load(path).score("zyx").log10)
    assert CTCDecoder(LABELS, path).decode(heard("zyx") * 9) == "zyx"


def test_labels_that_cannot_spell_the_words_are_refused(pets):
    with pytest.raises(InputError, match="can spell only 0%"):
        CTCDecoder(["", " ", *"абвгд"], pets)
    with pytest.raises(InputError, match="to end a word with"):
        CTCDecoder(LABELS[2:], pets)
    with pytest.raises(InputError, match="whole words"):
        CTCDecoder(LABELS, nextgram.train(text=PETS, tokenizer="chars"))


def test_labels_with_no_gap_are_each_a_word():
    model = nextgram.train(text=["下雨了"] * 3 + ["语文"], order=3)
    logits = np.array([[9, 0, 0, 0, 0, 0], [0, 8.8, 9, 0, 0, 0], [0, 0, 0, 9, 0, 0]])
    assert CTCDecoder([*"下雨语了文"], model).decode(logits) == "下雨了"


def test_every_form_of_logits_gives_the_same(pets):
    decoder, logits = CTCDecoder(LABELS, pets), heard("the c?t sat", 1)
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    padded = np.vstack([logits, np.full((9, len(LABELS)), -100)])
    expected = decoder.nbest(logits)[0]
    for form in (
        chances,
        np.log(chances),
        logits[None],
        logits.tolist(),
        padded,
        np.vstack([logits, np.zeros((40, len(LABELS)))]),
        logits.T.copy().T,
    ):
        assert decoder.nbest(form)[0][:2] == (
            expected.text,
            pytest.approx(expected.score, abs=1e-3),
        )
    assert decoder.decode_many(logits[None], lengths=[6]) == ["the"]


@pytest.mark.parametrize(
    ("logits", "message"),
    [
        (np.zeros((5, 3)), "28 columns"),
        (np.zeros((2, 5, 28)), "decode_many"),
        (np.full((5, 28), np.nan), "NaN"),
        ("the cat", "array of numbers"),
    ],
)
def test_bad_logits_are_refused(logits, message):
    with pytest.raises(InputError, match=message):
        CTCDecoder(LABELS).decode(logits)
