"""Writing files so that a failure never costs the old one."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from nextgram.errors import FileError, InputError, file_errors

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def write_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only once it is whole and on the disk."""
    with file_errors("write", path):
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:  # A pipe or /dev/stdout must not be replaced.
                yield device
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


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before the work starts, an output that cannot be written or is one of `inputs`."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise FileError(f"cannot write {path}: it is a folder; name a file")
    if not target.parent.is_dir():
        raise FileError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise FileError(f"cannot write {path}: permission denied")
    if target.exists() and any(os.path.exists(one) and target.samefile(one) for one in inputs):
        raise InputError(f"{path} is both an input and the output; choose another output")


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
