"""The ellipsoid ∩ 𝓑, in coordinates where it is the unit ball cut by half-spaces.

The equalities of 𝓑 slice the ellipsoid into a smaller one, θ = center + axes·u with ‖u‖ ≤ 1. In float64 this
change of variables would lose every digit that Σ's condition number takes, so it is done in rationals.
"""

from dataclasses import dataclass

import numpy as np
from flint import fmpq_mat

from levis import limits
from levis.algorithm.inner_minimum import rational_solver
from levis.algorithm.inner_minimum.certificate import CutBall, are_feasible, proves_empty
from levis.algorithm.inner_minimum.face import face_with
from levis.algorithm.inner_minimum.polytope import Polytope
from levis.algorithm.inner_minimum.rational import RationalProblem, exact, indefinite_block, rounded
from levis.algorithm.inner_minimum.rational_solver import Bracket, Emptiness
from levis.arrays import Floats
from levis.errors import UncertifiedError
from levis.tolerances import DIAGONAL_LIFT, ROUNDOFF, ROUNDS, WHITENED_CONDITION

NNLS_ITERATIONS_PER_ROW = 30


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """{θ : ‖θ − center‖ ≤ radius in the norm of `gram`}."""

    center: Floats
    gram: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Region:
    """An intersection that is not empty: θ = center + axes·u in the polytope's units, for u in `ball`."""

    polytope: Polytope
    ellipsoid: Ellipsoid
    center: Floats
    axes: Floats  # longest first
    ball: CutBall
    start: Floats  # a u from which to search; it is feasible unless only rationals could show that one is

    def uncertified(self, cause: str, objectives: Floats) -> UncertifiedError:
        return uncertified(cause, self.polytope, self.ellipsoid, objectives)


def intersect(polytope: Polytope, ellipsoid: Ellipsoid) -> Region | None:
    """The intersection, or None if it is certainly empty. Raises `UncertifiedError` if neither is certain."""
    if (sliced := slice_ellipsoid(polytope, ellipsoid)) is None:
        return None
    center, axes, ball = sliced
    point, multipliers = _nearest_point(ball)
    if proves_empty(ball, multipliers):
        return None
    if polytope.needs_rationals or not are_feasible(ball, point[None])[0]:
        found = solve_in_rationals(polytope, ellipsoid, 0 * center)
        if isinstance(found, Emptiness) and not found.of_polytope:
            return None
        if not isinstance(found, Bracket):
            raise uncertified("it is undecided whether the ellipsoid meets 𝓑", polytope, ellipsoid)
    return Region(polytope, ellipsoid, center, axes, ball, point)


def slice_ellipsoid(polytope: Polytope, ellipsoid: Ellipsoid) -> tuple[Floats, Floats, CutBall] | None:
    """The center, axes and cut ball of the ellipsoid on the equalities of 𝓑, or None if it misses them."""
    units, nearest = polytope.units, polytope.origin
    scaled, estimate = ellipsoid.gram / np.outer(units, units), exact(ellipsoid.center * units)
    if (frame := _whiten(polytope.basis, gram := exact(scaled))) is None:  # roundoff has swallowed λ
        gram = exact(scaled + DIAGONAL_LIFT * np.diag(scaled.diagonal()))
        if (frame := _whiten(polytope.basis, gram)) is None:
            raise uncertified("the Gram matrix is not positive definite", polytope, ellipsoid)
    for _ in range(ROUNDS):  # project the estimate onto the equalities, in the norm of Σ
        nearest = nearest + frame * exact(rounded((gram * (estimate - nearest)).transpose() * frame).T)
    offset, radius = nearest - estimate, exact(np.array([ellipsoid.radius]))
    room = rounded(radius * radius - offset.transpose() * (gram * offset))[0, 0]
    if room < -ROUNDOFF * ellipsoid.radius**2:  # a miss within the radius's own roundoff is a touch
        return None
    rotation = np.linalg.svd(rounded(frame), full_matrices=False)[2].T  # onto the ellipsoid's own axes
    center, axes = rounded(nearest)[:, 0], rounded(frame * exact(rotation)) * np.sqrt(max(0.0, room))
    rows, bounds = polytope.sides[:, :-1], polytope.sides[:, -1]
    size = float(np.linalg.norm(rounded(polytope.origin)) + np.linalg.norm(center))
    return center, axes, CutBall(rows @ axes, bounds - rows @ center, np.linalg.norm(axes, axis=0), size)


def _whiten(frame: fmpq_mat, gram: fmpq_mat) -> fmpq_mat | None:
    """Columns with the same span that are orthonormal in Σ: whiten in floats, then whiten what is left."""
    for _ in range(ROUNDS):
        scales, vectors = np.linalg.eigh(rounded(frame.transpose() * gram * frame))
        largest = np.abs(scales).max(initial=0.0)
        frame = frame * exact(vectors / np.sqrt(np.maximum(scales, ROUNDOFF * largest)))
        if (scales * WHITENED_CONDITION >= largest).all():
            return frame
    return None


def _nearest_point(ball: CutBall) -> tuple[Floats, Floats]:
    """Proposes the point of the half-spaces that is nearest 0, and its multipliers.

    They are the y ≥ 0 that brings (Aᵀy, b·y) nearest to (0, −1): Lawson and Hanson's least-distance method.
    """
    from scipy.optimize import nnls  # slow to import

    zero, reaches = np.zeros(len(ball.lengths)), np.linalg.norm(ball.rows, axis=1)
    bounds = ball.bounds + ROUNDOFF * ball.size / 2  # or roundoff alone could empty a flat 𝓑
    if not (cutting := bounds < 0).any():
        return zero, 0 * bounds
    if (bounds < -reaches).any():  # one half-space misses the whole ball
        return zero, np.asarray(np.arange(len(bounds)) == (bounds + reaches).argmin(), dtype=float)
    distance = (-bounds[cutting] / reaches[cutting]).max()  # the unit in which the answer is near 1
    columns, target = np.vstack([ball.rows.T, bounds / distance]), np.append(zero, -1.0)
    norms = np.maximum(np.linalg.norm(columns, axis=0), np.finfo(float).tiny)
    try:
        multipliers = nnls(columns / norms, target, maxiter=NNLS_ITERATIONS_PER_ROW * len(bounds))[0] / norms
    except RuntimeError:  # its iteration limit
        return zero, 0 * bounds
    return face_with(ball, np.flatnonzero(multipliers)).nearest[0], multipliers


def in_rationals(polytope: Polytope, ellipsoid: Ellipsoid) -> RationalProblem:
    """The problem as it was given, with every inequality of 𝓑."""
    every, radius = np.vstack([polytope.equalities, polytope.inequalities]), np.array([ellipsoid.radius])
    gram, center = exact((ellipsoid.gram + ellipsoid.gram.T) / 2), exact(ellipsoid.center)
    rows, bounds = exact(every[:, :-1]), exact(every[:, -1])
    return RationalProblem(rows, bounds, len(polytope.equalities), gram, center, exact(radius)[0, 0])


def solve_in_rationals(
    polytope: Polytope, ellipsoid: Ellipsoid, objective: Floats
) -> Bracket | Emptiness | None:
    """The last resort. None also if d is too large for rationals, or roundoff has left Σ indefinite."""
    if len(objective) > limits.EXACT_DIMENSION or indefinite_block(ellipsoid.gram):
        return None
    return rational_solver.solve_exactly(
        in_rationals(polytope, ellipsoid), polytope.facets.tolist(), objective
    )


def uncertified(
    cause: str, polytope: Polytope, ellipsoid: Ellipsoid, objectives: Floats | None = None
) -> UncertifiedError:
    """The error for a minimum with no certificate. It carries the problem, unless that is too large."""
    task = polytope.task
    entries = task.costs.size * len(task.costs) * (task.dimension + 1)
    if task.dimension > limits.EXACT_DIMENSION or entries > limits.JSON_ITEMS // 2:
        return UncertifiedError(cause)
    problem = {
        "version": 1,
        "id": "uncertified",
        "features": task.features.tolist(),
        "exact": not polytope.is_rounded,
        "defect": task.defect,
        "goal_state": task.goal_state,
        "gram": ellipsoid.gram.tolist(),
        "center": ellipsoid.center.tolist(),
        "radius": ellipsoid.radius,
        "objectives": (np.zeros((1, task.dimension)) if objectives is None else objectives).tolist(),
    }
    return UncertifiedError(cause, problem)
