"""The command line: parse, call the library, format. `main` turns every failure into one line."""

import gc
import os
import signal
import sys
import warnings
from typing import NoReturn

from nextgram.errors import NextgramError, NextgramWarning

USER_ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main() -> NoReturn:
    # Importing Numba makes objects by the hundred thousand; collecting them costs a tenth of a run.
    gc.set_threshold(200_000, 30, 100)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So temporary files are removed.
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    import typer

    from nextgram.cli import output
    from nextgram.cli.app import build_app

    output.use_utf8()
    with warnings.catch_warnings():
        warnings.simplefilter("default", NextgramWarning)
        warnings.showwarning = lambda message, *_, **__: output.note(
            f"note: {output.with_flags(message)}"
        )
        try:
            code = build_app(arguments)(arguments or ["--help"], "nextgram", standalone_mode=False)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return PIPE_CLOSED
        except (KeyboardInterrupt, typer.Abort):
            return INTERRUPTED
        except typer.TyperException as error:
            command = getattr(getattr(error, "ctx", None), "command_path", "nextgram")
            output.error(f"{error.format_message().rstrip('.')}; see `{command} --help`")
        except (NextgramError, OSError) as error:
            output.error(output.with_flags(error))
        except MemoryError:
            output.error("out of memory; when training, set a smaller --memory")
        else:
            return code if isinstance(code, int) else 0
    return USER_ERROR
