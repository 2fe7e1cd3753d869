"""One computed comparison, decided exactly for fractions and balls, and with a margin for floats."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from flint import arb, fmpq

from levis_checks.tolerances import CLAIM_SLACK

Number = int | Fraction | arb | float
Sign = Literal["≤", "<", "="]


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`left` `sign` `right`, and whether that is so."""

    text: str
    left: float
    sign: Sign
    right: float
    holds: bool | None  # None if the arithmetic cannot tell, which counts as neither true nor false
    exact: bool  # no float took part in the decision


def relate(text: str, left: Number, sign: Sign, right: Number) -> Relation:
    """Floats within `CLAIM_SLACK` of each other count as equal, so roundoff is never a counterexample."""
    order = _order(left, right)
    return Relation(
        text=text,
        left=float(left),
        sign=sign,
        right=float(right),
        holds=None if order is None else {"≤": order <= 0, "<": order < 0, "=": order == 0}[sign],
        exact=not isinstance(left, float) and not isinstance(right, float),
    )


def ball(number: int | Fraction | arb) -> arb:
    """An interval that is certain to contain `number`."""
    return number if isinstance(number, arb) else arb(fmpq(number.numerator, number.denominator))


def _order(left: Number, right: Number) -> int | None:
    """The sign of left − right. Overlapping balls and NaN have none."""
    if isinstance(left, float) or isinstance(right, float):
        excess, margin = (
            float(left) - float(right),
            CLAIM_SLACK * (1 + min(abs(float(left)), abs(float(right)))),
        )
        return 1 if excess > margin else -1 if excess < -margin else 0 if abs(excess) <= margin else None
    if isinstance(left, arb) or isinstance(right, arb):
        difference = ball(left) - ball(right)
        return 1 if difference > 0 else -1 if difference < 0 else 0 if difference.is_zero() else None
    return (left > right) - (left < right)
