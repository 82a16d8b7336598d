import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import corpora, train_lines, zipf_lines

import nextgram
from nextgram.backoff import score
from nextgram.tasks.cache_lm import SPAN, CacheModel, appraise


@settings(max_examples=15)
@given(corpora, corpora, st.integers(1, 4), st.booleans())
def test_the_next_token_sums_to_one(training, seen, order, boundaries):
    model = nextgram.train(sequences=training, order=order, boundaries=boundaries)
    lines = [" ".join(sentence) for sentence in seen]

    def chance(last_line):
        """Of all the text before its last `</s>`."""
        ending = chance_of_end(last_line) if boundaries else 1
        return 10 ** nextgram.score_adaptively(model, [*lines, last_line]).total.log10 / ending

    def chance_of_end(last_line):
        return next_chances(model, [*lines, last_line])[model.vocabulary.id("</s>")]

    words = [*list(model.vocabulary)[3:], "unknown"]
    total = sum(chance(f"a {word}") for word in words) / chance("a")
    assert total + boundaries * chance_of_end("a") == pytest.approx(1, abs=1e-4)


def next_chances(model, lines):
    """The mixture for every id, where the last line has yet to end."""
    ids = [id for line in lines for id in model.ids([*line.split(), "</s>"])][:-1]
    memory, start, chances = CacheModel(len(model.vocabulary)), np.array([1], np.int32), []

    def appraised(ids):
        return appraise(model.lookup, start, np.array(ids, np.int32), start)

    memory.observe(np.array(ids, np.int32), appraised(ids))
    for id in range(len(model.vocabulary)):
        one = np.array([id], np.int32), appraised([*ids, id])[-1:]
        chances += memory.observe(*one, learn=False).tolist()
    return chances


def test_only_earlier_tokens_count():
    model, lines = train_lines(zipf_lines(300)), zipf_lines(60, seed=1)
    whole = nextgram.score_adaptively(model, lines)
    assert whole.log10[:30].tolist() == nextgram.score_adaptively(model, lines[:30]).log10.tolist()
    assert whole.tokens.tolist() == model.score_many(lines).tokens.tolist()
    assert nextgram.score_adaptively(model, "").total.tokens == 0


def test_repeats_get_likelier_and_the_model_stays_as_it_is(tales):
    line = "The goat wrote to the ferryman about a green winter."
    before = tales.score(line)
    scores = nextgram.score_adaptively(tales, [line] * 4).log10
    assert before.log10 / 2 < scores[1] < scores[2] < scores[3] < 0
    assert tales.score(line) == before


def test_cutting_the_text_into_batches_changes_nothing(monkeypatch):
    model = train_lines(zipf_lines(300))
    text = "\n".join([" ".join(zipf_lines(900, seed=1)), *zipf_lines(50, seed=2)])
    whole = nextgram.score_adaptively(model, text).total
    monkeypatch.setattr(score, "BATCH_SIZE", 1024)
    assert nextgram.score_adaptively(model, text).total == pytest.approx(whole)


def test_the_memory_is_still_a_distribution_after_it_wraps_round():
    words = np.random.default_rng(0).integers(3, 50, 2 * SPAN + 5).astype(np.int32)
    memory = CacheModel(50)
    memory.observe(words, np.tile([1 / 47, 0.5], (len(words), 1)))
    share, added = memory.expect(words[-3:], 0.5, 50)
    assert 0 < share < 1
    assert share + added.sum() == pytest.approx(1)
