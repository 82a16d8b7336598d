"""Fit the proofreader's weights: python benchmarks/fit/proofreading.py CORPORA [--write]

CORPORA comes from benchmarks/corpora.py. The text is MASC (e-mail, blogs, letters, fiction, news)
and the manuals of Python and Linux, some of it left clean and some given errors by misspelling.py.
It is checked a line or a page at a time, with the built-in trigram model, one of english.txt and
one of a book. One conditional logit is fitted to it all, and a fifth is held out for the report.
The terms are those that weights.py names: add or delete a line there to try one. One term,
carelessness, is computed with the present weights, so after a large change fit twice.
"""

import argparse
import random
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from misspelling import WORD, Writer
from scipy import sparse

import nextgram
from nextgram.tasks.proofreading import weights
from nextgram.tasks.proofreading.candidates import APOSTROPHE, AT, KEEP, MEANT, REASON, REPLACED
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.passage import Excerpt

CASES = {name: getattr(weights, name) for name in ("REAL_WORD", "NON_WORD", "NO_CANDIDATE")}
TERMS = sorted({term for case in CASES.values() for term in case})
RATES = {0.0: 50, 0.01: 8, 0.03: 12, 0.07: 14, 0.14: 16}  # Errors for each word, and how often.
LEFT_OUT = {"spam", "court-transcript", "debate-transcript", "face-to-face", "telephone"}
PAGE_WORDS, MANUAL_PAGES = 400, 400
RIDGE = 0.5


class Sample(NamedTuple):
    text: str
    meant: dict[int, str]
    is_clean: bool
    is_held_out: bool
    is_edited: bool
    """If not, it has misspellings of its own, which no label marks."""


def masc(corpora: Path) -> Iterator[str]:
    """As it was written, but for the lines in which its tokenizer has cut a word in two."""
    folder = corpora / "conda/lib/nltk_data/corpora/masc_tagged"
    for line in (folder / "categories.txt").read_text().splitlines():
        name, genre = line.split()
        if genre not in LEFT_OUT and (folder / name).exists():
            text = re.sub(r"_[^\s_]+(?=\s|$)", "", (folder / name).read_text("utf-8", "replace"))
            text = re.sub(
                r" (?=n't\b|'(?:s|m|d|re|ve|ll)\b|[.,;:!?)%])", "", text.replace("’", "'")
            )
            text = re.sub(r"(?i)\b(gon|wan|got|can) (na|ta|not)\b", r"\1\2", text)
            text = re.sub(r"(?<=[($]) | +$", "", text.replace(" - ", "-"), flags=re.M)
            yield re.sub(r"(?m)^.*(?<!\S)(?:[b-z]|ll|ve|re|\w+n ?' ?t(?<!n't))(?!\S).*\n", "", text)


def manuals(corpora: Path, chance: random.Random) -> Iterator[str]:
    for name in ("python3.11", "linux-doc-6.1"):
        paths = sorted(corpora.glob(f"debian/usr/share/doc/{name}/html/_sources/**/*.txt"))
        texts = [path.read_text("utf-8") for path in paths if "translations" not in path.parts]
        found = [page for text in chance.sample(texts, 200) for page in pages(text)]
        yield from chance.sample(found, MANUAL_PAGES // 2)


def other_languages(corpora: Path, chance: random.Random) -> Iterator[Sample]:
    """A few words of another language, which are too few to be recognised as one."""
    for path in sorted(corpora.glob("conda/lib/nltk_data/corpora/europarl_raw/*/ep-00-01-17.*")):
        lines = path.read_text("utf-8").splitlines() if path.suffix != ".en" else []
        for number, line in enumerate(chance.sample(lines, min(len(lines), 60))):
            yield Sample(
                " ".join(line.split()[: chance.randint(2, 4)]), {}, True, number < 12, True
            )


def pages(text: str) -> Iterator[str]:
    page = ""
    for paragraph in re.split(r"(?<=\n\n)(?=\S)", text):
        page += paragraph
        if len(page) > 6 * PAGE_WORDS:
            yield page
            page = ""
    yield page


def samples(corpora: Path, seed: int, share: float) -> Iterator[Sample]:
    chance = random.Random(seed)
    texts = [(page, True) for text in masc(corpora) for page in pages(text)]
    texts += [(page, False) for page in manuals(corpora, random.Random(0))]
    yield from other_languages(corpora, chance)
    for number, (page, has_lines) in enumerate(texts):
        if chance.random() < share:
            (rate,) = chance.choices(list(RATES), list(RATES.values()))
            parts = page.splitlines() if has_lines and chance.random() < 0.6 else [page]
            writer = Writer(chance)
            for part in filter(str.strip, parts):
                spoilt = writer.spoil(part, rate * (1 if has_lines else 0.2))
                yield Sample(*spoilt, not rate, number // 10 % 5 == 0, is_edited=not has_lines)


class Examples(NamedTuple):
    """A row for each candidate; those of one word are together."""

    terms: np.ndarray
    cases: np.ndarray
    is_right: np.ndarray
    is_first: np.ndarray
    is_held_out: np.ndarray


def own_slips(sample: Sample, passage: Excerpt, common: set[str]) -> list[int]:
    """The positions of what may be the writer's misspellings. Their truth is not known."""
    names = passage.maybe_names
    return [
        at
        for at in ([] if sample.is_edited else passage.unlisted)
        if passage.spans[at][0] not in sample.meant
        and (
            APOSTROPHE in (word := passage.words[at]).candidates[:, REASON]
            or (word.is_slip and word.key not in common and word.key[3:] and at not in names)
        )
    ]


def examples(language: Language, texts: list[Sample]) -> Examples:
    parts, spellings = [], [*(word.lower() for word in language.candidates.spellings), ""]
    uses = Counter(word for one in texts for word in set(WORD.findall(one.text.lower())))
    common = {word for word, count in uses.items() if count > 3}
    for sample in texts:
        for passage in filter(lambda one: one.blocks, language.passages(sample.text)):
            weighed = language.weigh(passage)
            if not weighed.terms:
                continue
            rows = weighed.candidates.astype(int)
            at, is_right = rows[:, AT], np.zeros(len(rows), bool)
            for position, (start, _) in enumerate(passage.spans if sample.meant else ()):
                if start in sample.meant and (own := np.flatnonzero(at == position)).size:
                    for row in own:
                        words = " ".join(spellings[number] for number in rows[row, MEANT:])
                        is_right[row] = words.strip() == sample.meant[start]
                    is_right[own[is_right[own]][1:]] = False
                    is_right[own[0]] |= rows[own[0], REASON] == KEEP and not is_right[own].any()
            # The second half of a word that was cut in two is wrong as well, but has no candidate.
            halves = at[is_right & (rows[:, REPLACED] == 2)] + 1
            is_right |= np.isin(at, halves) & (rows[:, REASON] == KEEP)
            is_first = np.diff(at, prepend=-1) > 0
            held_out = np.full(len(at), sample.is_held_out)
            columns = (
                np.array([weighed.terms[term] for term in TERMS], "f4").T,
                weighed.cases,
                is_right,
                is_first,
                held_out,
            )
            is_used = ~np.isin(at, own_slips(sample, passage, common))
            parts.append([column[is_used] for column in columns])
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def design(found: Examples) -> np.ndarray:
    """A column for each weight."""
    columns = [
        found.terms[:, TERMS.index(term)] * (found.cases == number)
        for number, case in enumerate(CASES.values())
        for term in case
    ]
    return np.column_stack(columns) * np.log(10)


def conditional_logit(terms: np.ndarray, is_right: np.ndarray, is_first: np.ndarray):
    """Weights and their standard errors, by Newton's method. To keep a word scores 0."""
    words = np.cumsum(is_first) - 1
    by_word = sparse.csr_array((np.ones(len(words)), (words, np.arange(len(words)))))
    fitted, ridge = np.zeros(terms.shape[1]), RIDGE * np.eye(terms.shape[1])

    def loss(trial: np.ndarray) -> float:
        scores = terms @ trial
        totals = np.log1p(by_word @ np.exp(np.minimum(scores, 50)))
        return totals.sum() - np.minimum(scores[is_right], 50).sum() + trial @ ridge @ trial / 2

    for _ in range(40):
        ratios = np.exp(np.minimum(terms @ fitted, 50))
        chances = ratios / (1 + by_word @ ratios)[words]
        weighted = terms * chances[:, None]
        means = by_word @ weighted
        curvature = weighted.T @ terms - means.T @ means + ridge
        step = np.linalg.solve(curvature, terms.T @ (chances - is_right) + ridge @ fitted)
        before = loss(fitted)
        while loss(fitted - step) > before:
            step /= 2
        fitted -= step
        if before - loss(fitted) < 0.05:
            break
    return fitted, np.sqrt(np.diag(np.linalg.inv(curvature)))


def fit(found: Examples) -> dict[str, dict[str, float]]:
    used = Examples(*(column[~found.is_held_out] for column in found))
    fitted, errors = map(iter, conditional_logit(design(used), used.is_right, used.is_first))
    table = {}
    for name, case in CASES.items():
        table[name] = {term: round(float(next(fitted)), 3) for term in case}
        weak = [term for term, weight in table[name].items() if abs(weight) < 3 * next(errors)]
        print(f"{name}: within three standard errors of 0: {', '.join(weak) or 'none'}")
    return table


def write(table: dict[str, dict[str, float]]) -> None:
    source = f'"""{weights.__doc__}"""\n'
    for name, case in table.items():
        lines = "".join(f'    "{term}": {weight},\n' for term, weight in case.items())
        source += f"\n{name} = {{\n{lines}}}\n"
    Path(weights.__file__).write_text(source, "utf-8")


def report(name: str, model: nextgram.Model, texts: list[Sample]) -> None:
    reader, marks = nextgram.Proofreader(model), []
    clean_words = clean_changes = errors = fixed = wrong = 0
    for sample in (one for one in texts if one.is_held_out):
        errors += len(sample.meant)
        clean_words += sample.is_clean * len(sample.text.split())
        for one in (one for one in reader.check(sample.text) if one.suggestions):
            is_right = one.suggestions[0].lower() == sample.meant.get(one.start)
            marks.append((one.confidence, is_right))
            fixed += one.is_confident and is_right
            wrong += one.is_confident and not is_right and not sample.is_clean
            clean_changes += one.is_confident and sample.is_clean
    print(
        f"{name}: {fixed / errors:.1%} of {errors} errors fixed, beside {wrong} wrong fixes; "
        f"{1000 * clean_changes / clean_words:.2f} changes in 1,000 words of the text as it came"
    )
    confidences, are_right = np.array(marks).T
    bins = np.digitize(confidences, [0.4, 0.6, 0.8, 0.85, 0.95, 0.99])
    for chosen in (bins == number for number in np.unique(bins)):
        said, found = confidences[chosen].mean(), are_right[chosen].mean()
        print(f"  confidence {said:.3f}: {found:.3f} of {chosen.sum()} are right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--write", action="store_true", help="fit, and rewrite weights.py")
    given = parser.parse_args()
    warnings.simplefilter("ignore", nextgram.NextgramWarning)
    book = given.corpora / "conda/lib/nltk_data/corpora/gutenberg/chesterton-brown.txt"
    models = {
        "builtin:english": (nextgram.load("builtin:english"), 1.0),
        "english.txt": (nextgram.train(given.corpora / "english.txt", order=3), 0.5),
        "one book": (nextgram.train(book, order=3, encoding="latin-1"), 0.15),
    }
    found = []
    for seed, (name, (model, share)) in enumerate(models.items()):
        texts = list(samples(given.corpora, seed, share))
        if given.write:
            found.append(examples(Language(model), texts))
        else:
            report(name, model, texts)
    if given.write:
        write(fit(Examples(*map(np.concatenate, zip(*found, strict=True)))))


if __name__ == "__main__":
    main()
