import warnings
from pathlib import Path
from typing import NamedTuple

import pytest

from nextgram.sources import Sources


class Read(NamedTuple):
    blocks: list
    notes: str
    skipped: list[str]

    @property
    def texts(self):
        return [text for block in self.blocks for text in block.texts]

    @property
    def paragraphs(self):
        return [one.strip() for one in "\n\n".join(self.texts).split("\n\n") if one.strip()]

    @property
    def headings(self):
        lines = "".join(self.texts).split("\n")
        return [(lines[line - 1], level) for line, level in self.blocks[0].headings]

    def column(self, name):
        return [value for block in self.blocks for value in block.metadata[name]]


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Reads a name with its content, or what is there already, and collects the notes."""
    folder = tmp_path_factory.mktemp("sources")

    def load_file(name=None, content=None, **options):
        if content is not None:
            name = Path(folder, name)
            name.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            sources = Sources([name] if name else [], **options)
            blocks = list(sources)
        notes = "\n".join(str(one.message) for one in caught)
        return Read(blocks, notes.replace(f"{folder}/", ""), sources.skipped)

    return load_file
