"""`Language`: all that proofreading derives from a model."""

from collections.abc import Iterator

from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.tasks.proofreading.candidates import Candidates
from nextgram.tasks.proofreading.channel import Weighed, weigh
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.proofreading.parameters import SMALL_MODEL
from nextgram.tasks.proofreading.passage import Excerpt, read_passages
from nextgram.tasks.words import check_text, need_words


class Language:
    def __init__(self, model: Model | PathLike) -> None:
        model = need_words(model, "proofreading")
        self.lexicon, self.fluency = model.lexicon, Fluency(model)
        self.candidates = Candidates(self.lexicon)
        self.tokens = round(self.lexicon.counts.sum())
        self.is_small = self.tokens < SMALL_MODEL

    def passages(self, text: str, accepted: frozenset[str] = frozenset()) -> Iterator[Excerpt]:
        check_text(text, None)
        for passage in read_passages(text, self.candidates, accepted):
            checkpoint()
            yield passage

    def weigh(self, passage: Excerpt) -> Weighed:
        """The passage must have candidates."""
        return weigh(passage, self.fluency)
