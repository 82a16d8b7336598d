"""Whatever holds the text → Documents.

paths → finding → streams → formats ─┬→ decoding ─┬→ (pages) → gutenberg ─┬→ Documents
                                     │            └→ delimited, records ──┤
                                     └→ parquet ──────────────────────────┘
"""

from nextgram.sources.columns import choose_column
from nextgram.sources.reader import Sources
from nextgram.sources.streams import open_bytes

__all__ = ["Sources", "choose_column", "open_bytes"]
