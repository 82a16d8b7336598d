import math
import pickle

import numpy as np
import pytest
from arpa_files import assert_closed, assert_sums_to_one
from hypothesis import given
from hypothesis import strategies as st
from reference import corpora, stored_ngrams, train_lines, zipf_lines

import nextgram
from nextgram import InputError
from nextgram.backoff.frequencies import context_frequencies


@given(
    sentences=corpora,
    order=st.integers(2, 4),
    smoothing=st.sampled_from(["kneser-ney", "witten-bell", "add-k", "mle"]),
    share=st.floats(0, 1),
)
def test_pruning_to_a_size(sentences, order, smoothing, share):
    model = nextgram.train(sequences=sentences, order=order, smoothing=smoothing)
    size = len(model.vocabulary) + int(share * sum(model.info.ngrams[1:]))
    pruned = nextgram.prune(model, size)
    ngrams = stored_ngrams(pruned)
    assert len(ngrams) == size
    assert_closed(ngrams)
    assert_sums_to_one(pruned, [[], *stored_ngrams(model)])
    for *context, word in ngrams:
        expected = model.probability(word, context)
        assert pruned.probability(word, context) == pytest.approx(expected, rel=1e-4)


def test_the_n_gram_that_matters_least_goes_first():
    model = train_lines(zipf_lines(40, 6), order=2)
    counts, words = stored_ngrams(model), list(model.vocabulary)[2:] + ["<unk>"]  # noqa: RUF005

    def divergence(context, dropped):
        """Of this context's distribution from the one in which `dropped` backs off too."""
        before = {word: model.probability(word, [context]) for word in words}
        rest = [word for word in words if word == dropped or (context, word) not in counts]
        weight = sum(before[word] for word in rest) / sum(map(model.probability, rest))
        return counts[context,] * sum(
            before[word] * math.log(before[word] / weight / model.probability(word))
            for word in rest
        )

    cheapest = sorted((one for one in counts if len(one) == 2), key=lambda one: divergence(*one))
    kept = stored_ngrams(nextgram.prune(model, len(counts) - 10))
    assert counts.keys() - kept.keys() == set(cheapest[:10])


def test_frequencies_without_counts_are_near_the_true_ones():
    tales = nextgram.train(text=nextgram.sample_text(), order=3)
    trie = tales._contents.trie.unpacked()
    for level, found in zip(
        tales._contents.trie.columns, context_frequencies(trie)[1:], strict=False
    ):
        counts = level["counts"].integers() * (level["words"].integers() != tales.ids(["</s>"])[0])
        assert np.corrcoef(counts, found)[0, 1] > 0.97


def test_any_model_can_be_pruned_to_a_size(tmp_path, tales):
    tales.save(tmp_path / "m.arpa")
    stupid = nextgram.train(text=nextgram.sample_text(), smoothing="stupid-backoff")
    for model in (
        tmp_path / "m.arpa",
        nextgram.compact(tales),
        nextgram.prune(tales, 3000),
        stupid,
    ):
        pruned = nextgram.prune(model, 1500)
        assert sum(pruned.info.ngrams) == 1500
        assert pruned.generate(seed=1)
    with pytest.raises(InputError, match="unigrams all stay"):
        nextgram.prune(tales, 10)


def test_pruning_by_count_later_is_pruning_in_training():
    lines, test = zipf_lines(300), zipf_lines(50, seed=1)
    later = nextgram.prune(train_lines(lines), counts=[1, 1, 2])
    expected = train_lines(lines, prune=[1, 1, 2])
    assert stored_ngrams(later) == stored_ngrams(expected)
    assert np.array_equal(later.score_many(test).rows, expected.score_many(test).rows)
    with pytest.raises(InputError, match="is pruned"):
        nextgram.prune(later, counts=[2])


def test_a_compact_file_is_small_and_scores_almost_the_same(tmp_path):
    model, test = train_lines(zipf_lines(6000), order=4), zipf_lines(300, seed=1)
    nextgram.compact(model).save(tmp_path / "small.ngram")
    small = pickle.loads(pickle.dumps(nextgram.load(tmp_path / "small.ngram")))
    assert small.info.bytes < model.info.bytes / 2.5
    assert (small.info.quantised, small.info.has_counts) == (True, False)
    assert stored_ngrams(small).keys() == stored_ngrams(model).keys()
    assert small.score_many(test).perplexity == pytest.approx(
        model.score_many(test).perplexity, rel=1e-3
    )
    for line in test[:30]:
        for ours, exact in zip(small.explain(line), model.explain(line), strict=True):
            assert ours.log10 == pytest.approx(exact.log10, abs=0.01)
    assert small.predict("w1 w2", 1)[0].token == model.predict("w1 w2", 1)[0].token
    assert small.generate(seed=1)
    assert nextgram.compact(model, 5).info.bytes < small.info.bytes


@pytest.mark.parametrize("limit", [16_000, 20_000])
def test_a_compact_file_is_pruned_to_fit(tmp_path, tales, limit):
    nextgram.compact(tales, 6, max_size=limit).save(tmp_path / "m.ngram")
    assert limit - 3500 < (tmp_path / "m.ngram").stat().st_size <= limit
    assert not nextgram.compact(tales, max_size="1M").info.pruned
    with pytest.raises(InputError, match="unigrams alone"):
        nextgram.compact(tales, max_size="2K")


def test_the_impossible_stays_impossible():
    model = nextgram.compact(train_lines(zipf_lines(3000), smoothing="mle"), 4)
    assert model.info.quantised
    assert model.probability("zzz", ["w1"]) == 0
    assert model.score(zipf_lines(3000)[0]).log10 > -math.inf


def sums_to_one(model, context):
    return sum(model.probability(token, context) for token in model.vocabulary) == pytest.approx(
        1, abs=1e-4
    )


def test_a_threshold_bounds_what_each_loss_costs():
    """The cost of dropping one bigram, worked out over the whole vocabulary."""
    model = nextgram.train(text=nextgram.sample_text()[:3000], order=2)
    kept = {one.tokens for one in nextgram.prune(model, threshold=1e-3).ngrams(2)}
    tokens, frequency = list(model.vocabulary), {one.tokens: one.count for one in model.ngrams(1)}
    lower = np.array([model.probability(token) for token in tokens])
    assert 0 < len(kept) < model.info.ngrams[1]
    for (first, second), *_ in list(model.ngrams(2))[::7]:
        before = np.array([model.probability(token, [first]) for token in tokens])
        stays = np.isin(tokens, list(model.followers([first]).keys() - {second}))
        after = np.where(stays, before, lower * before[~stays].sum() / lower[~stays].sum())
        share = frequency[first,] / (model.info.tokens + model.info.sentences)
        loss = share * (before * np.log(before.clip(1e-99) / after.clip(1e-99))).sum()
        assert ((first, second) in kept) == (np.expm1(loss) >= 1e-3)


def test_a_lower_order_is_the_model_trained_at_it(tales, tmp_path):
    lower = nextgram.train(text=nextgram.sample_text(), order=2)
    assert list(nextgram.prune(tales, order=2).ngrams(2)) == list(lower.ngrams(2))
    tales.save(tmp_path / "tales.arpa")
    cut = nextgram.prune(tmp_path / "tales.arpa", order=2)
    assert cut.order == 2
    assert cut.probability("keeper", ["The"]) == pytest.approx(tales.probability("keeper", ["The"]))


def test_a_vocabulary_keeps_its_words_probabilities(tales, tmp_path, run):
    words = ["the", "keeper", "lamp", "lit", ".", "goat"]
    with pytest.warns(nextgram.NextgramWarning, match="1 of the 7 listed words"):
        cut = nextgram.prune(tales, vocabulary=[*words, "wombat"])
    assert set(cut.vocabulary) == {*words, "<s>", "</s>", "<unk>"}
    assert cut.probability("lamp", ["the"]) == tales.probability("lamp", ["the"])
    assert all(sums_to_one(cut, context) for context in ([], ["the"], ["lit", "the"]))
    tales.save(tmp_path / "m.ngram")
    (tmp_path / "words.txt").write_text("\n".join(words))
    flags = "--order", 2, "--vocabulary", tmp_path / "words.txt", "--threshold", 1e-9
    assert run("convert", tmp_path / "m.ngram", tmp_path / "cut.ngram", *flags).code == 0
    assert nextgram.load(tmp_path / "cut.ngram").info.ngrams[0::2] == [9]
