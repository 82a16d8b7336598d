"""What the tasks that deal in whole words ask of a model and of their input."""

from collections.abc import Sequence

from nextgram.errors import InputError, InputTypeError, tokens_of
from nextgram.files import PathLike
from nextgram.languages.english.names import with_capitals
from nextgram.model.load import as_model
from nextgram.model.model import Model

MAX_TEXT = 100_000
"""Characters in one message, or in a text with blanks."""
_WORD_TOKENIZERS = ("words", "whitespace", "sequences")


def need_words(model: Model | PathLike, task: str, *others: str) -> Model:
    """The model, loaded if need be. Its tokens must be words, or its tokenizer one of `others`."""
    model = as_model(model)
    name = model.rules.tokenizer.name
    if name not in _WORD_TOKENIZERS + others:
        raise InputError(
            f"{task} needs a model of whole words, but this one has the {name} tokenizer; "
            "train it with the words tokenizer"
        )
    return model


def as_text(model: Model, text: str | Sequence[str], longest: int | None = MAX_TEXT) -> str:
    """A list of tokens is written out, with a space to show that the last one is whole."""
    text = text if isinstance(text, str) else model.detokenize(tokens_of(text)) + " "
    check_text(text, longest)
    return text


def in_context(model: Model, before: str, word: str, after: str = "") -> str:
    """The word with any capital that it owes to its neighbours, if the model cannot know that."""
    if not model.rules.tokenizer.truecases:
        return word
    return with_capitals(f"{before} {word} {after}")[len(before) + 1 :][: len(word)]


def check_text(text: object, longest: int | None = MAX_TEXT) -> None:
    if not isinstance(text, str):
        raise InputTypeError(f"text must be a string, not {type(text).__name__}")
    if longest is not None and len(text) > longest:
        raise InputError(f"the text has {len(text):,} characters; the limit is {longest:,}")
