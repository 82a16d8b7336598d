import pytest

from nextgram import Index

CORPUS = ["Nobody came. The lamp, at the end of the quay, went out.", "It rained all night."]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Nobody came, The lamp at the end of the quay; went out", {"ignore_punctuation": True}),
        ("nobody came. the LAMP, at the end of the quay, went out.", {"ignore_case": True}),
        (
            "nobody came, the lamp at. The end of the quay went out",
            {"ignore_case": True, "ignore_punctuation": True},
        ),
    ],
)
def test_a_disguised_copy_is_found_whole(text, options, tokenizer):
    index = Index.build(text=CORPUS, tokenizer=tokenizer)
    assert not index.overlaps(f"So {text} It rained", 12)
    (found,) = index.overlaps(f"So {text} It rained", 12, **options)
    assert (found.text, found.document) == (text, "text#1")
    assert index.passage(found.span).match.rstrip(".") == CORPUS[0][:-1]


def test_lists_of_tokens_and_verdicts():
    index = Index.build(text=CORPUS)
    assert index.overlaps(["so", "It", "rained", "all"], 3) == [
        (1, 4, "It rained all", 3, 1, "text#2", 1)
    ]
    assert index.verdicts(["It rained all day long too", "", ["went", "out", "."]], 3) == [
        (True, 0.5, 3, "text#2", 1),
        (False, 0, 0, None, None),
        (True, 1, 3, "text#1", 1),
    ]
