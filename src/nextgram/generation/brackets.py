"""Making the quotes and brackets of a drafted sentence pair up.

Most dialogue spans sentences, so a draft often has only one end of a quotation: the other end is
added. A fault with no natural repair, such as a lone bracket, is mended too, but the draft is then
marked as untidy, and is used only if nothing better turns up.
"""

from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel, signed
from nextgram.text import quotes
from nextgram.text.characters import QUOTES
from nextgram.text.traits import CLOSES, ENDS_SENTENCE, JOINS_LEFT, JOINS_RIGHT, WORD
from nextgram.text.vocabulary import BOS, EOS, Vocabulary

OPENS, SHUTS, QUOTE, ALSO_ALONE = 1, 2, 4, 8
TIDY, STOPS = 1, 2  # Of a draft: it needed no forced repair; it ends as a sentence does.
MARK = np.dtype([("role", np.int32), ("partner", np.int32), ("small", np.bool_)], align=True)
_SURE = 2.5  # Log odds beyond which a quote's direction is taken as known,
_ODD = 0.5  # and beyond which it reads oddly when it faces the other way.


@dataclass(frozen=True)
class Marks:
    """For each token: its part in a pair, its partner, and what it says of a quote beside it.

    `small` is for a token that begins with a small letter from a to z.
    """

    roles: Array
    odds: Array

    @classmethod
    def of(
        cls, pairs: tuple[str, ...], vocabulary: Vocabulary, habits: Array | None, counts: Array
    ) -> "Marks":
        """`counts` is each token's frequency, in any unit."""
        roles = np.zeros(len(vocabulary), MARK)
        initials = vocabulary.text[vocabulary.spans[:, 0]]
        roles["small"] = (initials >= ord("a")) & (initials <= ord("z"))
        for pair in pairs:
            opener, closer = vocabulary.ids(pair)
            quote = QUOTE if pair in QUOTES or opener == closer else 0
            # A question mark needs an opening one only in a language that has them.
            alone = ALSO_ALONE if pair[1] in "?!" and 3 * counts[opener] < counts[closer] else 0
            if opener:
                roles[opener] = (OPENS | quote, closer, False)
            if closer and (opener or pair[1] not in "?!"):
                roles[closer] = (roles[closer]["role"] | SHUTS | quote | alone, opener, False)
        odds = np.zeros((len(vocabulary), 2), np.float32)
        if habits is not None:
            odds[habits[:, 0]] = quotes.opening_odds(habits[:, 1:])
        odds[BOS, 0], odds[EOS, 1] = 20, -20
        return cls(roles, odds)

    def still_open(self, ids: list[int], opens: list[bool]) -> Array:
        """The marks that a prompt leaves open. `opens` has the direction of each straight quote."""
        stack: list[int] = []
        for id, opening in zip(ids, opens, strict=True):
            role, partner, _ = self.roles[id].item()
            if role & OPENS and (opening or not role & SHUTS):
                stack.append(id)
            elif role & SHUTS and partner in stack:
                del stack[len(stack) - 1 - stack[::-1].index(partner) :]
        return np.array(stack, np.int32)


@kernel
def pair_up(
    ids: Array, traits: Array, roles: Array, odds: Array, previous: int, still_open: Array
) -> tuple[Array, Array, Array]:
    """Mend drafts that each follow the token `previous` and end in `</s>`.

    Returns their tokens, the traits at each position, and for each draft `TIDY | STOPS` flags.
    """
    drafts = 0
    for id in ids:
        drafts += id == EOS
    out = np.empty((2, 2 * len(ids) + drafts * len(still_open)), np.int32)  # Tokens and traits.
    verdicts = np.empty(drafts, np.uint8)
    stack = np.empty(len(ids) + len(still_open), np.int32)
    read = at = signed(0)
    for draft in range(drafts):
        first, depth, before, tidy = at, len(still_open), signed(previous), True
        for i in range(depth):
            stack[i] = still_open[i]
        while ids[read] != EOS:
            id = signed(ids[read])
            read += 1
            role, partner, side = roles[id].role, signed(roles[id].partner), signed(0)
            if role:
                # Only a straight quote can face either way; others are as sure as can be.
                lean = odds[before, 0] + odds[ids[read], 1]
                lean = lean if id == partner else 99.0 if role & OPENS else -99.0
                opened = _last_index(stack, signed(0), depth, partner) if role & SHUTS else -1
                can_prepend = previous == BOS and depth == 0 and at > first and partner > 0
                can_prepend &= _last_index(out[0], first, at, partner) < 0
                if opened >= 0:
                    at, natural = _close(stack, opened + 1, depth, roles, traits, out, at)
                    tidy &= natural and before != partner and lean < _ODD
                    # After `,"` must come a word such as "said", which only follows speech.
                    if id == partner and not traits[before] & (WORD | ENDS_SENTENCE):
                        tidy &= odds[ids[read], 1] < -_SURE or odds[ids[read], 1] == 0
                    depth, side = opened, JOINS_LEFT
                elif lean >= (0 if can_prepend else -_SURE) and ids[read] != EOS and partner:
                    # Speech that resumes, as in `said he, "but`, must have had a first part.
                    resumes = roles[ids[read]].small and not traits[before] & WORD and at > first
                    resumes &= role & QUOTE != 0 and _last_index(out[0], first, at, partner) < 0
                    nested = _last_index(stack, signed(0), depth, id) >= 0
                    tidy &= lean > -_ODD and not (resumes or nested or before == id)
                    stack[depth] = id
                    depth, side = depth + 1, JOINS_RIGHT
                elif role & SHUTS and can_prepend and not role & ALSO_ALONE:
                    for i in range(at, first, -1):
                        out[0, i], out[1, i] = out[0, i - 1], out[1, i - 1]
                    out[0, first], out[1, first] = partner, traits[partner] | JOINS_RIGHT
                    tidy &= role & QUOTE != 0
                    at, side = at + 1, JOINS_LEFT
                elif not role & ALSO_ALONE:
                    tidy = False
                    if at > first or ids[read] != EOS:  # Drop it, unless nothing would be left.
                        continue
            out[0, at], out[1, at], before = id, traits[id] | side, id
            at += 1
        at, natural = _close(stack, signed(0), depth, roles, traits, out, at)
        last = at - 1
        while last > first and (out[1, last] & CLOSES or roles[out[0, last]].role & QUOTE):
            last -= 1
        verdicts[draft] = TIDY * (tidy and natural) | STOPS * (out[1, last] & ENDS_SENTENCE != 0)
        out[0, at], out[1, at] = EOS, 0
        read, at = read + 1, at + 1
    return out[0, :at], out[1, :at], verdicts


@inline
def _last_index(values: Array, start: int, stop: int, wanted: int) -> int:
    for i in range(stop - 1, start - 1, -1):
        if values[i] == wanted:
            return i
    return -1


@inline
def _close(
    stack: Array, low: int, high: int, roles: Array, traits: Array, out: Array, at: int
) -> tuple[int, bool]:
    """Append the partners of the open marks `stack[low:high]`. It reads naturally for quotes."""
    natural = True
    for i in range(high - 1, low - 1, -1):
        role, partner = roles[stack[i]].role, roles[stack[i]].partner
        natural &= role & QUOTE != 0
        if partner:
            out[0, at], out[1, at] = partner, traits[partner] | JOINS_LEFT
            at += 1
    return at, natural
