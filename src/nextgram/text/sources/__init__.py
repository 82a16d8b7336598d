"""Whatever holds the text → Documents.

paths → finding → streams → formats ─┬→ decoding ─┬→ (pages) → gutenberg ─┬→ Documents
                                     │            └→ delimited, records ──┤
                                     └→ parquet ──────────────────────────┘
"""

from nextgram.text.sources.columns import choose_column
from nextgram.text.sources.reader import Sources
from nextgram.text.sources.streams import open_bytes

__all__ = ["Sources", "choose_column", "open_bytes"]
