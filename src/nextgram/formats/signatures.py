"""Knowing ARPA, and the formats that get mistaken for it, by a file's first bytes."""

import codecs

from nextgram.errors import ModelFileError, option
from nextgram.formats.arpa.header import OPENING
from nextgram.formats.binary.reader import is_binary
from nextgram.sources.formats import is_arpa

_FROM_ARPA = "load the ARPA file that it was built from"
_FOREIGN = {
    b"SRILM_BINARY_NGRAM": f"an SRILM binary; {_FROM_ARPA}",
    b"iARPA": "in IRSTLM's intermediate iARPA format; run `compile-lm --text=yes` on it first",
    b"qARPA": "in IRSTLM's quantised qARPA format; load the ARPA file that it was built from",
}


def is_language_model(head: bytes) -> bool:
    """Whether a file that begins so is ARPA, or a binary that `refuse_foreign` can name."""
    return head.startswith((OPENING, *_FOREIGN)) or is_arpa(head) or is_binary(head)


def refuse_foreign(head: bytes, name: str, encoding: str | None) -> None:
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            raise ModelFileError(f"{name}, line 1: this file is {kind}")
    if encoding is None and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ModelFileError(
            f"{name}, line 1: this is not UTF-8; pass {option('encoding', 'utf-16')}"
        )
