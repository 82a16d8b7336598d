"""What one request may ask for, and how the server says no."""

from nextgram.errors import InputError

MB = 1_000_000

BODY_BYTES = 4 * MB
UPLOAD_BYTES = 32 * MB
"""The body of a request that brings text to train on."""
UPLOADS_BYTES = 256 * MB
"""All such bodies that are being handled."""
CORPUS_BYTES = 20 * MB
"""The text of one, once it is unpacked."""
FILES = 200
TOKEN_BYTES = 5_000

TEXT = 100_000
"""Characters to predict from, score or check."""
PHRASE = 1_000
"""Characters in a prompt, a message or a query."""
BATCH = 10_000
ORDER = 12
K = 1_000
WORDS = 10_000
"""Written for one request."""
POINTS = 20_000
PRESSES = 1_000
LEARNED = 50_000
"""Characters that one session may learn from."""

MEMORY = 1_000 * MB
IDLE_SECONDS = 2 * 3600
AT_ONCE, WAITING = 2, 60
"""How many models are trained at a time, and how many requests may wait for such work."""


class Refusal(InputError):
    """A user's mistake that has an HTTP status of its own; any other is a 422."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
