"""The comment line that opens our exports, for the settings that ARPA has no place for."""

import base64
import json
import re
import zlib
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from nextgram.backoff.contents import Origin
from nextgram.files import ARPA_OPENING
from nextgram.storage import expect
from nextgram.text.rules import TextRules
from nextgram.text.sentences import Splitter
from nextgram.text.tokenizers import expect_definition
from nextgram.text.vocabulary import Vocabulary

OPENING = ARPA_OPENING
ZERO = -99.0  # ARPA's customary stand-in for the logarithm of 0.
_MAX_DEFINITION_BYTES = 1 << 27
_ORIGIN_FIELDS = ("smoothing", "k", "boundaries", "pruned", "documents", "sentences", "tokens")
_SPACE = re.compile(rb"[\t\n\r ]")
_TO_ESCAPE = re.compile(r"[\t\n\r ]|%(?=[0-9A-Fa-f]{2})")


def plain_rules() -> TextRules:
    """How other toolkits read text."""
    return TextRules("whitespace", False, "lines")


@dataclass(frozen=True)
class Header:
    rules: TextRules = field(default_factory=plain_rules)
    origin: Origin = field(default_factory=Origin)
    escaped: bool = False
    """White space in tokens is percent-encoded."""
    unigram: bool = False
    """The file has an empty section of bigrams only because KenLM needs one."""

    @property
    def has_zeros(self) -> bool:
        return self.origin.smoothing == "mle" or not self.origin.boundaries

    def line(self) -> bytes:
        """Empty if the file would load the same without it."""
        special = self.escaped or self.unigram or self.has_zeros
        special |= self.origin.smoothing == "stupid-backoff"
        if not special and self.rules.settings == plain_rules().settings:
            return b""
        settings: dict[str, Any] = {
            **self.rules.settings,
            **{name: getattr(self.origin, name) for name in _ORIGIN_FIELDS},
            "escaped": self.escaped,
            "unigram": self.unigram,
        }
        if self.rules.splitter.version > 1:
            settings["abbreviations"] = self.rules.splitter.abbreviations
        if definition := self.rules.tokenizer.definition():
            settings["definition"] = base64.b64encode(zlib.compress(definition)).decode()
        return OPENING[:-1] + json.dumps(settings).encode() + b"\n"

    @classmethod
    def of(cls, line: bytes) -> "Header":
        """Call it under `storage.checking`."""
        try:
            settings = json.loads(line[len(OPENING) - 1 :])
            packed = base64.b64decode(settings.get("definition", ""))
            definition = zlib.decompressobj().decompress(packed, _MAX_DEFINITION_BYTES)
        except (ValueError, RecursionError, zlib.error) as error:
            raise ValueError(f"its `# nextgram` line cannot be read ({error})") from error
        origin = Origin(**{name: settings[name] for name in _ORIGIN_FIELDS})
        origin.check()
        expect(isinstance(settings["tokenizer"], str), "its tokenizer has no name")
        expect_definition(settings["tokenizer"], definition)
        listed = settings.get("abbreviations")
        splitter = Splitter(version=1) if listed is None else Splitter.of([*listed])
        rules = TextRules(
            settings["tokenizer"], settings["lowercase"], settings["split"], definition, splitter
        )
        return cls(rules, origin, bool(settings["escaped"]), bool(settings["unigram"]))


def has_spaces(vocabulary: Vocabulary) -> bool:
    return bool(_SPACE.search(vocabulary.to_bytes()))


def escape(vocabulary: Vocabulary) -> Vocabulary:
    """
    >>> list(escape(Vocabulary.of(["New York", "5%", "%20"])))
    ['New%20York', '5%', '%2520']
    """
    text = _TO_ESCAPE.sub(lambda match: f"%{ord(match[0]):02X}", vocabulary.to_bytes().decode())
    return Vocabulary.from_bytes(text.encode())


def unescape(vocabulary: Vocabulary) -> Vocabulary:
    return Vocabulary.of(map(unquote, vocabulary))
