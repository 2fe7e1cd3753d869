"""One call to DEVI: compiled sweeps, with the reference's minimizer for any that gets no certificate."""

import math
from collections.abc import Callable

import numpy as np

from levis.algorithm.events import Listener, Sweep, ignore
from levis.algorithm.inner_minimum.polytope import Polytope
from levis.algorithm.inner_minimum.region import Ellipsoid, Region, intersect, slice_ellipsoid, uncertified
from levis.algorithm.inner_minimum.reuse import FaceReuse
from levis.arrays import Floats, read_only
from levis.fast.kernel.devi import back_up, set_objectives, start_iterate, sweep
from levis.fast.kernel.minimum import EMPTY, UNDECIDED, decide_emptiness, start_answers
from levis.fast.kernel.model import TaskArrays
from levis.fast.kernel.slicing import Frame, in_floats, slice_in_floats
from levis.runs.loop import PlanAbandonedError

OBJECTIVES_PER_CALL = 2**17  # Python sees a signal only between calls to the kernel


class CompiledPlanner:
    """Remembers each pair's last face from plan to plan, and counts its work."""

    def __init__(
        self, model: TaskArrays, polytope: Polytope, listener: Listener = ignore, sweep_cap: float = math.inf
    ) -> None:
        self.model, self.polytope, self.listener = model, polytope, listener
        self._in_units = model._replace(features=model.features / polytope.units)  # as the frames are
        self.iterate = start_iterate(model)
        self.answers = start_answers(model.costs.size, model.features.shape[1], polytope.basis.ncols())
        self.sweeps, self._sweep_cap = 0, sweep_cap
        self.fallbacks = 0  # the sweeps, and the questions of emptiness, that the reference answered
        self._in_floats = in_floats(polytope)
        self._minimizer = FaceReuse()
        self._region: Region | None = None

    @property
    def worst_gap(self) -> float | None:
        return float(self.iterate.sweeps[0]["worst_gap"]) if self.sweeps else None

    def frame(self, ellipsoid: Ellipsoid) -> Frame | None:
        """The coordinates for minima over the ellipsoid ∩ 𝓑, or None if that is empty."""
        self._region = None
        self.answers.gaps[:] = math.inf
        units = self.polytope.units
        center, gram = ellipsoid.center * units, ellipsoid.gram / np.outer(units, units)
        frame = slice_in_floats(self._in_floats, center, gram, ellipsoid.radius)
        if frame is None and (sliced := slice_ellipsoid(self.polytope, ellipsoid)):
            frame = Frame(*sliced)
        verdict = decide_emptiness(self.answers.face, frame.ball) if frame else EMPTY
        undecided = verdict == UNDECIDED or self.polytope.needs_rationals
        if verdict == EMPTY or (undecided and self._fall_back(ellipsoid) is None):
            return None
        return frame

    def plan(self, t: int, ellipsoid: Ellipsoid, pause: Callable[[], None] = lambda: None) -> Floats:
        """DEVI's Q, with ε = q = 1/t. `pause` is called between calls to the kernel, and may raise."""
        frame, iterate, last = self.frame(ellipsoid), self.iterate, self.iterate.sweeps[0]
        if frame is None:
            return np.zeros_like(iterate.q_values)
        iterate.values[:], last["number"], last["movement"] = 0.0, 0, math.inf
        most = max(1, OBJECTIVES_PER_CALL // len(iterate.objectives)) if self.listener is ignore else 1
        while last["movement"] >= 1 / t:
            before, left, solver_calls = last["number"], self._sweep_cap - self.sweeps, 0
            count = int(min(most, left + 1))
            if self.polytope.needs_rationals or not sweep(
                self._in_units, iterate, self.answers, frame, t, count
            ):
                solver_calls = self._sweep_by_reference(t, ellipsoid)
            self.sweeps += int(last["number"] - before)
            if self.listener is not ignore:
                self._report(t, solver_calls)
            if self.sweeps > self._sweep_cap:
                raise PlanAbandonedError
            pause()
        return iterate.q_values.copy()

    def _fall_back(self, ellipsoid: Ellipsoid) -> Region | None:
        self.fallbacks += 1
        self._region = self._region or intersect(self.polytope, ellipsoid)
        return self._region

    def _sweep_by_reference(self, t: int, ellipsoid: Ellipsoid) -> int:
        """Returns the number of calls to cvxpy."""
        set_objectives(self.model, self.iterate, self.iterate.values)
        region, objectives = self._fall_back(ellipsoid), self.iterate.objectives
        if region is None:
            raise uncertified("the ellipsoid only just touches 𝓑", self.polytope, ellipsoid, objectives)
        minima = self._minimizer(region, objectives.copy())
        if not minima.error < 1 / t:
            raise region.uncertified(f"ε = 1/{t} is under the certified error {minima.error:.3g}", objectives)
        self.answers.values[:], self.answers.worst[:] = minima.values, (minima.gap, minima.error)
        back_up(self.model, self.iterate, self.answers, t)
        return minima.solver_calls

    def _report(self, t: int, solver_calls: int) -> None:
        last = self.iterate.sweeps[0]
        self.listener(
            Sweep(
                t=t,
                number=int(last["number"]),
                q_values=read_only(self.iterate.q_values.copy()),
                movement=float(last["movement"]),
                gap=float(self.answers.worst[0]),
                solver_calls=solver_calls,
            )
        )
