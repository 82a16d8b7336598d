from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram

LINES = [
    "Sie rief: »Bleib hier«, und lachte.",
    "I'm goin' home 'cause it's late",
    "The shelf is 6'2\" wide",
    "hi <@1234> try !roll now <:tiny_owl:555>",
    "that was **so** good :thumbsup: ok",
    "I write C++ and C# on .NET for 10 € an hour",
    "Il dit : « Bonjour ! » et sortit.",
    "-Voy -dijo Sancho-, ¿y tú - qué?",
    "1) tea 2) a+b or a + b",
    'He said "go',
    '"Yes," he said, "no \'more\' tea."',
    "第一回 你好，世界 hello。",
]


def written(text, **options):
    return nextgram.train(text=text, order=12, split="lines", **options).generate(
        novel=False, seed=1
    )


@pytest.mark.parametrize("line", LINES)
def test_a_model_of_one_line_gives_it_back(line):
    assert written(line) == line


def test_so_does_one_of_characters():
    assert written(LINES[0], tokenizer="chars") == LINES[0]


@given(
    st.lists(
        st.tuples(st.sampled_from("+*<>@#€$%/:;,!?=&|~^"), st.booleans(), st.booleans()), max_size=9
    )
)
def test_any_symbol_keeps_its_spaces(marks):
    pieces = (f"{' ' * a}{mark}{' ' * b}w{at}" for at, (mark, a, b) in enumerate(marks))
    line = "go" + "".join(pieces)
    assert written(line) == line


def test_a_wide_space_is_a_space_and_a_wrapped_line_is_none():
    assert written("Oui\u00a0! dit-il") == "Oui ! dit-il"
    model = nextgram.train(text="雨來\n了。", split="sentences", order=8)
    assert model.generate(novel=False) == "雨來了。"


def test_a_slip_is_not_copied():
    model = nextgram.train(text=["tea, then bed"] * 30 + ["tea ,then bed"])
    assert model.generate(novel=False) == "tea, then bed"


def test_an_apostrophe_gets_no_partner_beside_real_quotes():
    lines = ["so we are goin' out now", "'we are out now,' he said", "he left 'cause we are late"]
    texts = nextgram.train(text=lines, order=3).generate_many(200, seed=1, novel=False)
    assert {"he left 'cause we are goin' out now", "so we are goin' out now"} <= set(texts)


@pytest.mark.parametrize(
    "rework",
    [
        lambda model, other: model,
        lambda model, other: nextgram.merge([other, model]),
        lambda model, other: nextgram.mix([other, model]),
        lambda model, other: nextgram.prune(model, threshold=1e-12),
        lambda model, other: nextgram.compact(model),
    ],
    ids=["saved", "merged", "mixed", "pruned", "compact"],
)
def test_spacing_outlasts_reworking(rework, tmp_path):
    line = "I write C++ for 10 € an hour"
    rework(nextgram.train(text=line), nextgram.train(text="tea is hot")).save(tmp_path / "m.ngram")
    assert nextgram.load(tmp_path / "m.ngram").detokenize(nextgram.tokenize(line)) == line


def test_a_file_of_version_1_is_spaced_by_shape():
    model = nextgram.load(Path(__file__).parent.parent / "fixtures/model-v1.ngram")
    assert model.detokenize(['"', "Yes", ",", '"', "he", "said", "."]) == '"Yes," he said.'
    assert all(text.count('"') % 2 == 0 for text in model.generate_many(20, seed=1, novel=False))
