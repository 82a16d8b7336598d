"""Chats, subtitles and treebanks."""

import json

import pytest

from nextgram.errors import InputError
from nextgram.sources.word_list import words_in


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/24, 9:05 PM - ",
        "3/14/24, 9:05\u202fPM - ",
        "14/03/2024, 21:05 - ",
        "14/03/2024 21:05 - ",
        "14.03.24, 21:05 - ",
        "14/3/24, 9:05 p. m. - ",
        "14-03-2024 21:05 - ",
        "14/03/24 21.05 - ",
        "2024-03-14, 9:05 p.m. - ",
        "2024/3/14 下午9:05 - ",
        "[3/14/24, 9:05:00\u202fPM] ",
        "\u200e[14.03.24, 21:05:00] ",
        "[2024-03-14 21:05:00] ",
        "14/03/2024, 21:05:00: ",
        "[21:05, 14/03/2024] ",
    ],
)
def test_whatsapp_from_phones_of_many_countries(load, stamp):
    messages = [
        "Messages and calls are end-to-end encrypted.",
        'Ann changed the subject to "Soup: today"',
        "Ann: Look: it is *hot*\r\n\r\nand salty",
        "Bob: <Medien ausgeschlossen>",
        "Bob: \u200eimage omitted",
        "Bob: This message was deleted",
        "+44 7700 900123: IMG-1.jpg (file attached)\r\nMy pot",
        "~\u202fCy: I <3 it <This message was edited>",
        "Cy: See \u200e<attached: 01-PHOTO.jpg>",
    ]
    done = load("_chat.txt", "".join(f"{stamp}{message}\r\n" for message in messages))
    assert done.texts == ["Look: it is hot\n\nand salty", "My pot", "I <3 it", "See"]
    assert done.column("author") == ["Ann", "+44 7700 900123", "Cy", "Cy"]
    assert set(done.column("date")) == {"2024-03-14T21:05:00"}
    assert "left out 8 notices" in done.notes


def test_whatsapp_names_polls_and_documents(load):
    messages = [
        'Tom "TJ" Lee\xa0: Hi',
        "Bo: POLL:\nSoup?\nOPTION: Yes (1 vote)",
        "Bo: a.pdf • \u200e3 pages \u200edocument omitted",
        "Bo: image omitted",
    ]
    done = load("a.txt", "".join(f"14/03/2024, 21:05 - {one}\n" for one in messages))
    assert (done.texts, done.column("author")) == (["Hi"], ['Tom "TJ" Lee'])


def test_captions_and_treebanks_under_other_names(load):
    assert load("a.sbv", "0:00:01.000,0:00:02.000\nHello there\n").texts == ["Hello there"]
    assert load("a.conll", "# sent_id = 1\n1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\n").texts == ["Hi"]


def test_whatsapp_dates_are_not_guessed(load):
    assert load("a.txt", "03/01/24, 09:00 - Ann: Hi\n").column("date") == ["03/01/2024 09:00:00"]
    assert load("a.txt", "3/1/24, 12:00 AM - Ann: Hi\n").column("date") == ["2024-03-01T00:00:00"]


@pytest.mark.parametrize(
    "text",
    [
        "[2024-03-14 21:05:00] INFO: started\n",
        "2024-03-14 21:05:00: cron: started\n",
        "3/14/24, 9:05 PM - I woke up.\nIt rained.\n",
    ],
)
def test_a_log_or_a_diary_is_no_chat(load, text):
    assert load("a.txt", text).texts == [text]


def test_read_as_outranks_the_name_and_the_content(load):
    chat = "3/14/24, 9:05 PM - Ann: Hi\n"
    assert load("a.txt", chat, read_as="text").texts == [chat]
    assert load("a.md", "# Hi", read_as="text").texts == ["# Hi"]
    assert load("a.txt", "ham\tSee you\nham\tOk\n", read_as="tsv").texts == ["See you", "Ok"]
    with pytest.raises(InputError, match="read_as must be one of"):
        load("a.txt", chat, read_as="pdf")


def test_telegram(load):
    def message(text, **more):
        return {"id": 1, "type": "message", "date": "2024-03-01T09:00:00", "text": text} | more

    messages = [
        message("", type="service", action="pin_message"),
        message(["I will ", {"type": "bold", "text": "never"}, " go"], **{"from": "Bob"}),
        message(
            [{"type": "bold", "text": "No"}, {"type": "italic", "text": "!"}], **{"from": "Ann"}
        ),
    ]
    chat = {"name": "Pals", "messages": messages}
    for export in (chat, {"about": "Your data", "chats": {"list": [chat]}}):
        done = load("result.json", json.dumps(export))
        assert (done.texts, done.column("author")) == (["I will never go", "No!"], ["Bob", "Ann"])
    assert load("a.jsonl", json.dumps(messages[1])).texts == ["I will never go"]


def test_a_slack_folder(load, tmp_path):
    users = [{"id": "U1", "name": "ann", "real_name": "Ann Lee"}, {"id": "U2", "name": "bob"}]
    said = "<@U2> *soup* &amp; <https://example.org|bread> in <#C1|food> :thumbsup::skin-tone-2:"
    day = [
        {"type": "message", "subtype": "channel_join", "ts": "1", "text": "<@U1> has joined"},
        {"type": "message", "user": "U1", "ts": "1709283600.0002", "text": said},
    ]
    (tmp_path / "food").mkdir()
    files = {"users": users, "channels": [{"purpose": "Talk of food"}], "food/2024-03-01": day}
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    done = load(tmp_path)
    assert done.texts == ["@bob soup & bread in #food 👍"]
    columns = [done.column(name)[0] for name in ("author", "date", "channel")]
    assert columns == ["Ann Lee", "2024-03-01T09:00:00+00:00", "food"]
    assert len(done.skipped) == 3


def test_a_twitter_archive(load, tmp_path):
    links = {"urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org"}]}
    tweets = [
        {"full_text": "Soup &lt;3 https://t.co/a https://t.co/b"}
        | {"entities": links | {"media": [{"url": "https://t.co/b"}]}},
        {"full_text": "RT @bob: Bread"},
    ]
    date = {"created_at": "Sun Feb 04 05:32:58 +0000 2024"}
    files = {
        "tweets": [{"tweet": tweet | date} for tweet in tweets],
        "account": [{"account": {"username": "ann"}}],
    }
    for name, content in files.items():
        (tmp_path / f"{name}.js").write_text(f"window.YTD.{name}.part0 = {json.dumps(content)};")
    done = load(tmp_path)
    assert done.texts == ["Soup <3 https://example.org", "Bread"]
    assert done.column("author") == ["ann", "bob"]
    assert done.column("date")[0] == "2024-02-04T05:32:58+00:00"


SUBTITLES = {
    "a.srt": "1\r\n00:00:01,000 --> 00:00:03,000\r\n{\\an8}<i>Where is</i>\r\nthe goat\r\n\r\n"
    "2\r\n00:00:03,000 --> 00:00:04,000\r\nnow?\r\n3\r\n00:00:04,000 --> 00:00:06,000\r\n"
    "- [bleats]\r\n- ANN: At 7.\r\n- 1984\r\n",
    "a.vtt": "WEBVTT\nKind: captions\n\nNOTE by me\nand you\n\nfirst\n"
    "00:01.000 --> 00:03.000 line:0\nWhere is the goat now?\n\nlast\n"
    "00:04.000 --> 00:06.000\n[bleats]\n<v ANN>At&nbsp;7.\n- 1984\n",
    "a.ass": "[Script Info]\nTitle: Goat\n[Events]\nFormat: Layer, Start\n"
    "Dialogue: 0,0:00:01.00,0:00:03.00,Main,,0,0,0,,{\\i1}Where is\\Nthe goat now?\n"
    "Dialogue: 0,0:00:04.00,0:00:05.00,Main,ANN,0,0,0,,[bleats] At 7.\n"
    "Dialogue: 0,0:00:05.00,0:00:06.00,Main,,0,0,0,,1984\n",
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles(load, name):
    done = load(name, SUBTITLES[name])
    assert done.texts == ["Where is the goat now?", "At 7.", "1984"]
    assert done.column("author") == [None, "ANN", None]
    assert "1 sound" in done.notes


def test_rolling_captions_are_read_once(load):
    cues = [" \nwhere<00:00:01.500><c> is</c>", "where is\n ", "where is\nthe<c> goat</c>"]
    text = "WEBVTT\n\n" + "".join(f"00:00:01.000 --> 00:00:02.000\n{cue}\n\n" for cue in cues)
    assert " ".join(load("a.vtt", text).texts) == "where is the goat"


def test_conllu(load):
    def row(number, form, misc="_"):
        return "\t".join([number, form, *"_" * 7, misc]) + "\n"

    first = "# newdoc id = d1\n# speaker = Ann\n# text = Owls hunt\n" + row("1", "Owls")
    second = row("1-2", "Don't") + row("1", "Do") + row("2", "n't") + row("2.1", "you")
    second += row("3", "go", "SpaceAfter=No") + row("4", "!")
    done = load("a.conllu", f"{first}\n{second}")
    assert done.texts == ["Owls hunt", "Don't go!"]
    assert (done.column("author"), done.column("document")) == (["Ann", None], ["d1", "d1"])
    with pytest.raises(InputError, match="line 1: CoNLL-U has ten columns"):
        load("a.conllu", "1 Owls\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<eps> 0\nowl 1\n7 2\n#0 3\n", ["owl", "7"]),
        ("owl\t0\r\n", ["owl"]),
        ("word,count\nowl,12\nfox,3\n", ["owl", "fox"]),
        ("owl, fox, hen", ["owl", "fox", "hen"]),
        ('"owl","fox",\n"hen"\n', ["owl", "fox", "hen"]),
        ("owl;fox;hen\n", ["owl", "fox", "hen"]),
        ("owl , fox . hen 1,000", ["owl", ",", "fox", ".", "hen", "1,000"]),
        ("owl\n,\n1,000\n", ["owl", ",", "1,000"]),
        ('{"owl": 0, "fox": 1}', ["owl", "fox"]),
    ],
)
def test_word_lists(text, words):
    assert words_in(text) == words


@pytest.mark.parametrize("text", ["0 cat\n1 dog\n", "1,cat\n2,dog\n"])
def test_a_word_list_with_the_numbers_first(text):
    assert words_in(text) == ["cat", "dog"]
