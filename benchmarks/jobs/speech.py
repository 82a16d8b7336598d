"""Decoding real logits against pyctcdecode and flashlight, at beam 100 on one thread.

It needs `logits.npz`, from `make_logits.py`, in the scratch folder; and
`pip install --no-deps pyctcdecode pygtrie flashlight-text kenlm`.
"""

import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import Setup, process, report
from scipy.special import log_softmax

import nextgram

BEAM, ALPHA, BETA = 100, 0.5, 1.5
Decode = Callable[[np.ndarray], str]


def decoding(setup: Setup) -> None:
    if not (setup.scratch / "logits.npz").exists():
        return print("speech.decoding needs logits.npz in --scratch")
    import pyctcdecode

    saved = np.load(setup.scratch / "logits.npz")
    labels = saved["labels"].tolist()
    utterances = np.split(log_softmax(saved["logits"], axis=1), np.cumsum(saved["lengths"])[:-1])
    truths = [_words(sentence) for sentence in saved["sentences"]]
    path = _model(setup)
    model = nextgram.load(path)
    words = model.vocabulary.tokens[3:]

    def measure(decode: Decode) -> tuple[float, float]:
        times = []
        for _ in range(4):
            began = time.process_time()
            texts = list(map(decode, utterances))
            times.append(time.process_time() - began)
        errors = sum(map(_edit_distance, map(str.split, texts), truths))
        return min(times) / len(saved["logits"]), errors / sum(map(len, truths))

    ours, wrong = measure(nextgram.CTCDecoder(labels, model, alpha=ALPHA, beta=BETA).decode)
    theirs = pyctcdecode.build_ctcdecoder(labels, str(path), words, alpha=ALPHA, beta=BETA)
    peers = {"pyctcdecode": theirs.decode, "flashlight": _flashlight(labels, path, words)}
    for name, decode in peers.items():
        cost, errors = measure(decode)
        peer = f"{name} ({errors:.1%} word errors)"
        report("CTC decoding, a frame", ours, peer, cost, note=f" ({wrong:.1%} word errors)")
    return None


def _words(text: str) -> list[str]:
    return re.findall("[A-Z]+(?:'[A-Z]+)*", text.upper())


def _model(setup: Setup) -> Path:
    """In capitals, as the labels are, since the peers would not match the two."""
    path = setup.scratch / "speech.binary"
    if not path.exists():
        lines = [" ".join(_words(line)) for line in setup.english.read_text("utf-8").split("\n")]
        arpa = path.with_suffix(".arpa")
        nextgram.train_to_file(arpa, text=lines, order=4, tokenizer="whitespace", split="lines")
        process(setup.kenlm / "build_binary", arpa, path)
    return path


def _flashlight(labels: list[str], path: Path, words: list[str]) -> Decode:
    """Its lexicon decoder, with our weights and our margin for pruning, and 5 labels a frame."""
    from flashlight.lib.text import decoder as fl
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    columns = {label: column for column, label in enumerate(labels)}
    dictionary = Dictionary([*words, "<unk>"])
    model, trie = KenLM(str(path), dictionary), fl.Trie(len(labels), columns["|"])
    start = model.start(False)
    for id, word in enumerate(words):
        trie.insert([columns[letter] for letter in word + "|"], id, model.score(start, id)[1])
    trie.smear(fl.SmearingMode.MAX)
    options = fl.LexiconDecoderOptions(
        beam_size=BEAM,
        beam_size_token=5,
        beam_threshold=10,
        lm_weight=ALPHA * np.log(10),
        word_score=BETA,
        unk_score=-np.inf,
        sil_score=0,
        log_add=True,
        criterion_type=fl.CriterionType.CTC,
    )
    search = fl.LexiconDecoder(
        options, trie, model, columns["|"], columns["<pad>"], len(words), [], False
    )

    def decode(log_probs: np.ndarray) -> str:
        best = search.decode(log_probs.ctypes.data, *log_probs.shape)[0]
        return " ".join(words[id] for id in best.words if id >= 0)

    return decode


def _edit_distance(found: list[str], truth: list[str]) -> int:
    row = list(range(len(truth) + 1))
    for word in found:
        above, row = row, [row[0] + 1]
        for at, true in enumerate(truth):
            row.append(min(above[at] + (word != true), above[at + 1] + 1, row[at] + 1))
    return row[-1]
