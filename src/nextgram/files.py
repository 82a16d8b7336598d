"""Outputs: the one rule for what may be replaced, and writing that never costs the old file."""

import hashlib
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from nextgram.compression import first_bytes, split_name
from nextgram.errors import FileError, InputError, InputTypeError, MissingFileError, file_errors

PathLike: TypeAlias = str | os.PathLike[str]

TEXT_KINDS = ("ARPA", "counts", "records")
"""The kinds of output that can be compressed, or shown at a terminal."""
SAVED_OPENING = b'{"__metadata__":{"format":"nextgram"'
ARPA_OPENING = b"# nextgram {"
_STREAMS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_STAMP = "user.nextgram"


def check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"a path must name a file, not {path!r:.40}")


def check_output(path: PathLike, kind: str, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before the work starts, an output that cannot be written or would cost a file.

    An output may replace an empty file, or one that nextgram wrote as the same `kind` ("model",
    "ARPA", "index", "records", "chart"), and never one of `inputs`. "-" is standard output.
    """
    check_path(path)
    if (suffix := split_name(path)[1]) and kind not in TEXT_KINDS:
        advice = f", or end it in .arpa{suffix}" * (kind == "model")
        raise InputError(
            f"{with_article(kind)} file cannot be compressed; drop {suffix} from {path}{advice}"
        )
    descriptor = descriptor_of(path)
    if descriptor is None:
        check_writable(path)
    elif os.isatty(descriptor) and kind not in TEXT_KINDS:
        raise InputError(
            f"{with_article(kind)} file is not text for a terminal; name a file, or redirect it"
        )
    old = _regular_file(path if descriptor is None else descriptor)
    if old is None:
        return
    read = (_regular_file(0 if one == "-" else one) for one in inputs)
    if any(one and os.path.samestat(old, one) for one in read):
        raise InputError(f"{path} is both an input and the output; choose another output")
    if descriptor is None and old.st_size and (found := _written_as(path)) != kind:
        what = (
            f"is {with_article(found)} file, not {with_article(kind)} file"
            if found
            else "was not written by nextgram, or has changed since"
        )
        raise InputError(
            f"{path} {what}, so it will not be replaced; choose another name, or delete it first"
        )


@contextmanager
def write_output(path: PathLike, kind: str) -> Iterator[BinaryIO]:
    """`write_atomically` under the rule of `check_output`. Every output is written through this."""
    check_output(path, kind)
    with write_atomically(path) as file:
        yield file
    if descriptor_of(path) is None and os.path.isfile(path) and _written_as(path) != kind:
        _stamp(path, kind)


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path`, whatever is there, once it is whole and on the disk."""
    with file_errors("write", path):
        descriptor = descriptor_of(path)
        if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
            sys.stdout.flush()
            # Opening /dev/stdout anew would empty the file that the shell is appending to.
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")
        try:
            with open(draft, "xb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def descriptor_of(path: PathLike) -> int | None:
    """The open stream that a name stands for, if it does.

    >>> descriptor_of("-"), descriptor_of("/dev/fd/63"), descriptor_of("./-")
    (1, 63, None)
    """
    name = path if isinstance(path, str) else os.path.abspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name)
    return int(numbered[1]) if numbered else _STREAMS.get(name)


def check_writable(path: PathLike) -> None:
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise FileError(f"cannot write {path}: it is a folder; name a file")
    if not target.parent.is_dir():
        raise MissingFileError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise FileError(f"cannot write {path}: permission denied")


def check_space(folder: PathLike, needed: int, advice: str) -> None:
    """Refuse, before the work starts, what will not fit on the disk."""
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise FileError(
            f"too little disk space: about {needed / 1e6:,.0f} MB are needed in {folder}, "
            f"which has {free / 1e6:,.0f} MB free; {advice}"
        )


def user_cache() -> Path:
    """The folder for what can be made again. It may not exist yet."""
    root = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or "~/.cache"
    return Path(os.path.expanduser(root), "nextgram")


def saved_kind(head: bytes) -> str | None:
    """The kind that `storage.save` wrote into a file that begins with these 256 bytes, if any."""
    if not head[8:].startswith(SAVED_OPENING):
        return None
    return head.partition(b'"kind":"')[2].partition(b'"')[0].decode("ascii", "replace")


def _written_as(path: PathLike) -> str | None:
    """The kind of output that a file is, by its own first bytes or else by its stamp."""
    head = first_bytes(path, 256)
    return "ARPA" if head.startswith(ARPA_OPENING) else saved_kind(head) or _stamped_kind(path)


def _stamp(path: PathLike, kind: str) -> None:
    """Most formats have no place for our name, so it is kept beside the file's size and time.

    An extended attribute stays with the file. Where there are none, the user's cache serves.
    """
    stamp = _state(path) + kind.encode()
    try:
        os.setxattr(path, _STAMP, stamp)
    except (AttributeError, OSError):
        with suppress(OSError):  # Without a stamp, the file is only the safer.
            _stamp_file(path).parent.mkdir(parents=True, exist_ok=True)
            _stamp_file(path).write_bytes(stamp)


def _stamped_kind(path: PathLike) -> str | None:
    stamp, state = b"", _state(path)
    try:
        stamp = os.getxattr(path, _STAMP)
    except (AttributeError, OSError):
        with suppress(OSError):
            stamp = _stamp_file(path).read_bytes()
    return stamp.removeprefix(state).decode(errors="replace") if stamp.startswith(state) else None


def _stamp_file(path: PathLike) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return user_cache() / "outputs" / name


def _state(path: PathLike) -> bytes:
    status = os.stat(path)
    return b"%d %d " % (status.st_size, status.st_mtime_ns)


def _regular_file(path: PathLike | int) -> os.stat_result | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def with_article(kind: str) -> str:
    return f"{'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}"
