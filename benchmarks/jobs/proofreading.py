"""Correcting spelling in context, against symspellpy, which looks at one word at a time."""

import random
import re
import time
from collections import Counter

from harness import NEXTGRAM, Setup, median_process, process, report, seconds
from symspellpy import SymSpell, Verbosity

import nextgram

WORD = re.compile(r"[a-z]+(?:'[a-z]+)*")
WORDS = 10_000
ERROR_RATE = 0.05


def correcting(setup: Setup) -> None:
    """Each run has a new proofreader, so nothing is remembered from the last."""
    path = setup.scratch / "english.trigrams.ngram"
    if not path.exists():
        nextgram.train_to_file(path, setup.english, order=3)
    model, lines = nextgram.load(path), _misspelt_lines(setup)
    words = [word for line in lines for word in WORD.findall(line.lower())]

    theirs = SymSpell(max_dictionary_edit_distance=2)
    for word, count in Counter(WORD.findall(setup.english.read_text("utf-8").lower())).items():
        theirs.create_dictionary_entry(word, count)
    peer = seconds(lambda: [theirs.lookup(word, Verbosity.TOP, 2) for word in words], 3)

    for job, texts in {"a sentence a call": lines, "one text": ["\n".join(lines)]}.items():
        times = []
        for _ in range(4):
            reader = nextgram.Proofreader(model)
            began = time.perf_counter()
            for text in texts:
                reader.correct(text)
            times.append(time.perf_counter() - began)
        ours = sorted(times[1:])[1]
        note = f", {len(words) / ours / 1000:.0f}k words/s"
        costs = ours / len(words), "symspellpy, without context", peer / len(words)
        report(f"`correct`, {job}, per word", *costs, note=note)

    essay = setup.scratch / "essay.txt"
    essay.write_text("\n".join(lines[:30]), "utf-8")
    for name, model in {"built-in": "builtin:english", "large": setup.model(setup.large)}.items():
        runs = [process(*NEXTGRAM, "check", model, essay, codes=(0, 1)) for _ in range(4)]
        start = sorted(runs[1:])[1].seconds
        load = median_process(*NEXTGRAM, "score", model, essay).seconds
        report(f"`nextgram check`, a page, the {name} model", start, "nextgram score", load)


def _misspelt_lines(setup: Setup) -> list[str]:
    """Sentences of the book, with a letter dropped, added or changed in one word of twenty."""
    chance = random.Random(1)

    def slip(match: re.Match[str]) -> str:
        word, at = match[0], chance.randrange(len(match[0]))
        if chance.random() > ERROR_RATE:
            return word
        letter = chance.choice("aeiounrstl")
        return word[:at] + chance.choice(["", letter, letter + word[at]]) + word[at + 1 :]

    lines, count = [], 0
    for sentence in nextgram.split_sentences(setup.book.read_text("utf-8-sig"))[200:]:
        lines.append(WORD.sub(slip, " ".join(sentence.split())))
        count += len(sentence.split())
        if count >= WORDS:
            break
    return lines
