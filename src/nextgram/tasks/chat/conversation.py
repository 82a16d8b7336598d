"""`Chat`: drafts replies around a message's topics, and picks the best that it has not given."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

import numpy as np

from nextgram.errors import GenerationError, warn, whole_number
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.model.writing.growing import grow
from nextgram.model.writing.phrases import likeliest_forms
from nextgram.model.writing.request import Request
from nextgram.model.writing.walker import Room, Walker
from nextgram.tasks.chat.topics import Topic, find_topics, refers_back, single_words
from nextgram.tasks.learning.notebook import Notebook
from nextgram.tasks.words import check_text, need_words
from nextgram.text.spellings import key_of
from nextgram.text.vocabulary import MARKERS, UNK

_TRIES = 48
_ENOUGH = 6  # Good drafts to choose among.
_IDEAL_WORDS = 11
# From eight words up, the copy check also knows a piece cut out of a longer sentence.
_ROOMS = (
    Room(8, 20),
    Room(8, 30, rewinds=20),
    Room(1, 60, rewinds=20),
    Room(1, 30, cut=True, rewinds=20),
)
_REMEMBERED = 500  # Messages and replies that will not be said again.
_FRESH = 12  # The latest of them, whose very wording is avoided.

Phrases = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class _Draft:
    text: str
    tokens: list[str]
    keys: tuple[str, ...]
    """Of its words."""
    faults: int
    """Said before, copied, untidy: from the worst down, as the bits of a number."""


class Chat:
    """Talks about whatever the model was trained on.

    The model is never changed, so many chats can share it. Each is for one thread.
    """

    def __init__(
        self,
        model: Model,
        seed: int | None = None,
        *,
        learn: bool = False,
        memory: PathLike | None = None,
    ) -> None:
        """With `learn`, it picks up words and phrases from messages. `memory` is from `save`."""
        need_words(model, "a chat")
        self.model, self.learns = model, learn
        self._chance = Random(None if seed is None else whole_number("seed", seed, -(2**256)))
        self._notebook = Notebook(model, memory)
        self._topic: Topic | None = None
        self._said: deque[int] = deque(maxlen=_REMEMBERED)
        self._wordings: deque[set[tuple[str, str]]] = deque(maxlen=_FRESH)

    @property
    def topic(self) -> str | None:
        """What the conversation is about now."""
        return self._topic and self.model.rules.tokenizer.join(list(self._topic.tokens))  # type: ignore[return-value]

    def reply(self, message: str) -> str:
        """One new sentence that takes up the message, or else the topic so far."""
        check_text(message)
        tokens = self.model.rules.tokenizer.split(message)
        self._said.append(hash(_word_keys(tokens)))
        topics = self._topics(tokens)
        drafts = self._drafts(topics)
        if not drafts:
            raise GenerationError("the model has nothing to say: it knows no words")
        least = min(draft.faults for draft in drafts)
        best = max(
            (draft for draft in drafts if draft.faults == least),
            key=lambda draft: self._merit(draft, topics),
        )
        if best.faults & _COPIED:
            warn("found nothing new to say, so the reply is copied from the training text")
        self._said.append(hash(best.keys))
        self._wordings.append(set(pairwise(best.keys)))
        if self.learns:
            self._notebook.learn(message)
        return _unquoted(best.text)

    def forget(self, word: str | None = None) -> None:
        """Forget the topic, and what was learned of one word or, with none given, everything."""
        self._notebook.forget(word)
        self._topic = None

    def save(self, path: PathLike) -> None:
        """Write what was learned, which includes the messages, for `Chat(model, memory=path)`."""
        self._notebook.save(path)

    def warm_up(self) -> None:
        """Build now what the first reply would, so that it does not have to wait."""
        spare, tokens = Chat(self.model), self.model.vocabulary.tokens
        spare._drafts(spare._topics(tokens[-1:]))
        spare._notebook.probabilities(tokens[-1:])

    def _topics(self, tokens: list[str]) -> list[Topic]:
        """What to talk about, the main thing first. This also moves the conversation's topic on."""
        found = find_topics(self.model, tokens, self._notebook.numbers)
        real, before = [topic for topic in found if topic.weight > 0], self._topic
        if not real:
            return [before] if before else found[:1]
        if before and refers_back(tokens) and not real[0].named:
            # In "where does he live?", "live" is taken up, but the talk is still about him.
            return [real[0], replace(before, weight=real[0].weight), *real[1:]]
        self._topic = real[0]
        return real

    def _drafts(self, topics: list[Topic]) -> list[_Draft]:
        """Ask for less and less, until there are enough good drafts to choose among."""
        drafts: dict[tuple[str, ...], _Draft] = {}
        if len(topics) > 1 and topics[1].weight > topics[0].weight - 1.5:
            drafts = {one.keys: one for one in self._grow(topics[:2], 3, _ROOMS[0], 6 * _TRIES)}
        longest = min(self.model.order, 4)
        wishes = [
            topics[:1],
            *([word] for topic in topics[:1] if topic.ids[1:] for word in single_words(topic)),
            [],
        ]
        for wanted in wishes:
            for room in _ROOMS[-1:] if self.model.chain.endless else _ROOMS:
                for order in range(longest, min(longest, 2) - 1, -1):
                    drafts |= {one.keys: one for one in self._grow(wanted, order, room, _TRIES)}
                    good = sum(not draft.faults for draft in drafts.values())
                    if good >= (_ENOUGH if order > 3 else 1):
                        return list(drafts.values())
                if not room.cut and room.min_words == 1 and drafts:
                    break
            if any(draft.faults < _COPIED for draft in drafts.values()):
                break
        return list(drafts.values())

    def _grow(self, topics: list[Topic], order: int, room: Room, tries: int) -> Iterator[_Draft]:
        """Drafts that have all the topics; some with words that were used of them in messages."""
        if all(UNK not in topic.ids for topic in topics):
            yield from self._around(tuple(topic.ids for topic in topics), [], order, room, tries)
        if len(topics) == 1 and topics[0].keys[0] in self._notebook.numbers:
            for tokens in self._recollections(topics[0].keys[0]):
                ids = likeliest_forms(self.model.chain, tokens)
                new = [token for token, id in zip(tokens, ids, strict=True) if id == UNK]
                yield from self._around((tuple(ids),), new, order, room, tries // 4)

    def _recollections(self, key: str) -> Iterator[list[str]]:
        """Stretches of learned sentences around a word, with known words at the ends if possible."""
        forms, places = self.model.chain.forms, self._notebook.places(key)
        for sentence, at in self._chance.choices(places, k=4):
            start = max(at - self._chance.randint(0, 2), 0)
            stop = min(at + self._chance.randint(2, 5), len(sentence))
            while start and not forms.ids(key_of(sentence[start])):
                start -= 1
            while stop < len(sentence) and not forms.ids(key_of(sentence[stop - 1])):
                stop += 1
            yield sentence[start:stop]

    def _around(
        self, phrases: Phrases, new_words: list[str], order: int, room: Room, tries: int
    ) -> Iterator[_Draft]:
        chain = self.model.chain
        walker = Walker(chain, Request(seed=self._chance.getrandbits(63)), order)
        ids, words, _ = (
            grow(walker, replace(chain.fresh, phrases=phrases), room, tries)
            if phrases
            else walker.forward(chain.fresh.history, room, tries)
        )
        if not len(words):
            return
        drafts = chain.finish(ids, words, chain.fresh, chain.knows_its_text)
        tidy = drafts.tidy & (drafts.stopped | (not chain.has_stops))
        for text, copied, neat in zip(drafts.texts, drafts.copied, tidy, strict=True):
            for word in new_words:
                text = text.replace(MARKERS[UNK], word, 1)
            tokens = chain.rules.tokenizer.split(text)
            keys = _word_keys(tokens)
            said = hash(keys) in self._said
            yield _Draft(text, tokens, keys, _SAID * said + _COPIED * bool(copied) + (not neat))

    def _merit(self, draft: _Draft, topics: list[Topic]) -> float:
        relevance = sum(
            max(topic.weight, 0) * sum(key in draft.keys for key in topic.keys) / len(topic.keys)
            for topic in topics
        )
        fluency = np.log10(self._notebook.probabilities(draft.tokens) + 1e-9).mean()
        pairs = set(pairwise(draft.keys))
        stale = max((len(pairs & wording) for wording in self._wordings), default=0)
        repeats = len(draft.keys) - 1 - len(pairs)
        awkward = 0.04 * abs(len(draft.keys) - _IDEAL_WORDS) + 0.3 * repeats + 0.1 * stale
        return float(0.2 * relevance + fluency - awkward)


_SAID, _COPIED = 2, 4


def _word_keys(tokens: list[str]) -> tuple[str, ...]:
    return tuple(key_of(token) for token in tokens if any(map(str.isalnum, token))) or tuple(tokens)


def _unquoted(text: str) -> str:
    """A reply is speech already, so it needs no quotes around the whole of it."""
    for opener, closer in ('""', "''", "「」", "«»"):
        inner = text[1:-1]
        if inner and text[0] == opener and text[-1] == closer:
            quotes_inside = f"{closer} " in inner or f" {opener}" in inner or "「" in inner
            return text if quotes_inside else inner
    return text
