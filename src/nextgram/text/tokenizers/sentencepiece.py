"""A SentencePiece tokenizer: `sp:FILE`."""

from functools import cached_property
from typing import Any

from nextgram.errors import InputError, ModelFileError, file_errors, require
from nextgram.text.encoded import Runs
from nextgram.text.tokenizers.subwords import Subwords


class SentencePiece(Subwords):
    """As in `spm_encode`, text that has no piece stays as it is written, and is not `<unk>`."""

    def _fetch(self, source: str) -> bytes:
        if not source:
            raise InputError("name a file after sp:, as in sp:en.sp.model")
        with file_errors("read", source), open(source, "rb") as file:
            return file.read()

    @cached_property
    def _inner(self) -> Any:
        library = require("sentencepiece", f"the tokenizer {self.name}", '"sentencepiece>=0.2.2"')
        inner = library.SentencePieceProcessor()
        try:
            inner.load_from_serialized_proto(self._definition)
        except (RuntimeError, ValueError):
            raise ModelFileError(f"{self.name} is not a SentencePiece .model file") from None
        return inner

    def _tokens(self, text: str) -> list[str]:
        return list(self._inner.encode(text, out_type=str))

    def _spans(self, text: str) -> list[tuple[int, int]]:
        return list(self._inner.encode(text, out_type="offset_mapping")["offsets"])

    def _runs(self, texts: list[str]) -> Runs:
        return Runs.of(self._inner.encode(texts, out_type=str))

    def _decode(self, lists: list[list[str]]) -> list[str]:
        return [self._inner.decode(tokens) for tokens in lists]
