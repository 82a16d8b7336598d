"""What a command does when it finds that it must compile: it says so, and calls in a spare core."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from nextgram.cli.output import note


@contextmanager
def compile_notice(command: str, may_spawn: bool) -> Iterator[None]:
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        shown = False

        def on_start(self, started: Any) -> None:
            module = started.data["dispatcher"].py_func.__module__
            if not self.shown and module.startswith("nextgram"):
                self.shown = True
                note(
                    f"Compiling what `{command}` needs, which takes some seconds and is kept. "
                    "`nextgram compile` does that for every feature."
                )
                if may_spawn:
                    with suppress(OSError):
                        stack.enter_context(_helper(command))

        def on_end(self, ended: Any) -> None:
            pass

    with ExitStack() as stack, event.install_listener("numba:compile", Notice()):
        yield


@contextmanager
def _helper(command: str) -> Iterator[None]:
    """Until the command ends, another process compiles its later stages, then other features."""
    from nextgram.cli.rehearsals import FEATURES
    from nextgram.kernel_cache import writable_folder
    from nextgram.runtime.machine import usable_cores

    if usable_cores() < 2:
        yield
        return
    writable_folder()
    features = [name for name in FEATURES if name not in (command, "train", "check", "large")]
    quiet: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # -P: no module of the user's working folder may stand in for one of ours.
        program = [sys.executable, "-P", "-m", "nextgram.cli.rehearsals", folder, *features]
        with subprocess.Popen(program, env=os.environ | {"TMPDIR": folder}, **quiet) as process:
            try:
                yield
            finally:
                process.kill()
