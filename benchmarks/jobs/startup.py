"""Whole processes: the very first, and those that use what an earlier one kept."""

import tempfile

from harness import NEXTGRAM, Setup, figure, process, report


def tasks(setup: Setup) -> None:
    model = setup.model(setup.large)
    commands = {
        "`type` on the large model": ["type", model],
        "`fill` on the large model": ["fill", model, "I have no ___ of it ."],
        "`chat` on the large model": ["chat", model],
        "`check` on the large model": ["check", model, "-"],
    }
    for job, arguments in commands.items():
        stdin = "Tell me about the weather in Lond\n"
        _, *runs = (process(*NEXTGRAM, *arguments, stdin=stdin, codes=(0, 1)) for _ in range(4))
        report(f"{job}, whole process", sorted(runs)[1].seconds, "the target", 1.2)


def first_run(_: Setup) -> None:
    for job, arguments in {
        "The README's first command": ["generate", "--sample", "--count", 5],
        "`nextgram compile`": ["compile"],
    }.items():
        with tempfile.TemporaryDirectory() as empty:
            cold = "env", f"NUMBA_CACHE_DIR={empty}", f"XDG_CACHE_HOME={empty}"
            print(
                f"{job}, with nothing compiled:",
                figure(process(*cold, *NEXTGRAM, *arguments).seconds),
            )
