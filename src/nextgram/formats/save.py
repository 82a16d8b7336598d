"""Saving a model in the format that the file's name asks for."""

from nextgram.backoff.contents import KIND, Contents
from nextgram.compression import split_name
from nextgram.errors import InputError
from nextgram.files import PathLike
from nextgram.storage import check_replaceable


def names_arpa(path: PathLike) -> bool:
    """Whether the name ends in .arpa or .lm, perhaps with a compression's suffix after it."""
    return split_name(path)[0].endswith((".arpa", ".lm"))


def check_name(path: PathLike) -> None:
    """Refuse, before the work starts, a format that we do not write, or a file of the user's."""
    name, compression = split_name(path)
    if compression and not names_arpa(path):
        raise InputError(
            f"a model file is mapped, so it cannot be compressed as {path}; "
            f"end the name in .ngram or .arpa{compression}"
        )
    if name.endswith((".klm", ".binary")):
        raise InputError(f"{path} would not be a KenLM binary; end the name in .ngram or .arpa")
    if not names_arpa(path):
        check_replaceable(path, KIND)


def save_contents(contents: Contents, path: PathLike, threads: int | None = None) -> None:
    """Write ARPA if `names_arpa`, which takes the whole table into memory; else a model file."""
    check_name(path)
    if names_arpa(path):
        from nextgram.formats.arpa.writer import write_arpa

        write_arpa(contents, path, split_name(path)[1], threads)
    else:
        contents.save(path)
