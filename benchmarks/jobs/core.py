"""Training, scoring, predicting and generating, against KenLM and markovify."""

import heapq
import sys
from functools import partial
from pathlib import Path

import kenlm
import markovify
from harness import AS_KENLM, NEXTGRAM, Setup, median_process, report, seconds

import nextgram


def training(setup: Setup) -> None:
    path = setup.scratch / f"{setup.large.stem}.ngram"
    ours = median_process(*NEXTGRAM, "train", setup.large, "-o", path, "--order", 5, *AS_KENLM)
    theirs = setup.lmplz(setup.large).seconds + setup.build_binary(setup.large).seconds
    note = f", {ours.peak_bytes / 1e9:.2f} GB"
    report(
        "Large corpus to an order-5 file", ours.seconds, "lmplz + build_binary", theirs, note=note
    )
    ngrams = sum(nextgram.load(path).info.ngrams)
    sizes = [file.stat().st_size / ngrams for file in (path, setup.kenlm_binary(setup.large))]
    report("That file, per n-gram", sizes[0], "KenLM probing", sizes[1], "bytes")


def scoring(setup: Setup) -> None:
    probing, lines = setup.kenlm_binary(setup.large), setup.test.read_text("utf-8").split("\n")[:-1]
    theirs = kenlm.Model(str(probing))
    for name, path in {"a model file": setup.model(setup.large), "KenLM's file": probing}.items():
        ours = nextgram.load(path)
        tokens = ours.score_many(lines).total.tokens
        peer = seconds(lambda: [theirs.score(line) for line in lines]) / tokens
        for job, work in {
            "`score_many`, per token": partial(ours.score_many, lines),
            "`score_many` on one thread": partial(ours.score_many, lines, threads=1),
            "`score`, a sentence a call": lambda ours=ours: [ours.score(line) for line in lines],
        }.items():
            report(f"On {name}: {job}", seconds(work) / tokens, "kenlm", peer)


def predicting(setup: Setup) -> None:
    small, large = (nextgram.load(setup.model(corpus)) for corpus in (setup.small, setup.large))
    theirs = kenlm.Model(str(setup.kenlm_binary(setup.small)))
    words = list(small.vocabulary)[3:]

    def kenlm_top(prompt: str) -> list[str]:
        state, scratch = kenlm.State(), kenlm.State()
        theirs.BeginSentenceWrite(state)
        for word in prompt.split():
            theirs.BaseScore(state, word, scratch)
            state, scratch = scratch, state
        return heapq.nlargest(5, words, lambda word: theirs.BaseScore(state, word, scratch))

    prompts = _prompts(setup.small.with_name(setup.small.name.replace("train", "test")))
    few, others = prompts[:100], _prompts(setup.test)
    peer = seconds(lambda: [kenlm_top(one) for one in few], 3) / len(few)
    on_small = seconds(lambda: [small.predict(one, 5) for one in prompts]) / len(prompts)
    on_large = seconds(lambda: [large.predict(one, 5) for one in others]) / len(others)
    report("`predict`, top 5, small model", on_small, "kenlm over the vocabulary", peer)
    report("`predict`, top 5, large model", on_large, "nextgram on the small one", on_small)


def _prompts(held_out: Path) -> list[str]:
    """Each line, cut off after some of its words."""
    lines = [line.split() for line in held_out.read_text("utf-8").split("\n") if line.strip()]
    return [" ".join(line[: 1 + i % len(line)]) for i, line in enumerate(lines)]


def generating(setup: Setup) -> None:
    text = "\n".join(setup.head())
    peer_training = seconds(lambda: markovify.NewlineText(text, well_formed=False), 1)
    report(
        "Train order 3 on 3.6M words",
        seconds(lambda: nextgram.train(text=text, order=3)),
        "markovify",
        peer_training,
    )

    ours, theirs = (
        nextgram.train(text=text),
        markovify.NewlineText(text, well_formed=False).compile(),
    )
    tokens = sum(
        len(nextgram.tokenize(one)) for one in ours.generate_many(20_000, seed=1, novel=False)
    )
    our_time = seconds(lambda: ours.generate_many(20_000, seed=1, novel=False)) / tokens
    written: list[str] = []
    peer = seconds(
        lambda: written.extend(theirs.make_sentence(test_output=False) for _ in range(5000)), 3
    )
    peer /= sum(len(one.split()) for one in written) / 4
    report("Generate in bulk, per token", our_time, "markovify compiled", peer)

    peer = seconds(lambda: [theirs.make_sentence() for _ in range(40)], 3) / 40
    our_time = seconds(lambda: [ours.generate() for _ in range(1000)]) / 1000
    report("A new sentence, one a call", our_time, "markovify", peer)
    report(
        "A new sentence, in bulk",
        seconds(lambda: ours.generate_many(1000)) / 1000,
        "markovify",
        peer,
    )


def starting(setup: Setup) -> None:
    floor = setup.scratch / "floor.py"
    floor.write_text("import numba\n@numba.njit(cache=True)\ndef empty(): pass\nempty()\n")
    script = (
        "import markovify, sys; text = open(sys.argv[1], encoding='utf-8').read()\n"
        "print(markovify.Text(text).make_sentence())"
    )
    ours = median_process(*NEXTGRAM, "generate", setup.book, runs=9).seconds
    for peer, command in {
        "markovify script": ["-c", script, setup.book],
        "Numba and one empty kernel": [floor],
    }.items():
        theirs = median_process(sys.executable, *command, runs=9).seconds
        report("`nextgram generate` on a book, whole process", ours, peer, theirs)
