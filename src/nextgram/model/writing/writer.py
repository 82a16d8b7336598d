"""From a request to texts: a prompt, then as many sentences or words as were asked for."""

from collections.abc import Iterable

import numpy as np

from nextgram.errors import GenerationError, InputTypeError, warn
from nextgram.jit import Array
from nextgram.model.lookup import find_contexts
from nextgram.model.ranking import Prediction
from nextgram.model.writing.chain import Chain
from nextgram.model.writing.choosing import Chooser, Room, Sentence
from nextgram.model.writing.drawing import BANNED, candidates
from nextgram.model.writing.prompts import Prompt, read_prompt
from nextgram.model.writing.request import Request

DEFAULT_WORDS = 50  # For a model whose text has no ends.


def write(chain: Chain, prompt: str, count: int, request: Request) -> list[str]:
    if request.novel and not chain.knows_its_text:
        raise GenerationError(
            "this model does not know its training text, so novel=True cannot be checked"
        )
    chooser = Chooser(chain, request, _bans(chain, request.avoid))
    texts = _Writer(chooser, read_prompt(chain, prompt)).texts(count)
    if chooser.settled_for_copies:
        warn(
            "found nothing new to say, so some text is copied from the training text; "
            "use more text or a lower order"
        )
    return texts


def options_after(chain: Chain, history: Array, request: Request) -> list[Prediction]:
    """What one step of generation chooses among, likeliest first."""
    levels, style = chain.table.levels, request.style(chain.table.has_counts, chain.normalised)
    words, chances = candidates(
        levels, find_contexts(levels, history), _bans(chain, request.avoid), style
    )
    order, tokens = np.lexsort((words, -chances)), chain.vocabulary.tokens
    return [
        Prediction(tokens[w], p)
        for w, p in zip(words[order].tolist(), chances[order].tolist(), strict=True)
    ]


def _bans(chain: Chain, avoid: str | Iterable[str] | None) -> Array:
    if not avoid:
        return chain.bans
    bans = chain.bans.copy()
    for word in [avoid] if isinstance(avoid, str) else avoid:
        if not isinstance(word, str):
            raise InputTypeError(f"avoid must hold strings, not {word!r}")
        bans[chain.vocabulary.ids({word, word.lower(), word.capitalize(), word.upper()})] = BANNED
    return bans


class _Writer:
    def __init__(self, chooser: Chooser, prompt: Prompt) -> None:
        self.chooser, self.chain, self.request, self.prompt = (
            chooser,
            chooser.chain,
            chooser.request,
            prompt,
        )

    def texts(self, count: int) -> list[str]:
        request, prompt = self.request, self.prompt
        most = request.words or request.max_words
        if most is not None and prompt.words > most:
            raise GenerationError(
                f"the prompt has {prompt.words} words, more than the {most} allowed"
            )
        if request.max_chars is not None and len(prompt.text) >= request.max_chars:
            raise GenerationError(
                f"the prompt leaves no room within max_chars ({request.max_chars})"
            )
        if request.words:
            return [self._exactly(request.words) for _ in range(count)]
        if not self.chain.endless:
            texts = self._sentences(count)
            if texts is not None:
                return texts
            if not self._may_cut():
                raise GenerationError(
                    f"found no sentence that {self._demands()}; loosen the limits"
                )
        words = max(
            prompt.words + DEFAULT_WORDS * (not prompt.words < DEFAULT_WORDS), DEFAULT_WORDS
        )
        words = min(max(words * (request.sentences or 1), request.min_words or 0), most or 2**62)
        return [self._at_most(words) for _ in range(count)]

    def _may_cut(self) -> bool:
        """With no sentence in reach: stop in mid-sentence, unless limits are to blame."""
        request = self.request
        if self.chain.rules.split == "none":
            return True
        if request.min_words or request.max_words or request.max_chars or request.avoid:
            return False
        warn("the text went round in circles without ending, so it is cut short")
        return True

    def _demands(self) -> str:
        names = ("min_words", "max_words", "max_chars", "avoid")
        given = {name: getattr(self.request, name) for name in names}
        return "meets " + ", ".join(f"{name}={value}" for name, value in given.items() if value)

    def _first(self, room: Room, count: int) -> list[Sentence] | None:
        """The prompt with its sentence finished, or with a new one if it cannot go on."""
        prompt = self.prompt
        if not prompt.opening.fresh:
            found = self.chooser.take(prompt.opening, room, count)
            if found is not None:
                return [Sentence(prompt.text + text, prompt.words + words) for text, words in found]
            if self.chooser.take(prompt.opening, Room(cut=True, max_words=1), 1):
                return None
        lead = prompt.text + self.chain.separator * (prompt.text[-1:].strip() != "")
        chars = room.max_chars and room.max_chars - (len(lead) - len(prompt.text))
        room = room._replace(min_words=max(room.min_words, 1), max_chars=chars)
        found = self.chooser.take(prompt.afterwards, room, count)
        if found is None or not lead:
            return found
        return [Sentence(lead + text, prompt.words + words) for text, words in found]

    def _room(self, so_far: Sentence, left: int) -> Room:
        """An even share of the limits, with `left` sentences to go."""
        request = self.request
        least = -(-max((request.min_words or 0) - so_far.words, 0) // left)
        most = request.max_words and max((request.max_words - so_far.words) // left, least)
        chars = request.max_chars and (request.max_chars - len(so_far.text)) // left
        return Room(least, most, chars)

    def _sentences(self, count: int) -> list[str] | None:
        wanted, separator = self.request.sentences or 1, self.chain.separator
        firsts = self._first(
            self._room(Sentence(self.prompt.text, self.prompt.words), wanted), count
        )
        if firsts is None or wanted == 1:
            return firsts and [first.text for first in firsts]  # type: ignore[return-value]
        texts = []
        for text, words in firsts:
            for left in range(wanted - 1, 0, -1):
                text += separator
                room = self._room(Sentence(text, words), left)
                found = self.chooser.take(
                    self.chain.fresh, room._replace(min_words=room.min_words or 1), 1
                )
                if found is None:
                    return None
                text, words = text + found[0].text, words + found[0].words
            texts.append(text)
        return texts

    def _run_on(self, total: int) -> str:
        """Exactly `total` words, across sentence ends."""
        if total == self.prompt.words:
            return self.prompt.text
        found = self._first(Room(0, total - self.prompt.words, cut=True), 1)
        pieces, words = [], 0
        while found is not None:
            pieces.append(found[0].text)
            words += found[0].words
            if words >= total:
                return self.chain.separator.join(pieces)
            found = self.chooser.take(self.chain.fresh, Room(1, total - words, cut=True), 1)
        raise GenerationError("the model has nothing to write: every word is unknown or avoided")

    def _exactly(self, words: int) -> str:
        for _ in range(200):
            text = self._run_on(words)
            if len(text) <= (self.request.max_chars or len(text)):
                return text
        raise GenerationError(f"found no {words} words within max_chars ({self.request.max_chars})")

    def _at_most(self, words: int) -> str:
        """As many of `words` as `max_chars` has room for."""
        limit, least = (
            self.request.max_chars,
            max(self.request.min_words or 0, self.prompt.words + 1),
        )
        while words > least:
            text = self._run_on(words)
            if limit is None or len(text) <= limit:
                return text
            words = max(min(words - 1, words * limit // len(text)), least)
        return self._exactly(words)
