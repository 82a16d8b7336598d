"""Private folders, for the moments in which a visitor's text or model has to be a file."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

_folders: set[str] = set()


@contextmanager
def folder() -> Iterator[str]:
    path = tempfile.mkdtemp(prefix="nextgram-")
    _folders.add(path)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)
        _folders.discard(path)


def remove_all() -> None:
    """For a server that ends while a thread is still at work."""
    for path in tuple(_folders):
        shutil.rmtree(path, ignore_errors=True)
