"""Whole processes that use what an earlier one kept in the user's cache."""

from harness import NEXTGRAM, Setup, process, report

import nextgram

PAGE_SENTENCES = 25


def tasks(setup: Setup) -> None:
    model, page = setup.model(setup.large), setup.scratch / "page.txt"
    sentences = nextgram.split_sentences(setup.book.read_text("utf-8"))
    page.write_text(" ".join(sentences[100 : 100 + PAGE_SENTENCES]), "utf-8")
    commands = {
        "`type` on the large model": (["type", model], 1.2),
        "`fill` on the large model": (["fill", model, "I have no ___ of it ."], 1.2),
        "`chat` on the large model": (["chat", model], 1.2),
        "`check` on the large model": (["check", model, page], 1.2),
        "`check` with the built-in model": (["check", page], 1.5),
    }
    for job, (arguments, target) in commands.items():
        stdin = "Tell me about the weather in Lond\n"
        _, *runs = (process(*NEXTGRAM, *arguments, stdin=stdin, codes=(0, 1)) for _ in range(4))
        report(f"{job}, whole process", sorted(runs)[1].seconds, "the target", target)
