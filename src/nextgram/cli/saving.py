"""How the commands that rework a model end."""

import os
from typing import TYPE_CHECKING

from nextgram.cli import output

if TYPE_CHECKING:
    from nextgram.model.model import Model


def save_and_report(model: "Model", path: str, json: bool, threads: int | None) -> None:
    from nextgram.formats.save import save_contents

    save_contents(model._contents, path, threads)
    info, size = model.info, os.path.getsize(path)
    if json:
        output.say_json({"output": path, **output.as_data(info), "bytes": size})
    else:
        ngrams = output.counted(sum(info.ngrams), "n-gram")
        output.note(f"Wrote {path}: order {info.order}, {ngrams}, {output.file_size(size)}.")
