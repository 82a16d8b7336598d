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


@pytest.fixture(scope="module")
def village():
    more = (
        ' "Good morning, Marten," said the baker. "Thank you," said Marten.'
        ' "Good-bye," said the goat.'
        " Then Marten went to Zennor with the keeper. The dæmon sat in the café at Zennor."
    )
    return nextgram.train(text=nextgram.sample_text() + more)


@pytest.mark.parametrize(
    ("messages", "topic"),
    [
        (["What is Marten's best book?"], "Marten"),
        (["tell me about the lighthouse of zennor"], "Zennor"),
        (["Where is Zennor?", "who sat there?"], "Zennor"),
        (["the goat?", "thanks", "is it grey?"], "goat"),
        (["the goat?", "is there a lamp?"], "lamp"),
        (["who is Martn?"], "Marten"),
        (["and the daemon?"], "dæmon"),
        (["and the cafe?"], "café"),
        (["the goat?", "lol"], None),
    ],
)
def test_the_topic_is_what_a_listener_would_take(village, messages, topic):
    chat = Chat(village, seed=1)
    replies = [chat.reply(message) for message in messages]
    assert chat.topic == topic
    assert (topic or "") in replies[-1]


@pytest.mark.parametrize(
    ("message", "answer"),
    [("hello again", "Good (morning|evening)"), ("thx", "Thank you"), ("thanks, bye!", "Good-bye")],
)
def test_a_courtesy_is_returned(village, message, answer):
    chat = Chat(village, seed=1)
    chat.reply("what about the goat?")
    assert re.match(answer, chat.reply(message))


@pytest.mark.parametrize("message", ["Who is {}?", "what is {}'s best book?", "{}"])
@pytest.mark.parametrize("name", ["Gandalf", "Kepper"])
def test_an_unknown_name_is_reported(village, message, name):
    chat = Chat(village, seed=1)
    chat.reply("what about the ferryman?")
    assert chat.reply(message.format(name)) == f"I know nothing of {name}."
    assert (chat.unknown, chat.topic) == ([name], None)
