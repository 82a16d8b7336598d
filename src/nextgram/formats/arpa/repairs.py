"""What other toolkits leave out of an ARPA file, and our kernels rely on.

Each function adds a note to `repairs` for each kind of thing that it had to mend.
"""

from dataclasses import replace

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Origin
from nextgram.backoff.normalize import fill_gaps
from nextgram.formats.arpa.header import ZERO
from nextgram.formats.arpa.sections import Section, SpelledEntries, scatter
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie, unite

UNKNOWN_LOG10 = -100.0  # KenLM's choice for a file without <unk>.


def mend_unigrams(
    words: Vocabulary, unigrams: Section, origin: Origin, repairs: list[str]
) -> tuple[Array, Origin]:
    """The ids to keep, in their new order: likely words get the small ids, as after training."""
    kept, has_ends = _mend_markers(words, unigrams, repairs)
    ranked = kept[np.argsort(-unigrams.log10s[kept], kind="stable")]
    origin = replace(
        origin,
        boundaries=origin.boundaries and has_ends,
        start_log10=float(np.clip(unigrams.log10s[BOS], ZERO, 0)),
    )
    unigrams.log10s[BOS] = -np.inf
    return np.concatenate([np.arange(len(MARKERS)), ranked]), origin


def _mend_markers(words: Vocabulary, unigrams: Section, repairs: list[str]) -> tuple[Array, bool]:
    """Give every marker a value. Returns the ids to keep, and whether sentences have ends."""
    log10s, kept = unigrams.log10s, np.arange(len(MARKERS), len(words))
    lacks = np.isnan(log10s[: len(MARKERS)])
    if lacks[UNK] and (capitals := words.id("<UNK>")):
        log10s[UNK], unigrams.backoffs[UNK] = log10s[capitals], unigrams.backoffs[capitals]
        kept = kept[kept != capitals]
        repairs.append("<UNK> is read as <unk>, the unknown word")
    elif lacks[UNK]:
        log10s[UNK] = UNKNOWN_LOG10
        repairs.append(f"it has no <unk>, so unknown words get a log10 of {UNKNOWN_LOG10:g}")
    if lacks[BOS] and lacks[EOS]:
        log10s[[BOS, EOS]] = ZERO, -np.inf
        repairs.append("it has no <s> or </s>, so text is scored without sentence markers")
    elif lacks[BOS]:
        log10s[BOS] = ZERO
        repairs.append("it has no <s>, so a sentence begins with no context")
    elif lacks[EOS]:
        log10s[EOS] = log10s[log10s > ZERO].min(initial=0)
        repairs.append(f"it has no </s>, which gets its rarest word's log10, {log10s[EOS]:g}")
    return kept, not (lacks[BOS] and lacks[EOS])


def mend_values(sections: list[Section], repairs: list[str]) -> None:
    strays = [section.strays for section in sections if section.strays]
    columns = [*(one.log10s for one in sections), *(rows.log10s for rows in strays)]
    if positive := sum(np.count_nonzero(log10s > 0) for log10s in columns):
        for log10s in columns:
            np.minimum(log10s, 0, out=log10s)
        repairs.append(f"log probabilities above 0 are read as 0 ({positive:,} of them)")
    top = sections[-1]
    if top.backoffs.any() or (top.strays and top.strays.backoffs.any()):
        repairs.append(
            f"the back-off weights of its {len(sections)}-grams are ignored, since nothing is "
            "longer; the model looks truncated from a higher order"
        )


def closed(trie: Trie, strays: list[SpelledEntries]) -> Trie:
    """The trie with the strays and every prefix and suffix. The new ones have no probability."""
    suffixes = [
        trie.spell(depth, np.flatnonzero(links == MISSING))[:, 1:]
        for depth, links in enumerate(trie.suffix_links)
    ]
    wanted = [rows for rows in [*suffixes, *(one.ngrams for one in strays)] if len(rows)]
    if not wanted:
        return trie
    tries = [trie, Trie.of_ngrams(wanted, trie.sizes[0], trie.order)]
    united, places = unite(tries, [trie.words[0]] * 2, trie.sizes[0])
    whole = trie.moved(united, places[0])
    for ngrams, log10s, backoffs in strays:
        length, nodes = ngrams.shape[1], whole.find(ngrams)
        scatter(log10s, nodes, whole.log10s[length - 1])
        if length < whole.order:
            scatter(backoffs, nodes, whole.backoffs[length])
    return whole


def fill_in(trie: Trie, repairs: list[str]) -> None:
    """Give values to the n-grams that `closed` added, so that no score changes."""
    gaps = [np.isnan(log10s) for log10s in trie.log10s]
    if not any(missing.any() for missing in gaps):
        return
    prefixes = sum(
        np.count_nonzero(np.diff(starts)[missing])
        for missing, starts in zip(gaps, trie.starts[1:], strict=False)
    )
    others = sum(map(np.count_nonzero, gaps)) - prefixes
    for kind, count in {"prefixes": prefixes, "suffixes": others}.items():
        if count:
            repairs.append(f"missing {kind} of n-grams are filled in by backing off ({count:,})")
    fill_gaps(trie, trie.suffix_links)
