import re

import pytest

import nextgram
from nextgram import Chat


def spaced(text):
    return f" {' '.join(re.findall(r'[a-z]+', text.lower()))} "


@pytest.mark.parametrize(
    ("message", "topic"),
    [
        ("hey, i was wondering what you think about the goat?", "goat"),
        ("WHO IS THE FERRYMAN", "ferryman"),
        ("ok so tell me about that green book please", "green book"),
        ("do you like ferryman's", "ferryman"),
    ],
)
def test_replies_take_up_the_topic_and_are_new(tales, message, topic):
    chat = Chat(tales, seed=1)
    replies = [spaced(chat.reply(message)) for _ in range(15)]
    assert topic in chat.topic
    assert all(f" {topic} " in reply for reply in replies)
    assert len(set(replies)) == 15
    assert not any(reply in spaced(nextgram.sample_text()) for reply in replies)


def test_a_follow_up_keeps_the_topic_until_there_is_a_new_one(tales):
    chat = Chat(tales, seed=1)
    chat.reply("what about the goat?")
    for message in ("tell me more", "why?", ""):
        assert " goat " in spaced(chat.reply(message))
    assert " ferryman " in spaced(chat.reply("and the ferryman?"))
    assert chat.topic == "ferryman"


def test_it_answers_when_it_knows_no_word_and_seeds_repeat(tales):
    with pytest.warns(nextgram.NextgramWarning, match="does not have 'xyzzy'"):
        replies = [Chat(tales, seed=seed).reply("xyzzy 🙂") for seed in (1, 1, 2)]
    assert replies[0] == replies[1] != replies[2]
    assert len(replies[0].split()) > 5


def test_it_learns_only_when_asked_and_saves_only_where_told(tales, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deaf, keen = Chat(tales, seed=1), Chat(tales, seed=1, learn=True)
    with pytest.warns(nextgram.NextgramWarning, match="Zorblat"):
        assert " door " in spaced(deaf.reply("I saw Zorblat by the door."))
    keen.reply("I saw Zorblat by the door.")
    assert "Zorblat" not in deaf.reply("who is zorblat?")
    assert "Zorblat" in keen.reply("tell me about Zorblat")
    assert not list(tmp_path.iterdir())

    keen.save("chat.memory")
    again = Chat(tales, memory="chat.memory")
    assert "Zorblat" in again.reply("zorblat?")
    again.forget("zorblat")
    assert "Zorblat" not in again.reply("zorblat?")


@pytest.mark.parametrize(
    "options",
    [
        {"tokenizer": "whitespace"},
        {"order": 1},
        {"order": 7},
        {"boundaries": False},
        {"lowercase": True},
    ],
)
def test_other_kinds_of_model(options, tmp_path):
    model = nextgram.train(text=nextgram.sample_text(), **options)
    model.save(tmp_path / "model.arpa")
    for one in (model, nextgram.load(tmp_path / "model.arpa")):
        assert " goat " in spaced(Chat(one, seed=1).reply("how is the Goat"))


def test_a_tiny_text_is_quoted_and_says_so():
    chat = Chat(nextgram.train(text="Snow fell all night. The road stayed shut."))
    with pytest.warns(nextgram.NextgramWarning, match="copied"):
        assert chat.reply("any snow?") == "Snow fell all night."


def test_mistakes_are_named(tales):
    with pytest.raises(nextgram.InputError, match="whole words"):
        Chat(nextgram.train(text="abc", tokenizer="chars"))
    with pytest.raises(nextgram.InputError, match="limit is 100,000"):
        Chat(tales).reply("goat " * 30_000)
