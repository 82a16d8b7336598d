"""Filling in blanks, from the words on both sides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import advance, find_contexts, score_word
from nextgram.backoff.topk import Prediction
from nextgram.errors import InputError, whole_number
from nextgram.jit import kernel, signed
from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.tasks.words import check_text, need_words
from nextgram.text.traits import ENDS_SENTENCE, PIECE, WORD
from nextgram.text.vocabulary import EOS, MARKERS, UNK
from nextgram.trie.search import MISSING

BLANK = re.compile("_{3,}")
MAX_BLANKS = 50
MAX_FILLINGS = 1000
_BEAM = 40
_SHORTLIST = 300
# Powers for the n-grams, the word's frequency and its classes, fitted on fiction that the model
# had not seen. N-grams alone are too sure of themselves there.
_NGRAMS, _FREQUENCY, _CLASSES = 0.53, 0.42, np.array([0.42, 0.14, 0.14, 0.21])


@dataclass(frozen=True)
class _Blank:
    before: list[int]
    """The ids since the blank before, or since the start of the sentence."""
    follows_blank: bool
    after: list[int]
    """The ids up to the next blank or the end."""
    words: Array
    """The tokens that may stand here."""
    part: slice
    """The characters of such a token that the blank stands for."""


def fill(model: Model, text: str, k: int = 5) -> list[Prediction]:
    """The k likeliest words for the `___` in a text, with their probabilities given the rest of it.

    With several blanks, each prediction has a word for each of them, with a space between.
    """
    model = need_words(model, "filling blanks", "chars")
    check_text(text)
    k = whole_number("k", k, 1, MAX_FILLINGS)
    if not 0 < (count := len(BLANK.findall(text))) <= MAX_BLANKS:
        raise InputError(f"the text has {count} blanks; mark 1 to {MAX_BLANKS} with ___")
    beam = [_Filling(1.0, [], [])]
    for blank in _blanks(model, text):
        checkpoint()
        beam = _extend(model, beam, blank, k if count == 1 else max(_BEAM, 2 * k))
    return [Prediction(" ".join(one.words), one.chance) for one in beam[:k]]


def filled(text: str, prediction: Prediction) -> str:
    """`text` with the words of one of `fill`'s predictions in its blanks."""
    words = iter(prediction.token.split(" "))
    return BLANK.sub(lambda _: next(words), text)


def _blanks(model: Model, text: str) -> Iterator[_Blank]:
    chain, stand_in = model._chain, "X" if model.rules.tokenizer.name == "chars" else "Xxx"
    first, *pieces = BLANK.split(text)
    starts = np.cumsum(
        [len(first), *(len(piece) + len(stand_in) for piece in pieces[:-1])]
    ).tolist()
    text = BLANK.sub(stand_in, text)
    sentences = model.rules.locate(text)
    for sentence in sentences:
        runs: list[list[str]] = [[]]
        affixes = []
        for token, start, end in sentence:
            inside = [at for at in starts if start <= at < end]
            if len(inside) > 1:
                raise InputError("a word can have only one blank; put a space between the two")
            if inside:
                affixes.append((text[start : inside[0]], text[inside[0] + len(stand_in) : end]))
                runs.append([])
            else:
                runs[-1].append(token)
        if not affixes:
            continue
        start_ids = chain.fresh.history.tolist()
        ids = [start_ids + chain.lexicon.likeliest_forms(runs[0], start_ids)]
        ids += [chain.lexicon.likeliest_forms(run, [UNK]) for run in runs[1:]]
        # Prose that breaks off without a stop may be meant to go on.
        stops = (chain.lexicon.traits[ids[-1][-3:]] & ENDS_SENTENCE).any()
        if model.boundaries and (stops or sentence is not sentences[-1] or chain.in_lines):
            ids[-1].append(EOS)
        for i, (head, tail) in enumerate(affixes):
            yield _Blank(ids[i], i > 0, ids[i + 1], *_fitting(model, head, tail))


def _fitting(model: Model, head: str, tail: str) -> tuple[Array, slice]:
    """The tokens for a blank that is joined to other characters, as in "___'s"; else all words."""
    if head or tail:
        head, tail = map(model.rules.tokenizer.fold, (head, tail))
        part = slice(len(head), -len(tail) or None)
        fitting = [
            id
            for id, token in enumerate(model.vocabulary.tokens)
            if token.endswith(tail)
            and token.startswith(head)
            and token[part]
            and id >= len(MARKERS)
        ]
        if fitting:
            return np.array(fitting, np.int32), part
    is_word = model.lexicon.length_traits & (WORD | PIECE) > 0
    is_word[: len(MARKERS)] = False
    return np.flatnonzero(is_word).astype(np.int32), slice(None)


@dataclass(frozen=True)
class _Filling:
    chance: float
    words: list[str]
    history: list[int]


def _extend(model: Model, beam: list[_Filling], blank: _Blank, width: int) -> list[_Filling]:
    """The best ways to fill one more blank. The forms of a word count as one."""
    reach = max(model.order - 1, 2)
    histories = [tuple(one.history * blank.follows_blank + blank.before)[-reach:] for one in beam]
    words, coverage = _shortlist(model, blank, set(histories), max(_SHORTLIST, 2 * width))
    scores = {history: _scores(model, history, words, blank.after) for history in set(histories)}
    best = {history: _best_words(model, words, each, width) for history, each in scores.items()}
    paths = list(zip(beam, histories, strict=True))
    total = sum(one.chance * float(scores[history].sum()) for one, history in paths)
    # What was cut from the beam and the shortlist keeps its share of the probability.
    scale, tokens = (
        coverage * sum(one.chance for one in beam) / (total or 1),
        model.vocabulary.tokens,
    )
    grown = [
        _Filling(scale * one.chance * score, [*one.words, tokens[id][blank.part]], [*history, id])
        for one, history in paths
        for score, id in best[history]
    ]
    return sorted(grown, key=lambda one: -one.chance)[:width]


def _shortlist(
    model: Model, blank: _Blank, histories: set[tuple[int, ...]], size: int
) -> tuple[Array, float]:
    """The words worth a closer look, and their share of the probability of all."""
    if len(blank.words) <= size or not histories:
        return blank.words, 1.0
    history = min(histories) if len(histories) == 1 else (UNK, *blank.before)
    chances = _ngram_chances(model, history, blank.words, blank.after)
    chosen = np.zeros(len(chances), np.bool_)
    chosen[chances.argpartition(-size)[-size:]] = True
    if len(histories) > 1:  # Add the words that are likely after each filling of the blank before.
        tops = (model._ranker.top(np.array(one, np.int32), _BEAM) for one in histories)
        chosen |= np.isin(blank.words, [id for top in tops for id, _ in top])
    return blank.words[chosen], float(chances[chosen].sum() / (chances.sum() or 1))


def _scores(model: Model, history: tuple[int, ...], words: Array, after: list[int]) -> Array:
    chances, lexicon = _ngram_chances(model, history, words, after), model.lexicon
    if not lexicon.is_ample:
        return chances
    entries = (lexicon.forms.entry_of[ids] for ids in (list(history), words, after))
    suits = lexicon.classes.affinities(*entries) @ _CLASSES
    frequencies = model.lexicon.frequencies[words]
    scores: Array = chances**_NGRAMS * frequencies**_FREQUENCY * np.exp(suits)
    return scores


def _ngram_chances(model: Model, history: tuple[int, ...], words: Array, after: list[int]) -> Array:
    following = np.array(after[: model.order - 1], np.int32)
    return _chances(model.lookup, np.array(history, np.int32), words, following)


def _best_words(model: Model, words: Array, chances: Array, count: int) -> list[tuple[float, int]]:
    """The summed chances of the best words' forms, each with the id of its best form."""
    forms = model.lexicon.forms
    sums: dict[str, tuple[float, int]] = {}
    for chance, id in sorted(zip((-chances).tolist(), words.tolist(), strict=True)):
        total, best = sums.get(forms.keys[id], (0.0, id))
        sums[forms.keys[id]] = total - chance, best
    return sorted((pair for pair in sums.values() if pair[0]), key=lambda pair: -pair[0])[:count]


@kernel
def _chances(levels: Array, history: Array, words: Array, after: Array) -> Array:
    """For each of `words`, the probability that it comes next and then the ids `after` do."""
    start, chances = find_contexts(levels, history), np.empty(len(words))
    contexts = start.copy()
    # Once a word has dropped out of every context, the rest scores the same for all such words.
    rests = np.zeros(len(after) + 1)
    for i in range(1, len(after)):
        for j in range(i, len(after)):
            rests[i] += score_word(levels, find_contexts(levels, after[:j]), signed(after[j]))[0]
    for i in range(len(words)):
        word = signed(words[i])
        log10 = score_word(levels, start, word)[0]
        for k in range(len(start)):
            contexts[k] = start[k]
        for j in range(len(after)):
            advance(levels, contexts, word)
            if contexts[j + 1] == MISSING:
                log10 += rests[j]
                break
            word = signed(after[j])
            log10 += score_word(levels, contexts, word)[0]
        chances[i] = np.exp(np.log(10) * log10)
    return chances
