import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nextgram
from nextgram.sources.documents import from_strings
from nextgram.text.rules import TextRules
from nextgram.text.token_lists import token_lists


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I'm here, too!", "I'm here , too !"),
        ("“Don’t”—she said…", '" Don\'t " -- she said ...'),
        ("well-known 3.14 1,000 9:30 $5 20%", "well-known 3.14 1,000 9:30 $ 5 20 %"),
        ("cafe\u0301 naïve Привет हिन्दी", "café naïve Привет हिन्दी"),
        ("Mr. Lee's Ph.D. (e.g. this).", "Mr. Lee's Ph.D. ( e.g. this ) ."),
        ("the boys' 'keys' _really_ snake_case ___", "the boys' ' keys ' really snake_case ___"),
        ("see https://a.org/x?y=1, #tag @me", "see https://a.org/x?y=1 , #tag @me"),
        ("雨が降る。ok", "雨 が 降 る 。 ok"),
        ("hi👩‍👩‍👧👍🏽", "hi 👩‍👩‍👧 👍🏽"),
        ("warm \x0b bread\x00tea\xa0soup\x1b", "warm bread tea soup"),
        ("it is \x1b[1;32mgreen\x1b[0m.", "it is green ."),
        ("fun:) see you :D <3 (at 9:30)", "fun :) see you :D <3 ( at 9:30 )"),
        ("'Tis late; tell 'em 'Tim'", "'Tis late ; tell 'em ' Tim '"),
        ("เขาไปน้ำ", "เขา ไป น้ำ"),
    ],
)
def test_words(text, tokens):
    assert nextgram.tokenize(text) == tokens.split(" ")


def test_whitespace_changes_nothing():
    assert nextgram.tokenize("“Hi,”\ta\xa0b\0e\u0301", tokenizer="whitespace") == [
        "“Hi,”",
        "a\xa0b",
        "e\u0301",
    ]


def test_chars_keep_marks_and_emoji_whole():
    assert nextgram.tokenize("n\u0303q\u0307 🇸🇪น้", tokenizer="chars") == [
        "ñ",
        "q\u0307",
        " ",
        "🇸🇪",
        "น้",
    ]


@pytest.mark.parametrize(
    "text",
    [
        '"Well," he said (twice), "it\'s $5--or 20%!"',
        "¿Qué? ¡Sí, «claro»!",
        "他說：「雨來了。」",
        'so it ended."',
        "-¿Quién va? -dijo ella-, y abrió.",
        "we won :D ok :-)",
        "เขาไปตลาด",
    ],
)
def test_detokenize_puts_natural_spacing_back(text):
    assert nextgram.detokenize(nextgram.tokenize(text)) == text


PIECES = [
    *"aB1.,!?'\"“”‘’-—_()#@:/é雨。 \n\r\t\0\xa0",
    "Mr.",
    "Mrs",
    "\x1b[0m",
    "٣",
    "²",
    "--",
    "rain",
    "www",
    "tis",
    "Дом",
    "เขา",
    ";",
    "D",
    "\u0301",
    "<s>",
    "<unk>",
    "👍🏽",
    "s'",
    "Σ",
    "İ",
    "\n\n",
]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    st.sampled_from(["words", "whitespace", "chars"]),
    st.booleans(),
    st.sampled_from(["auto", "sentences", "lines", "none"]),
)
def test_the_bulk_and_the_readable_tokenizer_agree(text, tokenizer, lowercase, split):
    rules = TextRules(tokenizer, lowercase, split)
    expected = [[token.text for token in sentence] for sentence in rules.locate(text)]
    assert rules.tokens(text) == expected
    assert [one for batch in token_lists(from_strings(text), rules) for one in batch] == expected


def test_ngrams():
    assert nextgram.ngrams("abc", n=2) == [("a", "b"), ("b", "c")]
    assert nextgram.ngrams(["a"], n=2) == []
    with pytest.raises(ValueError, match="at least 1"):
        nextgram.ngrams(["a"], n=0)


def test_rare_and_unlisted_tokens_become_unknown():
    text = "a a a b b c"
    assert list(nextgram.train(text=text, min_count=2).vocabulary)[3:] == ["a", "b"]
    assert list(nextgram.train(text=text, max_vocabulary=1).vocabulary)[3:] == ["a"]
    model = nextgram.train(text=text, vocabulary=["c", "z"], order=1, smoothing="mle")
    assert list(model.vocabulary)[3:] == ["c", "z"]
    assert model.probability("<unk>") == pytest.approx(5 / 7)


@pytest.mark.parametrize(
    "text",
    [
        "他說：「雨來了。風也來了。」她問：「誰來了？」他說：（雨）來了。",
        "¿Quién vino ayer? ¡Nadie vino hoy! «Ana vino ayer. Luis vino hoy.» ¿Ana vino hoy?",
    ],
)
def test_marks_pair_up_in_generated_text(text):
    for line in nextgram.train(text=text, order=2).generate_many(50, seed=1, novel=False):
        assert all(line.count(a) == line.count(b) for a, b in ("「」", "（）", "«»", "¿?", "¡!"))
        assert " " in text or " " not in line
