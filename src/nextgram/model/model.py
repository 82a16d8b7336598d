"""`Model`: what users hold. It checks arguments and turns text into ids; kernels do the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, compress, islice
from typing import Any, TypeAlias

import numpy as np

from nextgram import model_cache, storage
from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.backoff import lookup
from nextgram.backoff.contents import KIND, Contents
from nextgram.backoff.frequencies import with_counts
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.backoff.ngrams import Ngram, each_ngram, followers
from nextgram.backoff.score import (
    BATCH_SIZE,
    Prediction,
    Score,
    Scores,
    TokenScore,
    document_scores,
    stretches,
)
from nextgram.backoff.topk import Ranker
from nextgram.calls import Pinned
from nextgram.errors import (
    InputError,
    InputTypeError,
    flag,
    items_of,
    option,
    tokens_of,
    warn,
    whole_number,
)
from nextgram.files import PathLike
from nextgram.formats.save import save_contents
from nextgram.generation.chain import Chain
from nextgram.generation.generate import Step, sentences_around, take_step, write
from nextgram.generation.options import MAX_TEXTS, Request
from nextgram.jit import bound
from nextgram.model.info import ModelInfo
from nextgram.model.stamps import Stamp, is_untouched, stamp_of
from nextgram.results import Rows
from nextgram.runtime.threads import in_order, thread_count
from nextgram.sources.documents import Documents, from_strings
from nextgram.text.batches import utf8
from nextgram.text.casefold import capitalised
from nextgram.text.characters import PADDING
from nextgram.text.prefixes import TokenRange
from nextgram.text.tokenizers import Token
from nextgram.text.tokenizers.whitespace import Whitespace
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK
from nextgram.trie.trie import Trie

Text: TypeAlias = str | Sequence[str]
"""Text, which is tokenized as in training; or a list of tokens, which are taken as they are."""

_SHORT_TEXT = 1 << 14  # Below this many characters, the batch machinery costs more than it saves.
_make = tuple.__new__  # Makes a named tuple in a third of the time.


class Model:
    """An n-gram language model, from `nextgram.train` or `nextgram.load`.

    It never changes, so threads may share it, and it can be sent to other processes.
    """

    def __init__(self, contents: Contents) -> None:
        self._contents = contents.loaded()
        self.rules, self.vocabulary = contents.rules, contents.vocabulary
        self.order, self.boundaries = contents.trie.order, contents.origin.boundaries
        self._file: tuple[str, Stamp] | None = None
        self._cache_key: str | None = None
        tokenizer = self.rules.tokenizer
        self._truecases = tokenizer.truecases
        as_given = isinstance(tokenizer, Whitespace) and not tokenizer.lowercase
        self._takes_lines = as_given and self.rules.split in ("lines", "none")
        self._scores_lines = self._takes_lines and self.boundaries  # A `Score` with one `</s>`.

    # Writing

    @with_keywords()
    def generate(
        self,
        prompt: Text = "",
        *,
        seed: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        sentences: int | None = None,
        words: int | None = None,
        min_words: int | None = None,
        max_words: int | None = None,
        max_chars: int | None = None,
        include: str | Iterable[str] | None = None,
        avoid: str | Iterable[str] | None = None,
        novel: bool | None = None,
        smoothed: bool = False,
    ) -> str:
        """The prompt, a text or exactly these tokens, continued to the end of a sentence.

        seed: the same seed gives the same text.
        temperature: below 1 is safer, above 1 is wilder, 0 always takes the likeliest word.
        top_k, top_p: draw only from the k likeliest words, or the fewest that add up to p.
        sentences: how many to write. words: exactly this many, across sentence ends.
        min_words, max_words, max_chars: limits on the whole text, prompt included.
        include: words or phrases to build the first sentence around, in any letter case.
        avoid: words or phrases to leave out, in any letter case.
        novel: None chooses among drafts for new text that reads well, and warns if there is none;
            True raises instead; False is the plain chain, at the model's order.
        smoothed: draw from exactly what `probability` reports.
        """
        lengths = words, min_words, max_words, max_chars, sentences
        request = Request(
            seed, temperature, top_k, top_p, *lengths, include, avoid, novel, smoothed
        )
        return write(self._chain, _prompt(prompt), 1, request)[0]

    @with_keywords(generate)
    def generate_many(self, count: int, prompt: Text = "", **options: Any) -> list[str]:
        """`count` texts: faster than `generate` in a loop, and more varied."""
        count, request = whole_number("count", count, 0, MAX_TEXTS), Request(**options)
        return write(self._chain, _prompt(prompt), count, request) if count else []

    def detokenize(self, tokens: Sequence[str]) -> str:
        """One sentence's tokens as text, spaced as the training text had them."""
        listed = map(str, items_of("tokens", tokens))
        return self._chain.detokenize([one for one in listed if one not in MARKERS[BOS:]])

    def drafts(
        self,
        phrases: Sequence[Sequence[int]],
        count: int,
        seed: int,
        said: Iterable[str] = (),
    ) -> tuple[list[str], bool]:
        """For tasks: up to `count` sentences that have these runs of ids; and whether they copy."""
        return sentences_around(self._chain, phrases, count, seed, said)

    @with_keywords()
    def choices(
        self,
        text: Text = "",
        *,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        avoid: str | Iterable[str] | None = None,
        smoothed: bool = False,
    ) -> list[Prediction]:
        """Every token that the chain might draw next, `</s>` too, with its chance."""
        request = Request(None, temperature, top_k, top_p, avoid=avoid, smoothed=smoothed)
        return Rows(take_step(self._chain, self._context(text), request).choices)

    @with_keywords()
    def step(
        self,
        text: Text = "",
        *,
        seed: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        avoid: str | Iterable[str] | None = None,
        smoothed: bool = False,
    ) -> Step:
        """`choices`, the length of the context that they come from, and one draw among them."""
        request = Request(seed, temperature, top_k, top_p, avoid=avoid, smoothed=smoothed)
        return take_step(self._chain, self._context(text), request)

    # Predicting

    def predict(self, text: Text = "", k: int = 5) -> list[Prediction]:
        """The k likeliest tokens after a text's last sentence, or after exactly these tokens."""
        if (
            isinstance(text, str)
            and not self._takes_lines
            and not self.rules.open_sentence(text + " ")
        ):
            text = ""  # That sentence has ended, so what comes next begins another.
        return self.rank(self._context(text), k)

    def complete(self, text: Text, k: int = 5) -> list[Prediction]:
        """The k likeliest whole tokens for a half-typed last word, or last token of a list."""
        if isinstance(text, str):
            tokens, prefix = self.rules.half_typed(text)
            history = self.history(tokens)
        else:
            *tokens, prefix = _prompt(text) or [""]
            history = self._context(tokens)
        among = self.lexicon.starting(prefix) if prefix else None
        found = self.rank(history, k, among)
        return _capitalised(found) if prefix[:1].isupper() and self._truecases else found

    def probability(self, token: str, context: Text = ()) -> float:
        """The probability of a token after exactly these tokens; "<s>" marks a sentence's start."""
        *history, word = self.ids([*self._tokens(context), token])
        ids = np.array(history, np.int32), np.array([word], np.int32)
        return float(10 ** lookup.score_words(self.lookup, *ids)[0])

    def ids(self, tokens: Iterable[str]) -> list[int]:
        """The ids of ready tokens, in the model's letter case. Unknown ones get `<unk>`'s, 0."""
        tokens = tokens if type(tokens) is list else list(tokens)
        try:
            ids = self.rules.tokenizer.ids(self.vocabulary, tokens)
        except (TypeError, AttributeError):
            for odd in (token for token in tokens if not isinstance(token, str)):
                raise InputTypeError(f"a token must be a string, not {odd!r:.40}") from None
            raise
        if UNK in ids and self.rules.tokenizer.name != "sequences":
            unknown = (token for token, id in zip(tokens, ids, strict=True) if id == UNK)
            if phrase := next((token for token in unknown if " " in token.strip()), None):
                warn(f"took {phrase[:40]!r} as one unknown token: a token is never split")
        return ids

    def history(self, text: str | Sequence[str]) -> Array:
        """The ids that the next token depends on: the open sentence of a text, from `<s>`."""
        if isinstance(text, str):
            if self._takes_lines and "\n" not in text and "\r" not in text:
                ids = lookup.line_ids(utf8(text) + PADDING, self.vocabulary.table)
                return ids[not self.boundaries : -1]
            text = self.rules.open_sentence(text)
        return np.array(
            [BOS] * self.boundaries + self.ids(tokens_of(text)[-self.order :]), np.int32
        )

    def _context(self, text: Text) -> Array:
        if isinstance(text, str):
            return self.history(text)
        return np.array(self.ids(tokens_of(text)[-self.order :]), np.int32)

    def _tokens(self, context: Text) -> Sequence[str]:
        if not isinstance(context, str):
            return tokens_of(context)
        _, start, rest = context.rpartition(MARKERS[BOS])
        *earlier, last = self.rules.tokens(rest) or [[]]
        return [MARKERS[BOS]] * bool(start or earlier) + last

    def rank(self, history: Array, k: int, among: TokenRange | None = None) -> list[Prediction]:
        """`predict` for a `history` of ids, optionally among some tokens only."""
        tokens = self.vocabulary.tokens
        best = self._ranker.top(history, whole_number("k", k, 1), among)
        found = Rows([_make(Prediction, (tokens[id], probability)) for id, probability in best])
        return _capitalised(found) if self._truecases and history[-1:].tolist() == [BOS] else found

    def rank_ids(
        self, history: Array, k: int, among: TokenRange | None = None
    ) -> list[tuple[int, float]]:
        """For tasks: `rank`, in ids."""
        return self._ranker.top(history, k, among)

    # Scoring

    def score(self, text: Text) -> Score:
        """The log probability of a text: the sum over its sentences. A list of tokens is one."""
        if self._scores_lines and type(text) is str and "\n" not in text and "\r" not in text:
            try:
                return _make(Score, self._score_line(self._pinned, text.encode() + PADDING))
            except UnicodeEncodeError:
                pass  # The general way names the cause.
        if not isinstance(text, str):
            return self.score_many([tokens_of(text)]).total
        if len(text) > _SHORT_TEXT:
            return self.score_many([text]).total
        ids = self._marked(self.rules.tokens(text))
        return Score.of(
            lookup.add_up(ids, lookup.score_tokens(self.lookup, ids)[0], 0, self.boundaries)
        )

    def score_many(self, texts: Iterable[Text], *, threads: int | None = None) -> Scores:
        """A row for each text."""
        if isinstance(texts, str):
            raise InputTypeError("score_many takes a list of texts; for one text, use score")
        are_lists, texts = holds_token_lists(texts)
        if are_lists:
            return Scores.joined(self.score_lists(texts, self._log10s, thread_count(threads)))
        blocks = self.score_documents(from_strings(texts, size=BATCH_SIZE), threads=threads)
        return Scores.joined(blocks)

    def _log10s(self, ids: Array) -> Array:
        return lookup.score_tokens(self.lookup, ids)[0]

    def score_lists(
        self, lists: Iterable[Text], log10s: Callable[[Array], Array], threads: int = 1
    ) -> Iterator[Scores]:
        """For tasks: a row for each list of tokens, given what scores a run of marked sentences."""

        def scores(group: list[Text]) -> Scores:
            for odd in (one for one in group if isinstance(one, str)):
                raise InputTypeError(
                    f"the first text is a list of tokens, so all must be; not {odd!r:.40}"
                )
            ids = [self._sentence(tokens) for tokens in group]
            filled = [len(one) > 2 for one in ids]
            flat = np.fromiter(chain.from_iterable(compress(ids, filled)), np.int32)
            sums = lookup.add_up(flat, log10s(flat), 0, self.boundaries)
            rows = np.zeros((len(ids), sums.shape[1]))
            rows[filled] = sums
            return Scores(rows)

        lists = iter(lists)
        return in_order(scores, iter(lambda: list(islice(lists, 4096)), []), threads)

    def _sentence(self, tokens: Text) -> list[int]:
        """The ids of a list of tokens, between markers, whether or not it came with them."""
        ids = self.ids(tokens_of(tokens))
        ids = ids[ids[:1] == [BOS] : len(ids) - (ids[-1:] == [EOS])]
        if BOS in ids or EOS in ids:
            raise InputError(
                "a list of tokens is one sentence, so <s> and </s> cannot be inside it"
            )
        return [BOS, *ids, EOS]

    def score_documents(
        self, documents: Iterable[Documents], *, threads: int | None = None
    ) -> Iterator[Scores]:
        """`score_many` as a stream, in constant memory: rows come in order, many at a time."""
        threads = thread_count(threads)
        batches = self.rules.batches(documents, BATCH_SIZE)
        encoded = stretches(batches, self.rules.tokenizer, self.vocabulary, self.order, threads)
        return document_scores(self._contents.trie, self.boundaries, encoded, threads)

    def explain(self, text: Text) -> list[TokenScore]:
        """The score of each token, `</s>` included, with its place in the text or the list."""
        if isinstance(text, str):
            sentences = self.rules.locate(text)
            ids = self._marked([[token.text for token in sentence] for sentence in sentences])
        else:
            tokens = tokens_of(text)
            own = [Token(str(one), at, at + 1) for at, one in enumerate(tokens)]
            own = [token for token in own if token.text not in MARKERS[BOS:]]
            sentences, ids = (
                [own] * bool(own),
                np.array(self._sentence(tokens) * bool(own), np.int32),
            )
        log10s, lengths = lookup.score_tokens(self.lookup, ids)
        places = []
        for located in sentences:
            end = Token(MARKERS[EOS], located[-1].end, located[-1].end)
            places += [*located, end] if self.boundaries else located
        scored = (ids != BOS) & (self.boundaries | (ids != EOS))
        columns = (column[scored].tolist() for column in (log10s, lengths, ids == UNK))
        return Rows(
            TokenScore(token, log10, length, unknown, start, end)
            for (token, start, end), log10, length, unknown in zip(places, *columns, strict=True)
        )

    def _marked(self, sentences: list[list[str]]) -> Array:
        ids: list[int] = []
        for tokens in sentences:
            ids += (BOS, *self.vocabulary.ids(tokens), EOS)
        return np.array(ids, np.int32)

    # The model itself

    def followers(self, context: Text = ()) -> dict[str, int]:
        """How often each token came after exactly these tokens, from the commonest down."""
        tokens = self._tokens(context)
        if not self.info.has_counts:
            raise InputError("the model has no counts; `predict` and `ngrams` give probabilities")
        if len(tokens) >= self.order:
            raise InputError(
                f"a model of order {self.order} has counted what follows at most {self.order - 1} "
                f"tokens, not {len(tokens)}; give fewer, or train with a higher {option('order')}"
            )
        ids = self.ids(tokens)
        if any(id == UNK and token != MARKERS[UNK] for id, token in zip(ids, tokens, strict=True)):
            return {}
        return followers(self._contents, np.array(ids, np.int32))

    def ngrams(self, n: int) -> Iterator[Ngram]:
        """Every n-gram of this length, as `(tokens, count, log10, backoff)`."""
        return each_ngram(self._contents, whole_number("n", n, 1, self.order))

    @property
    def info(self) -> ModelInfo:
        return ModelInfo.of(self._contents)

    def trie(self, order: int | None = None) -> Trie:
        """For tasks: a copy of the n-grams up to a length, with real or estimated counts."""
        return with_counts(self._contents.trie.unpacked(order=order))

    def save(self, path: PathLike, *, comment: bool = True) -> None:
        """Write a model file, or what the name asks for: ARPA for .arpa, .arpa.gz and the like;
        KenLM's probing format for .binary, .bin and .klm; or counts for .counts.

        comment: False leaves out of ARPA the first line that says how the model reads text.
        The old file, if any, stays whole unless this succeeds.
        """
        save_contents(self._contents, path, comment=flag("comment", comment))

    @classmethod
    def open(cls, path: PathLike, verify: bool = True) -> "Model":
        """Map a model file. Only a file that has been verified before may skip the checks."""
        stamp = stamp_of(path)
        settings, arrays = storage.load(path, KIND, verify)
        with storage.checking(path):
            model = cls(Contents.from_file(settings, arrays))
            if stamp and stamp == stamp_of(path):  # Or the file was replaced in the meantime.
                model._file = os.path.abspath(path), stamp
                model._cache_key = model_cache.key_of(path, stamp.size, stamp.checksum)
            if verify:  # The checksum has matched, so a trie that was sound before still is.
                check = partial(model._contents.trie.check, len(model.vocabulary))
                model_cache.once(model._cache_key, "checked", check)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """Other processes map the same file if it is still there, and otherwise get a copy."""
        if self._file and self._file[1] == stamp_of(self._file[0]):
            return _reopen, self._file
        return Model, (self._contents,)

    def __repr__(self) -> str:
        info = self.info
        size = f"{info.tokenizer}, vocabulary {info.vocabulary:,}, {sum(info.ngrams):,} n-grams"
        return f"<Model of order {self.order}: {size}>"

    # Built on first use

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self._contents, self.lexicon)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._contents.trie, partial(model_cache.kept, self._cache_key))

    @cached_property
    def lexicon(self) -> ModelLexicon:
        """For tasks: the tokens by letter case, prefix, frequency and class."""
        return ModelLexicon(self._contents, self._cache_key)

    @cached_property
    def lookup(self) -> Array:
        """For tasks: what their kernels hand, unopened, to the functions of `backoff.lookup`."""
        return self._contents.trie.lookup

    @cached_property
    def _pinned(self) -> Pinned:
        return Pinned(self.lookup, self.vocabulary.table, int(self.boundaries))

    @cached_property
    def _score_line(self) -> Callable[..., tuple[float, int, int, float]]:
        return bound(lookup.score_line, self._pinned, PADDING)


def _prompt(prompt: Text) -> Text:
    return prompt if isinstance(prompt, str) else list(map(str, tokens_of(prompt)))


def _capitalised(predictions: list[Prediction]) -> list[Prediction]:
    return Rows(Prediction(capitalised(token), probability) for token, probability in predictions)


def holds_token_lists(texts: Any) -> tuple[bool, Any]:
    """Whether the first text is a list of tokens; and all the texts still."""
    first = list(islice(texts, 1)) if isinstance(texts, Iterable) else []
    are_lists = any(isinstance(one, list | tuple | np.ndarray) for one in first)
    return are_lists, chain(first, texts) if isinstance(texts, Iterator) else texts


def _reopen(path: str, stamp: Stamp) -> Model:
    return Model.open(path, verify=not is_untouched(path, stamp))
