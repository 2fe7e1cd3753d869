"""Whether the half-spaces leave anything of the ball, decided by the feasible point nearest its center.

That is a least-distance problem, which non-negative least squares solves (Lawson and Hanson).
"""

import numpy as np
from scipy.optimize import nnls

from levis.arrays import Floats
from levis.confidence.certificate import CutBall, are_feasible, proves_empty
from levis.confidence.face import factor
from levis.errors import UncertifiedError
from levis.tolerances import ROUNDOFF

ITERATIONS_PER_ROW = 30


def nearest_face(ball: CutBall) -> tuple[int, ...] | None:
    """The active rows of a certified feasible point, or None if the set is certified empty."""
    if are_feasible(ball, np.zeros((1, len(ball.lengths))))[0]:
        return ()
    multipliers = _least_distance(ball)
    if proves_empty(ball, multipliers):
        return None
    rows = tuple(int(row) for row in np.flatnonzero(multipliers))
    if len(rows) <= len(ball.lengths) and are_feasible(ball, factor(ball, rows).nearest)[0]:
        return rows
    raise UncertifiedError("the ellipsoid touches 𝓑 so closely that emptiness is undecided")


def _least_distance(ball: CutBall) -> Floats:
    """The y ≥ 0 that brings (Aᵀy, b·y) nearest to (0, −1)."""
    bounds = ball.bounds + ROUNDOFF * ball.size / 2  # or roundoff alone could empty a flat 𝓑
    reaches = np.linalg.norm(ball.rows, axis=1)
    if (bounds < -reaches).any():  # one half-space misses the whole ball
        return np.asarray(np.arange(len(bounds)) == (bounds + reaches).argmin(), dtype=float)
    cutting = bounds < 0
    distance = (-bounds[cutting] / reaches[cutting]).max()  # the unit in which the answer is near 1
    columns = np.vstack([ball.rows.T, bounds / distance])
    norms = np.maximum(np.linalg.norm(columns, axis=0), np.finfo(float).tiny)
    target = np.append(np.zeros(len(ball.lengths)), -1.0)
    try:
        return np.asarray(nnls(columns / norms, target, maxiter=ITERATIONS_PER_ROW * len(bounds))[0] / norms)
    except RuntimeError as error:
        raise UncertifiedError(f"emptiness is undecided: {error}") from error
