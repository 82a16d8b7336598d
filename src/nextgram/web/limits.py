"""What one request may ask for, and how the server says no."""

from nextgram.errors import InputError

MB = 1_000_000

BODY_BYTES = 4 * MB
UPLOAD_BYTES = 32 * MB
"""The body of a request that brings text to train on."""
BODIES_BYTES = 256 * MB
"""All the bodies that are held at one time."""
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
ROWS = 100_000
"""Of a list that may be wanted whole."""
WORDS = 10_000
"""Written for one request."""
POINTS = 20_000
PRESSES = 1_000
TURNS, RECALLED = 2_000, 200
"""The exchanges that a request may bring; and the latest ones, which a session always keeps."""
LEARNED = 50_000
"""Characters that one session may learn from."""

MEMORY = 1_000 * MB
IDLE_SECONDS = 2 * 3600
RESTING_SECONDS = 600
"""A text or session that has lain idle for this long gives way, if its room is needed."""

SECONDS, BUILDING = 10, 30
"""A request's time; and how many times as long it may take to train or index."""
SLOW, SLOW_SECONDS = 4, 2
"""How many requests of one client may run for longer than this."""
STALL_SECONDS, SLOWEST = 10, 20_000
"""How long a client may send or take nothing; and the fewest bytes a second that it must send."""
THREADS, SHARE = 128, 32
"""How many requests are worked on at a time, and how many of them for one client."""
AT_ONCE, WAITING = 2, 48
"""How many models are trained at a time, and how many requests may wait for such work."""
POLL_SECONDS = 0.05


class Refusal(InputError):
    """A user's mistake that has an HTTP status of its own; any other is a 422."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
