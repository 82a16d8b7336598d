"""The oracle's hit rate: oracle.py KEYS [--fit]

KEYS has one person's presses of 0 and 1 on each line; the oracle starts blank on each.
With --fit, it searches for the `OracleSettings` under which those presses are likeliest.
"""

import math
import random
import sys
from pathlib import Path

from measures import search

import nextgram
from nextgram.tasks.oracle import OracleSettings


def hit_rate(lines: list[str]) -> float:
    hits = 0
    for line in lines:
        oracle = nextgram.Oracle("01")
        for key in line:
            hits += oracle.guess() == key
            oracle.observe(key)
    return hits / sum(map(len, lines))


def likelihood(lines: list[str], settings: OracleSettings) -> float:
    """The mean log probability of a press."""

    class Tried(nextgram.Oracle):
        _settings = settings

    total = 0.0
    for line in lines:
        oracle = Tried("01")
        for key in line:
            total += math.log(oracle.probabilities()[key])
            oracle.observe(key)
    return total / sum(map(len, lines))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    people, coin = Path(sys.argv[1]).read_text("utf-8").split(), random.Random(1)
    if "--fit" in sys.argv:
        search(OracleSettings(), lambda settings: likelihood(people, settings))
    print(f"People: {hit_rate(people):.2%}")
    print(f"Random bits: {hit_rate([f'{coin.getrandbits(120):0120b}' for _ in range(500)]):.2%}")
