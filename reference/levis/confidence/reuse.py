"""The default minimizer. It gives the values of `minimize_each`, but asks cvxpy only about new faces.

From one sweep to the next, and from one plan to the next, an objective's optimal face seldom changes.
So each objective tries the face it had last, then every face known, and every answer is certified.
"""

import numpy as np

from levis.arrays import Booleans, Floats, Integers
from levis.confidence.certificate import certify
from levis.confidence.face import Faces, face_minima, factor
from levis.confidence.minimize import Minima, minima_at, optimal_face, unit_slopes
from levis.confidence.region import Region

SPARE_FACES = 8  # kept from plan to plan, besides those in use


class FaceReuse:
    """A `Minimizer` with a memory."""

    def __init__(self) -> None:
        self.solves = 0  # the objectives that no known face answered
        self._region: Region | None = None
        self._faces: Faces
        self._last: Integers = np.zeros(0, dtype=np.int64)  # each objective's face

    def __call__(self, region: Region, objectives: Floats) -> Minima:
        if region is not self._region or len(objectives) != len(self._last):
            self._enter(region, len(objectives))
        slopes, scales = unit_slopes(region, objectives)
        certified, points, gaps = self._attempt(region, self._last, slopes)
        while (pending := np.flatnonzero(~certified)).size:
            face = self._find(region, objectives[pending[0]], slopes[pending[:1]])
            self._last[pending] = face
            certified[pending], points[pending], gaps[pending] = self._attempt(
                region, np.array([face]), slopes[pending]
            )
            if not certified[pending[0]]:  # at the very edge of an allowance, one batch may round differently
                certified[pending[:1]], points[pending[:1]], gaps[pending[:1]] = self._afresh(
                    region, objectives[pending[0]]
                )
        return minima_at(region, objectives, points, gaps, scales)

    def _attempt(self, region: Region, faces: Integers, slopes: Floats) -> tuple[Booleans, Floats, Floats]:
        points, multipliers = face_minima(region.ball, self._faces.select(faces), slopes)
        certified, gaps = certify(region.ball, slopes, points, multipliers)
        return certified, points, gaps

    def _afresh(self, region: Region, objective: Floats) -> tuple[Booleans, Floats, Floats]:
        slopes = unit_slopes(region, objective[None])[0]
        return self._attempt(region, np.array([self._solve(region, objective)]), slopes)

    def _find(self, region: Region, objective: Floats, slopes: Floats) -> int:
        """A face that is optimal for `objective`: a known one if possible."""
        certified, _, _ = self._attempt(region, np.arange(len(self._faces.rows)), slopes)
        return int(certified.argmax()) if certified.any() else self._solve(region, objective)

    def _solve(self, region: Region, objective: Floats) -> int:
        self.solves += 1
        self._faces = _stack([self._faces, optimal_face(region, objective)])
        return len(self._faces.rows) - 1

    def _enter(self, region: Region, objective_count: int) -> None:
        """Factor, for a new ellipsoid, the faces in use and the newest of the others."""
        faces, last = [factor(region.ball, region.nearest_rows)], np.zeros(objective_count, dtype=np.int64)
        if self._region and self._region.polytope is region.polytope and len(self._last) == objective_count:
            kept = np.union1d(self._last, np.arange(len(self._faces.rows))[-SPARE_FACES:])
            distinct, position = np.unique(np.sort(self._faces.rows[kept]), axis=0, return_inverse=True)
            faces += [factor(region.ball, rows[rows < len(region.ball.rows)].tolist()) for rows in distinct]
            last = 1 + position[np.searchsorted(kept, self._last)]
        self._region, self._faces, self._last = region, _stack(faces), last


def _stack(faces: list[Faces]) -> Faces:
    return Faces(*(np.concatenate(arrays) for arrays in zip(*faces, strict=True)))
