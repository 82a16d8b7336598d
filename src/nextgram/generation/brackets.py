"""Making the quotes and brackets of a drafted sentence pair up.

Most dialogue spans sentences, so a draft often has only one end of a quotation: the other end is
added. A fault with no natural repair, such as a lone bracket, is mended too, but the draft is then
untidy, and is used only if nothing better turns up.
"""

from collections.abc import Iterable

import numpy as np

from nextgram.arrays import Array, Record
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.errors import InputError
from nextgram.jit import inline, kernel, signed
from nextgram.text.characters import LOWER, QUOTES
from nextgram.text.quotes import GUILLEMETS
from nextgram.text.spacing import Spacing
from nextgram.text.traits import CLOSES, ENDS_SENTENCE, JOINS, JOINS_LEFT, JOINS_RIGHT, WORD
from nextgram.text.vocabulary import BOS, EOS

# A mark's roles. It may stand alone, to open or to close, if the text mostly has it so: "1)".
OPENS, SHUTS, QUOTE, OPENS_ALONE, SHUTS_ALONE = 1, 2, 4, 8, 16
TOKEN = np.dtype([
    ("role", np.uint8), ("traits", np.uint8), ("small", np.bool_), ("partner", np.int32),
    ("opens_after", np.float32), ("opens_before", np.float32),
], align=True)  # fmt: skip
"""What pairing knows of a token. The last two are the log odds that a straight quote opens, if it
stands after this token or before it. `small` is for a token that begins with a small letter."""

MAX_OPEN = 100
_EXCESS = 1.5  # A mark that is so many times as frequent as its partner also stands alone.
_SURE = 2.5  # Log odds beyond which a quote's direction is taken as known,
_ODD = 0.5  # and beyond which it reads oddly when it faces the other way.
_DROPPED = 0xFF  # In place of the side on which a mark joins its neighbour.
_KEEP, _OPEN, _CLOSE, _CLOSE_UNOPENED, _DROP = range(5)


def token_table(
    pairs: Iterable[str], lexicon: ModelLexicon, spacing: Spacing, classes: Array
) -> Array:
    """A `TOKEN` for each id. `pairs` are the tokenizer's, such as "()"."""
    tokens, vocabulary = np.zeros(len(lexicon.traits), TOKEN), lexicon.vocabulary
    tokens["traits"], tokens["small"] = lexicon.traits, classes & LOWER > 0
    for pair in pairs:
        opener, closer = vocabulary.ids(pair)
        if pair in GUILLEMETS and spacing.facings(closer) > spacing.facings(opener):
            opener, closer = closer, opener
        if opener == closer != 0:
            opens, shuts = spacing.facings(opener)
            tokens["opens_after"], tokens["opens_before"] = spacing.opening_odds().T
        else:
            opens, shuts = (id and lexicon.token_counts[id] for id in (opener, closer))
        quote = QUOTE * (pair in QUOTES or opener == closer)
        if opener:
            tokens["role"][opener] |= OPENS | quote | OPENS_ALONE * (0 < opens >= _EXCESS * shuts)
            tokens["partner"][opener] = closer
        if closer and (opener or quote):
            tokens["role"][closer] |= SHUTS | quote | SHUTS_ALONE * (0 < shuts >= _EXCESS * opens)
            tokens["partner"][closer] = opener
    tokens["opens_after"][BOS], tokens["opens_before"][EOS] = 20, -20
    return tokens


def left_open(tokens: Array, ids: Array, opens: list[bool], lone: Array) -> Array:
    """The marks that a prompt leaves open. `opens` has the direction of each straight quote."""
    stack: list[int] = []
    for at in np.flatnonzero((tokens["role"][ids] > 0) & (lone == 0)).tolist():
        id = int(ids[at])
        role, partner = int(tokens["role"][id]), int(tokens["partner"][id])
        if role & OPENS and (opens[at] or not role & SHUTS):
            # A speech of several paragraphs opens each of them, and closes only the last.
            stack += [id] * bool(partner and not (role & QUOTE and id in stack))
        elif partner in stack:
            del stack[len(stack) - 1 - stack[::-1].index(partner) :]
        if len(stack) > MAX_OPEN:
            raise InputError(f"the prompt leaves more than {MAX_OPEN} brackets open")
    return np.array(stack, np.int32)


@kernel
def pair_up(
    tokens: Array,
    ids: Array,
    bounds: Array,
    sides: Array,
    given: int,
    still_open: Array,
    must_stop: bool,
) -> tuple[Array, Array, Array, Array]:
    """Mend the drafts `ids[bounds[i] : bounds[i + 1]]`, each `given` tokens, its own and `</s>`.

    `sides` comes from `Spacing.lone_quotes`, and is written to. With `must_stop`, a tidy draft ends
    as a sentence does. Returns the new ids, the traits at each position, the new bounds, and
    whether each draft is tidy.

        <s> Go , " he said . </s>   becomes   <s> " Go , " he said . </s>
        <s> He said , " go . </s>   becomes   <s> He said , " go . " </s>
        <s> Go ) home . </s>        becomes   <s> ( Go ) home . </s>, which is untidy
    """
    drafts = len(bounds) - 1
    size = 2 * len(ids) + drafts * len(still_open)
    out, traits = np.empty(size, np.int32), np.empty(size, np.uint8)
    new_bounds, tidy = np.empty(drafts + 1, np.int64), np.empty(drafts, np.bool_)
    stack = np.empty((len(ids) + len(still_open), 2), np.int64)  # Each open mark, and its place.
    at = new_bounds[0] = 0
    for draft in range(drafts):
        first, end = bounds[draft] + given, bounds[draft + 1] - 1
        for i in range(len(still_open)):
            stack[i, 0], stack[i, 1] = still_open[i], -1
        opener, depth, neat = _face(tokens, ids, first, end, sides, stack, len(still_open))
        for i in range(bounds[draft], end):
            if i == first and opener:
                at = _put(tokens, opener, signed(JOINS_RIGHT), out, traits, at)
            if sides[i] != _DROPPED:
                at = _put(tokens, signed(ids[i]), signed(sides[i]), out, traits, at)
        for i in range(depth - 1, -1, -1):
            at = _put(
                tokens, signed(tokens[stack[i, 0]].partner), signed(JOINS_LEFT), out, traits, at
            )
        last = end - 1
        while last > first and (
            tokens[ids[last]].traits & CLOSES or tokens[ids[last]].role & QUOTE
        ):
            last -= 1
        tidy[draft] = neat and (tokens[ids[last]].traits & ENDS_SENTENCE != 0 or not must_stop)
        out[at], traits[at] = EOS, 0
        at = new_bounds[draft + 1] = at + 1
    return out[:at], traits[:at], new_bounds, tidy


@inline
def _put(tokens: Array, id: int, side: int, out: Array, traits: Array, at: int) -> int:
    """Append a token. A mark that joins on one `side` only does so whatever its shape suggests."""
    own = signed(tokens[id].traits)
    out[at], traits[at] = id, (own & ~JOINS if side and own & JOINS != JOINS else own) | side
    return at + 1


@inline
def _face(
    tokens: Array, ids: Array, first: int, end: int, sides: Array, stack: Array, depth: int
) -> tuple[int, int, bool]:
    """Give each mark of `ids[first:end]` its side, and leave on the `stack` those to be closed.

    Returns the mark to put first or 0, the depth of the stack, and whether all that reads well.
    """
    opener, tidy, quoted = signed(0), True, False
    for at in range(first, end):
        mark, before, after = tokens[ids[at]], tokens[ids[at - 1]], tokens[ids[at + 1]]
        if not mark.role or sides[at]:
            continue
        # Only a straight quote can face either way; the others are as sure as can be.
        lean = before.opens_after + after.opens_before
        lean = lean if mark.partner == ids[at] else 99.0 if mark.role & OPENS else -99.0
        opened = depth - 1
        while opened >= 0 and stack[opened, 0] != (mark.partner if mark.role & SHUTS else ids[at]):
            opened -= 1
        can_begin = ids[first - 1] == BOS and at > first and not (depth or quoted or opener)
        action = _action(mark, lean, opened >= 0, can_begin, at == first and at + 1 == end)
        sides[at] = JOINS_RIGHT if action == _OPEN or (action == _KEEP and lean > 0) else JOINS_LEFT
        if action == _OPEN:
            tidy &= opened < 0 or not mark.role & QUOTE
            tidy &= lean > -_ODD and _opens_well(mark, before, after, at > first and not quoted)
            stack[depth, 0], stack[depth, 1] = ids[at], at
            depth += 1
        elif action == _CLOSE:
            tidy &= opened == depth - 1 and stack[opened, 1] != at - 1
            tidy &= lean < _ODD and _closes_well(mark, before, after)
            for inner in range(opened + 1, depth):
                if stack[inner, 1] >= 0:
                    sides[stack[inner, 1]] = _DROPPED
            depth = opened
        elif action == _CLOSE_UNOPENED:
            opener = signed(mark.partner)
            tidy &= mark.role & QUOTE != 0
        elif action == _DROP:
            sides[at], tidy = _DROPPED, False
        quoted |= mark.role & QUOTE != 0 and action != _KEEP
    unclosed = signed(0)
    for i in range(depth):
        role, is_own = tokens[stack[i, 0]].role, stack[i, 1] >= 0
        if not (is_own and role & OPENS_ALONE):
            tidy &= not is_own or (role & QUOTE != 0 and unclosed == 0)
            stack[unclosed, 0] = stack[i, 0]
            unclosed += 1
    return opener, unclosed, tidy


@inline
def _action(mark: Record, lean: float, is_open: bool, can_begin: bool, is_all: bool) -> int:
    """What to do with a mark. `can_begin`: the draft could take an opening one in front."""
    if mark.role & SHUTS and is_open and not (mark.role & OPENS_ALONE and lean > _ODD):
        return _CLOSE
    if not mark.partner or is_all or (mark.role & SHUTS_ALONE and lean <= 0):
        return _KEEP
    if lean >= (0 if can_begin else -_SURE):
        return _KEEP if is_open and mark.role & OPENS_ALONE else _OPEN
    return _CLOSE_UNOPENED if can_begin else _DROP


@inline
def _opens_well(mark: Record, before: Record, after: Record, after_narration: bool) -> bool:
    """Not with another quotation or with "said"; nor `said he, "but` with no first part."""
    resumes = after_narration and after.small and not before.traits & WORD
    return not mark.role & QUOTE or not (
        resumes or after.role & QUOTE or after.opens_before < -_SURE
    )


@inline
def _closes_well(mark: Record, before: Record, after: Record) -> bool:
    """After `,"` must come a word such as "said", which only follows speech."""
    if mark.role & (OPENS | SHUTS) != OPENS | SHUTS or before.traits & (WORD | ENDS_SENTENCE):
        return True
    return after.opens_before < -_SURE or after.opens_before == 0  # type: ignore[no-any-return]
