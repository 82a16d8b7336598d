"""Filling in blanks, from the words on both sides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import advance, find_contexts, score_word
from nextgram.backoff.score import Prediction
from nextgram.errors import InputError, whole_number
from nextgram.files import PathLike
from nextgram.jit import kernel, signed
from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.tasks.words import as_text, in_context, need_words
from nextgram.text.casefold import capitalised
from nextgram.text.traits import ENDS_SENTENCE, PIECE, WORD
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK
from nextgram.trie.search import MISSING

BLANK = re.compile("_{3,}")
MAX_BLANKS = 50
MAX_FILLINGS = 1000
_BEAM, _WIDEST_BEAM = 40, 100
_SHORTLIST = 300
WEIGHTS = np.array([0.54, 0.47, 0.58, 0.31, 0.17, 0.3])
"""Of the columns of `evidence`. N-grams alone are too sure of themselves on text that the model
has not seen. `benchmarks/quality/fit_blanks.py` fits them."""


@dataclass(frozen=True)
class Blank:
    before: list[int]
    """The ids since the blank before, or since the start of the sentence."""
    follows_blank: bool
    after: list[int]
    """The ids up to the next blank or the end."""
    words: Array
    """The tokens that may stand here."""
    part: slice
    """The characters of such a token that the blank stands for."""
    takes_capital: bool


def fill(model: Model | PathLike, text: str | Sequence[str], k: int = 5) -> list[Prediction]:
    """The k likeliest words for the `___` in a text, with their probabilities given the rest of it.

    With several blanks, each prediction has a word for each of them, with a space between.
    """
    model = need_words(model, "filling blanks", "chars")
    text = as_text(model, text)
    k = whole_number("k", k, 1, MAX_FILLINGS)
    if not 0 < (count := len(BLANK.findall(text))) <= MAX_BLANKS:
        raise InputError(f"the text has {count} blanks; mark 1 to {MAX_BLANKS} with ___")
    beam = [_Filling(1.0, [], [])]
    for number, blank in enumerate(blanks(model, text), 1):
        checkpoint()
        width = k if number == count else min(max(_BEAM, 2 * k), _WIDEST_BEAM)
        beam = _extend(model, beam, blank, width)
    return [Prediction(" ".join(one.words), one.chance) for one in beam[:k]]


def filled(text: str, prediction: Prediction) -> str:
    """`text` with the words of one of `fill`'s predictions in its blanks."""
    words = iter(prediction.token.split(" "))
    return BLANK.sub(lambda _: next(words), text)


def blanks(model: Model, text: str) -> Iterator[Blank]:
    lexicon, stand_in = model.lexicon, "X" if model.rules.tokenizer.name == "chars" else "Xxx"
    first, *pieces = BLANK.split(text)
    starts = np.cumsum(
        [len(first), *(len(piece) + len(stand_in) for piece in pieces[:-1])]
    ).tolist()
    text = BLANK.sub(stand_in, text)
    sentences = model.rules.locate(text)
    in_lines = list(model.info.splits or [model.rules.split]) == ["lines"]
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
        start_ids = [BOS] * model.boundaries
        ids = [start_ids + lexicon.likeliest_forms(runs[0], start_ids)]
        ids += [lexicon.likeliest_forms(run, [UNK]) for run in runs[1:]]
        # Prose that breaks off without a stop may be meant to go on.
        stops = (lexicon.traits[ids[-1][-3:]] & ENDS_SENTENCE).any()
        if model.boundaries and (stops or sentence is not sentences[-1] or in_lines):
            ids[-1].append(EOS)
        for i, (head, tail) in enumerate(affixes):
            first_word = not (i or head or any(map(str.isalnum, "".join(runs[0]))))
            capital = first_word and not lexicon.spells_words and lexicon.capitalises
            yield Blank(ids[i], i > 0, ids[i + 1], *_fitting(model, head, tail), capital)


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


def _extend(model: Model, beam: list[_Filling], blank: Blank, width: int) -> list[_Filling]:
    """The best ways to fill one more blank. The forms of a word count as one."""
    if not beam:
        return []
    reach = max(model.order - 1, 2)
    histories = [tuple(one.history * blank.follows_blank + blank.before)[-reach:] for one in beam]
    distinct = list(dict.fromkeys(histories))
    words, coverage = shortlist(model, blank, distinct, max(_SHORTLIST, 2 * width // len(beam)))
    scores = np.array([_scores(model, history, words, blank.after) for history in distinct])
    chances = np.array([one.chance for one in beam])
    scores = scores[list(map(distinct.index, histories))] * chances[:, None]
    # What was cut from the beam and the shortlist keeps its share of the probability.
    scores *= coverage * chances.sum() / (scores.sum() or 1)
    _, entries = np.unique(model.lexicon.forms.entry_of[words], return_inverse=True)
    sums = np.array([np.bincount(entries, row) for row in scores])
    grown = []
    for place in np.argsort(-sums, axis=None, kind="stable")[: min(width, np.count_nonzero(sums))]:
        row, entry = divmod(int(place), sums.shape[1])
        id = int(words[np.argmax(scores[row] * (entries == entry))])
        ids = (*histories[row][-1:], UNK)[0], id, (*blank.after, UNK)[0]
        word = in_context(model, *map(model.vocabulary.__getitem__, ids))[blank.part]
        filling = [*beam[row].words, capitalised(word) if blank.takes_capital else word]
        grown.append(_Filling(float(sums[row, entry]), filling, [*histories[row], id]))
    return grown


def shortlist(
    model: Model, blank: Blank, histories: list[tuple[int, ...]], size: int = _SHORTLIST
) -> tuple[Array, float]:
    """The words worth a closer look, and their share of the probability of all."""
    if len(blank.words) <= size:
        return blank.words, 1.0
    history = histories[0] if len(histories) == 1 else (UNK, *blank.before)
    chances = _ngram_chances(model, history, blank.words, blank.after)
    chosen = np.zeros(len(chances), np.bool_)
    chosen[chances.argpartition(-size)[-size:]] = True
    if len(histories) > 1:  # Add the words that are likely after each filling of the blank before.
        each = _BEAM * _BEAM // max(len(histories), _BEAM)
        tops = (model.rank(np.array(one, np.int32), each) for one in histories)
        chosen |= np.isin(
            blank.words, model.vocabulary.ids(one.token for top in tops for one in top)
        )
    return blank.words[chosen], float(chances[chosen].sum() / (chances.sum() or 1))


def _scores(model: Model, history: tuple[int, ...], words: Array, after: list[int]) -> Array:
    if not model.lexicon.is_ample:
        return _ngram_chances(model, history, words, after)
    scores: Array = np.exp(evidence(model, history, words, after) @ WEIGHTS)
    return scores


def evidence(model: Model, history: tuple[int, ...], words: Array, after: list[int]) -> Array:
    """For each word: the logs of its n-grams' chance and its frequency; its classes' affinities."""
    lexicon = model.lexicon
    entries = (lexicon.forms.entry_of[ids] for ids in (list(history), words, after))
    with np.errstate(divide="ignore"):
        logs = np.log([_ngram_chances(model, history, words, after), lexicon.frequencies[words]])
    return np.column_stack([*logs, lexicon.classes.affinities(*entries)])


def _ngram_chances(model: Model, history: tuple[int, ...], words: Array, after: list[int]) -> Array:
    following = np.array(after[: model.order - 1], np.int32)
    return _chances(model.lookup, np.array(history, np.int32), words, following)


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
