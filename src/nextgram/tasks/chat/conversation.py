"""`Chat`: drafts replies around a message's topics, and picks the best that it has not given."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np

from nextgram.errors import GenerationError, flag, warn, whole_number
from nextgram.files import PathLike
from nextgram.languages.english import chat as english
from nextgram.model.model import Model
from nextgram.tasks.chat.courtesy import fitting_phrases, speeches
from nextgram.tasks.chat.topics import Topic, TopicFinder
from nextgram.tasks.notebook import Notebook
from nextgram.tasks.words import as_text, check_text, need_words
from nextgram.text.casefold import key_of
from nextgram.text.vocabulary import MARKERS, UNK

_DRAFTS = 12
_IDEAL_WORDS = 12
_CLOSE = 2.0  # A second topic whose weight is this near the first's is worked in too.
_REMEMBERED = 2000  # Messages and replies that will not be said again.
_FRESH = 12  # The latest replies, whose very wording is avoided.
_NARRATION = re.compile(r"""["「«»]|(?<!\w)'|^\W*[a-z]|--""")


class Chat:
    """Talks about whatever the model was trained on.

    The model is never changed, so many chats can share it. Each is for one thread.
    """

    def __init__(
        self,
        model: Model | PathLike,
        seed: int | None = None,
        *,
        learn: bool = False,
        memory: PathLike | None = None,
    ) -> None:
        """With `learn`, it picks up words and phrases from messages. `memory` is from `save`."""
        self.model = model = need_words(model, "a chat")
        self.learns = flag("learn", learn)
        self.unknown: list[str] = []
        """The last message's names that the text lacks; and other words, if no topic is clear."""
        self._chance = Random(None if seed is None else whole_number("seed", seed, -(2**256)))
        self._notebook, self._finder = Notebook(model, memory), TopicFinder(model)
        self._topic: Topic | None = None
        self._earlier: Topic | None = None
        """What "he" or "it" would mean, also after a pause in the topic."""
        self._said: deque[int] = deque(maxlen=_REMEMBERED)
        self._drafted: deque[str] = deque(maxlen=_REMEMBERED)
        self._wordings: deque[set[tuple[str, str]]] = deque(maxlen=_FRESH)

    @property
    def topic(self) -> str | None:
        """What the conversation is about now."""
        return self.model.detokenize(self._topic.tokens) if self._topic else None

    def reply(self, message: str | Sequence[str]) -> str:
        """One new sentence that takes up the message."""
        message = as_text(self.model, message)
        topics, stranger = self._hear(message)
        if self.unknown and not (stranger or self.learns):
            warn(f"the text does not have {', '.join(map(repr, self.unknown))}")
        if stranger:
            reply = english.UNKNOWN.format(" ".join(self.unknown))
        else:
            reply = (None if self._topic else self._courtesy(message)) or self._sentence(topics)
        self._note(message, reply)
        return reply

    def recall(self, message: str, reply: str) -> None:
        """Take in an exchange from a log, as if it had just been had."""
        check_text(message)
        self._hear(message)
        self._note(message, reply)

    def forget(self, word: str | None = None) -> None:
        """Forget the topic, and what was learned of one word or, with none given, everything."""
        self._notebook.forget(word)
        self._topic = self._earlier = None

    def save(self, path: PathLike) -> None:
        """Write what was learned, which includes the messages, for `Chat(model, memory=path)`."""
        self._notebook.save(path)

    def __repr__(self) -> str:
        return f"<Chat: topic {self.topic!r}>"

    def warm_up(self) -> None:
        """Build now what the first reply would, so that it does not have to wait."""
        self.model.drafts([self.model.vocabulary.ids([self.model.vocabulary[-1]])], 1, 0)
        self._finder.find([self.model.vocabulary[-1], "unknowable"], ())

    def _hear(self, message: str) -> tuple[list[Topic], bool]:
        """Move the topic on. Returns what to talk about, and whether that is an unknown name."""
        tokens = self.model.rules.tokenizer.split(message)
        self._said.append(hash(self._keys(message)))
        keys = list(map(key_of, tokens))
        found, unknown = self._finder.find(tokens, self._notebook.numbers)
        real = [topic for topic in found if topic.weight > 0]
        is_clear = bool(real) and (real[0].is_name or real[0].pointed)
        names = [one for one in unknown if one.is_name or (one.pointed and not is_clear)]
        self.unknown = [*dict.fromkeys(one.tokens[0] for one in names or unknown * (not is_clear))]
        # "I saw Zorblat by the door" may be about the door; a question is about the name.
        if names and not (is_clear and (real[0].is_name or "?" not in message)):
            self._topic = self._earlier = None
            return [], True
        if real or not fitting_phrases(message):
            if self._earlier and not is_clear and english.refers_back(keys):
                # In "where does he live?", "live" is taken up, but the talk is still about him.
                real.insert(0, replace(self._earlier, weight=real[0].weight if real else 1))
            elif self._topic and not (real or unknown) and english.follows_up(keys):
                real = [self._topic]
        self._topic = real[0] if real else None
        self._earlier = self._topic or self._earlier
        return real or found[:1], False

    def _courtesy(self, message: str) -> str | None:
        seed = self._chance.getrandbits(63)
        spoken = [
            text for one in fitting_phrases(message) for text in speeches(self.model, one, seed)
        ]
        self._chance.shuffle(spoken)
        return min(spoken, key=lambda text: hash(self._keys(text)) in self._said, default=None)

    def _sentence(self, topics: list[Topic]) -> str:
        """About the first topic if at all possible, and perhaps about the second as well."""
        words = [[word] for topic in topics[:1] if topic.ids[1:] for word in topic.words()]
        copies: list[str] = []
        for wanted in [topics[:1], *words, []]:
            drafts = list(self._drafts(wanted))
            copies = copies or [text for text, _ in drafts]
            if new := [text for text, copied in drafts if not copied]:
                break
        else:
            if not copies:
                raise GenerationError("the model has nothing to say: it knows no words")
            warn("found nothing new to say, so the reply is copied from the training text")
        if new and len(topics) > 1 and topics[1].weight > topics[0].weight - _CLOSE:
            new += [text for text, _ in self._drafts(topics[:2])]
        best = max(new or copies, key=lambda text: self._merit(text, topics))
        self._drafted.append(best)
        return _unquoted(best)

    def _drafts(self, topics: list[Topic]) -> Iterator[tuple[str, bool]]:
        """Sentences that have all the topics, each with whether it is a copy."""
        asked = [([one.ids for one in topics], list[str]())] * all(
            UNK not in one.ids for one in topics
        )
        if len(topics) == 1 and topics[0].keys[0] in self._notebook.numbers:
            for tokens in self._recollections(topics[0].keys[0]):
                ids = self.model.lexicon.likeliest_forms(tokens)
                asked.append(
                    ([tuple(ids)], [a for a, id in zip(tokens, ids, strict=True) if id == UNK])
                )
        for phrases, new_words in asked:
            seed, count = self._chance.getrandbits(63), _DRAFTS // max(len(asked), len(phrases))
            texts, copied = self.model.drafts(phrases, count, seed, self._drafted)
            for text in texts:
                for word in new_words:
                    text = text.replace(MARKERS[UNK], word, 1)
                yield text, copied

    def _recollections(self, key: str) -> Iterator[list[str]]:
        """Stretches of learned sentences around a word, ending in words that the model knows."""
        chance, entry = self._chance, self.model.lexicon.forms.entry
        for sentence, at in chance.choices(self._notebook.places(key), k=3):
            start = max(at - chance.randint(0, 2), 0)
            stop = min(at + chance.randint(2, 5), len(sentence))
            while start > max(at - 6, 0) and not entry(key_of(sentence[start])):
                start -= 1
            while stop < min(at + 8, len(sentence)) and not entry(key_of(sentence[stop - 1])):
                stop += 1
            yield sentence[start:stop]

    def _merit(self, text: str, topics: list[Topic]) -> tuple[bool, float]:
        keys, ids = self._keys(text), self.model.ids(self.model.rules.tokenizer.split(text))
        relevance = sum(
            max(topic.weight, 0) * sum(key in keys for key in topic.keys) / len(topic.keys)
            for topic in topics
        )
        plainness = np.log10(self.model.lexicon.frequencies[ids] + 1e-5).mean()
        pairs = set(pairwise(keys))
        stale = max((len(pairs & wording) for wording in self._wordings), default=0)
        repeats = len(keys) - 1 - len(pairs)
        awkward = 0.03 * abs(len(keys) - _IDEAL_WORDS) + 0.3 * repeats + 0.1 * stale
        # A direct answer reads better than a piece of narrated dialogue.
        awkward += 0.15 * len(_NARRATION.findall(_unquoted(text)))
        return hash(keys) not in self._said, float(0.1 * relevance + plainness - awkward)

    def _note(self, message: str, reply: str) -> None:
        keys = self._keys(reply)
        self._said.append(hash(keys))
        self._wordings.append(set(pairwise(keys)))
        if self.learns:
            self._notebook.learn(message)

    def _keys(self, text: str) -> tuple[str, ...]:
        """What makes two sentences the same: their words, in any letter case."""
        tokens = self.model.rules.tokenizer.split(text)
        return tuple(key_of(one) for one in tokens if any(map(str.isalnum, one))) or tuple(tokens)


def _unquoted(text: str) -> str:
    """A reply is speech already, so it needs no quotes around the whole of it."""
    for opener, closer in ('""', "''", "「」", "«»", "»«"):
        inner = text[1:-1]
        if inner and text[0] == opener and text[-1] == closer:
            quotes_inside = f"{closer} " in inner or f" {opener}" in inner or "「" in inner
            return text if quotes_inside else inner
    return text
