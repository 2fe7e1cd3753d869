"""`levis minimize`: reads inner minimization problems, one to a line, and writes their proved answers."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from flint import fmpq

from levis import limits, validation
from levis.algorithm.inner_minimum.minimize import minimize_each
from levis.algorithm.inner_minimum.polytope import Polytope, make_polytope
from levis.algorithm.inner_minimum.rational import indefinite_block, rounded
from levis.algorithm.inner_minimum.rational_solver import Bracket, Emptiness, solve_exactly
from levis.algorithm.inner_minimum.region import Ellipsoid, in_rationals, intersect
from levis.arrays import Floats
from levis.errors import InputError, UncertifiedError
from levis.files import VERSION, Version, convert, located, open_bytes, parse_lines, require_version
from levis.models.instance import Task
from levis.tolerances import INPUT_ROUNDING


class ProblemRecord(msgspec.Struct, kw_only=True):
    """Minimize each objective·θ over the θ of 𝓑 with ‖θ − center‖ ≤ radius in the norm of gram."""

    version: Version = VERSION
    id: str | int | None = None
    features: list[list[list[list[float]]]]
    exact: bool | None = None
    defect: float | None = None
    goal_state: int
    gram: list[list[float]]
    center: list[float]
    radius: float
    objectives: list[list[float]]


@dataclass(frozen=True, eq=False)
class Problem:
    id: str | int | None
    polytope: Polytope
    ellipsoid: Ellipsoid
    objectives: Floats


def read_problems(path: Path) -> list[Problem]:
    """Every problem in the file. One without an id is known by its line number."""
    problems = []
    with located(path), open_bytes(path) as file:
        for number, value in parse_lines(file):
            with located(f"line {number}"):
                problems.append(problem_from_json(value, number))
        if not problems:
            raise InputError("the file is empty")
    return problems


def problem_from_json(value: Any, default_id: int | None = None) -> Problem:
    if isinstance(value, dict):
        require_version(value.get("version", VERSION))
    record = convert(value, ProblemRecord)
    features = validation.as_features(record.features)
    states, actions, _, dimension = features.shape
    limits.require_model_fits(states, actions, dimension)
    limits.require_at_most("features: dimension", dimension, limits.EXACT_DIMENSION)
    validation.require_integer("goal_state", record.goal_state, 0, states - 1)
    validation.require_range("radius", record.radius, 0, validation.LARGEST_NUMBER)
    validation.require_range("defect", record.defect or 0, 0, validation.LARGEST_NUMBER)
    center = validation.as_array("center", record.center, ("d",))
    validation.require_shape("center", center, (dimension,), "to match features")
    objectives = validation.as_array("objectives", record.objectives, ("objective", "d"))
    validation.require_shape("objectives", objectives, (len(objectives), dimension), "to match features")
    ellipsoid = Ellipsoid(center, _as_gram(record.gram, dimension), record.radius)
    task = Task(features, np.zeros((states, actions)), record.goal_state, defect=record.defect)
    polytope = _as_polytope(task, record.exact)
    return Problem(default_id if record.id is None else record.id, polytope, ellipsoid, objectives)


def _as_polytope(task: Task, exact: bool | None) -> Polytope:
    """Refuses features that look rounded, if 𝓑 depends on whether they are and `exact` does not say."""
    polytope, numbers = make_polytope(task, exact), np.unique(task.vectors)
    is_short = (np.frexp(numbers)[0] * 2**10 % 1 == 0) | [float(f"{x:.3g}") == x for x in numbers]
    is_cut = (numbers.clip(-1e38, 1e38).astype("f4") == numbers) | [float(f"{x:.12g}") == x for x in numbers]
    if exact is None and is_cut.all() and not is_short.all():
        other = make_polytope(task, exact_input=False)
        if len({(len(each.equalities), len(each.inequalities)) for each in (polytope, other)}) > 1:
            raise InputError(
                "features: 𝓑 has a constraint that rests on their last digits, and is there only if they are "
                'exact; add "exact": true, or "exact": false if they were rounded'
            )
    return polytope


def _as_gram(given: list[list[float]], dimension: int) -> Floats:
    """A symmetric matrix whose leading minors are all positive, exactly."""
    gram = validation.as_array("gram", given, ("d", "d"))
    validation.require_shape("gram", gram, (dimension, dimension), "to match features")
    uneven = np.abs(gram - gram.T) > INPUT_ROUNDING * np.abs(gram).max()
    validation.refuse_where(
        "gram", gram, uneven, "differs from its mirror entry; the matrix must be symmetric"
    )
    gram = (gram + gram.T) / 2
    if size := indefinite_block(gram):
        raise InputError(
            f"gram[{size - 1}][{size - 1}]: the matrix is not positive definite; "
            f"its leading {size} × {size} block has no positive determinant"
        )
    return gram


def prove(problem: Problem) -> dict[str, Any]:
    """One line of the output of `levis minimize`."""
    whole, facets = in_rationals(problem.polytope, problem.ellipsoid), problem.polytope.facets.tolist()
    answers = [solve_exactly(whole, facets, objective) for objective in problem.objectives]
    brackets, first = [each for each in answers if isinstance(each, Bracket)], answers[0]
    status, proofs = "optimal", [each.multipliers for each in brackets]
    # A flat 𝓑 can be empty in its last digits alone. Then the floats, which allow for that, disagree.
    if isinstance(first, Emptiness) and not (first.of_polytope and _reference_values(problem)):
        status, proofs = "empty", [first.multipliers]
    elif len(brackets) < len(answers):
        status, proofs, brackets = "undecided", [], []
    answer: dict[str, Any] = {
        "version": 1,
        "id": problem.id,
        "status": status,
        "values": [_as_float(each.upper) for each in brackets],
        "lower": [_as_float(each.lower, -math.inf) for each in brackets],
        "upper": [_as_float(each.upper, math.inf) for each in brackets],
        "rows": rounded(whole.rows).tolist(),
        "bounds": rounded(whole.bounds)[:, 0].tolist(),
        "equality_count": whole.equality_count,
    }
    if brackets:
        answer["reference_values"] = _reference_values(problem)
        answer["points"] = [[str(entry) for entry in each.point.entries()] for each in brackets]
    if proofs:
        answer["multipliers"] = [{str(row): str(each[row]) for row in sorted(each)} for each in proofs]
    return answer


def exact_minima(problem: Problem) -> list[float] | None:
    """The minima to the last digit, or None if the set is empty."""
    answer = prove(problem)
    if answer["status"] == "undecided":
        raise UncertifiedError(f"problem {problem.id} is undecided")
    return answer["values"] or None


def _reference_values(problem: Problem) -> list[float] | None:
    """What the reference's cvxpy minimizer says, if it finds a certified minimum."""
    try:
        region = intersect(problem.polytope, problem.ellipsoid)
        return minimize_each(region, problem.objectives).values.tolist() if region else None
    except UncertifiedError:
        return None


def _as_float(number: fmpq, toward: float | None = None) -> float:
    """The nearest float, or the nearest on the side of `toward`, which is ±infinity."""
    nearest = int(number.p) / int(number.q)
    error = fmpq(*nearest.as_integer_ratio()) - number
    if toward is None or error == 0 or (error > 0) == (toward > 0):
        return nearest
    return math.nextafter(nearest, toward)
