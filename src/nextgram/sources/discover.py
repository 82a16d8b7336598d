"""What the user named → the files to read, in an order that is the same everywhere."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from nextgram.errors import InputError, InputTypeError, MissingFileError, file_errors
from nextgram.languages.profiles import profiles
from nextgram.sources.formats import SUFFIXES, Format, objection, suffix_of
from nextgram.sources.streams import STDIN, is_url, open_bytes

_OFTEN_CONVERTED = {".docx", ".epub", ".conllu", ".srt", ".vtt"}
_SLACK_LISTS = {
    "canvas_in_the_conversation", "canvases", "channels", "content_flags", "dms",
    "file_conversations", "groups", "huddle_transcripts", "integration_logs", "lists", "mpims",
    "org_users", "users",
}  # fmt: skip


class Found(NamedTuple):
    path: str
    skipped: str | None = None
    """Why it is not to be read."""


def find(named: object, encoding: str | None) -> list[Found]:
    """A file that is named is always read. Of a folder or a pattern, only the text files are."""
    path = os.fspath(named) if isinstance(named, os.PathLike) else named
    if not isinstance(path, str):
        hint = "; pass several paths as *paths, and strings as text=" * isinstance(path, list)
        hint = hint or "; pass what holds the text itself as text=" * isinstance(path, Iterable)
        raise InputTypeError(f"a source must be a path or a URL, not {type(path).__name__}{hint}")
    if path == STDIN or is_url(path):
        return [Found(path)]
    if "\0" in path or not path:
        raise _missing(path)
    path = path if os.path.exists(path) else os.path.expanduser(path)
    if os.path.isdir(path):
        found = list(_in_folder(path, encoding, frozenset()))
    elif os.path.exists(path):
        return [Found(path)]
    elif not (found := list(_matching(path, encoding))):
        raise _missing(path)
    if all(one.skipped for one in found):
        example = f": it has {found[0].path} ({found[0].skipped})" if found else ""
        raise InputError(f"{path} has no text files{example}; name the files to read")
    return found


def _in_folder(folder: str, encoding: str | None, above: frozenset[str]) -> Iterator[Found]:
    above |= {os.path.realpath(folder)}
    with file_errors("read", folder), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: natural(entry.name))
    names = {entry.name + "/" * entry.is_dir() for entry in entries}
    for entry in entries:
        if is_hidden(entry.name):
            yield Found(entry.path, "hidden")
        elif entry.is_dir() and os.path.realpath(entry.path) in above:
            yield Found(entry.path, "a link back to a folder above")
        elif entry.is_dir():
            yield from _in_folder(entry.path, encoding, above)
        elif reason := reason_to_skip(entry.name, names):
            yield Found(entry.path, reason)
        else:
            yield _examined(entry.path, encoding)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def reason_to_skip(name: str, siblings: Set[str]) -> str | None:
    """Why a file of a folder or an archive is not read. Among `siblings`, folders end in "/"."""
    suffix = suffix_of(name)
    stem = name[: name.lower().rfind(suffix)]
    if suffix == ".js" and re.fullmatch(r"tweets?(-part\d+)?", stem):
        return None
    # Parallel corpora end their files' names in the language; programs take two of the codes.
    is_language = suffix[1:] in profiles() and suffix not in (".cs", ".pl")
    if suffix not in SUFFIXES and suffix.strip(".0123456789") and not is_language:
        return "another kind of file"
    if suffix in _OFTEN_CONVERTED and f"{stem}.txt" in siblings:
        return f"{stem}.txt is read in its place"
    if SUFFIXES.get(suffix) in (Format.ZIP, Format.TAR) and f"{stem}/" in siblings:
        return "it is unpacked beside it"
    is_slack = suffix == ".json" and {"users.json", "channels.json"} <= siblings
    is_slack |= name == "canvas_in_the_conversation.json"
    is_twitter = name == "Your archive.html" or (name == "README.txt" and "manifest.js" in siblings)
    if is_twitter or (is_slack and stem in _SLACK_LISTS):
        return "part of an export, with no messages"
    return None


def what_else(name: str, head: bytes, encoding: str | None) -> str | None:
    """What a file holds, if that is no text. A fault in one that is named as text is an error."""
    if suffix_of(name) in SUFFIXES:
        return None
    what = objection(name, head, encoding)
    return what.partition(";")[0] if what and "encoding" not in what else None


def _matching(pattern: str, encoding: str | None) -> Iterator[Found]:
    matches = [] if "\n" in pattern else sorted(glob.glob(pattern, recursive=True), key=natural)
    for path in matches:
        if not os.path.isdir(path):
            yield _examined(path, encoding)
        elif os.path.basename(pattern) != "**" and not pattern.endswith(("**/*", "**\\*")):
            yield from _in_folder(path, encoding, frozenset())  # With **, its files match too.


def _examined(path: str, encoding: str | None) -> Found:
    if not os.path.isfile(path):
        return Found(path, "not a regular file")
    if suffix_of(path) in SUFFIXES:
        return Found(path)
    with open_bytes(path) as stream:
        return Found(path, what_else(path, stream.peek(), encoding))


def natural(name: str) -> tuple[list[str], str]:
    """Chapter 2 comes before chapter 10."""
    parts = re.split(r"[\\/]", re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name))
    return parts, name


def _missing(path: str) -> MissingFileError:
    is_like_a_path = len(path) < 260 and re.search(r"[\\/]|\.\w+$", path)
    if "\n" in path or (" " in path and not is_like_a_path):
        shown = path if len(path) <= 40 else path[:40] + "..."
        return MissingFileError(
            f"there is no file {shown!r}; if it is the text, pipe it to - (in Python, text=)"
        )
    if re.match(r"\w{2,}://", path):
        return MissingFileError(f"cannot read {path}: only http and https URLs are fetched")
    if re.search(r"[*?]", path):
        return MissingFileError(f"no file matches {path}")
    return MissingFileError(f"cannot read {path or repr(path)}: there is no such file or folder")
