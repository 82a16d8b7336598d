"""Not a timing: how far our probabilities are from lmplz's."""

import math

from harness import Setup, process

import nextgram


def probabilities(setup: Setup) -> None:
    # lmplz miscounts its last n-gram when it estimates discounts. A last line of one new word makes
    # that n-gram a singleton, for which the miscount is no error.
    lines = [line for line in setup.small.read_text("utf-8").split("\n") if line.strip()]
    corpus, arpa = setup.scratch / "adjusted.txt", setup.scratch / "adjusted.arpa"
    corpus.write_text("\n".join([*lines, "a-new-last-word\n"]), "utf-8")
    for order, prune in ((2, []), (3, []), (4, []), (5, []), (4, [0, 0, 1]), (5, [1, 2, 2, 3])):
        flags = ["-o", order, "-S", "1G", *(["--prune", *prune] if prune else [])]
        process(setup.kenlm / "lmplz", *flags, "--text", corpus, "--arpa", arpa)
        model = nextgram.train(
            corpus, order=order, prune=prune, tokenizer="whitespace", split="lines"
        )
        entries = [line.split("\t") for line in arpa.read_text("utf-8").split("\n") if "\t" in line]
        worst = max(
            abs(math.log10(model.probability(ngram[-1], ngram[:-1])) - float(entry[0]))
            for entry in entries
            if (ngram := entry[1].split(" ")) != ["<s>"]
        )
        sizes = f"{sum(model.info.ngrams):,} n-grams against {len(entries):,}"
        print(f"Order {order}, prune {prune}: {sizes}; log10 differs by at most {worst:.1e}")
