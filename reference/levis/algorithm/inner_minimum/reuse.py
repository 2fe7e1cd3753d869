"""The default minimizer. It gives the values of `minimize_each`, with few calls to cvxpy.

Objectives share few optimal faces, and these seldom change from sweep to sweep or from plan to plan. So each
objective tries the closed form on its last face, and then on every known face. cvxpy solves one that the
certificate still refuses, and the face of its answer becomes known.

In high dimension objectives may share no faces, and each sweep would need thousands of solves. So once
`MOST_KNOWN` faces are known, a refused face is repaired, and cvxpy solves only where that fails.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from levis.algorithm.inner_minimum import minimize
from levis.algorithm.inner_minimum.face import Faces, factor, repair
from levis.algorithm.inner_minimum.minimize import CertifiedAnswers, Minima, Minimizer, Pause, Segment
from levis.algorithm.inner_minimum.region import Region
from levis.arrays import Booleans, Floats, Integers

BATCH_ENTRIES = 2**18  # the numbers in one batch of closed forms, which take about a hundredth of a second
MOST_KNOWN = 128  # or as many as fit in a batch


class FaceReuse:
    """A `Minimizer` that remembers each objective's last face, and the faces that cvxpy has found."""

    def __init__(self, pause: Pause = lambda: None) -> None:
        self._pause = pause
        self._region: Region | None = None
        self._segment: Segment | None = None
        self._last: Faces
        self._known: Faces

    def __call__(self, region: Region, objectives: Floats) -> Minima:
        if region.polytope.needs_rationals:
            return minimize.minimize_each(region, objectives, self._pause)
        rows = region.ball.rows
        if rows.shape[1] != 1 or not rows.min(initial=0) < 0 < rows.max(initial=0):
            return self._minimize(region, objectives)
        if self._segment and self._segment.region is region:
            return self._segment.minima(objectives, solver_calls=0)
        self._segment = Segment(region, self._minimize)  # 𝓑 is a bounded segment, as for two kernels
        return self._segment.minima(objectives, self._segment.extremes.solver_calls)

    def _minimize(self, region: Region, objectives: Floats) -> Minima:
        if region is not self._region or len(objectives) != len(self._last.rows):
            self._enter(region, len(objectives))
        answers = CertifiedAnswers(region, objectives)
        size = 1 + BATCH_ENTRIES // (1 + len(region.start) ** 2 + len(region.ball.rows))
        unanswered = answers.unanswered()
        for first in range(0, len(unanswered), size):
            self._pause()
            batch = unanswered[first : first + size]
            self._find_faces(answers, batch[~answers.propose(batch, self._last.select(batch))], size)
        return answers.minima()

    def _find_faces(self, answers: CertifiedAnswers, waiting: Integers, size: int) -> None:
        """Answer the objectives whose last faces were refused. A batch holds `size` closed forms."""
        tried, region = 0, answers.region
        while waiting.size and (known := len(self._known.rows)) < min(MOST_KNOWN, size):
            if tried < known:
                some = np.arange(tried, min(known, tried + 1 + size // len(waiting)))
                faces, tried = self._known.select(some.repeat(len(waiting))), tried + len(some)
                accepted = self._try(answers, np.tile(waiting, len(some)), faces)
                waiting = waiting[~accepted.reshape(len(some), -1).any(axis=0)]
            else:
                if face := self._solve(answers, waiting[0]):
                    self._known = Faces._make(map(np.vstack, zip(self._known, face, strict=True)))
                waiting = waiting[1:]
        if waiting.size:
            starts = np.tile(region.start, (len(waiting), 1))
            faces = repair(region.ball, answers.slopes[waiting], self._last.select(waiting), starts)
            for index in waiting[~self._try(answers, waiting, faces)]:
                self._solve(answers, index)

    def _enter(self, region: Region, count: int) -> None:
        """Factor the faces for a new ellipsoid. With another 𝓑, know only the face with no rows."""
        same = self._region is not None and self._region.polytope is region.polytope
        no_rows = np.full((count, len(region.start)), len(region.ball.rows))
        last = self._last.rows if same and count == len(self._last.rows) else no_rows
        known = self._known.rows if same else no_rows[:1]
        self._region, self._last, self._known = region, factor(region.ball, last), factor(region.ball, known)

    def _try(self, answers: CertifiedAnswers, indices: Integers, faces: Faces) -> Booleans:
        accepted = answers.propose(indices, faces)
        self._last.put(indices[accepted], faces.select(np.flatnonzero(accepted)))
        return accepted

    def _solve(self, answers: CertifiedAnswers, index: int) -> Faces | None:
        self._pause()
        if face := answers.solve(index):
            self._last.put(np.array([index]), face)
        return face


MINIMIZERS: dict[str, Callable[[Pause], Minimizer]] = {
    "reuse": FaceReuse,
    "cvxpy": lambda pause: partial(minimize.minimize_each, pause=pause),
}
