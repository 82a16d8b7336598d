"""Whole processes that use what an earlier one kept in the user's cache."""

from harness import NEXTGRAM, Setup, process, report


def tasks(setup: Setup) -> None:
    model = setup.model(setup.large)
    commands = {
        "`type` on the large model": ["type", model],
        "`fill` on the large model": ["fill", model, "I have no ___ of it ."],
        "`chat` on the large model": ["chat", model],
    }
    for job, arguments in commands.items():
        stdin = "Tell me about the weather in Lond\n"
        _, *runs = (process(*NEXTGRAM, *arguments, stdin=stdin) for _ in range(4))
        report(f"{job}, whole process", sorted(runs)[1].seconds, "the target", 1.2)
