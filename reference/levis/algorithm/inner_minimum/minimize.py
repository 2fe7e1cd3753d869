"""The plain minimizer, and the one way from a proposal to a minimum: through a certificate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from levis.algorithm.inner_minimum.certificate import certify, roundoff_at
from levis.algorithm.inner_minimum.face import Faces, face_minima, face_with, repair
from levis.algorithm.inner_minimum.rational_solver import Bracket
from levis.algorithm.inner_minimum.region import Region, solve_in_rationals
from levis.arrays import Booleans, Floats, Integers
from levis.tolerances import LARGEST_ERROR


@dataclass(frozen=True, eq=False)
class Minima:
    """Certified minima of several objectives."""

    values: Floats
    gap: float  # the largest duality gap, per unit of objective
    error: float  # the largest duality gap, in the units of `values`
    solver_calls: int = 0  # the programs that cvxpy solved for them


Minimizer = Callable[[Region, Floats], Minima]
"""min ⟨θ, φ⟩ over the region, for each row φ of the objectives. Raises `UncertifiedError` if in doubt."""

Pause = Callable[[], None]
"""Called now and then during a long sweep, which it may stop by raising."""


class CertifiedAnswers:
    """Objectives over one region, and the answers that have been accepted so far."""

    def __init__(self, region: Region, objectives: Floats) -> None:
        self.region, self.objectives, self.solver_calls = region, objectives, 0
        scaled = objectives / region.polytope.units
        self._scales = np.abs(scaled).max(axis=1)
        self._directions = scaled / np.where(self._scales > 0, self._scales, 1.0)[:, None]
        self.slopes = self._directions @ region.axes  # g
        self._values = np.zeros(len(objectives))  # per unit of objective
        self._gaps = np.where(self._scales == 0, 0.0, np.inf)  # infinite until there is an answer

    def unanswered(self) -> Integers:
        return np.flatnonzero(self._gaps == np.inf)

    def propose(self, indices: Integers, faces: Faces) -> Booleans:
        """Accept the closed form on each face if it is certified for its objective, and say which are."""
        region, slopes = self.region, self.slopes[indices]
        points, multipliers = face_minima(region.ball, faces, slopes)
        accepted, gaps = certify(region.ball, slopes, points, multipliers)
        if (coarse := gaps * self._scales[indices] > LARGEST_ERROR).any():
            accepted &= ~coarse | (gaps <= roundoff_at(region.ball, points))
        thetas, taken = region.center + points[accepted] @ region.axes.T, indices[accepted]
        self._values[taken], self._gaps[taken] = np.vecdot(self._directions[taken], thetas), gaps[accepted]
        return accepted

    def solve(self, index: int) -> Faces | None:
        """Answer one objective by cvxpy, and return its face. Where floats fail, answer it in rationals."""
        from levis.algorithm.inner_minimum.program import optimal_face  # cvxpy is slow to import

        region, indices = self.region, np.array([index])
        if not region.polytope.needs_rationals:
            self.solver_calls += 1
            if self.propose(indices, face := optimal_face(region, self._directions[index]))[0]:
                return face
            start = face_with(region.ball, indices[:0]), region.start[None]  # cvxpy's answer may have misled
            if self.propose(indices, face := repair(region.ball, self.slopes[indices], *start))[0]:
                return face
        direction = self._directions[index] * region.polytope.units
        if not isinstance(found := solve_in_rationals(region.polytope, region.ellipsoid, direction), Bracket):
            raise region.uncertified("no answer closed its duality gap", self.objectives[indices])
        self._values[index], self._gaps[index] = float(found.upper), float(found.upper - found.lower)
        return None

    def minima(self) -> Minima:
        gap, error = float(self._gaps.max()), float((self._gaps * self._scales).max())
        return Minima(self._scales * self._values, gap, error, self.solver_calls)


def minimize_each(region: Region, objectives: Floats, pause: Pause = lambda: None) -> Minima:
    """The plain minimizer: one solve for each objective."""
    answers = CertifiedAnswers(region, objectives)
    for index in answers.unanswered().tolist():
        pause()
        answers.solve(index)
    return answers.minima()


class Segment:
    """A region with one degree of freedom. Its two ends are certified once, and each minimum is at one."""

    def __init__(self, region: Region, minimize: Minimizer) -> None:
        self.region, units, axis = region, region.polytope.units, region.axes[:, 0] / region.ball.lengths
        self.extremes = minimize(region, np.array([axis, -axis]) * units)
        distances = self.extremes.values * [1, -1] - axis @ region.center
        self._ends = (region.center + distances[:, None] * axis) / units
        self._gap = self.extremes.error * float(np.abs(axis).sum())

    def minima(self, objectives: Floats, solver_calls: int) -> Minima:
        largest = float((np.abs(objectives).max(axis=0) / self.region.polytope.units).max())
        return Minima(np.minimum(*(self._ends @ objectives.T)), self._gap, self._gap * largest, solver_calls)
