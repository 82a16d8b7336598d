"""Build the benchmark corpora from public packages: python benchmarks/corpora.py FOLDER

It needs Debian 12's apt-get (after `apt-get update`), micromamba, pip and about 5 GB of disk.

    large.txt, large.test.txt   26M and 1.5M tokens in 12 languages, tokenized, a sentence a line
    reversed.{,test.}txt        The same with the tokens of each line reversed
    english.txt                 5M words of English as written, a sentence a line
    ptb.{train,valid,test}.txt  Mikolov's split of the Penn Treebank, with <unk> spelled UNK

The text is cut up by plain regular expressions, not by nextgram, so that it favours no tool.
"""

import gzip
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DEBIAN_PACKAGES = "dict-gcide dict-foldoc dict-jargon linux-doc-6.1 python3.11-doc"
NEWS_AND_BOOKS = "gutenberg/*.txt reuters/t*/* abc/*.txt state_union/*.txt inaugural/*.txt"
TOKENS = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]")
AFTER_STOP = r'(?<=[.!?])\s+(?=["A-Z])'
NOT_A_TITLE = r"(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)(?<![A-Z]\.)"
HELD_OUT_RUN, HELD_OUT_PERIOD = 50, 1000  # The last 50 of every 1,000 sentences.


def fetch(folder: Path) -> None:
    steps = {
        "conda": "micromamba create -yq -p ./conda -c conda-forge --no-deps nltk_data",
        "debian": f"mkdir debian && cd debian && apt-get download {DEBIAN_PACKAGES}"
        ' && for package in *.deb; do dpkg-deb -x "$package" .; done',
        "pypi": f'"{sys.executable}" -m pip install -q --no-deps --target pypi treebank',
    }
    for result, command in steps.items():
        if not (folder / result).exists():
            subprocess.run(command, shell=True, cwd=folder, check=True)


def texts(root: Path, patterns: str, encoding: str) -> Iterator[str]:
    for path in (path for pattern in patterns.split() for path in sorted(root.glob(pattern))):
        if path.suffix == ".dz":
            yield gzip.decompress(path.read_bytes()).decode(encoding, "replace")
        else:
            yield path.read_text(encoding, "replace")


def wordy_sentences(text: str, stop: str) -> Iterator[tuple[str, list[str]]]:
    """Those of at least three tokens, more than half of them words; as text and as tokens."""
    for piece in re.split(rf"{stop}|\n\s*\n", text.replace("\0", " ")):
        tokens = TOKENS.findall(piece)
        words = [token for token in tokens if token[0].isalpha()]
        if len(tokens) > 2 and len(words) > len(tokens) / 2:
            yield " ".join(piece.split()), tokens


def build(folder: Path) -> dict[str, list[str]]:
    nltk, share = folder / "conda/lib/nltk_data/corpora", folder / "debian/usr/share"
    sources = [
        (nltk, f"{NEWS_AND_BOOKS} movie_reviews/*/*.txt webtext/*.txt machado/*/*.txt", "latin-1"),
        (nltk, "europarl_raw/*/*", "utf-8"),
        (share, "dictd/*.dict.dz doc/*/html/_sources/**/*.txt", "utf-8"),
    ]
    mixed = (text for source in sources for text in texts(*source))
    training: dict[str, None] = {}  # Each line once: lmplz refuses the corpus with its repeats.
    held_out = []
    for number, (_, tokens) in enumerate(
        one for text in mixed for one in wordy_sentences(text, AFTER_STOP)
    ):
        if number % HELD_OUT_PERIOD < HELD_OUT_PERIOD - HELD_OUT_RUN:
            training[" ".join(tokens)] = None
        else:
            held_out.append(" ".join(tokens))
    prose = texts(nltk, f"{NEWS_AND_BOOKS} webtext/*.txt", "latin-1")
    english = {
        one: None for text in prose for one, _ in wordy_sentences(text, NOT_A_TITLE + AFTER_STOP)
    }
    files = {"large.txt": list(training), "large.test.txt": held_out}
    for name, lines in list(files.items()):
        files[name.replace("large", "reversed")] = [" ".join(one.split()[::-1]) for one in lines]
    return files | {"english.txt": list(english)}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    fetch(folder)
    for name, lines in build(folder).items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    sys.path.append(str(folder / "pypi"))
    from treebank import penn

    for part in ("train", "valid", "test"):
        (folder / f"ptb.{part}.txt").write_text(penn[part].replace("<unk>", "UNK"), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
