"""The default minimizer. It gives the values of `program.minimize_each`, and seldom needs a solver.

From one sweep to the next, and from one plan to the next, an objective's optimal face seldom changes. So
each objective first offers the closed form on its last face. If that is refused, it walks to a new face.
"""

import numpy as np

from levis.arrays import Floats, Integers
from levis.confidence.face import Faces, face_minima, factor, stack
from levis.confidence.minimize import Inquiry, Minima
from levis.confidence.polish import polish
from levis.confidence.region import Region


class FaceReuse:
    """A `Minimizer` with a memory: each objective's last face, and its last point."""

    def __init__(self) -> None:
        self.walks = 0
        self._region: Region | None = None
        self._faces: Faces
        self._points: Floats  # NaN where there is none in this region yet

    def __call__(self, region: Region, objectives: Floats) -> Minima:
        if region is not self._region or len(objectives) != len(self._points):
            self._enter(region, len(objectives))
        inquiry = Inquiry(region, objectives)
        self._offer(inquiry, np.arange(len(objectives)), self._faces)
        while (waiting := inquiry.unanswered()).size:
            first, others = waiting[:1], waiting[1:]
            face = self._find_face(inquiry, int(first[0]))
            if face is None or not self._offer(inquiry, first, face).size:
                break  # and `minima` raises the error
            self._faces.put(first, face)
            if others.size:  # many objectives share a face
                self._faces.put(self._offer(inquiry, others, face), face)
        return inquiry.minima()

    def _offer(self, inquiry: Inquiry, indices: Integers, faces: Faces) -> Integers:
        """Offer the closed form on `faces` for the objectives at `indices`. Returns those accepted."""
        points, multipliers = face_minima(inquiry.region.ball, faces, inquiry.slopes[indices])
        accepted = inquiry.offer(indices, points, multipliers)
        self._points[indices[accepted]] = points[accepted]
        return indices[accepted]

    def _find_face(self, inquiry: Inquiry, index: int) -> Faces | None:
        """Walk from the objective's last answer, or else from the region's own point, or else ask cvxpy."""
        self.walks += 1
        region, slope, point, face = inquiry.region, inquiry.slopes[index], self._points[index], None
        if not np.isnan(point).any():
            face = polish(region.ball, slope, point, _listed(self._faces.rows[index], region))
        if face := face or polish(region.ball, slope, region.start):
            return face
        from levis.confidence import program, solver  # import cvxpy, which takes a second

        theta = solver.solve(program.program(region), inquiry.objectives[index])
        return solver.face_of(theta, region, slope)

    def _enter(self, region: Region, count: int) -> None:
        """Factor the last faces for a new ellipsoid. With another 𝓑 or other objectives, start afresh."""
        if self._region and self._region.polytope is region.polytope and count == len(self._points):
            distinct, which = np.unique(np.sort(self._faces.rows), axis=0, return_inverse=True)
            faces = stack([factor(region.ball, _listed(rows, region)) for rows in distinct])
        else:
            faces, which = factor(region.ball, []), np.zeros(count, dtype=np.int64)
        self._region, self._faces = region, faces.select(which.ravel())
        self._points = np.full((count, len(region.start)), np.nan)


def _listed(rows: Integers, region: Region) -> list[int]:
    """A face's rows, without the padding."""
    return [row for row in rows.tolist() if row < len(region.ball.rows)]
