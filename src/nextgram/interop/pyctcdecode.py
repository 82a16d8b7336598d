"""Speech decoding with pyctcdecode, with no `kenlm` installed."""

import json
import os
from bisect import bisect_left
from collections.abc import Collection
from math import log
from pathlib import Path
from typing import Any

from nextgram.errors import InputError, require
from nextgram.files import PathLike, write_atomically
from nextgram.interop import kenlm
from nextgram.model.model import Model
from nextgram.text.vocabulary import MARKERS

_decoding = require("pyctcdecode", "speech decoding")
_Base: Any = _decoding.language_model.AbstractLanguageModel
_USUAL_LETTERS = 6
_PARAMETERS = ("alpha", "beta", "unk_score_offset", "score_boundary")
_MODEL_FILE, _SETTINGS_FILE = "model.ngram", "settings.json"


class LanguageModel(_Base):  # type: ignore[misc]
    """Scores as pyctcdecode's own `LanguageModel` does.

    model: a model, or the path of a model file or an ARPA file.
    unigrams: the words that may be decoded without a penalty; by default, all of the model's.
    alpha, beta: the weight of the language model, and the bonus for each word.
    unk_score_offset: added to the log10 of an unknown word.
    score_boundary: whether an utterance begins with `<s>` and ends with `</s>`.
    """

    def __init__(
        self,
        model: Model | kenlm.Model | PathLike,
        unigrams: Collection[str] | None = None,
        alpha: float = 0.5,
        beta: float = 1.5,
        unk_score_offset: float = -10.0,
        score_boundary: bool = True,
    ) -> None:
        self._model = model if isinstance(model, kenlm.Model) else kenlm.Model(model)
        self._known = frozenset(self._model.model.vocabulary) - {MARKERS[0]}
        listed = self._known if unigrams is None else self._known.intersection(unigrams)
        self._known = listed or self._known
        self.unigrams = sorted(listed)
        self.alpha, self.beta = alpha, beta
        self.unk_score_offset, self.score_boundary = unk_score_offset, score_boundary

    @property
    def order(self) -> int:
        return self._model.order

    def get_start_state(self) -> kenlm.State:
        state = kenlm.State()
        if self.score_boundary:
            self._model.BeginSentenceWrite(state)
        return state

    def score(
        self, prev_state: kenlm.State, word: str, is_last_word: bool = False
    ) -> tuple[float, kenlm.State]:
        """The word's weighted natural logarithm, and the state after it but before any `</s>`."""
        state = kenlm.State()
        log10 = self._model.BaseScore(prev_state, word, state)
        if word not in self._known:
            log10 += self.unk_score_offset
        if is_last_word and self.score_boundary and self._model.model.boundaries:
            log10 += self._model.BaseScore(state, "</s>", kenlm.State())
        return self.alpha * log10 * log(10) + self.beta, state

    def score_partial_token(self, partial_token: str) -> float:
        """0 for the beginning of a known word; otherwise a penalty that grows with its length."""
        at = bisect_left(self.unigrams, partial_token)
        if at < len(self.unigrams) and self.unigrams[at].startswith(partial_token):
            return 0.0
        return self.unk_score_offset * max(1, len(partial_token) / _USUAL_LETTERS)

    def reset_params(self, **params: Any) -> None:
        """Change any of alpha, beta, unk_score_offset and score_boundary. None changes nothing."""
        for name, value in params.items():
            if name not in _PARAMETERS:
                raise InputError(f"there is no parameter {name}; there are {_PARAMETERS}")
            if value is not None:
                setattr(self, name, value)

    def save_to_dir(self, filepath: PathLike) -> None:
        self._model.model.save(os.path.join(filepath, _MODEL_FILE))
        settings = {name: getattr(self, name) for name in (*_PARAMETERS, "unigrams")}
        with write_atomically(os.path.join(filepath, _SETTINGS_FILE)) as file:
            file.write(json.dumps(settings).encode())

    @classmethod
    def load_from_dir(cls, filepath: PathLike) -> "LanguageModel":
        model = kenlm.Model(Path(filepath, _MODEL_FILE))
        return cls(model, **json.loads(Path(filepath, _SETTINGS_FILE).read_bytes()))


def build_ctcdecoder(
    labels: list[str],
    kenlm_model_path: Model | PathLike | None = None,
    unigrams: Collection[str] | None = None,
    alpha: float = 0.5,
    beta: float = 1.5,
    unk_score_offset: float = -10.0,
    lm_score_boundary: bool = True,
) -> Any:
    """pyctcdecode's function of this name, for an ARPA file, a model file or a model."""
    settings = unigrams, alpha, beta, unk_score_offset, lm_score_boundary
    model = None if kenlm_model_path is None else LanguageModel(kenlm_model_path, *settings)
    return _decoding.BeamSearchDecoderCTC(_decoding.Alphabet.build_alphabet(labels), model)
