"""The minimum on one face of the cut ball, in closed form.

If the rows S hold with equality, they cut a smaller ball around u₀, the point of their flat nearest 0.
With P the projection along the flat, the least g·u on it is at u₀ − √(1 − ‖u₀‖²)·Pg/‖Pg‖, and the
multipliers solve g + A_Sᵀy + μu = 0 with μ = ‖Pg‖/√(1 − ‖u₀‖²). If Pg = 0 the whole face is optimal.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats, Integers
from levis.confidence.certificate import CutBall
from levis.tolerances import CERTIFIED_GAP, ROUNDOFF

REFINEMENTS = 2  # with nearly parallel rows, one product with the inverse leaves a large residual


class Faces(NamedTuple):
    """Factored faces, stacked on the first axis. Each is padded to as many rows as u has entries."""

    rows: Integers  # S; the padding points past the last row
    nearest: Floats  # u₀
    along: Floats  # orthonormal rows that span the flat
    inverse: Floats  # the pseudo-inverse of A_Sᵀ

    def select(self, indices: Integers) -> "Faces":
        return Faces(self.rows[indices], self.nearest[indices], self.along[indices], self.inverse[indices])

    def put(self, indices: Integers, face: "Faces") -> None:
        self.rows[indices], self.nearest[indices], self.along[indices], self.inverse[indices] = face


def stack(faces: list[Faces]) -> Faces:
    return Faces(*(np.concatenate(arrays) for arrays in zip(*faces, strict=True)))


def factor(ball: CutBall, rows: Sequence[int]) -> Faces:
    """Factor one face, whose rows are independent."""
    size, count = len(ball.lengths), len(rows)
    indices, along, inverse = np.full(size, len(ball.rows)), np.eye(size), np.zeros((size, size))
    if count:
        from scipy.linalg import qr  # slow to import

        # With the longest axis first and pivoting, QR is accurate however unequal the axes are.
        orthogonal, triangle, order = qr(ball.rows[list(rows)].T, pivoting=True, check_finite=False)
        rank = np.count_nonzero(triangle.diagonal())
        indices[:rank] = np.asarray(rows)[order[:rank]]
        inverse[:rank] = np.linalg.solve(triangle[:rank, :rank], orthogonal[:, :rank].T)
        along[:] = orthogonal.T * (np.arange(size) >= rank)[:, None]
    nearest = np.zeros(size)
    for _ in range(REFINEMENTS):
        nearest += np.append(ball.bounds - ball.rows @ nearest, 0.0)[indices] @ inverse
    nearest -= (along @ nearest) @ along  # roundoff along the flat would take the minimizer off the sphere
    return Faces(indices[None], nearest[None], along[None], inverse[None])


def face_minima(ball: CutBall, faces: Faces, slopes: Floats) -> tuple[Floats, Floats]:
    """The point and the multipliers for each pair of a face and a slope. One face or slope serves all."""
    tangents = _times(faces.along.mT, _times(faces.along, slopes))  # Pg
    steepness = np.sqrt(np.vecdot(tangents, tangents))
    felt = tangents * (np.abs(tangents) > ROUNDOFF / 2 * ball.lengths)  # the rest is roundoff in φ
    sloped = np.vecdot(felt, felt) > (CERTIFIED_GAP / 4) ** 2  # on a level face, u₀ is as good as any point
    room = np.sqrt(np.maximum(1 - np.vecdot(faces.nearest, faces.nearest), ROUNDOFF**2))
    stride = sloped * room / np.where(sloped, steepness, 1.0)
    points = faces.nearest - stride[:, None] * tangents
    pull = slopes + (sloped * steepness / room)[:, None] * faces.nearest
    multipliers = np.zeros((len(points), len(ball.rows) + 1))
    for _ in range(REFINEMENTS):
        residuals = pull + multipliers[:, :-1] @ ball.rows
        corrections = _times(faces.inverse, residuals)
        multipliers[np.arange(len(points))[:, None], faces.rows] -= corrections
    return points, multipliers[:, :-1]


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...ij,...j->...i", matrices, vectors))
