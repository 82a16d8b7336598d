"""ARPA texts for the tests, and a slow, obvious reader and scorer for them."""

import warnings

import pytest

import nextgram

TEA = (
    "\\data\\\nngram 1=5\nngram 2=3\n\n\\1-grams:\n"
    "-1\t<unk>\t0\n-99\t<s>\t-0.30103\n-0.522879\t</s>\t0\n"
    "-0.39794\ttea\t-0.30103\n-0.69897\thot\t-0.30103\n\n\\2-grams:\n"
    "-0.221849\t<s> hot\n-0.154902\thot tea\n-0.187087\ttea </s>\n\n\\end\\\n"
)


def load_text(folder, text, name="model.arpa", **options):
    """The model in an ARPA text, and the warnings that loading it gave."""
    path = folder / name
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = nextgram.load(path, **options)
    return model, [str(one.message) for one in caught if one.category is nextgram.NextgramWarning]


def arpa_text(entries):
    """From a mapping of n-grams to their log probability and back-off weight."""
    order = max(map(len, entries))
    levels = [[ngram for ngram in entries if len(ngram) == n] for n in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(level)}" for n, level in enumerate(levels, 1))]
    for n, level in enumerate(levels, 1):
        lines.append(f"\n\\{n}-grams:")
        for ngram in level:
            log10, backoff = entries[ngram]
            lines.append(f"{log10}\t{' '.join(ngram)}" + f"\t{backoff}" * (n < order))
    return "\n".join([*lines, "\n\\end\\\n"])


def read_entries(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if "\t" in line]
    return {tuple(row[1].split(" ")): (float(row[0]), float([*row, 0][2])) for row in rows}


def backed_off(entries, word, context):
    if (*context, word) in entries:
        return entries[(*context, word)][0]
    return entries.get(context, (0, 0))[1] + backed_off(entries, word, context[1:])


def assert_sums_to_one(model, contexts, tolerance=1e-5):
    for context in contexts:
        total = sum(model.probability(word, context) for word in model.vocabulary)
        assert total == pytest.approx(1, abs=tolerance), context


def assert_closed(ngrams):
    assert all(one[1:] in ngrams and one[:-1] in ngrams for one in ngrams if len(one) > 1)
