"""The command line: parse, call the library, format. `main` turns every failure into one line."""

import gc
import os
import signal
import sys
import warnings
from typing import NoReturn

from nextgram.errors import NextgramError, NextgramWarning

USER_ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main() -> NoReturn:
    # Importing Numba makes objects by the hundred thousand; collecting them costs a tenth of a run.
    gc.set_threshold(200_000, 30, 100)
    for number in _ENDINGS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As nohup leaves it.
            signal.signal(number, _interrupt)
    code = run(sys.argv[1:], may_spawn=True)
    gc.freeze()
    sys.exit(code)


def _interrupt(*_: object) -> NoReturn:
    """End as Ctrl-C does, so that temporary files go. A hangup often comes twice."""
    for number in _ENDINGS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def run(arguments: list[str], may_spawn: bool = False) -> int:
    """Run one command and return its exit code."""
    import typer

    from nextgram.cli import output
    from nextgram.cli.app import build_app, with_repeats

    output.use_utf8()
    with warnings.catch_warnings():
        warnings.simplefilter("default", NextgramWarning)
        warnings.showwarning = lambda message, *_, **__: output.note(
            f"note: {output.with_flags(message)}"
        )
        try:
            code = build_app(arguments, may_spawn)(
                with_repeats(arguments) or ["--help"], "nextgram", standalone_mode=False
            )
            sys.stdout.flush()
        except (BrokenPipeError, SystemExit) as error:
            # Typer and Rich each turn a closed pipe into an exit with 1.
            if not any(isinstance(one, BrokenPipeError) for one in (error, error.__context__)):
                raise
            for descriptor in (1, 2):  # Or Python would fail again as it flushes them.
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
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
