"""`include=`: drafts that grow outwards from a phrase, to the start and the end of a sentence.

To get to a phrase from words already written (a prompt, or another phrase), some walks go forward
from those and some backward from the phrase, and two are joined where they pass through the same
context. So every step of the sentence is still one that the chain could have taken.
"""

from random import Random

from nextgram.generation.prompts import Opening
from nextgram.generation.walk import Room, Walker, Walks
from nextgram.text.traits import PIECE, count_words

_BRIDGE_WALKS = 48  # From each side.
_BRIDGE_WORDS = 7
_BRIDGE_WORK = 3000
_TRIES_FOR_BRIDGES = 64  # After so many drafts, other bridges and another order get their turn.
_TRIES_FOR_CUTS = 4  # The same for the place of a phrase in a text that may begin anywhere.


def grow(walker: Walker, opening: Opening, room: Room, tries: int) -> Walks:
    """Up to `tries` walks from the opening's history, each with all of its phrases."""
    if not opening.phrases:
        return walker.forward(opening.beginning, room, tries, len(opening.history))
    chance = Random(int(walker.style["random"][0]) + walker.tries)
    phrases = [list(one) for one in chance.sample(opening.phrases, len(opening.phrases))]
    middles = [phrases.pop() if opening.fresh else opening.history.tolist()]
    tries = min(tries, _TRIES_FOR_BRIDGES) if phrases else tries
    for phrase in phrases:
        path = chance.choice(middles)
        middles = [path + bridge + phrase for bridge in _bridges(walker, path, phrase, chance)]
        if not middles:
            return Walks.of([])
    beginnings = Walks.of(middles)
    if opening.fresh:
        beginnings = _lead_in(walker, beginnings, room, tries, chance)
        beginnings.ids[beginnings.bounds[:-1]] = opening.history[0]
        tries = len(beginnings.words)
    return _with_whole_words(
        walker, opening, walker.forward(beginnings, room, tries, len(opening.history))
    )


def _lead_in(walker: Walker, middles: Walks, room: Room, tries: int, chance: Random) -> Walks:
    """From the start of a sentence, through each of the `middles` in turn."""
    # A text that may stop anywhere may start anywhere too, if no sentence's start is in reach.
    if room.max_words and room.cut and (walker.chain.endless or room.rewinds):
        least = min(_words(walker, middles.runs()[0]), room.max_words)
        anywhere = room._replace(min_words=0, max_words=chance.randint(least, room.max_words))
        return walker.backward(middles, anywhere, min(tries, _TRIES_FOR_CUTS))
    return walker.backward(middles, room._replace(min_words=0, cut=False), tries)


def _bridges(walker: Walker, path: list[int], phrase: list[int], chance: Random) -> list[list[int]]:
    """Short runs of tokens that lead from the end of `path` to the phrase."""
    walker.work += _BRIDGE_WORK
    forth, back = (Room(0, _words(walker, one) + _BRIDGE_WORDS, cut=True) for one in (path, phrase))
    onward = walker.forward(Walks.of([path]), forth, _BRIDGE_WALKS).runs()
    leads = [
        run[1 : -len(phrase)]
        for run in walker.backward(Walks.of([phrase]), back, _BRIDGE_WALKS).runs()
    ]
    longest = min(walker.order - 1, len(path), 8 if walker.chain.lexicon.spells_words else 3)
    for width in range(longest, min(longest, 1) - 1, -1):
        rests = {
            tuple(lead[at - width : at]): lead[at:]
            for lead in leads
            for at in range(width, len(lead) + 1)
        }
        bridges = []
        for run in onward:
            for at in range(len(path), len(run)):
                if (rest := rests.get(tuple(run[at - width : at]))) is not None:
                    bridges.append(run[len(path) : at] + rest)
                    break
        if bridges:
            return [min(chance.choices(bridges, k=3), key=len) for _ in bridges]
    return []


def _words(walker: Walker, ids: list[int]) -> int:
    return count_words(walker.chain.lexicon.length_traits[ids])


def _with_whole_words(walker: Walker, opening: Opening, walks: Walks) -> Walks:
    """Where words come in pieces, a phrase's last must not have grown into a longer word."""
    lexicon = walker.chain.lexicon
    if not (lexicon.spells_words and lexicon.parts_words) or walker.chain.gap:
        return walks

    def has(run: list[int], phrase: tuple[int, ...]) -> bool:
        ends = (at for at in range(len(run)) if tuple(run[at - len(phrase) : at]) == phrase)
        return any(not lexicon.length_traits[run[at]] & PIECE for at in ends)

    runs = walks.runs()
    kept = [i for i, run in enumerate(runs) if all(has(run, one) for one in opening.phrases)]
    return Walks.of([runs[i] for i in kept])._replace(words=walks.words[kept])
