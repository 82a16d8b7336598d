"""`Language`: all that proofreading derives from a model."""

from nextgram.errors import InputError, InputTypeError
from nextgram.model.model import Model
from nextgram.tasks.proofreading.candidates import Proposals
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.proofreading.lexicon import Lexicon


class Language:
    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise InputTypeError(f"model must come from nextgram.train or load, not {model!r:.40}")
        tokenizer = model.rules.tokenizer.name
        if tokenizer not in ("words", "whitespace", "sequences"):
            raise InputError(
                f"proofreading needs a model of words, and this one has {tokenizer} tokens; "
                "train it with the default tokenizer"
            )
        self.lexicon = Lexicon(model)
        self.fluency = Fluency(model, self.lexicon)
        self.proposals = Proposals(self.lexicon, self.fluency)
