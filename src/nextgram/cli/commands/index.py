import os
import sys
import time

import nextgram
from nextgram.cli import output as out
from nextgram.cli.options import Json, Output, TextOptions, TextPaths


def index(paths: TextPaths, output: Output, options: TextOptions, json: Json = False) -> None:
    """Index text once, so that count, find, trends and sentiment need not read it again.

    \b
    nextgram index books/ -o books.index
    nextgram find books.index "my dear Watson"
    """
    from nextgram.files import check_output

    began = time.perf_counter()
    sources = options.sources(paths)
    check_output(output, sources.files)
    built = nextgram.Index.build(documents=sources, progress=sys.stderr.isatty(), **options.given())
    built.save(output)
    size, seconds = os.path.getsize(output), time.perf_counter() - began
    if json:
        facts = {"documents": built.documents, "tokens": built.tokens, "columns": built.columns}
        out.say_json({"output": output, **facts, "bytes": size, "seconds": seconds})
    else:
        out.note(
            f"Wrote {output}: {out.counted(built.documents, 'document')}, "
            f"{out.counted(built.tokens, 'token')}, {out.file_size(size)}, in {seconds:.1f} s."
        )
