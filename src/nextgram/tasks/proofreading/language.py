"""`Language`: all that proofreading derives from a model."""

from nextgram.model.model import Model
from nextgram.tasks.proofreading.candidates import Proposals
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.words import need_words


class Language:
    def __init__(self, model: Model) -> None:
        model = need_words(model, "proofreading")
        self.lexicon = model.lexicon
        self.fluency = Fluency(model)
        self.proposals = Proposals(self.lexicon, self.fluency)
