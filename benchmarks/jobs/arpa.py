"""Standing in for KenLM and nltk.lm: ARPA both ways, compact files, and agreement."""

import time
from pathlib import Path

import kenlm
import numpy as np
from harness import AS_KENLM, NEXTGRAM, Setup, median_process, process, report, seconds

import nextgram
from nextgram.interop import kenlm as our_kenlm


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").split("\n") if line.strip()]


def _small_test(setup: Setup) -> list[str]:
    return _lines(setup.small.with_name(setup.small.name.replace("train", "test")))


def _quietly(path: Path) -> kenlm.Model:
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def exporting(setup: Setup) -> None:
    path = setup.scratch / "exported.arpa"
    ours = median_process(*NEXTGRAM, "train", setup.large, "-o", path, "--order", 5, *AS_KENLM)
    path.unlink()
    theirs, note = setup.lmplz(setup.large).seconds, f", {ours.peak_bytes / 1e9:.2f} GB"
    report("Large corpus to order-5 ARPA", ours.seconds, "lmplz", theirs, note=note)


def importing(setup: Setup) -> None:
    path = setup.scratch / "imported.ngram"
    ours = median_process(*NEXTGRAM, "convert", setup.kenlm_arpa(setup.large), path)
    path.unlink()
    theirs, note = setup.build_binary(setup.large).seconds, f", {ours.peak_bytes / 1e9:.2f} GB"
    report("lmplz's ARPA to a model file", ours.seconds, "build_binary", theirs, note=note)


def writing_probing(setup: Setup) -> None:
    path, lines = setup.scratch / "written.binary", _lines(setup.test)
    ours = median_process(*NEXTGRAM, "train", setup.large, "-o", path, "--order", 5, *AS_KENLM)
    theirs = setup.lmplz(setup.large).seconds + setup.build_binary(setup.large).seconds
    note = f", {ours.peak_bytes / 1e9:.2f} GB"
    report(
        "Large corpus to a probing file", ours.seconds, "lmplz + build_binary", theirs, note=note
    )
    _agrees("kenlm on that file", nextgram.load(setup.model(setup.large)), _quietly(path), lines)
    path.unlink()
    own = setup.kenlm_binary(setup.large)
    _agrees("kenlm on its own file", nextgram.load(own), _quietly(own), lines)


def _agrees(peer: str, ours: nextgram.Model, theirs: kenlm.Model, lines: list[str]) -> None:
    """kenlm's `score` adds in single precision, which alone is off by more on a long sentence."""
    sums = [sum(row[0] for row in theirs.full_scores(line)) for line in lines]
    gap = np.abs(ours.score_many(lines).log10 - sums).max()
    print(f"| Largest difference in a sentence's log10 | {gap:.1e} | {peer} | |")


def compacting(setup: Setup) -> None:
    path, trie = setup.scratch / "compact.ngram", setup.scratch / f"{setup.large.stem}.q8.klm"
    process(*NEXTGRAM, "convert", setup.model(setup.large), path, "--bits", 8)
    if not trie.exists():
        flags = ["-T", setup.scratch / "sort", "-S", "4G", "-q", 8, "-b", 8, "-a", 22, "trie"]
        process(setup.kenlm / "build_binary", *flags, setup.kenlm_arpa(setup.large), trie)
    ours, theirs, lines = nextgram.load(path), _quietly(trie), _lines(setup.test)
    ngrams, peer = sum(ours.info.ngrams), "KenLM's quantised trie"
    sizes = [file.stat().st_size / ngrams for file in (path, trie)]
    report("Compact file at 8 bits, per n-gram", sizes[0], peer, sizes[1], "bytes")
    exact = nextgram.load(setup.model(setup.large)).score_many(lines).total
    perplexities = (
        ours.score_many(lines).perplexity,
        10 ** (-sum(map(theirs.score, lines)) / exact.tokens),
    )
    changes = [100 * abs(one / exact.perplexity - 1) for one in perplexities]
    report("Its change in perplexity", changes[0], peer, changes[1], "%")
    their_time = seconds(lambda: [theirs.score(line) for line in lines], 3) / exact.tokens
    our_time = seconds(lambda: ours.score_many(lines), 3) / exact.tokens
    report("`score_many` on it, per token", our_time, peer, their_time)


def standing_in(setup: Setup) -> None:
    _stand_in(setup, "a model file", our_kenlm.Model(setup.model(setup.large)))
    _stand_in(setup, "KenLM's file", our_kenlm.Model(setup.kenlm_binary(setup.large)))


def _stand_in(setup: Setup, name: str, ours: our_kenlm.Model) -> None:
    theirs, lines = _quietly(setup.kenlm_binary(setup.large)), _lines(setup.test)[:10_000]
    words = " ".join(lines).split()

    def word_by_word(module, model):
        state, other = module.State(), module.State()
        for word in words:
            model.BaseScore(state, word, other)
            state, other = other, state

    for job, work in {
        "score": lambda _, model: [model.score(line) for line in lines],
        "full_scores": lambda _, model: [list(model.full_scores(line)) for line in lines],
        "BaseScore": word_by_word,
    }.items():
        times = [
            seconds(lambda pair=pair, work=work: work(*pair), 3) / len(words)
            for pair in ((our_kenlm, ours), (kenlm, theirs))
        ]
        report(f"`interop.kenlm` on {name}: `{job}`, per word", times[0], "kenlm", times[1])


def against_nltk(setup: Setup) -> None:
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    def train():
        return nextgram.train(setup.small, tokenizer="whitespace", split="lines")

    began, theirs = time.perf_counter(), KneserNeyInterpolated(3)
    theirs.fit(*padded_everygram_pipeline(3, [line.split() for line in _lines(setup.small)]))
    fitting = time.perf_counter() - began
    report("Fit the small corpus, order 3", seconds(train), "nltk.lm Kneser-Ney", fitting)
    ours, lines = train(), _small_test(setup)
    sample = [one for line in lines[:20] for one in nextgram.ngrams(line.split(), 3)][:100]
    began = time.perf_counter()
    theirs.perplexity(sample)
    peer = (time.perf_counter() - began) / len(sample)
    our_time = seconds(lambda: ours.score_many(lines)) / ours.score_many(lines).total.tokens
    report("Score its test set, per token", our_time, "nltk.lm, on 100 tokens", peer)


def agreement(setup: Setup) -> None:
    """Not a timing: each side reads the other's ARPA."""
    arpa, lines = setup.scratch / "agreement.arpa", _small_test(setup)

    def compare(writer: str, ours: nextgram.Model) -> None:
        theirs = _quietly(arpa)
        found = [token.log10 for line in lines for token in ours.explain(line)]
        expected = [row[0] for line in lines for row in theirs.full_scores(line)]
        worst = np.abs(np.subtract(found, expected)).max()
        print(f"{writer}: log10 differs by at most {worst:.1e} over {len(found):,} tokens")

    for prune in ([], [0, 0, 1]):
        model = nextgram.train(
            setup.small, order=5, prune=prune, tokenizer="whitespace", split="lines"
        )
        model.save(arpa)
        compare(f"Our ARPA, prune {prune}", model)
        flags = ["-o", 5, "-S", "1G", "--skip_symbols", *(["--prune", *prune] if prune else [])]
        process(setup.kenlm / "lmplz", *flags, "--text", setup.small, "--arpa", arpa)
        compare(f"lmplz's ARPA, prune {prune}", nextgram.load(arpa))
