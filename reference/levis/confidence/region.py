"""The ellipsoid ∩ 𝓑, in coordinates where it is the unit ball cut by half-spaces.

The equalities of 𝓑 slice the ellipsoid into a smaller one, θ = center + axes·u with ‖u‖ ≤ 1. Written
this way the problem has no equalities and no Gram matrix. Solvers report "optimal" on wrong answers
when given the original form, and in float64 the change of variables itself would lose every digit that
the Gram matrix's condition number takes, so it is done in ball arithmetic.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, arb_mat

from levis.arrays import Floats
from levis.confidence.certificate import CutBall
from levis.confidence.extended import extended, extended_precision, rounded
from levis.confidence.polytope import Polytope
from levis.errors import UncertifiedError
from levis.tolerances import ROUNDOFF, WHITENED_CONDITION

WHITENING_ROUNDS = 5  # each takes 14 digits off the condition number


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """{θ : ‖θ − center‖ ≤ radius in the norm of `gram`}."""

    center: Floats
    gram: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Slice:
    """The ellipsoid on the equalities of 𝓑: θ = center + axes·u, for u in `ball`."""

    center: Floats
    axes: Floats  # orthogonal columns, longest first
    ball: CutBall


@dataclass(frozen=True, eq=False)
class Region(Slice):
    """An intersection that is known not to be empty."""

    polytope: Polytope
    ellipsoid: Ellipsoid
    nearest_rows: tuple[int, ...]  # the face that holds the feasible point nearest the center

    def uncertified(self, cause: str, objectives: Floats) -> UncertifiedError:
        return UncertifiedError(cause, describe(self.polytope, self.ellipsoid, objectives))


def intersect(polytope: Polytope, ellipsoid: Ellipsoid) -> Region | None:
    """The intersection, or None if it is certainly empty. Raises `UncertifiedError` if neither is certain."""
    from levis.confidence.emptiness import nearest_face  # imports scipy, which takes half a second

    try:
        sliced = slice_ellipsoid(polytope, ellipsoid)
        rows = None if sliced is None else nearest_face(sliced.ball)
    except UncertifiedError as error:
        error.problem = describe(polytope, ellipsoid, np.zeros((1, len(ellipsoid.center))))
        raise
    if sliced is None or rows is None:
        return None
    return Region(sliced.center, sliced.axes, sliced.ball, polytope, ellipsoid, rows)


def slice_ellipsoid(polytope: Polytope, ellipsoid: Ellipsoid) -> Slice | None:
    """The ellipsoid on the equalities of 𝓑, or None if ball arithmetic proves that it misses them."""
    with extended_precision():
        gram, estimate, basis = extended(ellipsoid.gram), extended(ellipsoid.center[:, None]), polytope.basis
        pulled = basis.transpose() * gram
        reduced = pulled * basis
        whitener = _whitener(reduced)
        nearest = polytope.origin + basis * reduced.solve(pulled * (estimate - polytope.origin))
        offset = nearest - estimate
        room = arb(ellipsoid.radius) ** 2 - (offset.transpose() * gram * offset)[0, 0]
        if room < -ROUNDOFF * ellipsoid.radius**2:  # a miss within the radius's own roundoff is a touch
            return None
        center, frame = rounded(nearest)[:, 0], rounded(basis * whitener)
    directions, lengths, _ = np.linalg.svd(frame * np.sqrt(max(0.0, float(room))), full_matrices=False)
    axes = directions * lengths
    norms = np.linalg.norm(polytope.inequalities, axis=1)
    norms[norms == 0] = 1.0
    rows, bounds = polytope.inequalities / norms[:, None], polytope.inequality_bounds / norms
    size = polytope.size + float(np.linalg.norm(center))
    return Slice(center, axes, CutBall(rows @ axes, bounds - rows @ center, lengths, size))


def _whitener(gram: arb_mat) -> arb_mat:
    """W with WᵀΣW = I: whiten in floats, see in ball arithmetic what is left, and whiten that."""
    whitener, remaining = extended(np.eye(gram.nrows())), gram
    for _ in range(WHITENING_ROUNDS):
        scales, vectors = np.linalg.eigh(rounded(remaining))
        largest = np.abs(scales).max(initial=0.0)
        whitener = whitener * extended(vectors / np.sqrt(np.maximum(scales, ROUNDOFF * largest)))
        if (scales * WHITENED_CONDITION >= largest).all():
            return whitener
        remaining = whitener.transpose() * gram * whitener
    raise UncertifiedError("the Gram matrix is not positive definite")


def describe(polytope: Polytope, ellipsoid: Ellipsoid, objectives: Floats) -> dict[str, Any]:
    """The problem as one line of the input of `levis minimize`."""
    return {
        "version": 1,
        "id": "uncertified",
        "features": polytope.features.tolist(),
        "goal_state": polytope.goal_state,
        "gram": ellipsoid.gram.tolist(),
        "center": ellipsoid.center.tolist(),
        "radius": ellipsoid.radius,
        "objectives": objectives.tolist(),
    }
