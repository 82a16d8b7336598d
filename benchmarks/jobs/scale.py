"""Training within a memory budget, on a corpus ten times as large, and on a cluster."""

import filecmp
import os
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster
from harness import AS_KENLM, NEXTGRAM, Process, Setup, median_process, process, report

import nextgram
from nextgram.text.batches import padded
from nextgram.text.chunks import concatenate
from nextgram.text.tokenizers.base import intern_chunks
from nextgram.text.vocabulary import Vocabulary


def budget(setup: Setup) -> None:
    ours = median_process(*_train(setup, setup.large, "--memory", "512M"))
    theirs = setup.lmplz(setup.large, "512M").seconds + setup.build_binary(setup.large).seconds
    note = _peak(ours) + _sameness(setup)
    report(
        "Large corpus in 512 MB", ours.seconds, "lmplz -S 512M + build_binary", theirs, note=note
    )


def tenfold(setup: Setup) -> None:
    corpus = _ten_times(setup)
    base = median_process(*_train(setup, setup.large, "--memory", "512M"))
    ours = process(*_train(setup, corpus, "--memory", "2G"))
    model = nextgram.load(setup.scratch / "scale.ngram")
    score = nextgram.score_files(model, setup.test)
    info, base_tokens = model.info, nextgram.load(setup.model(setup.large)).info.tokens
    note = f"{_peak(ours)}, {ours.seconds:.0f} s in all"
    job = "Ten times the corpus in 2 GB, per token"
    report(
        job,
        ours.seconds / info.tokens,
        "the large one in 512 MB",
        base.seconds / base_tokens,
        note=note,
    )
    print(f"{info.tokens:,} tokens, {model}, test perplexity {score.perplexity:.1f}")
    del model
    (setup.scratch / "scale.ngram").unlink()


def cluster(setup: Setup) -> None:
    threads = median_process(*_train(setup, setup.large))
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as workers, Client(workers):
        ours = median_process(*_train(setup, setup.large, "--scheduler", workers.scheduler_address))
    job = "Large corpus on two worker processes"
    report(job, ours.seconds, "nextgram on threads", threads.seconds, note=_sameness(setup))


def _train(setup: Setup, corpus: Path, *flags: str) -> list[object]:
    output = setup.scratch / "scale.ngram"
    return [*NEXTGRAM, "train", corpus, "-o", output, "--order", 5, *AS_KENLM, *flags]


def _peak(run: Process) -> str:
    return f", peak {run.peak_bytes / 2**20:,.0f} MB"


def _sameness(setup: Setup) -> str:
    same = filecmp.cmp(setup.scratch / "scale.ngram", setup.model(setup.large), shallow=False)
    return ", the same file" if same else ", A DIFFERENT FILE"


def _ten_times(setup: Setup) -> Path:
    """The large corpus and nine altered copies, so that n-grams and words both keep growing.

    In each copy, words trade places with others of about their frequency, and half of the words
    that occur once get a new spelling.
    """
    path = setup.scratch / f"{setup.large.stem}.x10.txt"
    if path.exists():
        return path
    data = setup.large.read_bytes()
    text = padded(data)
    runs = intern_chunks(text, np.flatnonzero(text == 10))
    counts = np.bincount(runs.ids)
    separators = np.full(len(runs.ids), 32, np.int8)
    separators[np.cumsum(runs.lengths) - 1] = 10
    by_rank = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    random = np.random.default_rng(0)
    with open(path.with_suffix(".part"), "wb") as file:
        file.write(data)
        for copy in range(1, 10):
            words = np.array(runs.vocabulary.tokens, object)
            words[by_rank] = words[
                by_rank[np.argsort(np.arange(len(by_rank)) // 8 + random.random(len(by_rank)))]
            ]
            words[(counts == 1) & (random.random(len(words)) < 0.5)] += str(copy)
            spelled = Vocabulary.of(words)
            file.write(concatenate(spelled.text, spelled.spans, runs.ids, separators).data)
    os.replace(path.with_suffix(".part"), path)
    return path
