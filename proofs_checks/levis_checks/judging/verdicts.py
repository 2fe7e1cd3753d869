"""The verdict on a claim, and the tally that arrives at it."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from levis.arrays import Floats
from levis_checks.judging.claim import Comparison
from levis_checks.tolerances import TIGHTNESS_FLOOR

Verdict = Literal["holds", "vacuous", "violated", "premise-failed", "not-exercised"]
POINTS_PER_DOUBLING = 4  # of time, in a history


@dataclass(frozen=True, kw_only=True)
class Failure:
    """The first comparison of a claim that came out false."""

    t: int
    form: str
    where: dict[str, int]  # such as the level
    observed: float
    bound: float
    command: str | None = None  # reproduces it

    def __str__(self) -> str:
        where = "".join(f", {axis} {index}" for axis, index in self.where.items())
        return f"at step {self.t}{where} ({self.form}): observed {self.observed:.9g} > bound {self.bound:.9g}"


class Point(NamedTuple):
    """The tightest comparison near one time."""

    t: int
    observed: float
    bound: float


@dataclass(frozen=True, kw_only=True)
class ClaimResult:
    """What a run showed about one claim."""

    id: str
    verdict: Verdict
    tightness: float | None  # the largest observed side over its bound; None if no bound was positive
    checks: int  # the number of scalar comparisons
    failure: Failure | None  # for a violation, and for G or F when it is the one that failed
    forms: dict[str, float]  # the tightness of each form
    history: dict[str, list[Point]] = field(repr=False)  # of each form

    def reproduced_by(self, command: str) -> "ClaimResult":
        """This result, with the command that repeats its failure."""
        return replace(self, failure=replace(self.failure, command=command)) if self.failure else self


class ViolationError(AssertionError):
    """A claim is false although its premises hold."""

    def __init__(self, claim: str, failure: Failure) -> None:
        super().__init__(claim, failure)
        self.claim, self.failure = claim, failure

    def __str__(self) -> str:
        command = f"\nreproduce with: {self.failure.command}" if self.failure.command else ""
        return f"{self.claim} is violated {self.failure}{command}"


class Tally:
    """The comparisons of one claim so far. Its size grows with log T."""

    def __init__(self, slack: float) -> None:
        self.slack, self.checks, self.informative = slack, 0, False
        self.failure: Failure | None = None
        self._points: dict[str, dict[int, Point]] = {}

    def record(self, comparison: Comparison, t: Floats | float, until: float = math.inf) -> None:
        """Count the entries whose time `t` is before `until`."""
        observed, bound, times = np.broadcast_arrays(comparison.observed, comparison.bound, np.atleast_1d(t))
        counted = times < until
        self.checks += int(np.count_nonzero(counted))
        margin = self.slack * (comparison.scale + np.abs(bound))
        false = counted & ~(observed <= bound + margin)  # NaN is false too
        if false.any():
            index = np.unravel_index(false.argmax(), false.shape)
            if self.failure is None or times[index] < self.failure.t:
                named = zip(comparison.axes, index[len(index) - len(comparison.axes) :], strict=True)
                self.failure = Failure(
                    t=int(times[index]),
                    form=comparison.form,
                    where={axis: int(position) for axis, position in named},
                    observed=float(observed[index]),
                    bound=float(bound[index]),
                )
        if not comparison.scored:
            return
        self.informative = self.informative or bool((counted & (bound + margin < comparison.ceiling)).any())
        rated = counted & (bound > TIGHTNESS_FLOOR * comparison.scale) & np.isfinite(observed)
        if rated.any():
            ratios = np.divide(observed, bound, out=np.full(bound.shape, -np.inf), where=rated)
            index = np.unravel_index(ratios.argmax(), ratios.shape)
            self.note(comparison.form, Point(int(times[index]), float(observed[index]), float(bound[index])))

    def note(self, form: str, point: Point) -> None:
        """Keep `point` if it is the tightest near its time."""
        points = self._points.setdefault(form, {})
        era = int(POINTS_PER_DOUBLING * math.log2(point.t))
        points[era] = max(point, points.get(era, point), key=_ratio)

    def result(self, claim: str, *, by_chance: bool, premise_failed: bool) -> ClaimResult:
        verdict: Verdict
        if self.failure and not by_chance:
            verdict = "violated"
        elif self.failure or premise_failed:
            verdict = "premise-failed"
        else:
            verdict = "not-exercised" if not self.checks else "holds" if self.informative else "vacuous"
        history = {form: sorted(points.values()) for form, points in self._points.items()}
        forms = {form: max(map(_ratio, points)) for form, points in history.items()}
        return ClaimResult(
            id=claim,
            verdict=verdict,
            tightness=max(forms.values(), default=None),
            checks=self.checks,
            failure=self.failure,
            forms=forms,
            history=history,
        )


def _ratio(point: Point) -> float:
    return point.observed / point.bound
