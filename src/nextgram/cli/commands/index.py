import sys
import time

import nextgram
from nextgram.cli import output as out
from nextgram.cli.options import Json, Output, TextOptions, TextPaths
from nextgram.cli.summary import report


def index(paths: TextPaths, output: Output, options: TextOptions, json: Json = False) -> None:
    """Index text once, so that count, find, trends and sentiment need not read it again.

    \b
    nextgram index books/ -o books.index
    nextgram find books.index "my dear Watson"
    """
    from nextgram.files import check_output

    began = time.perf_counter()
    sources = options.sources(paths)
    check_output(output, "index", sources.files)
    built = nextgram.Index.build(documents=sources, progress=sys.stderr.isatty(), **options.given())
    built.save(output)
    facts = {"documents": built.documents, "tokens": built.tokens, "columns": built.columns}
    sizes = out.counted(built.documents, "document"), out.counted(built.tokens, "token")
    report(output, json, facts | {"seconds": time.perf_counter() - began}, *sizes)
