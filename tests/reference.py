"""A slow, obvious n-gram model in dictionaries: the oracle for the kernels."""

from collections import Counter, defaultdict

import numpy as np
from hypothesis import strategies as st

import nextgram

WORDS = ["a", "b", "c", "d", "e", "f"]
corpora = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=9), min_size=1, max_size=12
)
histories = st.lists(st.sampled_from([*WORDS, "zzz"]), max_size=5)


def zipf_lines(lines, vocabulary=300, seed=0):
    """Random text with the skewed frequencies of a language."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 16, lines)
    words = iter((random.zipf(1.3, lengths.sum()) % vocabulary).tolist())
    return [" ".join(f"w{next(words)}" for _ in range(length)) for length in lengths]


def train_lines(lines, **options):
    return nextgram.train(text="\n".join(lines), tokenizer="whitespace", split="lines", **options)


def stored_ngrams(model):
    """Every n-gram in a model's table, with its count (None if it has no counts)."""
    found, contexts = {}, [()]
    for level in model._contents.trie.unpacked().chunked():
        parents = np.repeat(np.arange(level.contexts), np.diff(level.starts.read()))
        words = level.words.read()
        contexts = [
            (*contexts[p], model.vocabulary[w]) for p, w in zip(parents, words, strict=True)
        ]
        counts = [None] * len(words) if level.counts is None else level.counts.read().tolist()
        found.update(zip(contexts, counts, strict=True))
    return found


class Reference:
    """Interpolated modified Kneser-Ney, straight from Chen and Goodman."""

    def __init__(self, sentences, order, boundaries=True, prune=()):
        self.order, self.boundaries = order, boundaries
        self.counts, predecessors = Counter(), defaultdict(set)
        for sentence in sentences:
            tokens = ["<s>", *sentence, "</s>"] if boundaries else list(sentence)
            for n in range(1, order + 1):
                for at, ngram in enumerate(nextgram.ngrams(tokens, n)):
                    self.counts[ngram] += 1
                    predecessors[ngram].add(tokens[at - 1] if at else None)
        self.adjusted = {
            ngram: count if len(ngram) == order or ngram[0] == "<s>" else len(predecessors[ngram])
            for ngram, count in self.counts.items()
            if ngram != ("<s>",)
        }
        self.kept = {
            ngram
            for ngram, count in self.counts.items()
            if not prune or count > prune[len(ngram) - 1] or ngram == ("</s>",)
        }
        self.outcomes = {ngram[0] for ngram in self.kept if len(ngram) == 1} - {"<s>"} | {"<unk>"}
        self.discounts = [self._discounts(n) for n in range(1, order + 1)]
        self.followers = defaultdict(dict)
        for ngram, count in self.adjusted.items():
            self.followers[ngram[:-1]][ngram[-1]] = count

    def _discounts(self, n):
        t = Counter(count for ngram, count in self.adjusted.items() if len(ngram) == n)
        if t[1] and t[2] and t[3]:
            y = t[1] / (t[1] + 2 * t[2])
            discounts = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            if min(discounts) > 1e-9:
                return discounts
        return [0.5, 1.0, 1.5]

    def probability(self, word, context):
        known = [
            token if token in self.outcomes or token == "<s>" else "<unk>" for token in context
        ]
        word = word if word in self.outcomes else "<unk>"
        return self._interpolated(word, tuple(known[max(len(known) - self.order + 1, 0) :]))

    def _interpolated(self, word, context):
        lower = self._interpolated(word, context[1:]) if context else 1 / len(self.outcomes)
        followers = self.followers.get(context)
        if not followers:
            return lower
        total = sum(followers.values())
        own = {
            follower: (count - self.discounts[len(context)][min(count, 3) - 1]) / total
            for follower, count in followers.items()
            if (*context, follower) in self.kept
        }
        return own.get(word, 0) + (1 - sum(own.values())) * lower
