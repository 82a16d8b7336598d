"""How often `Chat` takes up the topic of a chatty question, and whether it copies: chat.py BOOK...

Topics are the book's own nouns and names, found by the words before them. The questions are
model-written frames, in lower case. A reply is a copy if its words stand together in the book.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from measures import WORD

import nextgram
from nextgram.sources import Sources

FRAMES = [
    "hey, what do you think about {}?",
    "so i was wondering if you know anything about {}",
    "can you tell me a bit more about {} please",
    "ok but what's the deal with {} anyway?",
    "have you ever heard of {}?",
    "{}... any thoughts on that?",
    "honestly i never understood {}, could you explain?",
    "lol do you actually like {} or not",
    "my sister keeps going on about {} and i have no idea why",
    "what would happen if {} suddenly disappeared?",
    "i'm bored, say something involving {}",
    "is {} important, in your humble opinion?",
    "yo, quick one: where does {} fit into all this?",
    "been dreaming of {} lately, weird huh",
    "um, would you mind describing {} for a total beginner?",
    "everybody at work mentions {} constantly, should i worry?",
    "right, enough small talk, let's discuss {} instead",
    "why on earth does {} matter so much?",
    "my teacher set us an essay on {}, help!",
    "i bet you can't come up with anything clever about {}",
]
QUESTIONS = 600


def topics(text: str) -> list[str]:
    """Nouns follow "the" or "a" and end a clause; names have a capital in mid-sentence."""
    nouns = Counter(re.findall(r"\b(?:the|a) ([a-z]{4,})[,.;]", text))
    names = Counter(re.findall(r"[a-z,] ([A-Z][a-z]{3,})\b[,.;]", text))
    return [
        *(f"the {noun}" for noun, count in nouns.items() if count > 1),
        *(name.lower() for name, count in names.items() if count > 1),
    ]


def spaced(text: str) -> str:
    return f" {' '.join(WORD.findall(text.lower().replace('’', chr(39))))} "


def measure(path: Path) -> None:
    as_trained = "".join(block.texts[0] for block in Sources([path]))  # Without any licence.
    text, chance = " ".join(as_trained.split()), random.Random(1)
    chat, book, subjects = nextgram.Chat(nextgram.train(path), seed=1), spaced(text), topics(text)
    on_topic, replies = 0, []
    for _ in range(QUESTIONS):
        topic = chance.choice(subjects)
        replies.append(spaced(chat.reply(chance.choice(FRAMES).format(topic))))
        on_topic += f" {topic.split()[-1]} " in replies[-1]
    copied, repeated = sum(reply in book for reply in replies), QUESTIONS - len(set(replies))
    print(f"{path.name}: {on_topic / QUESTIONS:.1%} on topic, {copied} copied, {repeated} repeated")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        measure(Path(name))
