"""Fit the `ClassSettings` of backoff/word_classes.py: word_classes.py MODEL MASC

The measure is how much the classes tell about each next word of MASC, in nats: the mean of the
columns of `affinities` that are true likelihood ratios, those by classes and by the last word.
"""

import sys
from pathlib import Path

import masc
import numpy as np
from measures import model_at, search

from nextgram.backoff.word_classes import ClassSettings, WordClasses, find_classes
from nextgram.text.casefold import key_of
from nextgram.text.vocabulary import BOS

SENTENCES = 3000


def main(path: str, folder: str) -> None:
    model = model_at(path, 3)
    lexicon, trie = model.lexicon, model.trie(3)
    lines = [line for _, lines in masc.documents(Path(folder)) for line in lines]
    texts = [
        np.array([BOS, *(lexicon.forms.entry(key_of(token)) for token in tokens)], np.int32)
        for tokens in map(model.rules.tokenizer.split, lines[:: len(lines) // SENTENCES])
    ]

    def gain(settings: ClassSettings) -> float:
        arrays = find_classes(
            trie, lexicon.forms.entry_of, lexicon.words, lexicon.is_name, settings
        )
        affinities = WordClasses(arrays).affinities
        rows = [
            affinities(text[:at], text[at : at + 1], text[:0])
            for text in texts
            for at in np.flatnonzero(text > BOS)
        ]
        return float(np.concatenate(rows)[:, :2].sum(axis=1).mean())

    search(ClassSettings(), gain)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
