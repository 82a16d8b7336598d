"""Which corpus is this like? Accuracy on held-out sentences, from folders as labels.

    python benchmarks/quality/classify.py NLTK_DATA [--settings]

Languages: the last Europarl sitting of each language is held out. Authors: the last fifth of each
Gutenberg text; and, harder, a whole book of each author who has three.
`--settings` compares settings on other corpora: the Universal Declaration, and presidents.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import nextgram
from nextgram.analysis import classifier

Texts = dict[str, list[str]]
DECLARATIONS = "dan swe nob nno deu nld afr spa por_PT glg cat ita fra ces slk eng"


def read(path: Path) -> str:
    try:
        return path.read_text("utf-8")
    except UnicodeDecodeError:
        return path.read_text("latin-1")


def by_share(paths: dict[Path, str]) -> tuple[Texts, Texts]:
    seen, unseen = defaultdict(list), defaultdict(list)
    for path, label in paths.items():
        sentences = nextgram.split_sentences(read(path))
        seen[label].append("\n\n".join(sentences[: len(sentences) * 4 // 5]))
        unseen[label] += sentences[len(sentences) * 4 // 5 :]
    return seen, unseen


def by_file(groups: dict[str, list[Path]]) -> tuple[Texts, Texts]:
    seen = {label: list(map(read, paths[:-1])) for label, paths in groups.items()}
    return seen, {label: nextgram.split_sentences(read(own[-1])) for label, own in groups.items()}


def accuracy(seen: Texts, unseen: Texts, **options: object) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for label, texts in seen.items():
            Path(folder, label).mkdir()
            for number, text in enumerate(texts):
                Path(folder, label, f"{number}.txt").write_text(text, "utf-8")
        began = time.process_time()
        trained = nextgram.Classifier.train(folder, **options)
        seconds = time.process_time() - began
    pairs = [(label, text) for label, texts in unseen.items() for text in texts]
    results = trained.classify_many(text for _, text in pairs)
    right = [
        (one.label == label, len(text.split()))
        for one, (label, text) in zip(results, pairs, strict=True)
    ]
    every, long = [one for one, _ in right], [one for one, words in right if words >= 10]
    return (
        f"{sum(every) / len(every):.1%} of {len(every):,} sentences, {sum(long) / len(long):.1%} "
        f"of those of 10 words or more; {len(seen)} labels, learned in {seconds:.1f} s"
    )


def compare_settings(corpora: Path) -> None:
    addresses = sorted((corpora / "state_union").glob("*.txt"))
    sets = {
        "declarations": by_share(
            {corpora / f"udhr2/{one}.txt": one for one in DECLARATIONS.split()}
        ),
        "presidents": by_share({path: path.stem.split("-")[1] for path in addresses}),
    }
    for name, tokenizer, share in product(sets, ("words", "chars"), (0.02, 0.1, 0.3, 0.6)):
        classifier.POOLED_SHARE = share
        print(f"{name}, {tokenizer}, pooled {share}: {accuracy(*sets[name], tokenizer=tokenizer)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("--settings", action="store_true")
    given = parser.parse_args()
    corpora = given.nltk_data / "corpora"
    if given.settings:
        compare_settings(corpora)
        return
    languages = [one for one in sorted((corpora / "europarl_raw").iterdir()) if one.is_dir()]
    books = {
        path: path.stem.split("-")[0] for path in sorted((corpora / "gutenberg").glob("*.txt"))
    }
    shelves = {name: [path for path in books if books[path] == name] for name in books.values()}
    sets = {
        "Languages": by_file({one.name: sorted(one.glob("ep-*")) for one in languages}),
        "Authors": by_share(books),
        "Authors, another book": by_file({name: own for name, own in shelves.items() if own[2:]}),
    }
    for name, tokenizer in product(sets, ("words", "chars")):
        print(f"{name}, by {tokenizer}: {accuracy(*sets[name], tokenizer=tokenizer)}")


if __name__ == "__main__":
    main()
