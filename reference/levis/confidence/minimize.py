"""The definition of the inner minimization: one cvxpy solve for each objective, polished and certified."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from levis.arrays import Floats
from levis.confidence.certificate import certify, gap_allowance
from levis.confidence.face import Faces, face_minima, factor
from levis.confidence.polish import polish
from levis.confidence.region import Region, Slice


@dataclass(frozen=True, eq=False)
class Minima:
    """Certified minima of several objectives."""

    values: Floats
    gap: float  # the largest duality gap, per unit of objective
    error: float  # the largest duality gap, in the units of `values`


Minimizer = Callable[[Region, Floats], Minima]
"""min ⟨θ, φ⟩ over the region, for each row φ of the objectives. Raises `UncertifiedError` if in doubt."""


def minimize_each(region: Region, objectives: Floats) -> Minima:
    """The plain minimizer. `FaceReuse` gives the same values with far fewer solves."""
    slopes, scales = unit_slopes(region, objectives)
    points, gaps = np.empty_like(slopes), np.empty(len(slopes))
    for i, objective in enumerate(objectives):
        face = optimal_face(region, objective)
        point, multipliers = face_minima(region.ball, face, slopes[[i]])
        points[[i]], gaps[[i]] = point, certify(region.ball, slopes[[i]], point, multipliers)[1]
    return minima_at(region, objectives, points, gaps, scales)


def optimal_face(region: Region, objective: Floats) -> Faces:
    """A face on which the closed form for `objective` is certified."""
    ball, slope = region.ball, unit_slopes(region, objective[None])[0][0]
    start, face = factor(ball, region.nearest_rows).nearest[0], None
    if len(ball.rows) and np.linalg.norm(slope) > gap_allowance(ball):  # else there is nothing to solve
        from levis.confidence.program import propose  # imports cvxpy, which takes a second

        if proposal := propose(ball, slope, start):
            face = polish(ball, slope, *proposal)
    face = face or polish(ball, slope, start, region.nearest_rows)
    if face is None:
        raise region.uncertified("no answer closed its duality gap", objective[None])
    return face


def unit_slopes(region: Slice, objectives: Floats) -> tuple[Floats, Floats]:
    """The objectives in the ball's coordinates, each divided by its largest entry, and those divisors."""
    scales = np.abs(objectives).max(axis=1)
    return (objectives / np.where(scales > 0, scales, 1.0)[:, None]) @ region.axes, scales


def minima_at(region: Slice, objectives: Floats, points: Floats, gaps: Floats, scales: Floats) -> Minima:
    """The values of the objectives at their certified points."""
    thetas = region.center + points @ region.axes.T
    return Minima(np.vecdot(objectives, thetas), float(gaps.max()), float((gaps * scales).max()))
