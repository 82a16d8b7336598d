"""Modern American English to fit on: MASC, from NLTK's data (`benchmarks/corpora.py` fetches it).

Its Enron messages are left out, since keystrokes are reported on others from the same people.
"""

import re
from collections.abc import Iterator
from pathlib import Path

GENRES = "email", "blog", "twitter", "letters", "ficlets", "jokes"
_CLITIC = re.compile(r" (n't|'(?:s|m|d|ll|ve|re))\b", re.IGNORECASE)
_TIGHT = re.compile(r" (?=[.,;:?!)%])|(?<=[($]) |(?<=\w-) ")


def documents(folder: Path, genres: tuple[str, ...] = GENRES) -> Iterator[tuple[str, list[str]]]:
    """Each one's genre and sentences. `folder` is nltk_data/corpora/masc_tagged."""
    for name, genre in map(str.split, (folder / "categories.txt").read_text().splitlines()):
        if genre in genres and (folder / name).is_file():
            text = (folder / name).read_text("utf-8", "replace").replace("’", "'")
            if "enron" not in text.lower():
                yield genre, list(filter(None, map(_untagged, text.splitlines())))


def _untagged(line: str) -> str:
    text = " ".join(token.rpartition("_")[0] for token in line.split())
    return _TIGHT.sub("", _CLITIC.sub(r"\1", text))
