"""Whatever holds the text → Documents.

paths → finding → streams → formats ─┬→ decoding ─┬→ (pages) → gutenberg ─┬→ Documents
                                     │            └→ delimited, records ──┤
                                     └→ parquet ──────────────────────────┘
"""

from nextgram.sources.columns import choose_column
from nextgram.sources.formats import ReadAs
from nextgram.sources.reader import Sources
from nextgram.sources.streams import open_bytes
from nextgram.sources.where import Where
from nextgram.sources.word_list import read_words

__all__ = ["ReadAs", "Sources", "Where", "choose_column", "open_bytes", "read_words"]
