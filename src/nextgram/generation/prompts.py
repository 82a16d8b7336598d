"""Reading a prompt: what it leaves to be continued, and how long it is."""

from dataclasses import dataclass, replace

import numpy as np

from nextgram.generation.chain import Chain, Opening
from nextgram.text import quotes
from nextgram.text.encoded import Runs
from nextgram.text.traits import JOINS_LEFT, JOINS_RIGHT, WORD, count_words
from nextgram.text.vocabulary import UNK, Vocabulary


@dataclass(frozen=True)
class Prompt:
    text: str
    words: int
    opening: Opening
    """For going on with its last sentence, or after it if that has ended."""
    afterwards: Opening
    """For a new sentence, should the model know no way to go on."""


def read_prompt(chain: Chain, text: str) -> Prompt:
    if text == "":
        return Prompt(text, 0, chain.fresh, chain.fresh)
    rules = chain.rules
    tokens = [token for sentence in rules.locate(text) for token in sentence]
    runs = Runs.of([[token.text for token in tokens]])
    traits = rules.tokenizer.traits(runs.vocabulary)[runs.ids]
    words = count_words(traits | np.uint8(WORD * (not chain.lexicon.parts_words)))

    marked = quotes.mark_openings(text + "x")
    opens = [marked[token.start] in quotes.OPENING for token in tokens]
    if opens and tokens[-1].text in quotes.STRAIGHT:
        traits[-1] = JOINS_RIGHT if opens[-1] else JOINS_LEFT
    still_open = chain.marks.still_open(chain.vocabulary.ids(token.text for token in tokens), opens)
    afterwards = replace(chain.fresh, still_open=still_open)
    if not rules.open_sentence(text + " "):
        return Prompt(text, words, afterwards, afterwards)
    ids = [_id_in_any_case(chain.vocabulary, token) for token in rules.open_sentence(text)]
    history = np.array([*chain.fresh.history, *ids], np.int32)
    return Prompt(
        text, words, Opening(history, still_open, int(traits[-1]), text[-1].isspace()), afterwards
    )


def _id_in_any_case(vocabulary: Vocabulary, token: str) -> int:
    forms = (token, token.lower(), token.capitalize(), token.upper())
    return next(filter(None, map(vocabulary.id, forms)), UNK)
