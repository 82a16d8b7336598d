import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram


def found(reader, text):
    return [(one.text, one.kind, *one.suggestions[:1]) for one in reader.check(text)]


@pytest.mark.parametrize(
    "options",
    [{}, {"order": 1}, {"order": 5}, {"tokenizer": "whitespace"}, {"smoothing": "mle"}],
    ids=str,
)
def test_punctuation_digits_and_case_stay(options):
    reader = nextgram.Proofreader(nextgram.train(text="and the shop opens daily\n" * 5, **options))
    assert reader.correct("Annd the shpo opens 9-5, daily!") == "And the shop opens 9-5, daily!"


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("The baker visits the docter.", ("docter", "spelling", "doctor")),
        ("The baker helps the doctor in the harber.", ("harber", "spelling", "harbour")),
        ("Teh baker visits the doctor.", ("Teh", "spelling", "The")),
        ("They lost there keys in London.", ("there", "real-word", "their")),
        ("They lost their keys in londen.", ("londen", "spelling", "London")),
        ("The baker visits thedoctor.", ("thedoctor", "spacing", "the doctor")),
        ("We walked home toge ther.", ("toge ther", "spacing", "together")),
        ("These baker visit the doctor.", ("baker", "grammar", "bakers")),
        ("She doesn't want a apple.", ("a", "grammar", "an")),
        ("She dosn’t want an apple.", ("dosn’t", "spelling", "doesn’t")),
    ],
)
def test_each_kind_of_error_is_found(reader, text, finding):
    assert found(reader, text) == [finding]
    fixed = text.replace(f"{finding[0]} ", f"{finding[2]} ").replace(
        finding[0] + ".", finding[2] + "."
    )
    assert reader.check(fixed) == []


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("The baker visits the xqzzyv.", ("xqzzyv", "unknown")),
        ("The baker visits the the doctor.", ("the the", "grammar", "the")),
    ],
)
def test_a_doubtful_word_is_flagged_but_kept(reader, text, finding):
    assert found(reader, text) == [finding]
    assert reader.correct(text) == text


@pytest.mark.parametrize(
    "token",
    ["Doctr", "DOCTER", "docter2", "`docter`", "docter.txt", "/docter/x", "--docter",
     "me@docter.io", "https://docter.example/teh", "<docter>", "doc_ter"],
)  # fmt: skip
def test_names_and_technical_text_are_left_alone(reader, token):
    text = f"The baker visits the {token} in the garden."
    assert [one for one in reader.check(text) if one.kind != "sense"] == []


def test_a_name_is_known_for_one_where_it_opens_a_sentence(reader):
    assert found(reader, "Teh baker visits the doctor.")
    text = "The baker visits Teh. Teh baker visits the doctor."
    assert reader.check(text) == []


def test_a_word_list_is_honoured(village):
    reader = nextgram.Proofreader(village, words=["Docter", "xqzzyv"])
    assert reader.check("The docter visits the xqzzyv.") == []
    with pytest.raises(nextgram.InputTypeError, match="list of words"):
        nextgram.Proofreader(village, words="docter")


@given(st.text("the dobakrvis.,'-\r\n\t`ÉİßЖ雨\0\ufeff😀9", max_size=80))
def test_only_flagged_spans_change(reader, text):
    expected = text
    for finding in reversed(reader.check(text)):
        assert text[finding.start : finding.end] == finding.text != ""
        if finding.is_confident:
            expected = expected[: finding.start] + finding.suggestions[0] + expected[finding.end :]
    assert reader.correct(text) == expected


def test_without_a_full_dictionary_nothing_is_fixed():
    text = "Кошка пьёт молоко. Собака любит хозяина. El niño está aquí.\n" * 20
    with pytest.warns(nextgram.NextgramWarning, match="too small|nothing is fixed") as said:
        reader = nextgram.Proofreader(nextgram.train(text=text))
    assert "nothing is fixed" in str(said[-1].message)
    assert found(reader, "Кошка пьёт малако.") == [("малако", "spelling", "молоко")]
    assert reader.correct("Кошка пьёт малако.") == "Кошка пьёт малако."


def test_a_small_model_says_so_and_replaces_no_real_word(village):
    with pytest.warns(nextgram.NextgramWarning, match="too small"):
        reader = nextgram.Proofreader(village)
    assert reader.correct("They lost there keys togther.") == "They lost there keys together."
    assert reader.check("Nobody expected such elaborate preparations yesterday.") == []


def test_models_without_counts_or_case(village, village_text, tmp_path):
    village.save(tmp_path / "village.arpa")
    for model in (
        nextgram.load(tmp_path / "village.arpa"),
        nextgram.train(text=village_text, lowercase=True),
        nextgram.train(text=village_text, tokenizer="whitespace"),
    ):
        fixed = nextgram.Proofreader(model).correct("They lost thier keys. We walked home togther.")
        assert fixed == "They lost their keys. We walked home together."


def test_what_cannot_be_used_is_refused(reader):
    with pytest.raises(nextgram.InputError, match=r"whole words.*chars"):
        nextgram.Proofreader(nextgram.train(text="some letters", tokenizer="chars"))
    with pytest.raises(nextgram.InputTypeError, match="must name a file"):
        nextgram.Proofreader(3)
    with pytest.raises(nextgram.InputTypeError, match="string"):
        reader.check(b"bytes")


def test_a_sentence_beats_its_words_shuffled(reader, tagged):
    chance = random.Random(0)
    for sentence in [one for one in tagged if len(one) > 9][:50]:
        words = [word.lower() for word, _ in sentence[:-1]]
        mixed = chance.sample(words, len(words))
        good, bad = (
            reader.acceptability(" ".join(one).capitalize() + ".") for one in (words, mixed)
        )
        assert good > max(bad, 0)


def test_acceptability_is_fair_to_length_and_names(reader):
    short = reader.acceptability("The baker visits the doctor.")
    long = reader.acceptability("The young baker visits these tired doctors in the garden.")
    assert abs(short - long) < 0.2
    assert reader.acceptability("They lost their keys in Zagreb.") > 0
    assert reader.acceptability("qzx vbn wfk") < -1


def test_threads_may_share_a_proofreader(village, village_text):
    reader = nextgram.Proofreader(village)
    lines = village_text.split("\n")[:200]
    spoilt = [line.replace("doctor", "docter") for line in lines]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.correct, spoilt)) == lines
