"""What the commands that write a file share."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import TYPE_CHECKING

from nextgram.cli import output
from nextgram.files import descriptor_of

if TYPE_CHECKING:
    from nextgram.model.model import Model


def beside(path: str) -> AbstractContextManager[object]:
    """For printing results: if the file took standard output, they go to standard error."""
    return redirect_stdout(sys.stderr) if descriptor_of(path) == 1 else nullcontext()


def report(path: str, json: bool, facts: dict[str, object], *summary: str) -> None:
    """Say what was written, as `facts` in JSON or as a `summary`. A pipe has no size to add."""
    size = os.path.getsize(path) if descriptor_of(path) is None and os.path.isfile(path) else None
    if json:
        with beside(path):
            output.say_json({"output": path, **facts, "bytes": size})
        return
    parts = [*summary, *([output.file_size(size)] if size else [])]
    if "seconds" in facts:
        parts.append(f"in {facts['seconds']:.1f} s")
    output.note(f"Wrote {'standard output' if path == '-' else path}: {', '.join(parts)}.")


def save_and_report(
    model: "Model", path: str, json: bool, threads: int | None, comment: bool = True
) -> None:
    from nextgram.formats.save import save_contents

    save_contents(model._contents, path, threads, comment=comment)
    info = model.info
    ngrams = output.counted(sum(info.ngrams), "n-gram")
    report(path, json, output.as_data(info), f"order {info.order}", ngrams)
