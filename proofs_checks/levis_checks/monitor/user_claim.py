"""`@claim`, which makes a `Claim` of a user's function of a whole run."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from levis.arrays import Booleans, Floats
from levis.errors import InputError
from levis.learners.hooks import defined_at
from levis.tolerances import ROUNDOFF
from levis.user_code import load
from levis_checks.monitor.claim import Claim, F, G, Inequalities, Inequality
from levis_checks.monitor.columns import Over, Run
from levis_checks.monitor.facts import Truth
from levis_checks.tolerances import CLAIM_SLACK

Statement = Callable[[Run], tuple[Any, Any]]
Premise = Callable[[Run], Any]
EVENTS = {None: (), "": (), "G": (G,), "F": (F,), "GF": (G, F)}
FORM = "as stated"
AXIS_HINT = "against a Q, write x[..., None] if x is by state, and x[..., None, :] if it is by action"


@overload
def claim(function: Statement, /) -> Claim: ...


@overload
def claim(
    *, over: Over = "steps", needs: str | None = None, given: Premise | None = None
) -> Callable[[Statement], Claim]: ...


def claim(
    function: Statement | None = None,
    /,
    *,
    over: Over = "steps",
    needs: str | None = None,
    given: Premise | None = None,
) -> Claim | Callable[[Statement], Claim]:
    """Decorates a function of a run that returns `(observed, bound)`. The claim is observed ≤ bound.

    Args:
        function: its name is the claim's id, and its docstring the statement.
        over: "steps" or "plans": what the first axis of the run's columns counts.
        needs: "G" if it is only claimed while θ* is in every ellipsoid, or "GF" if the martingales must
            also stay within their bound.
        given: a further premise: a function of the run that returns True or False, or one for each row.

    >>> @levis_checks.claim(over="plans", needs="G")
    ... def optimistic(plans):
    ...     return plans.values, plans.optimal_values
    >>> levis_checks.audit("two-state:d=2", 20, claims=[optimistic]).claim("optimistic").verdict
    'holds'
    """
    if over not in ("steps", "plans"):
        raise ValueError(f'over = {over!r} must be "steps" or "plans"')
    if not isinstance(needs, str | None) or needs not in EVENTS:
        raise ValueError(f'needs = {needs!r} must be "G", "GF" or left out')
    if not (given is None or callable(given)):
        raise TypeError(f"given = {given!r} must be a function, such as lambda run: run.regularization <= 1")

    def decorate(function: Statement) -> Claim:
        if not inspect.isfunction(function):
            raise TypeError(f'@claim takes a function, or the keyword needs="G", and not {function!r}')
        inspect.signature(function).bind("run")
        file = function.__code__.co_filename
        return Claim(
            id=function.__name__,
            statement=" ".join((function.__doc__ or "observed ≤ bound").split()),
            needs=EVENTS[needs],
            premises="" if given is None else f"the one given at {defined_at(given)}",
            depends_on=EVENTS[needs],
            records="plans" if over == "plans" else "transitions",
            source=f"{file if Path(file).is_file() else 'FILE.py'}:{function.__qualname__}",
            on_run=lambda truth, run: _compare(function, given, truth, run, over.removesuffix("s")),
        )

    return decorate if function is None else decorate(function)


def load_claims(claims: Iterable[Claim | str]) -> list[Claim]:
    """`claims`, with each FILE.py:NAME loaded."""
    loaded = []
    for given in claims if isinstance(claims, Iterable) and not isinstance(claims, str) else [claims]:
        found = load(given) if isinstance(given, str) else given
        if not isinstance(found, Claim):
            name = getattr(given, "__name__", given)
            raise InputError(f"{name} is not a claim: put @claim, from levis_checks, above its function")
        loaded.append(replace(found, source=given) if isinstance(given, str) else found)
    return loaded


def _compare(function: Statement, given: Premise | None, truth: Truth, run: Run, row: str) -> Inequalities:
    met = np.ones(len(run), bool) if given is None else _rows_that_meet(given, run, row)
    if not met.any():
        return
    observed, bound = _lined_up(function, run, row)
    if not observed.size:
        return
    t = run.t[-len(observed) :].reshape(-1, *[1] * (observed.ndim - 1))
    judged = met[-len(t) :].reshape(t.shape) & ~np.ma.getmaskarray(observed) & ~np.ma.getmaskarray(bound)
    observed, bound = np.where(judged, observed, 0.0), np.where(judged, bound, np.inf)
    for name, side in (("observed side", observed), ("bound", bound)):
        if np.isnan(side).any():
            step = t.flat[np.argwhere(np.isnan(side))[0, 0]]
            raise InputError(f"{defined_at(function)}: the {name} is not a number at step {step:.0f}")
    if np.isposinf(bound).all():  # every entry is left out
        return
    yield Inequality(
        FORM,
        observed,
        bound,
        scale=ROUNDOFF / CLAIM_SLACK * _largest_so_far(observed, bound).reshape(t.shape),
        slack=CLAIM_SLACK,
        roundoff_bound=run.roundoff_bound,
        axes=_axes(truth, observed.shape[1:], row),
        t=t,
    )


def _largest_so_far(observed: Floats, bound: Floats) -> Floats:
    """The size of the two sides up to each row. An entry that should be 0 has the roundoff of that size."""
    sizes = np.nan_to_num(np.abs([observed, bound]), posinf=0.0).max(axis=0)
    return np.maximum.accumulate(sizes.reshape(len(sizes), -1).max(axis=1))


def _axes(truth: Truth, shape: tuple[int, ...], row: str) -> tuple[str, ...]:
    """Names for the axes after the first, where their lengths tell."""
    by_level = dict.fromkeys([(truth.levels,), (truth.levels - 1,)], ("level",))
    by_state = {truth.costs.shape[:1]: ("state",), truth.costs.shape: ("state", "action")}
    known = by_level | by_state if row == "plan" else by_state | by_level
    return known.get(shape, tuple(f"axis {axis + 1}" for axis in range(len(shape))))


def _rows_that_meet(given: Premise, run: Run, row: str) -> Booleans:
    met = np.ma.asarray(given(run))
    if met.dtype != bool or met.shape not in ((), (len(run),)):
        raise InputError(
            f"{defined_at(given)}: a premise must be True or False, or one of them for each {row}"
        )
    return np.broadcast_to(met.filled(False), len(run))


def _lined_up(function: Statement, run: Run, row: str) -> tuple[Floats, Floats]:
    """Both sides in one shape, whose first axis is all the rows, those from the second, or the last."""
    sides = _sides(function, run)
    reads_q, by_row = run.has_read_q, [_is_by_row(function, run, sides, index, row) for index in (0, 1)]
    if reads_q:
        _require_named_axis(function, run, sides, by_row)
    rank = max(side.ndim + (not has_rows) for side, has_rows in zip(sides, by_row, strict=True))
    if any(by_row):  # [T] lines up with the rows of [T][L], and [S] with the last axis of [J][S]
        shaped = [
            s[..., *[None] * (rank - s.ndim)] if rows else s for s, rows in zip(sides, by_row, strict=True)
        ]
    else:
        shaped = [side[None] if side.ndim == rank - 1 else side for side in sides]
    try:
        shape = np.broadcast_shapes(*(side.shape for side in shaped))
    except ValueError:
        cause = f"the shapes {sides[0].shape} and {sides[1].shape} do not broadcast together"
        if {sides[0].shape[1:], sides[1].shape[1:]} == {(run.levels,), (run.levels - 1,)}:
            cause += "; [:, :-1] leaves out the top level, which has no estimated variance or error"
        raise InputError(f"{defined_at(function)}: {cause}{f'; {AXIS_HINT}' * reads_q}") from None
    observed, bound = (side * np.ones(shape) for side in shaped)
    return observed, bound


def _is_by_row(function: Statement, run: Run, sides: list[Floats], index: int, row: str) -> bool:
    """Whether the first axis of a side counts rows. If it might be another axis, a shorter run tells."""
    side = sides[index]
    if not side.ndim or len(run) == 1:
        return bool(side.ndim) and len(side) <= 1
    fits = len(side) in (len(run), len(run) - 1)
    others = (1, run.levels, run.dimension, *run.optimal_q_values.shape, *sides[1 - index].shape[1:])
    if fits and len(side) not in others and len(side) + 1 not in others:
        return True
    try:
        shorter = _sides(function, run.first(len(run) - 1 if fits else len(run) // 2))[index]
    except Exception:  # the claim need only make sense of the whole run
        return fits
    if shorter.shape != side.shape and not (fits and shorter.shape[1:] == side.shape[1:]):
        cause = f"the first axis must be the {row}, but the shape is {side.shape} after {len(run)} {row}s"
        raise InputError(f"{defined_at(function)}: {cause}")
    return shorter.shape != side.shape


def _require_named_axis(function: Statement, run: Run, sides: list[Floats], by_row: list[bool]) -> None:
    """With as many actions as states, numpy would take V* against a Q as one number for each action."""
    states, actions = pairs = run.optimal_q_values.shape
    shapes = [side.shape[has_rows:] for side, has_rows in zip(sides, by_row, strict=True)]
    if states == actions and pairs in shapes and (states,) in shapes and not by_row[shapes.index((states,))]:
        raise InputError(f"{defined_at(function)}: a side has one axis, and the other two; {AXIS_HINT}")


def _sides(function: Statement, run: Run) -> list[Floats]:
    """As masked arrays."""
    with np.errstate(all="ignore"):  # np.where computes both branches; a NaN that stays is refused
        found = function(run)
    if not (isinstance(found, tuple | list) and len(found) == 2):
        raise InputError(
            f"{defined_at(function)}: it must return (observed, bound), not {type(found).__name__}"
        )
    sides: list[Any]
    try:
        sides = [np.ma.asarray(float(side) if type(side) is int else side) for side in found]
    except (TypeError, ValueError, OverflowError):
        sides = []
    kinds = {side.dtype.kind for side in sides}
    if not kinds or not kinds <= set("iuf"):
        hint = ", and not booleans: for a < b, return a, b" if "b" in kinds else ""
        raise InputError(f"{defined_at(function)}: both sides must be real numbers, or arrays of them{hint}")
    return [side.astype(float) for side in sides]
