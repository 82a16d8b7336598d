"""Greetings, thanks and farewells, returned as someone in the text says them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from nextgram.errors import GenerationError
from nextgram.languages.english.chat import COURTESIES
from nextgram.model.model import Model
from nextgram.text.casefold import fold
from nextgram.text.vocabulary import UNK

_DRAFTS, _MOST_WORDS = 12, 6
# A phrase that begins a sentence or a speech, up to the end of that; and its stop, if it has one.
_SPEECH = r"""(?i)(?:^|["'«])({}(?:[,;]? [^"»]*?)?)(?:([?!]|\.(?! \w))|[,;]?["'»](?!\w)|$)"""


def fitting_phrases(message: str) -> tuple[str, ...]:
    """What may be said in return, if the message is a courtesy."""
    return next((back for asked, back in COURTESIES.items() if asked.search(fold(message))), ())


def speeches(model: Model, phrase: str, seed: int) -> Iterator[str]:
    """Short things to say that begin with the phrase: "Good morning, madam." """
    ids = model.lexicon.likeliest_forms(model.rules.tokenizer.split(phrase.capitalize()))
    tokens = [model.vocabulary[id] for id in ids]
    if UNK in ids or model.explain(tokens)[len(ids) - 1].length < min(len(ids), model.order):
        return
    written = " ".join(tokens)
    with suppress(GenerationError):
        for text in model.generate_many(_DRAFTS, include=written, novel=False, seed=seed):
            found = re.search(_SPEECH.format(re.escape(written)), text)
            if found and len(found[1].split()) <= _MOST_WORDS:
                yield found[1] + (found[2] or "." * found[1][-1].isalnum())
