import pytest

import nextgram

TEXT = (
    "The Straße is in London. We saw the STRASSE. We saw the sea-king in London, the king's town."
)


@pytest.fixture(scope="module")
def lexicon():
    return nextgram.train(text=f"{TEXT} " * 3).lexicon


def spelled(lexicon, ids):
    return {lexicon.vocabulary[id] for id in ids}


def test_the_forms_of_a_word_are_one_entry(lexicon):
    forms, the = lexicon.forms, lexicon.forms.entry("the")
    assert spelled(lexicon, forms.ids("strasse")) == {"Straße", "STRASSE"}
    assert spelled(lexicon, forms.containing("king")) == {"sea-king", "king's"}
    assert (lexicon.counts[the], forms.entry("<s>"), forms.ids("zzz")) == (12, 0, [])
    assert [lexicon.vocabulary[ids[the]] for ids in (lexicon.ids, lexicon.opening_ids)] == [
        "the",
        "The",
    ]
    assert [lexicon.spelling(forms.entry(key)) for key in ("the", "london")] == ["the", "London"]


def test_frequencies_survive_the_loss_of_counts(tales, tmp_path):
    tales.save(tmp_path / "tales.arpa")
    bare = nextgram.load(tmp_path / "tales.arpa")
    for word in ("the", "said", "goat"):
        true, estimated = (
            one.lexicon.frequencies[one.vocabulary.id(word)] for one in (tales, bare)
        )
        assert estimated == pytest.approx(true, rel=0.35)
