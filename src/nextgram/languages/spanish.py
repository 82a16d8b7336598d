"""The dashes of Spanish dialogue, where spacing is not known: -Voy -dijo Sancho-, señor."""

from collections.abc import Iterator

MARK = "¿"
"""A vocabulary that has it is Spanish."""
DASH = "-"


def opening_dashes(tokens: list[str]) -> Iterator[tuple[int, bool]]:
    """The place of each dash in a sentence, and whether it opens a speech or an aside."""
    in_aside = False
    for at, token in enumerate(tokens):
        if token == DASH:
            before_pause = "".join(tokens[at + 1 : at + 2])[:1] in ",;:.?!)"
            in_aside = at > 0 and not (in_aside or before_pause)
            yield at, in_aside or at == 0
