"""An acoustic model's labels: which are blank, which begin a word, and what each spells."""

import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, items_of, option, whole_number
from nextgram.text.characters import CLASSES, UNSPACED

UNKNOWN = "⁇"
BLANK_LABEL = re.compile(r"(?i)[<\[](?:pad|blank|blk|eps)[>\]]")
UNKNOWN_LABEL = re.compile(r"(?i)[<\[]unk[>\]]")
_SILENT = ("", "<s>", "</s>", "[CLS]", "[SEP]")
_WORD_MARKS = ("▁", "Ġ", " ")

LABEL = np.dtype(
    [
        ("start", np.int64),  # Its bytes in the text that `Alphabet.arrays` gives.
        ("stop", np.int64),
        ("letters", np.int64),
        ("opens", np.bool_),  # It ends any word before it.
        ("is_blank", np.bool_),
    ],
    align=True,
)


class Alphabet:
    """Characters with " " or "|" between words; pieces marked "▁", "Ġ" or "##"; or whole words.

    >>> alphabet = Alphabet(["<pad>", "▁the", "re", "<unk>"])
    >>> alphabet.texts, alphabet.opens, alphabet.blank
    (['', 'the', 're', '⁇'], [False, True, False, True], 0)
    """

    def __init__(self, labels: Iterable[str] | Mapping[str, int], blank: int | None = None) -> None:
        self.labels = _listed(labels)
        self.blank = _find_blank(self.labels) if blank is None else blank
        self.blank = whole_number("blank", self.blank, 0, len(self.labels))
        if self.blank == len(self.labels):
            self.labels.append("")
        has_suffixes = any(label.startswith("##") for label in self.labels)
        self.has_pieces = has_suffixes or any(
            label.startswith("▁") or (label.startswith(_WORD_MARKS) and len(label) > 1)
            for label in self.labels
        )
        gap = " " if " " in self.labels or self.has_pieces else "|"
        self.has_words = not self.has_pieces and gap not in self.labels
        """Nothing marks where words end, so each label is one, as in Chinese."""
        self.texts: list[str] = []
        self.opens: list[bool] = []
        for column, label in enumerate(self.labels):
            if column == self.blank or label in _SILENT or BLANK_LABEL.fullmatch(label):
                text, opens = "", False
            elif UNKNOWN_LABEL.fullmatch(label) or label == f"▁{UNKNOWN}▁":
                text, opens = UNKNOWN, self.has_pieces or self.has_words
            elif has_suffixes:
                text, opens = label.removeprefix("##"), not label.startswith("##")
            elif label == gap or (self.has_pieces and label.startswith(_WORD_MARKS)):
                text, opens = label[1:], True
            else:
                text, opens = label, self.has_words
            self.texts.append(text)
            self.opens.append(opens)
        unspaced = [CLASSES[min(ord(text[0]), 0xFFFF)] & UNSPACED for text in self.texts if text]
        self.space = (
            "" if self.has_words and 2 * np.count_nonzero(unspaced) > len(unspaced) else " "
        )

    @property
    def has_both_cases(self) -> bool:
        letters = "".join(text for text in self.texts if not re.fullmatch(r"[<\[].+[>\]]", text))
        return any(map(str.islower, letters.replace("ß", ""))) and any(map(str.isupper, letters))

    def speller(self, fold: Callable[[str], str]) -> Callable[[str], bool]:
        """A test of whether the labels have all that a folded word needs."""
        texts = set(map(fold, self.texts))
        return texts.__contains__ if self.has_words else set("".join(texts)).issuperset

    def arrays(self, fold: Callable[[str], str]) -> tuple[Array, Array]:
        """A `LABEL` for each column and one more that ends the speech; and their folded UTF-8."""
        spellings = [fold(text).encode() for text in [*self.texts, ""]]
        rows = np.zeros(len(spellings), LABEL)
        rows["stop"] = np.cumsum([len(spelling) for spelling in spellings])
        rows["start"][1:] = rows["stop"][:-1]
        rows["letters"][:-1] = [len(text) for text in self.texts]
        rows["opens"] = [*self.opens, True]
        rows["is_blank"] = (rows["letters"] == 0) & ~rows["opens"]
        return rows, np.frombuffer(bytearray().join(spellings), np.uint8)


def _listed(labels: Iterable[str] | Mapping[str, int]) -> list[str]:
    if isinstance(labels, Mapping):
        if set(labels.values()) != set(range(len(labels))):
            raise InputError(f"{option('labels')} must map to the columns 0, 1, 2 and so on")
        labels = sorted(labels, key=labels.__getitem__)
    if isinstance(labels, set | frozenset):
        raise InputTypeError(f"{option('labels')} must be a list, in the order of the columns")
    listed = list(labels if isinstance(labels, str) else items_of(option("labels"), labels))
    if not listed or not all(isinstance(label, str) for label in listed):
        raise InputTypeError(f"{option('labels')} must be strings, not {listed!r:.40}")
    if len(set(listed)) < len(listed):
        twice = next(label for label in listed if listed.count(label) > 1)
        raise InputError(f"{option('labels')} has {twice!r} twice")
    return listed


def _find_blank(labels: list[str]) -> int:
    """By its usual names. NeMo leaves it out of the labels, and gives it the last column."""
    named = [label for label in labels if BLANK_LABEL.fullmatch(label)]
    for name in ("", *named, "_"):
        if name in labels:
            return labels.index(name)
    return (
        0 if labels[0] == "-" and "|" in labels else len(labels)
    )  # The first is torchaudio's way.
