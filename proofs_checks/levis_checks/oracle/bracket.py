"""Proved answers to the inner minimization, with none of the reference's solver code.

For τ ≥ 0, let θ(τ) minimize ½‖θ − θ̂‖² + τ·φ·θ over 𝓑. Its distance from θ̂ never falls as τ grows, and
θ(τ) is optimal where that distance reaches the radius, or for a huge τ if it never does. Each τ tried gives
multipliers, and so a lower bound. Each one inside the ellipsoid gives an upper bound too.
"""

import math
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat

from levis.confidence.minimize import minimize_each
from levis.confidence.region import intersect
from levis.errors import UncertifiedError
from levis.formats.problems import Problem
from levis_checks.oracle.projection import project, stationary
from levis_checks.oracle.rational import (
    Multipliers,
    RationalProblem,
    as_float,
    column,
    dot,
    lower_bound,
    square_root,
    upper_bound,
)
from levis_checks.tolerances import BRACKET_WIDTH

TRIALS = 400  # of τ. Each at least halves the logarithm of its range, or lands on a new face.
LEAP = 2**16  # how far τ falls while nothing is known to be too small


@dataclass(frozen=True)
class Bracket:
    """lower ≤ the minimum ≤ upper, and the evidence for each."""

    lower: fmpq
    multipliers: Multipliers
    upper: fmpq
    point: fmpq_mat


def prove(problem: Problem) -> dict[str, Any]:
    """One line of the output of `levis minimize`."""
    rational = RationalProblem.of(problem.polytope, problem.ellipsoid)
    answer: dict[str, Any] = {"version": 1, "id": problem.id, "status": "undecided"}
    answer |= {"values": [], "lower": [], "upper": [], "rows": _numbers(rational.rows)}
    answer |= {
        "bounds": [as_float(b) for b in rational.bounds.entries()],
        "equality_count": rational.equality_count,
    }
    no_objective = 0 * rational.center
    nearest = project(rational, no_objective)
    if nearest.point is None or upper_bound(rational, no_objective, nearest.point) is None:
        # A flat 𝓑 can be empty in its last digits alone. Then the floats, which allow for that, disagree.
        if lower_bound(rational, no_objective, nearest.multipliers) > 0 and (
            nearest.point is not None or _reference_values(problem) is None
        ):
            answer |= {"status": "empty", "multipliers": [_texts(nearest.multipliers)]}
        return answer
    brackets = [bracket(rational, column(objective), nearest.point) for objective in problem.objectives]
    closed = [found for found in brackets if found]
    if len(closed) < len(brackets):
        return answer
    return answer | {
        "status": "optimal",
        "values": [as_float(found.upper) for found in closed],
        "lower": [as_float(found.lower, -math.inf) for found in closed],
        "upper": [as_float(found.upper, math.inf) for found in closed],
        "reference_values": _reference_values(problem),
        "points": [[str(entry) for entry in found.point.entries()] for found in closed],
        "multipliers": [_texts(found.multipliers) for found in closed],
    }


def exact_minima(problem: Problem) -> list[float] | None:
    """The minima to the last digit, or None if the set is empty."""
    answer = prove(problem)
    if answer["status"] == "undecided":
        raise UncertifiedError(f"problem {problem.id} is undecided")
    return answer["values"] or None


def bracket(problem: RationalProblem, objective: fmpq_mat, feasible: fmpq_mat) -> Bracket | None:
    """Close a bracket on the minimum, starting from a feasible point. None if it does not close."""
    width = fmpq(*BRACKET_WIDTH.as_integer_ratio()) * max(abs(entry) for entry in objective.entries())
    best = Bracket(lower_bound(problem, objective, {}), {}, dot(objective, feasible), feasible)
    if best.upper - best.lower <= width:
        return best
    low, high = fmpq(0), problem.radius**2 / width  # inside the ellipsoid the gap is at most β²/4τ
    trial = high
    for _ in range(TRIALS):
        found = project(problem, objective * trial)
        point = found.point if found.point is not None else feasible
        multipliers = {row: y / trial for row, y in found.multipliers.items()}
        if (lower := lower_bound(problem, objective, multipliers)) > best.lower:
            best = Bracket(lower, multipliers, best.upper, best.point)
        if (upper := upper_bound(problem, objective, point)) is None:
            high = trial
        else:
            low, best = trial, Bracket(best.lower, best.multipliers, upper, point)
        if best.upper - best.lower <= width:
            return best
        guess = _reaching_the_boundary(problem, objective, point, list(multipliers), trial)
        trial = guess if low < guess < high else square_root(low * high)[0] if low else high / LEAP
    return None


def _reaching_the_boundary(
    problem: RationalProblem, objective: fmpq_mat, point: fmpq_mat, active: list[int], trial: fmpq
) -> fmpq:
    """The τ at which θ(τ) would reach the radius if it stayed on this face, where distance² = a + b·τ²."""
    motion, _ = stationary(problem, active, -objective)
    growth = dot(motion, problem.gram * motion)
    room = problem.radius**2 - problem.squared_distance(point) + growth * trial**2
    return square_root(room / growth)[0] if growth > 0 and room > 0 else fmpq(0)


def _reference_values(problem: Problem) -> list[float] | None:
    """What the reference's cvxpy minimizer says, if it finds a certified minimum."""
    try:
        region = intersect(problem.polytope, problem.ellipsoid)
        return minimize_each(region, problem.objectives).values.tolist() if region else None
    except UncertifiedError:
        return None


def _numbers(matrix: fmpq_mat) -> list[list[float]]:
    return [[as_float(entry) for entry in row] for row in matrix.tolist()]


def _texts(multipliers: Multipliers) -> dict[str, str]:
    return {str(row): str(multiplier) for row, multiplier in sorted(multipliers.items())}
