"""Spacing for the dashes of Spanish dialogue: -Voy -dijo Sancho-, señor."""

import numpy as np

from nextgram.arrays import Array
from nextgram.text.traits import JOINS_LEFT, JOINS_RIGHT
from nextgram.text.vocabulary import EOS


def face_dashes(ids: Array, traits: Array, dash: int) -> Array:
    """`traits`, where a dash that opens a speech or an aside joins right and its partner left."""
    traits = traits.copy()
    sentences = np.cumsum(ids == EOS)
    open_in = -1  # The sentence that has an aside under way.
    for at in np.flatnonzero(ids == dash).tolist():
        if at == 0 or ids[at - 1] == EOS:
            traits[at] = JOINS_RIGHT
        elif open_in == sentences[at] or traits[at + 1] & JOINS_LEFT or ids[at + 1] == EOS:
            traits[at], open_in = JOINS_LEFT, -1
        else:
            traits[at], open_in = JOINS_RIGHT, sentences[at]
    return traits
