"""`Session`: what one visitor has said and taught. It follows them from model to model."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from nextgram.web import limits
from nextgram.web.limits import Refusal

_OVERHEAD = 20  # What each text counts for beyond its characters.


class Exchange(NamedTuple):
    message: str
    reply: str
    learn: bool


@dataclass
class Session:
    learned: list[str] = field(default_factory=list)
    """The texts that its keyboard was taught."""
    exchanges: list[Exchange] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def is_blank(self) -> bool:
        return not (self.learned or self.exchanges)

    @property
    def characters(self) -> int:
        """How much it has learned from."""
        messages = (one.message for one in self.exchanges if one.learn)
        return sum(len(text) + _OVERHEAD for text in (*self.learned, *messages))

    def allow(self, text: str) -> None:
        if self.characters + len(text) + _OVERHEAD > limits.LEARNED:
            raise Refusal(
                413,
                f"a session learns at most {limits.LEARNED:,} characters; "
                "forget what it has learned, or start a new one",
            )

    def record(self, exchange: Exchange) -> None:
        """Of a long talk, the latest exchanges are kept, and all that were learned from."""
        self.exchanges.append(exchange)
        if len(self.exchanges) > 2 * limits.RECALLED:
            old, recent = self.exchanges[: -limits.RECALLED], self.exchanges[-limits.RECALLED :]
            self.exchanges = [*(one for one in old if one.learn), *recent]
