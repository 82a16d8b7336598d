"""From words as a person types them to the ids that suit the model best."""

from collections.abc import Sequence

import numpy as np

from nextgram.errors import GenerationError, InputError
from nextgram.model.lookup import score_words
from nextgram.model.writing.chain import Chain
from nextgram.model.writing.request import Request
from nextgram.text.spellings import key_of
from nextgram.text.vocabulary import UNK

_BEAM = 3
_AS_TYPED = 1.5  # Another form must be this many powers of ten likelier than the one typed.
_IMPOSSIBLE = -12.0


def likeliest_forms(chain: Chain, tokens: Sequence[str], history: Sequence[int] = ()) -> list[int]:
    """The ids of `tokens` after `history`, each in the letter case that the model expects."""
    forms, levels = chain.forms, chain.table.levels
    beam = [(0.0, [*history])]
    for token, typed in zip(tokens, chain.vocabulary.ids(tokens), strict=True):
        options = forms.ids(key_of(token)) or [UNK]
        if len(options) == len(beam) == 1:
            beam[0][1].append(options[0])
            continue
        words = np.array(options, np.int32)
        grown = [
            (total + max(log10, _IMPOSSIBLE) + _AS_TYPED * (id == typed), ids, id)
            for total, ids in beam
            for id, log10 in zip(
                options,
                score_words(levels, np.array(ids[-len(levels) :], np.int32), words).tolist(),
                strict=True,
            )
        ]
        grown.sort(key=lambda row: -row[0])
        beam = [(total, [*ids, id]) for total, ids, id in grown[:_BEAM] if total > grown[0][0] - 2]
    return beam[0][1][len(history) :]


def phrases_to_include(chain: Chain, request: Request, prompt: str) -> dict[str, tuple[int, ...]]:
    """The ids of each phrase of `include` that neither the prompt nor a longer one has already."""
    phrases, there = {}, [_keys(chain, prompt)]
    for text in sorted(request.include, key=len, reverse=True):
        tokens, keys = chain.mid_sentence(text), _keys(chain, text)
        if not tokens:
            raise InputError(f"include has {text!r}, in which there is no token")
        if any(keys in longer for longer in there):
            continue
        tokens += chain.gap  # It keeps a spelled-out word from growing into a longer one.
        ids = likeliest_forms(chain, tokens)
        if UNK in ids:
            raise GenerationError(
                f"cannot include {text!r}: the model has never seen {tokens[ids.index(UNK)]!r}"
            )
        phrases[text] = tuple(ids)
        there.append(keys)
    return phrases


def _keys(chain: Chain, text: str) -> str:
    """A form in which one run of tokens is a substring of another that holds it."""
    if chain.spells_words and chain.parts_words:
        return "\0".join(["", *map(key_of, text.split()), ""])
    return "\0".join(["", *map(key_of, chain.rules.tokenizer.split(text)), ""])
