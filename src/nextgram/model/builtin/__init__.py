"""`builtin:english`: built on first use from installed packages, and kept in the user's cache."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import xxhash

from nextgram import __version__
from nextgram.errors import FileError, InputError, MissingPackageError, NextgramError, warn
from nextgram.files import user_cache
from nextgram.languages.english import names
from nextgram.model.model import Model

PREFIX = "builtin:"
ENGLISH = PREFIX + "english"


def is_builtin(name: object) -> bool:
    return isinstance(name, str) and name.startswith(PREFIX) and not os.path.exists(name)


def has_english() -> bool:
    """Whether the `english` extra is installed."""
    return source_of_english() is not None


def load_builtin(name: str) -> Model:
    if name != ENGLISH:
        raise InputError(f"there is no model {name}; the built-in one is {ENGLISH}")
    source = source_of_english()
    if source is None:
        raise MissingPackageError(f"{ENGLISH} needs more packages: pip install pocketsphinx")
    path = user_cache() / "builtin" / f"english-{_version(source)}.ngram"
    with suppress(NextgramError):  # A missing or damaged file is made again.
        return Model.open(path)

    from nextgram.model.builtin.english import build_english

    model = Model(build_english(source))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in path.parent.glob("english-*.ngram"):
            if old != path or not _opens(old):
                old.unlink(missing_ok=True)
        model.save(path)
        return Model.open(path)
    except (OSError, FileError):
        warn(
            f"{ENGLISH} cannot be kept in {path.parent}, so each run builds it anew; "
            "set XDG_CACHE_HOME to a folder that can be written to"
        )
        return model


def _opens(path: Path) -> bool:
    """Another process may have built it meanwhile, and be about to use it."""
    with suppress(NextgramError):
        Model.open(path)
        return True
    return False


def source_of_english() -> Path | None:
    """CMU's model, found without importing its package, which wants a sound card's library."""
    package = find_spec("pocketsphinx")
    if package is None or package.origin is None:
        return None
    path = Path(package.origin).with_name("model") / "en-us" / "en-us.lm.bin"
    return path if path.is_file() else None


def _version(source: Path) -> str:
    builder = (
        Path(__file__).with_name("english.py").read_bytes() + Path(names.__file__).read_bytes()
    )
    return xxhash.xxh3_64_hexdigest(f"{__version__} {source.stat().st_size}".encode() + builder)
