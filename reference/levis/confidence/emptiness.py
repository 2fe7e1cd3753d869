"""Proposes the point of the half-spaces that is nearest the ball's center, which decides emptiness.

That is a least-distance problem, which non-negative least squares solves (Lawson and Hanson).
"""

import numpy as np

from levis.arrays import Floats
from levis.confidence.certificate import CutBall, are_feasible
from levis.confidence.face import factor
from levis.tolerances import ROUNDOFF

ITERATIONS_PER_ROW = 30


def propose_nearest(ball: CutBall) -> tuple[Floats, Floats]:
    """The point, and its multipliers. Either it is in the ball, or they show that no point is."""
    center = np.zeros(len(ball.lengths))
    if are_feasible(ball, center[None])[0]:
        return center, np.zeros(len(ball.rows))
    multipliers = _least_distance(ball)
    rows = np.flatnonzero(multipliers).tolist()
    return factor(ball, rows).nearest[0] if len(rows) <= len(center) else center, multipliers


def _least_distance(ball: CutBall) -> Floats:
    """The y ≥ 0 that brings (Aᵀy, b·y) nearest to (0, −1)."""
    from scipy.optimize import nnls  # slow to import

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
    except RuntimeError:  # its iteration limit
        return np.zeros(len(bounds))
