"""Fit what `builtin:english` adds to CMU's model: english.py MASC

It prints the constants of model/builtin/english.py, and how often a word's usual case is the one
written within a sentence, in the genres fitted on and in others.
"""

import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import masc
import numpy as np

import nextgram
from nextgram.formats.binary.sphinx import read_sphinx
from nextgram.model.builtin import english, source_of_english

OTHER_GENRES = "newspaper", "fiction", "essays", "journal", "travel-guides"


def sentences(folder: Path, genres: tuple[str, ...]) -> list[list[str]]:
    lines = (line for _, lines in masc.documents(folder, genres) for line in lines)
    return list(filter(None, map(nextgram.tokenize, lines)))


def written_words(sentences: list[list[str]]) -> Counter[str]:
    """Those after another word, in sentences that are not headings."""
    return Counter(
        word
        for one in sentences
        if sum(map(str.islower, one)) > len(one) / 2
        for before, word in pairwise(one)
        if before[0].isalpha() and word[0].isalpha()
    )


def agreement(spellings: list[str], written: Counter[str]) -> float:
    usual = {word.lower(): word for word in spellings}
    known = [(usual[w.lower()] == w, count) for w, count in written.items() if w.lower() in usual]
    return float(np.average([same for same, _ in known], weights=[count for _, count in known]))


def main(folder: Path) -> None:
    fitted, rest = sentences(folder, masc.GENRES), sentences(folder, OTHER_GENRES)
    counts = Counter(token for one in fitted + rest for token in one)
    counts["</s>"] = sum(one[-1][-1].isalnum() for one in fitted + rest)
    pauses, total = sum(counts[mark] for mark in english.PAUSES), counts.total()
    print("PAUSES =", {mark: round(counts[mark] / pauses, 2) for mark in english.PAUSES})
    print("OTHER_MARKS =", {mark: round(counts[mark] / total, 4) for mark in english.OTHER_MARKS})

    spoken = read_sphinx(np.fromfile(source_of_english(), np.uint8), None, [])
    case = english.LetterCase(spoken.vocabulary.tokens, spoken.trie.unpacked())
    written, others = written_words(fitted), written_words(rest)
    grid = [(a / 10, b / 10) for a in range(-2, 9) for b in range(-6, 5, 2)]
    best = max(grid, key=lambda pair: agreement(case.spellings(pair), written))
    print("NAME_THRESHOLDS =", best)
    for name, words in {"fitted genres": written, "other genres": others}.items():
        print(f"Usual case as written, {name}: {agreement(case.spellings(best), words):.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
