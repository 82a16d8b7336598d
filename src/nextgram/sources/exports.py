"""The JSON that Telegram, Slack and Twitter export → records with `text`, `author` and `date`."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from nextgram.sources.file import OpenFile
from nextgram.sources.tables import field_text

Record = dict[str, Any]

NOT_SAID = "left out {n} notice{s}, attachment{s} or empty message{s} from {files}"
_EMPHASIS = re.compile(r"(?<![\w*~])([*_~])(?=\S)([^*_~\n]{1,500})(?<=\S)\1(?![\w*~])")
_SLACK_LINK = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")
_SLACK_SPEECH = {None, "bot_message", "file_share", "me_message", "thread_broadcast"}


def messages_of(records: list[Record], file: OpenFile) -> list[Record] | None:
    """What people said, if these are the records of an export. Each keeps its other fields."""
    first = records[0] if records else {}
    read: Callable[[Record], Record]
    if first.get("type") == "message" and "ts" in first:
        read = _slack_reader(file)
    elif first.get("type") in ("message", "service") and {"id", "date", "text"} <= first.keys():
        read = _telegram
    elif type(tweet := first.get("tweet", first)) is dict and _is_tweet(tweet, file):
        read = _tweet_reader(file)
    else:
        return None
    messages = [message for message in map(read, records) if message["text"].strip()]
    file.note(NOT_SAID, len(records) - len(messages))
    return messages


def without_emphasis(text: str) -> str:
    """As a chat shows *bold*, _italic_ and ~struck~ words."""
    return _EMPHASIS.sub(r"\2", text).replace("```", "")


def chats_joined(account: Record) -> list[Record]:
    """The messages of Telegram's export of a whole account, each with the name of its chat."""
    chats = [chat for key in ("chats", "left_chats") for chat in _records(account.get(key), "list")]
    return [
        message | {"chat": chat.get("name")}
        for chat in chats
        for message in _records(chat, "messages")
    ]


def _records(value: object, *path: str) -> list[Record]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return [item for item in value if type(item) is dict] if isinstance(value, list) else []


def _telegram(message: Record) -> Record:
    parts = message.get("text")
    parts = parts if type(parts) is list else [parts]
    text = "".join(field_text(part, "text" * (type(part) is dict)) or "" for part in parts)
    author = message.get("from", message.get("author"))
    return message | {"text": text, "author": author}


def _slack_name(user: Record) -> str | None:
    names = (field_text(user, path) for path in ("real_name", "profile.real_name", "name"))
    return next(filter(None, names), None)


def _slack_reader(file: OpenFile) -> Callable[[Record], Record]:
    from rich.emoji import Emoji

    folder, name = os.path.split(file.name)
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d\.json", name)
    users = _records(file.beside("../users.json")) if is_day else []
    names = {str(user.get("id")): user for user in users}

    def shown(link: re.Match[str]) -> str:
        mark, target, label = link.groups()
        if mark == "@":
            label = label or _slack_name(names.get(target, {}))
        elif mark != "#":
            label = label or target
        if not label:
            file.note("left out {n} mention{s} of a user or channel with no name from {files}")
            return ""
        return mark.replace("!", "@") + label.lstrip("@")

    def read(message: Record) -> Record:
        is_said = field_text(message, "subtype") in _SLACK_SPEECH
        text = _SLACK_LINK.sub(shown, field_text(message, "text") or "") if is_said else ""
        text = Emoji.replace(re.sub(r":skin-tone-\d:", "", text))
        user = field_text(message, "user")
        author = _slack_name(names.get(user or "", {})) or field_text(
            message, "user_profile.real_name"
        )
        date = None
        with suppress(ValueError, TypeError, OverflowError, OSError):
            date = datetime.fromtimestamp(int(float(message.get("ts", ""))), UTC).isoformat()
        said = {"text": without_emphasis(text).strip(), "date": date}
        said |= {"channel": os.path.basename(folder)} if is_day else {}
        return message | said | {"author": author or message.get("username") or user}

    return read


def _is_tweet(tweet: Record, file: OpenFile) -> bool:
    is_script = file.name.lower().endswith(".js")
    return "created_at" in tweet and ("full_text" in tweet or (is_script and "text" in tweet))


def _tweet_reader(file: OpenFile) -> Callable[[Record], Record]:
    owner = field_text(file.beside("account.js"), "account.username")

    def read(record: Record) -> Record:
        tweet: Record = record["tweet"] if type(record.get("tweet")) is dict else record
        text = field_text(tweet, "full_text") or field_text(tweet, "text") or ""
        for kind in ("urls", "media"):
            for link in _records(tweet, "entities", kind):
                address = field_text(link, "expanded_url") if kind == "urls" else ""
                if (short := field_text(link, "url")) and address is not None:
                    text = text.replace(short, address)
        author = field_text(tweet, "user.screen_name") or tweet.get("author") or owner
        if retweet := re.match(r"RT @(\w+): ", text):
            author, text = retweet[1], text[retweet.end() :]
        date = field_text(tweet, "created_at")
        with suppress(ValueError):
            date = datetime.strptime(date or "", "%a %b %d %H:%M:%S %z %Y").isoformat()
        return tweet | {"text": text.strip(), "author": author, "date": date}

    return read
