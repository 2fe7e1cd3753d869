"""The verdict on a claim, and the tally that arrives at it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from levis.arrays import Booleans, Floats
from levis_checks.monitor.claim import Inequality
from levis_checks.tolerances import TIGHTNESS_FLOOR

Verdict = Literal["holds", "vacuous", "violated", "premise-failed", "not-exercised"]
Index = tuple[int | np.intp, ...]
POINTS_PER_DOUBLING = 4  # of time, in a history


@dataclass(frozen=True, kw_only=True)
class Failure:
    """The first inequality of a claim that came out false."""

    t: int
    form: str
    where: dict[str, int]  # such as the level
    observed: float
    bound: float
    command: str | None = None  # reproduces it
    code: tuple[str, ...] = ()  # the learner's functions that the claim is about, with their files and lines

    def __str__(self) -> str:
        where = "".join(f", {axis} {index}" for axis, index in self.where.items())
        return f"at step {self.t}{where} ({self.form}): observed {self.observed:.9g} > bound {self.bound:.9g}"


class Point(NamedTuple):
    """The tightest inequality near one time."""

    t: int
    observed: float
    bound: float


@dataclass(frozen=True, kw_only=True, repr=False)
class ClaimResult:
    """What a run showed about one claim."""

    id: str
    verdict: Verdict
    tightness: float | None  # the largest observed side over its bound; None if no bound was positive
    checks: int  # the number of scalar inequalities
    failure: Failure | None  # for a violation, and for G or F when it is the one that failed
    forms: dict[str, float]  # the tightness of each form
    history: dict[str, list[Point]]  # of each form
    rests_on: list[str] = field(default_factory=list)  # the violated claims that its proof uses, in order

    def __repr__(self) -> str:
        tightness = "" if self.tightness is None else f", tightness {self.tightness:.3g}"
        return f"<{self.id}: {self.verdict}{f' {self.failure}' if self.failure else tightness}>"

    def unexercised(self) -> "ClaimResult":
        """This result, if what it judged was not the subject's own. A failure stands all the same."""
        if self.failure:
            return self
        return replace(self, verdict="not-exercised", tightness=None, checks=0, forms={}, history={})

    def with_command(self, command: str) -> "ClaimResult":
        """This result, with the command that repeats its failure."""
        return replace(self, failure=self.failure and replace(self.failure, command=command))


def first_broken(results: Sequence[ClaimResult]) -> str | None:
    """The claim that was violated first. Within one step, a premise comes before what rests on it."""
    violated = [
        (r.failure.t, len(r.rests_on), r.id) for r in results if r.failure and r.verdict == "violated"
    ]
    return min(violated, key=lambda each: each[:2])[2] if violated else None


class ViolationError(AssertionError):
    """A claim is false although its premises hold."""

    def __init__(self, claim: str, failure: Failure) -> None:
        super().__init__(claim, failure)
        self.claim, self.failure = claim, failure

    def __str__(self) -> str:
        command = f"\nreproduce with: {self.failure.command}" if self.failure.command else ""
        return f"{self.claim} is violated {self.failure}{command}"


class Tally:
    """The inequalities of one claim so far. Its size grows with log T."""

    def __init__(self) -> None:
        self.checks, self.informative = 0, False
        self.failure: Failure | None = None
        self._points: dict[str, dict[int, Point]] = {}

    def record(
        self, inequality: Inequality, t: Floats | float, slack: float, until: float = math.inf
    ) -> None:
        """Count the entries whose time `t` is before `until`, unless roundoff leaves nothing to compare."""
        if inequality.roundoff_bound == math.inf:
            return
        t, slack = t if inequality.t is None else inequality.t, inequality.slack or slack
        observed, bound = inequality.observed, inequality.bound
        shape = np.broadcast(observed, bound, inequality.ceiling, t).shape or (1,)
        counted = None if until == math.inf else np.broadcast_to(np.less(t, until), shape)
        checks = math.prod(shape) if counted is None else int(np.count_nonzero(counted))
        if not checks:
            return
        self.checks += checks
        if not np.less_equal(observed, bound).all():  # most inequalities need no slack
            false = ~np.less_equal(observed, _limit(inequality, slack))  # NaN is false
            if false.any():
                self._note_failure(inequality, t, np.broadcast_to(_among(counted, false), shape))
        if not inequality.scored:
            return
        if not self.informative:
            could_fail = np.less(_limit(inequality, slack), inequality.ceiling)
            self.informative = bool(_among(counted, could_fail).any())
        if (index := _tightest(inequality, counted)) is not None:
            index = (0,) * (len(shape) - len(index)) + index
            point = Point(int(_entry(t, index)), _entry(observed, index), _entry(bound, index))
            self.note(inequality.form, point)

    def record_run(self, inequality: Inequality, slack: float, until: float) -> None:
        """`record` for sides of one shape that span a whole run. It leaves a history."""
        t, names = np.asarray(inequality.t), ("observed", "bound", "scale", "t")
        arrays = {name: np.broadcast_arrays(getattr(inequality, name), t)[0] for name in names}
        periods = np.floor(POINTS_PER_DOUBLING * np.log2(t.ravel().clip(1)))
        edges = [*np.unique(periods, return_index=True)[1], len(t)]
        for rows in map(slice, edges, edges[1:]):
            part: dict[str, Any] = {name: array[rows] for name, array in arrays.items()}
            self.record(replace(inequality, **part), t[rows], slack, until)

    def _note_failure(self, inequality: Inequality, t: Floats | float, false: Booleans) -> None:
        index = np.unravel_index(false.argmax(), false.shape)
        if false[index] and (self.failure is None or _entry(t, index) < self.failure.t):
            named = zip(inequality.axes, index[len(index) - len(inequality.axes) :], strict=True)
            self.failure = Failure(
                t=int(_entry(t, index)),
                form=inequality.form,
                where={axis: int(position) for axis, position in named},
                observed=_entry(inequality.observed, index),
                bound=_entry(inequality.bound, index),
            )

    def note(self, form: str, point: Point) -> None:
        """Keep `point` if it is the tightest near its time."""
        points = self._points.setdefault(form, {})
        period = int(POINTS_PER_DOUBLING * math.log2(max(1, point.t)))
        points[period] = max(point, points.get(period, point), key=_ratio)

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


def _limit(inequality: Inequality, slack: float) -> Floats:
    """The bound, with room for roundoff."""
    margin = (slack + inequality.roundoff_bound) * np.abs(inequality.bound) + slack * inequality.scale
    return np.asarray(inequality.bound + margin)


def _among(counted: Booleans | None, marked: Booleans) -> Booleans:
    return marked if counted is None else counted & marked


def _tightest(inequality: Inequality, counted: Booleans | None) -> Index | None:
    """The entry with the largest ratio, of those whose sides are finite and whose bound is not noise."""
    observed, bound, floor = inequality.observed, inequality.bound, _tightness_floor(inequality)
    with np.errstate(all="ignore"):
        ratios = np.asarray(np.divide(observed, bound))
    index = _largest(ratios)
    if (
        counted is None
        and math.isfinite(ratios[index])
        and _entry(floor, index) < _entry(bound, index) < math.inf
    ):
        return index  # the usual case, in which nothing need be masked
    rated = np.isfinite(observed) & np.isfinite(bound) & np.greater(bound, floor)
    ratios = np.where(_among(counted, rated), ratios, -np.inf)
    index = _largest(ratios)
    return index if ratios[index] > -math.inf else None


def _tightness_floor(inequality: Inequality) -> Floats | float:
    """Under this a bound is noise. A claim with its own slack has a scale that is only roundoff."""
    return inequality.scale if inequality.slack else TIGHTNESS_FLOOR * inequality.scale


def _largest(array: Floats) -> Index:
    """Where the maximum is, or a NaN. The array is searched in the order in which it is stored."""
    order: Literal["C", "F"] = "F" if array.flags.f_contiguous else "C"
    return np.unravel_index(array.ravel(order).argmax(), array.shape, order)


def _entry(side: Floats | float, index: Index) -> float:
    """The entry that `side` has at `index` once it is broadcast."""
    if not isinstance(side, np.ndarray):
        return float(side)
    own = index[len(index) - side.ndim :]
    return float(side[tuple(i if length > 1 else 0 for i, length in zip(own, side.shape, strict=True))])


def _ratio(point: Point) -> float:
    return point.observed / point.bound
