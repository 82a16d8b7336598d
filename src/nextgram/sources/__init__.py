"""Whatever holds the text → Documents, with a Ledger of all that is not read.

discover → streams → formats ─┬→ plain text ─────────────────────────────┬→ gutenberg ─┐
              ↑               ├→ html, markdown, books → Prose ──────────┘             ├→ Documents
              └── archives ←──┼→ csv, json (exports), parquet ─┬→ Table → where ───────┘
                              └→ whatsapp, subtitles, conllu ──┘
"""

from nextgram.sources.formats import ReadAs
from nextgram.sources.reader import Reading, Sources
from nextgram.sources.streams import open_bytes
from nextgram.sources.where import Where
from nextgram.sources.word_list import read_words

__all__ = ["ReadAs", "Reading", "Sources", "Where", "open_bytes", "read_words"]
