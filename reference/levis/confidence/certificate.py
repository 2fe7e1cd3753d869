"""The judge of the inner minimization. It takes no solver's word.

The problem is to minimize g·u over the u with ‖u‖ ≤ 1 and Au ≤ b. For any multipliers y ≥ 0 and any such u,

    g·u  ≥  g·u + y·(Au − b)  ≥  −y·b − ‖g + Aᵀy‖.

So y gives a lower bound, and a feasible point gives an upper one. When the two meet, the point is
optimal. With g = 0, a positive lower bound shows that no point is feasible.

These functions use only the array operations that numba has, so that an engine can compile them as they are.
"""

from typing import NamedTuple

import numpy as np

from levis.arrays import Booleans, Floats
from levis.tolerances import CERTIFIED_GAP, LARGEST_GAP, ROUNDOFF


class CutBall(NamedTuple):
    """{u : ‖u‖ ≤ 1, Au ≤ b}. A row's violation is a distance in θ."""

    rows: Floats  # A
    bounds: Floats  # b
    lengths: Floats  # how far θ moves for one unit of each coordinate of u
    size: float  # the magnitude of θ, which sets that of its roundoff


def row_allowances(ball: CutBall, points: Floats) -> Floats:
    """How far roundoff alone may put each of `points` past a row."""
    return ROUNDOFF * (ball.size + np.sqrt(np.sum((points * ball.lengths) ** 2, axis=1)))  # type: ignore[no-any-return]


def are_feasible(ball: CutBall, points: Floats) -> Booleans:
    """Whether each of `points` is in the set, up to roundoff."""
    excess = points @ ball.rows.T - ball.bounds
    broken = np.sum(excess > row_allowances(ball, points).reshape(-1, 1), axis=1)
    return (broken == 0) & (np.sum(points**2, axis=1) <= 1 + ROUNDOFF)  # type: ignore[no-any-return]


def lower_bounds(ball: CutBall, slopes: Floats, multipliers: Floats) -> Floats:
    """−y·b − ‖g + Aᵀy‖, for each g of `slopes`. A negative multiplier counts as 0."""
    valid = np.maximum(multipliers, 0.0)
    return -(valid @ ball.bounds) - np.sqrt(np.sum((slopes + valid @ ball.rows) ** 2, axis=1))  # type: ignore[no-any-return]


def gap_allowance(ball: CutBall) -> float:
    """The gap to accept. Roundoff in g + Aᵀy grows with the longest axis, so a huge ellipsoid widens it."""
    longest = ball.lengths[0] if len(ball.lengths) else 0.0
    return min(CERTIFIED_GAP + ROUNDOFF * (longest + ball.size), LARGEST_GAP)


def certify(ball: CutBall, slopes: Floats, points: Floats, multipliers: Floats) -> tuple[Booleans, Floats]:
    """Whether each point is feasible with a closed gap, and the gaps. Slopes come from unit objectives."""
    gaps = np.abs(np.sum(slopes * points, axis=1) - lower_bounds(ball, slopes, multipliers))
    return are_feasible(ball, points) & (gaps <= gap_allowance(ball)), gaps


def proves_empty(ball: CutBall, multipliers: Floats) -> bool:
    """Whether `multipliers` give g = 0 a lower bound that is positive beyond roundoff."""
    no_slope = np.zeros((1, len(ball.lengths)))
    margin = lower_bounds(ball, no_slope, multipliers.reshape(1, -1))[0]
    return bool(margin > ROUNDOFF * ball.size * np.sum(np.abs(multipliers)))
