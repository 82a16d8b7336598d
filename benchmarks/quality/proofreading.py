"""Proofreading quality: python benchmarks/quality/proofreading.py MODEL --spelling FILE ...

A word is a match of [a-z]+(?:'[a-z]+)* in the lower-cased text. Each file given adds its measure.
"""

import argparse
import random
import re
from bisect import bisect
from collections import Counter, defaultdict
from importlib.metadata import distributions
from itertools import zip_longest
from pathlib import Path

import nextgram

WORD = re.compile(r"[a-z]+(?:'[a-z]+)*")
GUTENBERG_MARK = re.compile(r"\*\*\* ?(?:START|END) OF.*")


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def spelling(reader: nextgram.Proofreader, pairs: list[list[str]]) -> tuple[float, float]:
    """The shares fixed and broken. Words are compared by position, so a wrong split is dear."""
    outcomes: Counter[tuple[bool, bool]] = Counter()
    for written, meant in pairs:
        lines = (WORD.findall(one.lower()) for one in (written, meant, reader.correct(written)))
        for before, right, after in zip_longest(*lines):
            if right is not None:
                outcomes[before == right, after == right] += 1
    fixed, missed = outcomes[False, True], outcomes[False, False]
    broken, kept = outcomes[True, False], outcomes[True, True]
    return fixed / (fixed + missed), broken / (broken + kept)


def preferred(reader: nextgram.Proofreader, pairs: list[list[str]]) -> float:
    """The share of pairs whose second sentence scores strictly higher."""
    wins = sum(reader.acceptability(good) > reader.acceptability(bad) for bad, good, *_ in pairs)
    return wins / len(pairs)


def body(book: Path) -> str:
    pieces = GUTENBERG_MARK.split(book.read_text("utf-8-sig"))
    return pieces[len(pieces) // 2]


def false_alarms(reader: nextgram.Proofreader, texts: list[str]) -> dict[str, float]:
    """Findings per 1,000 words, by kind."""
    thousands = len(WORD.findall(" ".join(texts).lower().replace("’", "'"))) / 1000
    kinds = Counter(finding.kind for text in texts for finding in reader.check(text))
    return {kind: count / thousands for kind, count in kinds.most_common()}


def readmes(count: int = 30) -> list[str]:
    """Of the first installed packages, by name, that have one of some length in Markdown."""
    found = {
        one.name.lower(): str(one.metadata.get_payload())
        for one in distributions()
        if "markdown" in one.metadata.get("Description-Content-Type", "") and one.name != "nextgram"
    }
    return [text for _, text in sorted(found.items()) if len(text) > 1500][:count]


def harm(name: str, reader: nextgram.Proofreader, texts: list[str]) -> None:
    findings = [finding for text in texts for finding in reader.check(text)]
    changes = [f"{one.text} -> {one.suggestions[0]}" for one in findings if one.is_confident]
    rate = 1000 * len(findings) / len(" ".join(texts).split())
    print(f"{name}: {rate:.1f} findings per 1,000 words; changes: {', '.join(changes) or 'none'}")


def calibration(reader: nextgram.Proofreader, pairs: list[list[str]]) -> None:
    """How often findings are right, by their confidence."""
    bands = defaultdict(list)
    for written, meant in pairs:
        starts = [word.start() for word in WORD.finditer(written.lower())]
        right = dict(zip(starts, WORD.findall(meant.lower()), strict=False))
        for one in (one for one in reader.check(written) if one.suggestions):
            is_right = one.suggestions[0].lower() == right.get(one.start)
            bands[bisect([0.4, 0.6, 0.85, 0.95], one.confidence)].append((one.confidence, is_right))
    for _, band in sorted(bands.items()):
        said, found = (sum(column) / len(band) for column in zip(*band, strict=True))
        print(f"Confidence {said:.2f}: {found:.0%} of {len(band)} are right")


def shuffled_pairs(text: str, count: int = 2000) -> list[list[str]]:
    """Sentences of 5 to 40 words. The stop stays last, and the first word gets a capital."""
    chance = random.Random(1)
    sentences = [one.split() for one in nextgram.split_sentences(text)]
    plain = [one for one in sentences if 5 <= len(one) <= 40 and one[-1][-1] in ".?!"]
    pairs = []
    for first, *middle, last in chance.sample(plain, min(count, len(plain))):
        words = [first if first == "I" else first.lower(), *middle, last[:-1]]
        mixed = chance.sample(words, len(words))
        if mixed != words:
            texts = (" ".join(one) + last[-1] for one in (mixed, words))
            pairs.append([one[0].upper() + one[1:] for one in texts])
    return pairs


def failed_pairs(reader: nextgram.Proofreader, pairs: list[list[str]]) -> list[str]:
    """A pair passes if the error is flagged with the right word offered, and its fix is not."""
    return [
        bad
        for bad, good, wrong, right in pairs
        if reader.check(good)
        or not any(one.text == wrong and right in one.suggestions for one in reader.check(bad))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--grammar", help="a file from `nextgram grammar`")
    parser.add_argument("--spelling", type=Path, help="lines of: as written, tab, corrected")
    parser.add_argument(
        "--pairs", type=Path, nargs="*", default=[], help="lines of: bad, tab, good"
    )
    parser.add_argument("--book", type=Path, help="clean text that the model has not seen")
    parser.add_argument("--clean", type=Path, help="clean text, to check a line at a time")
    parser.add_argument("--readmes", action="store_true", help="check installed packages' READMEs")
    given = parser.parse_args()
    options = {"grammar": nextgram.Grammar.load(given.grammar)} if given.grammar else {}
    reader = nextgram.Proofreader(nextgram.load(given.model), **options)
    if given.spelling:
        lines = rows(given.spelling)
        half = len(lines) // 2
        for name, part in {"all": lines, "1st half": lines[:half], "2nd": lines[half:]}.items():
            print("Spelling, {}: {:.1%} fixed, {:.2%} broken".format(name, *spelling(reader, part)))
    clean = given.clean.read_text("utf-8").splitlines() if given.clean else []
    if clean:
        harm(given.clean.name, reader, clean)
    if given.spelling:
        calibration(reader, rows(given.spelling) + [[line, line] for line in clean])
    if given.readmes:
        harm("READMEs", reader, readmes())
    for path in given.pairs:
        print(f"{path.name}: {preferred(reader, rows(path)):.1%}")
    if given.book:
        alarms = false_alarms(reader, [body(given.book)])
        kinds = ", ".join(f"{kind} {rate:.2f}" for kind, rate in alarms.items())
        print(f"False alarms per 1,000 words: {sum(alarms.values()):.2f} ({kinds})")
        sentences = nextgram.split_sentences(body(given.book))
        print(f"The same, a sentence a call: {sum(false_alarms(reader, sentences).values()):.2f}")
        pairs = shuffled_pairs(body(given.book))
        marked = sum(any(one.kind == "sense" for one in reader.check(bad)) for bad, _ in pairs)
        print(f"A sentence beats its words shuffled: {preferred(reader, pairs):.1%}")
        print(f"Shuffled sentences marked as nonsense: {marked / len(pairs):.1%}")
    own = rows(Path(__file__).with_name("proofreading_pairs.tsv"))
    failed = failed_pairs(reader, own)
    print(f"Model-written pairs: {len(own) - len(failed)} of {len(own)} pass", *failed, sep="\n  ")


if __name__ == "__main__":
    main()
