"""The smoothing methods, as settings of one formula.

For a context h with total count S and T distinct followers, and h' that is h without its first
word, a word w that was seen after h with count a gets

    p(w | h) = (a - D(a)) / (S + reserve) + weight(h) * p(w | h')
    reserve = pseudo_count * V + per_follower * T

and any other word gets the second term alone. weight(h) is the share that the first term leaves.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from nextgram.errors import one_of

Method: TypeAlias = Literal["kneser-ney", "witten-bell", "add-k", "stupid-backoff", "mle"]
METHODS: tuple[Method, ...] = get_args(Method)
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
STUPID_BACKOFF = 0.4


class Formula(NamedTuple):
    discounts: tuple[float, ...] = (0.0, 0.0, 0.0)
    """D(1), D(2) and D(3 or more)."""
    per_follower: float = 0.0
    pseudo_count: float = 0.0
    """Add-k's k. Its lower levels are uniform, so each word gets k of the reserve."""
    fixed_weight: float = 0.0
    """If not 0, this replaces weight(h), and seen words have the first term only."""


@dataclass(frozen=True)
class Smoothing:
    method: str = "kneser-ney"
    k: float = 1.0

    def __post_init__(self) -> None:
        one_of("smoothing", self.method, METHODS)

    def formula(self, discounts: tuple[float, ...] | None) -> Formula:
        return {
            "kneser-ney": Formula(discounts or FALLBACK_DISCOUNTS),
            "witten-bell": Formula(per_follower=1.0),
            "add-k": Formula(pseudo_count=self.k),
            "stupid-backoff": Formula(fixed_weight=STUPID_BACKOFF),
            "mle": Formula(),
        }[self.method]


def kneser_ney_discounts(tally: list[int]) -> tuple[float, ...] | None:
    """Chen and Goodman's estimates from how many n-grams have counts 1 to 4, if they are usable.

    >>> [round(discount, 3) for discount in kneser_ney_discounts([4, 3, 1, 0])]
    [0.4, 1.6, 3.0]
    """
    if not all(tally[:3]):
        return None
    y = tally[0] / (tally[0] + 2 * tally[1])
    discounts = tuple(k - (k + 1) * y * tally[k] / tally[k - 1] for k in (1, 2, 3))
    return discounts if all(discount > 1e-9 for discount in discounts) else None
