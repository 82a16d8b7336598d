"""How well sentence ends are found: exact cases, and boundaries in treebanks.

    python benchmarks/quality/sentences.py cases.jsonl en_ewt-ud-test.conllu ...

A line of JSON has a "text" and its "sentences". Of a treebank, the sentences that end in a stop are
joined with spaces, and split again.
"""

import json
import re
import sys
from itertools import accumulate
from pathlib import Path

import nextgram


def _squeezed(sentences: list[str]) -> list[str]:
    return ["".join(sentence.split()) for sentence in sentences]


def exact_cases(path: Path) -> str:
    cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    right = sum(
        _squeezed(nextgram.split_sentences(case["text"])) == _squeezed(case["sentences"])
        for case in cases
    )
    return f"{right} of {len(cases)}"


def boundaries(sentences: list[str]) -> str:
    sentences = [one for one in sentences if re.search(r"[.!?]\W{0,2}$", one)]
    found = nextgram.split_sentences(" ".join(sentences), split="sentences")
    true, ours = (set(accumulate(map(len, _squeezed(one)))) for one in (sentences, found))
    return f"of {len(true):,} ends, {len(true - ours):,} missed and {len(ours - true):,} invented"


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        if path.suffix == ".jsonl":
            print(path.name, exact_cases(path))
        else:
            print(path.name, boundaries(re.findall("(?m)^# text = (.*)", path.read_text("utf-8"))))
