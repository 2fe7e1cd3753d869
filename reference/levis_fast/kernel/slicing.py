"""`region.slice_ellipsoid` in float64, for the well-conditioned ellipsoids on which that is enough."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats
from levis.confidence.certificate import CutBall
from levis.confidence.extended import rounded
from levis.confidence.polytope import Polytope
from levis.tolerances import FLOAT_SLICE_AMPLIFICATION
from levis_fast.kernel.compiling import allocating
from levis_fast.kernel.face import add, assign, dot


class FloatPolytope(NamedTuple):
    """𝓑 as origin + basis·z, cut by rows·θ ≤ bounds."""

    origin: Floats
    basis: Floats  # orthonormal columns
    rows: Floats  # of length 1
    bounds: Floats
    size: float


class Frame(NamedTuple):
    """A `Slice`: θ = center + axes·u, for u in `ball`."""

    center: Floats
    axes: Floats
    ball: CutBall


def in_floats(polytope: Polytope) -> FloatPolytope:
    norms = np.linalg.norm(polytope.inequalities, axis=1)
    norms[norms == 0] = 1.0
    arrays = (
        rounded(polytope.origin)[:, 0],
        rounded(polytope.basis),
        polytope.inequalities / norms[:, None],
        polytope.inequality_bounds / norms,
    )
    origin, basis, rows, bounds = map(np.ascontiguousarray, arrays)
    return FloatPolytope(origin, basis, rows, bounds, polytope.size)


@allocating
def slice_in_floats(polytope: FloatPolytope, estimate: Floats, gram: Floats, radius: float) -> Frame | None:
    """None if floats are not enough, which says nothing about emptiness.

    Roundoff is amplified by the condition number of `gram`, times the radius over that of the slice.
    """
    basis, spectrum = polytope.basis, np.linalg.eigh(gram)[0]
    if basis.shape[1] == 0 or not spectrum[-1] < FLOAT_SLICE_AMPLIFICATION * spectrum[0]:
        return None
    scales, vectors = np.linalg.eigh(basis.T @ (gram @ basis))
    axes = basis @ vectors
    offset, center = polytope.origin.copy(), polytope.origin.copy()
    add(offset, -1.0, estimate)
    pulls = (gram @ offset) @ axes
    for k in range(len(scales)):
        add(center, -pulls[k] / scales[k], axes[:, k])
    assign(offset, 1.0, center)
    add(offset, -1.0, estimate)
    room = math.sqrt(max(0.0, radius**2 - dot(offset, gram @ offset)))
    if not spectrum[-1] * radius < FLOAT_SLICE_AMPLIFICATION * spectrum[0] * room:
        return None
    lengths = np.empty(len(scales))
    for k in range(len(scales)):
        lengths[k] = room / math.sqrt(scales[k])
        assign(axes[:, k], lengths[k], axes[:, k])
    bounds = polytope.bounds.copy()
    add(bounds, -1.0, polytope.rows @ center)
    size = polytope.size + math.sqrt(dot(center, center))
    return Frame(center, axes, CutBall(polytope.rows @ axes, bounds, lengths, size))
