"""Tagging accuracy on a held-out tenth: python benchmarks/quality/tagging.py TAGGED..."""

import sys

import nextgram
from nextgram.tasks.proofreading import read_tagged


def main(paths: list[str]) -> None:
    sentences = read_tagged(*paths)
    for name, is_held_out in {
        "Every tenth sentence": lambda at: at % 10 == 9,
        "The last tenth": lambda at: at >= 0.9 * len(sentences),
    }.items():
        tagger = nextgram.Tagger.train(s for at, s in enumerate(sentences) if not is_held_out(at))
        accuracy = tagger.accuracy(s for at, s in enumerate(sentences) if is_held_out(at))
        print(f"{name}: {accuracy:.2%}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
