"""The inner minimization in rational arithmetic, for `levis minimize` and for where floats fail.

For τ ≥ 0, let θ(τ) minimize ½‖θ − θ̂‖² + τ·φ·θ over 𝓑. Its distance from θ̂ never falls as τ grows, and
θ(τ) is optimal where that distance reaches the radius, or for a huge τ if it never does. Each τ tried gives
multipliers, and so a lower bound. Each one inside the ellipsoid gives an upper bound too.
"""

from typing import NamedTuple

from flint import fmpq, fmpq_mat

from levis.algorithm.inner_minimum import rational
from levis.algorithm.inner_minimum.rational import Multipliers, RationalProblem, dot, square_root
from levis.arrays import Floats
from levis.tolerances import BRACKET_WIDTH

TRIALS = 400  # of τ. Each at least halves the logarithm of its range, or lands on a new face.
LEAP = 2**16  # how far τ falls while nothing is known to be too small


class Bracket(NamedTuple):
    """lower ≤ the minimum ≤ upper, and the evidence for each."""

    lower: fmpq
    multipliers: Multipliers
    upper: fmpq
    point: fmpq_mat


class Emptiness(NamedTuple):
    """Multipliers whose lower bound at φ = 0 is positive."""

    multipliers: Multipliers
    of_polytope: bool  # 𝓑 itself is empty, which for a flat 𝓑 may be a matter of its last digits


def solve_exactly(whole: RationalProblem, facets: list[int], objective: Floats) -> Bracket | Emptiness | None:
    """The proved minimum, or a proof that the set is empty. None if the search ends with neither.

    It starts from the inequalities numbered in `facets`. Multipliers for some rows hold for all of 𝓑.
    A point may not, and then the row that it violates most is added.
    """
    kept = [*range(whole.equality_count), *(whole.equality_count + row for row in facets)]
    while isinstance(found := _solve(whole.only(kept), rational.exact(objective)), Bracket):
        if (worst := max(excesses := whole.excesses(found.point))) <= 0:
            break
        kept.append(excesses.index(worst))
    return found and found._replace(multipliers={kept[row]: y for row, y in found.multipliers.items()})


def _solve(problem: RationalProblem, objective: fmpq_mat) -> Bracket | Emptiness | None:
    nearest, multipliers = _project(problem, 0 * objective)
    if nearest is not None and (upper := rational.upper_bound(problem, objective, nearest)) is not None:
        unconstrained = rational.lower_bound(problem, objective, {})
        return _narrow(problem, objective, Bracket(unconstrained, {}, upper, nearest))
    is_empty = rational.lower_bound(problem, 0 * objective, multipliers) > 0
    return Emptiness(multipliers, of_polytope=nearest is None) if is_empty else None


def _narrow(problem: RationalProblem, objective: fmpq_mat, best: Bracket) -> Bracket | None:
    """Search τ until the bracket is `BRACKET_WIDTH` wide."""
    width = fmpq(*BRACKET_WIDTH.as_integer_ratio()) * max(abs(entry) for entry in objective.entries())
    if best.upper - best.lower <= width:
        return best
    low, high = fmpq(0), problem.radius**2 / width  # inside the ellipsoid the gap is at most β²/4τ
    trial = high
    for _ in range(TRIALS):
        projected, scaled = _project(problem, objective * trial)
        point = best.point if projected is None else projected
        multipliers = {row: y / trial for row, y in scaled.items()}
        if (lower := rational.lower_bound(problem, objective, multipliers)) > best.lower:
            best = best._replace(lower=lower, multipliers=multipliers)
        if (upper := rational.upper_bound(problem, objective, point)) is None:
            high = trial
        else:
            low, best = trial, best._replace(upper=upper, point=point)
        if best.upper - best.lower <= width:
            return best
        guess = _reaching_the_boundary(problem, objective, point, list(multipliers), trial)
        trial = guess if low < guess < high else square_root(low * high)[0] if low else high / LEAP
    return None


def _reaching_the_boundary(
    problem: RationalProblem, objective: fmpq_mat, point: fmpq_mat, active: list[int], trial: fmpq
) -> fmpq:
    """The τ at which θ(τ) would reach the radius if it stayed on this face, where distance² = a + b·τ²."""
    motion, _ = _stationary(problem, active, -objective)
    growth = dot(motion, problem.gram * motion)
    room = problem.radius**2 - problem.squared_distance(point) + growth * trial**2
    return square_root(room / growth)[0] if growth > 0 and room > 0 else fmpq(0)


def _project(problem: RationalProblem, linear: fmpq_mat) -> tuple[fmpq_mat | None, Multipliers]:
    """The θ of 𝓑 that minimizes ½‖θ − θ̂‖² + linear·θ, and its multipliers, by Goldfarb and Idnani's method.

    That enforces one violated inequality at a time, and in exact arithmetic it always ends.
    If 𝓑 is empty there is no θ, and the multipliers prove it.
    """
    equalities = list(range(problem.equality_count))
    targets = [problem.bounds[row, 0] for row in equalities]
    point, multipliers = _stationary(problem, equalities, problem.gram * problem.center - linear, targets)
    while (worst := max(excesses := problem.excesses(point), default=fmpq(0))) > 0:
        violated, pressure = excesses.index(worst), fmpq(0)
        normal = fmpq_mat([[problem.rows[violated, i]] for i in range(problem.rows.ncols())])
        while violated not in multipliers:
            motion, rates = _stationary(problem, list(multipliers), -normal)
            # Raise the violated row's multiplier until the row is met, or another's multiplier falls to 0.
            falling = [row for row, rate in rates.items() if rate < 0 and row not in equalities]
            stops = {row: -multipliers[row] / rates[row] for row in falling}
            if (progress := -dot(normal, motion)) > 0:
                stops[violated] = (dot(normal, point) - problem.bounds[violated, 0]) / progress
            if not stops:
                return None, rates | {violated: fmpq(1)}
            stopper = min(stops, key=stops.__getitem__)
            point, pressure = point + motion * stops[stopper], pressure + stops[stopper]
            multipliers = {
                row: y + rates[row] * stops[stopper] for row, y in multipliers.items() if row != stopper
            }
            if stopper == violated:
                multipliers[violated] = pressure
    return point, multipliers


def _stationary(
    problem: RationalProblem, active: list[int], force: fmpq_mat, targets: list[fmpq] | None = None
) -> tuple[fmpq_mat, Multipliers]:
    """Solve Σθ + Aᵀy = force and Aθ = targets, which default to 0, for the active rows A."""
    size, zeros = problem.gram.nrows(), [fmpq(0)] * len(active)
    rows = [[problem.rows[row, i] for i in range(size)] for row in active]
    top = [line + [row[i] for row in rows] for i, line in enumerate(problem.gram.tolist())]
    right = fmpq_mat([[entry] for entry in force.entries() + (targets or zeros)])
    solution = fmpq_mat(top + [row + zeros for row in rows]).solve(right).entries()
    return fmpq_mat(size, 1, solution[:size]), dict(zip(active, solution[size:], strict=True))
