"""`Chat`: drafts replies around a message's topics, and picks the best that it has not given."""

import re
from collections import deque
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np

from nextgram.errors import GenerationError, warn, whole_number
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.chat.drafting import Draft, Drafter, word_keys
from nextgram.tasks.chat.topics import Topic, find_topics, refers_back
from nextgram.tasks.notebook import Notebook
from nextgram.tasks.words import check_text, need_words

_IDEAL_WORDS = 11
_REMEMBERED = 2000  # Messages and replies that will not be said again.
_FRESH = 12  # The latest replies, whose very wording is avoided.
_NARRATION = re.compile(r"""["「«]|(?<!\w)'|^\W*[a-z]|--""")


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
        model = need_words(model, "a chat")
        self.model, self.learns = model, learn
        chance = Random(None if seed is None else whole_number("seed", seed, -(2**256)))
        self._notebook = Notebook(model, memory)
        self._topic: Topic | None = None
        self._said: deque[int] = deque(maxlen=_REMEMBERED)
        self._wordings: deque[set[tuple[str, str]]] = deque(maxlen=_FRESH)
        self._drafter = Drafter(model._chain, self._notebook, self._said, chance)

    @property
    def topic(self) -> str | None:
        """What the conversation is about now."""
        return self.model.rules.tokenizer.join([*self._topic.tokens]) if self._topic else None

    def reply(self, message: str) -> str:
        """One new sentence that takes up the message, or else the topic so far."""
        check_text(message)
        tokens = self.model.rules.tokenizer.split(message)
        self._said.append(hash(word_keys(tokens)))
        topics = self._topics(tokens)
        drafts = self._drafter.drafts(topics)
        if not drafts:
            raise GenerationError("the model has nothing to say: it knows no words")
        least = min(draft.faults for draft in drafts)
        best = max(
            (draft for draft in drafts if draft.faults == least),
            key=lambda draft: self._merit(draft, topics),
        )
        if best.faults.copied:
            warn("found nothing new to say, so the reply is copied from the training text")
        self._note(message, best.keys)
        return _unquoted(best.text)

    def recall(self, message: str, reply: str) -> None:
        """Take in an exchange from a log, as if it had just been had."""
        split = self.model.rules.tokenizer.split
        self._said.append(hash(word_keys(split(message))))
        self._topics(split(message))
        self._note(message, word_keys(split(reply)))

    def _note(self, message: str, reply: tuple[str, ...]) -> None:
        self._said.append(hash(reply))
        self._wordings.append(set(pairwise(reply)))
        if self.learns:
            self._notebook.learn(message)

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
        spare._drafter.drafts(spare._topics(tokens[-1:]))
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

    def _merit(self, draft: Draft, topics: list[Topic]) -> float:
        relevance = sum(
            max(topic.weight, 0) * sum(key in draft.keys for key in topic.keys) / len(topic.keys)
            for topic in topics
        )
        fluency = np.log10(self._notebook.probabilities(draft.tokens) + 1e-9).mean()
        pairs = set(pairwise(draft.keys))
        stale = max((len(pairs & wording) for wording in self._wordings), default=0)
        repeats = len(draft.keys) - 1 - len(pairs)
        awkward = 0.04 * abs(len(draft.keys) - _IDEAL_WORDS) + 0.3 * repeats + 0.1 * stale
        # A direct answer reads better than a piece of narrated dialogue.
        awkward += 0.15 * len(_NARRATION.findall(_unquoted(draft.text)))
        return float(0.2 * relevance + fluency - awkward)


def _unquoted(text: str) -> str:
    """A reply is speech already, so it needs no quotes around the whole of it."""
    for opener, closer in ('""', "''", "「」", "«»"):
        inner = text[1:-1]
        if inner and text[0] == opener and text[-1] == closer:
            quotes_inside = f"{closer} " in inner or f" {opener}" in inner or "「" in inner
            return text if quotes_inside else inner
    return text
