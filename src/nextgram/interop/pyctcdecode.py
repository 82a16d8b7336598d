"""`CTCDecoder` under pyctcdecode's names and with its folders, which transformers uses."""

import filecmp
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection, Iterable
from copy import copy
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TypeAlias

from nextgram.compression import split_name
from nextgram.errors import InputError, ModelFileError, file_errors, require
from nextgram.files import PathLike, write_atomically, write_output
from nextgram.interop import kenlm
from nextgram.model.model import Model
from nextgram.runtime.threads import Result, in_order, thread_count
from nextgram.storage import checking, kind_of
from nextgram.tasks.ctc import CTCDecoder
from nextgram.tasks.ctc.alphabet import BLANK_LABEL, UNKNOWN, UNKNOWN_LABEL, Alphabet
from nextgram.text.vocabulary import MARKERS

Beam: TypeAlias = tuple[str, None, list[tuple[str, tuple[int, int]]], float, float]
"""The text, no state, each word with its frames, the acoustic score and the whole score."""

_WEIGHTS = ("alpha", "beta", "unk_score_offset", "score_boundary")
_WEIGHTS_FILE, _UNIGRAMS_FILE = "attrs.json", "unigrams.txt"
_FIRST_RELEASE_FILE = "settings.json"  # It held both.


class BeamSearchDecoderCTC:
    """Made by `build_ctcdecoder` or `load_from_dir`. `decoder` is the `CTCDecoder` in it."""

    _ALPHABET_SERIALIZED_FILENAME = "alphabet.json"
    _LANGUAGE_MODEL_SERIALIZED_DIRECTORY = "language_model"
    _model_key = "model"

    def __init__(self, decoder: CTCDecoder, model_path: PathLike | None = None) -> None:
        self.decoder = decoder
        self._model_path = None if model_path is None else Path(model_path).absolute()
        self._loaded_from: Path | None = None
        self.model_container = {self._model_key: decoder}
        self._alphabet = SimpleNamespace(
            labels=_usual_labels(decoder.alphabet), is_bpe=decoder.alphabet.has_pieces
        )

    def reset_params(
        self,
        alpha: float | None = None,
        beta: float | None = None,
        unk_score_offset: float | None = None,
        lm_score_boundary: bool | None = None,
    ) -> None:
        """None changes nothing."""
        values = alpha, beta, unk_score_offset, lm_score_boundary
        for name, value in zip(_WEIGHTS, values, strict=True):
            if value is not None:
                setattr(self.decoder, name, value)

    def decode_beams(
        self,
        logits: Any,
        beam_width: int = 100,
        beam_prune_logp: float = -10.0,
        token_min_logp: float = -5.0,
        prune_history: bool = False,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = 10.0,
    ) -> list[Beam]:
        """Best first. `prune_history` only saved time, and does nothing here."""
        found = self._pruning(beam_prune_logp, token_min_logp).nbest(
            logits,
            beam_width,
            beam_width=beam_width,
            hotwords=hotwords,
            hotword_weight=hotword_weight,
        )
        return [
            (text, None, [(word, (start, end)) for word, start, end in words], acoustic, score)
            for text, score, acoustic, _, words in found
        ]

    def decode(
        self,
        logits: Any,
        beam_width: int = 100,
        beam_prune_logp: float = -10.0,
        token_min_logp: float = -5.0,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = 10.0,
    ) -> str:
        return self._pruning(beam_prune_logp, token_min_logp).decode(
            logits, beam_width=beam_width, hotwords=hotwords, hotword_weight=hotword_weight
        )

    def decode_batch(
        self, pool: object, logits_list: Iterable[Any], *options: Any, **keywords: Any
    ) -> list[str]:
        """`decode` for each. Threads do the work, so `pool` may be None."""
        return _for_each(self.decode, logits_list, options, keywords)

    def decode_beams_batch(
        self, pool: object, logits_list: Iterable[Any], *options: Any, **keywords: Any
    ) -> list[list[tuple[Any, ...]]]:
        """`decode_beams` for each, without the state."""
        found = _for_each(self.decode_beams, logits_list, options, keywords)
        return [[(beam[0], *beam[2:]) for beam in beams] for beams in found]

    def cleanup(self) -> None:
        """Nothing is held outside this object."""

    def _pruning(self, beam_prune_logp: float, token_min_logp: float) -> CTCDecoder:
        decoder = copy(self.decoder)  # So that threads may use different thresholds.
        decoder.beam_prune_logp, decoder.token_min_logp = beam_prune_logp, token_min_logp
        return decoder

    def save_to_dir(self, filepath: PathLike) -> None:
        """As pyctcdecode saves it. The folder that it was loaded from may be brought up to date."""
        root, decoder = Path(filepath), self.decoder
        folder = root / self._LANGUAGE_MODEL_SERIALIZED_DIRECTORY
        with file_errors("write", root):
            (root if decoder.model is None else folder).mkdir(parents=True, exist_ok=True)
        texts = {root / self._ALPHABET_SERIALIZED_FILENAME: json.dumps(vars(self._alphabet))}
        if decoder.model is not None:
            self._save_model(decoder.model, folder)
            words, vocabulary = decoder.unigrams, decoder.model.vocabulary
            if words is None:
                words = vocabulary.tokens[len(MARKERS) :] if vocabulary.listed else []
            texts[folder / _UNIGRAMS_FILE] = "".join(f"{word}\n" for word in sorted(words))
            weights = {name: float(getattr(decoder, name)) for name in _WEIGHTS}
            weights["score_boundary"] = bool(weights["score_boundary"])
            texts[folder / _WEIGHTS_FILE] = json.dumps(weights)
        is_own = self._loaded_from == root.resolve()
        for path, text in texts.items():
            with write_atomically(path) if is_own else write_output(path, "decoder") as file:
                file.write(text.encode())

    def _save_model(self, model: Model, folder: Path) -> None:
        """In a form that KenLM reads too: a copy of its own file, or else ARPA."""
        source, present = self._model_path, _model_files(folder)
        if (
            source
            and source.is_file()
            and len(present) == 1
            and filecmp.cmp(source, present[0], False)
        ):
            return None
        is_copied = (
            source and source.is_file() and not kind_of(source) and not split_name(source)[1]
        )
        target = folder / (source.name if source and is_copied else "model.arpa")
        if others := [path for path in present if path != target]:
            raise InputError(f"{folder} has another model, {others[0].name}; choose another folder")
        if not (source and is_copied):
            return model.save(target)
        with open(source, "rb") as original, write_output(target, "decoder") as file:
            return shutil.copyfileobj(original, file)

    @classmethod
    def load_from_dir(
        cls, filepath: PathLike, unigram_encoding: str | None = None
    ) -> "BeamSearchDecoderCTC":
        """From `alphabet.json`, and from `language_model/` if it is there."""
        root = Path(filepath)
        folder = root / cls._LANGUAGE_MODEL_SERIALIZED_DIRECTORY
        path, options = None, {}
        with file_errors("read the decoder in", root), checking(root):
            labels = json.loads((root / cls._ALPHABET_SERIALIZED_FILENAME).read_bytes())["labels"]
            if (folder / _WEIGHTS_FILE).exists():
                saved = json.loads((folder / _WEIGHTS_FILE).read_bytes())
                listed = (folder / _UNIGRAMS_FILE).read_text(unigram_encoding or "utf-8")
                saved["unigrams"] = listed.split()
            elif folder.exists():
                saved = json.loads((folder / _FIRST_RELEASE_FILE).read_bytes())
            if folder.exists():
                options = {name: saved[name] for name in _WEIGHTS}
                options["unigrams"] = saved["unigrams"] or None
                if len(paths := _model_files(folder)) != 1:
                    raise ModelFileError(f"{folder} should hold one model, but has {len(paths)}")
                path = paths[0]
        loaded = cls(CTCDecoder(labels, path, **options), path)
        loaded._loaded_from = root.resolve()
        return loaded

    @classmethod
    def load_from_hf_hub(cls, model_id: str, **options: Any) -> "BeamSearchDecoderCTC":
        """`options` are those of `huggingface_hub.snapshot_download`."""
        hub = require("huggingface_hub", "a decoder from the Hub", "huggingface-hub")
        wanted = [
            cls._ALPHABET_SERIALIZED_FILENAME,
            f"{cls._LANGUAGE_MODEL_SERIALIZED_DIRECTORY}/*",
        ]
        for name in _WEIGHTS:  # transformers passes these on, and then sets them itself.
            options.pop(name, None)
        return cls.load_from_dir(
            hub.snapshot_download(model_id, **{"allow_patterns": wanted} | options)
        )


def build_ctcdecoder(
    labels: list[str],
    kenlm_model_path: Model | PathLike | None = None,
    unigrams: Collection[str] | None = None,
    alpha: float = 0.5,
    beta: float = 1.5,
    unk_score_offset: float = -10.0,
    lm_score_boundary: bool = True,
) -> BeamSearchDecoderCTC:
    """pyctcdecode's function of this name, for any model or file that `nextgram.load` takes."""
    model = (
        kenlm_model_path.model if isinstance(kenlm_model_path, kenlm.Model) else kenlm_model_path
    )
    decoder = CTCDecoder(
        labels,
        model,
        alpha=alpha,
        beta=beta,
        unigrams=None if model is None or unigrams is None or not len(unigrams) else unigrams,
        unk_score_offset=unk_score_offset,
        score_boundary=lm_score_boundary,
    )
    return BeamSearchDecoderCTC(decoder, model if isinstance(model, str | os.PathLike) else None)


def install() -> None:
    """From now on `import pyctcdecode` and `import kenlm` give ours, in transformers too."""
    kenlm.install()
    members: dict[str, dict[str, object]] = {
        "": {"BeamSearchDecoderCTC": BeamSearchDecoderCTC, "build_ctcdecoder": build_ctcdecoder},
        ".alphabet": {
            "BLANK_TOKEN_PTN": re.compile(f"{BLANK_LABEL.pattern}$"),
            "UNK_TOKEN_PTN": re.compile(f"{UNKNOWN_LABEL.pattern}$"),
            "UNK_TOKEN": UNKNOWN,
        },
        ".constants": {
            "DEFAULT_BEAM_WIDTH": 100,
            "DEFAULT_HOTWORD_WEIGHT": 10.0,
            "DEFAULT_MIN_TOKEN_LOGP": -5.0,
            "DEFAULT_PRUNE_LOGP": -10.0,
        },
    }
    members[".decoder"] = members[""]
    for suffix, names in members.items():
        module = sys.modules[f"pyctcdecode{suffix}"] = ModuleType(f"pyctcdecode{suffix}", __doc__)
        vars(module).update(names, __spec__=ModuleSpec(module.__name__, None), __path__=[])
        if suffix:
            setattr(sys.modules["pyctcdecode"], suffix[1:], module)


def load_processor(name: PathLike) -> Any:
    """A `Wav2Vec2ProcessorWithLM` from a folder or the Hub. It calls `install`.

    It does what `from_pretrained` does, which some releases of transformers 5 have broken.
    """
    install()
    transformers = require("transformers", "a processor")
    source = os.fspath(name)
    is_local = os.path.isdir(source)
    load = BeamSearchDecoderCTC.load_from_dir if is_local else BeamSearchDecoderCTC.load_from_hf_hub
    return transformers.Wav2Vec2ProcessorWithLM(
        transformers.AutoFeatureExtractor.from_pretrained(source),
        transformers.Wav2Vec2CTCTokenizer.from_pretrained(source),
        load(source),
    )


def _usual_labels(alphabet: Alphabet) -> list[str]:
    """As pyctcdecode spells them: "" is the blank, and " " or "▁" comes before a word."""
    mark, labels = "▁" if alphabet.has_pieces else " " * (not alphabet.has_words), []
    for column, (text, opens) in enumerate(zip(alphabet.texts, alphabet.opens, strict=True)):
        if text == UNKNOWN and alphabet.has_pieces:
            labels.append(f"▁{UNKNOWN}▁")
        elif text or opens or column == alphabet.blank:
            labels.append(mark * opens + text)
        else:
            labels.append(alphabet.labels[column])
    return labels


def _model_files(folder: Path) -> list[Path]:
    others = (_WEIGHTS_FILE, _UNIGRAMS_FILE, _FIRST_RELEASE_FILE)
    paths = sorted(folder.iterdir())
    return [
        path for path in paths if path.name not in others and not path.name.startswith((".", "__"))
    ]


def _for_each(
    decode: Callable[..., Result],
    batch: Iterable[Any],
    options: tuple[Any, ...],
    keywords: dict[str, Any],
) -> list[Result]:
    return list(in_order(lambda one: decode(one, *options, **keywords), batch, thread_count(None)))
