"""An exact 𝓑 that is flat, or so thin that a θ which breaks a facet by roundoff can be far outside it.

If a point is m inside every facet, a θ at distance D from it that breaks one by v is within v·D/m of 𝓑.
Each row of `slacks` is an inequality's slack, as a function of (z, 1) on the equalities.
"""

import numpy as np

from levis.algorithm.inner_minimum.equalities import Equalities
from levis.algorithm.inner_minimum.hull import propose_inside
from levis.arrays import Floats
from levis.tolerances import NOISY_SLIVER, ROUNDOFF, SHALLOW_SLOPE


def is_thin(slacks: Floats, noise: float) -> bool:
    """Whether no point is found for which m/D is large enough. On a line, roundoff is never magnified."""
    rows, least = _cone(slacks), NOISY_SLIVER if noise else SHALLOW_SLOPE
    at_origin = rows[:, -1]
    if rows.shape[1] <= 2 or at_origin.min() > least:
        return False
    heights, _ = propose_inside(rows)
    if heights is None:  # as it also is for a tiny 𝓑
        heights = at_origin
    margin = heights.min()
    return not (margin > least or (margin > 0 and _is_round(rows[:, :-1], heights / margin)))


def implied_equalities(inequalities: Floats, slacks: Floats, equalities: Equalities) -> Floats:
    """Some inequalities that hold with equality, since a positive sum of their slacks is exactly 0."""
    some = [row for row in propose_inside(_cone(slacks))[1] if row < len(slacks)]
    echelon, rank = equalities.exact_slacks(inequalities[some]).transpose().rref()
    cancel = rank == len(some) - 1 and all(echelon[row, rank] < 0 for row in range(rank))
    return inequalities[some[:-1] if cancel else []]


def _cone(slacks: Floats) -> Floats:
    """Rows of length 1, and one more that keeps the 1 of (z, 1) positive."""
    rows = np.vstack([slacks, np.eye(slacks.shape[1])[-1]])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(ROUNDOFF))


def _is_round(normals: Floats, heights: Floats) -> bool:
    """Whether 𝓑 is merely small: D is moderate in units of m, in which the point has these `heights`."""
    from scipy.optimize import linprog  # slow to import

    axes, far = np.vstack([np.eye(normals.shape[1]), -np.eye(normals.shape[1])]), 1 / SHALLOW_SLOPE
    ends = (linprog(axis, -normals, heights, bounds=(-2 * far, 2 * far)) for axis in axes)
    return all(end.success and -(end.fun or 0) < far for end in ends)
