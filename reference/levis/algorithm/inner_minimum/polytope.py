"""𝓑 of (4.1): the θ that make every row a distribution and keep the goal absorbing.

It may be a point, flat or unbounded. It is kept as independent equalities and the inequalities that are not
constant on them. "Constant" allows for the noise that `equalities` found in the features, if any.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from flint import fmpq_mat

from levis import limits
from levis.algorithm.inner_minimum import sliver
from levis.algorithm.inner_minimum.equalities import Equalities, choose_equalities
from levis.algorithm.inner_minimum.hull import propose_facets
from levis.algorithm.inner_minimum.rational import rounded
from levis.arrays import Booleans, Floats, Integers, power_of_two
from levis.models.instance import Task
from levis.tolerances import INPUT_ROUNDING, LARGEST_WEIGHT, ROUNDOFF, SHALLOW_SLOPE


@dataclass(frozen=True, eq=False)
class Polytope:
    """{θ : Eθ = e, Gθ ≤ h}. The fields after `units` are for θ times the units, and φ over them."""

    task: Task
    is_rounded: bool
    needs_rationals: bool  # it is exact, and so thin that a θ which breaks a row by roundoff can be far out
    equalities: Floats  # [E | e]
    inequalities: Floats  # [G | h]
    facets: Integers  # the inequalities that imply all the others
    units: Floats  # each coordinate's largest feature, rounded to a power of 2 so that scaling is exact
    sides: Floats  # the facets' rows, with normals of length at most 1
    origin: fmpq_mat  # the solutions of Eθ = e are origin + basis·z
    basis: fmpq_mat


@lru_cache(maxsize=4)
def polytope_of(task: Task) -> Polytope:
    """𝓑 for planning, made once for a task. Raises `InputError` if a sweep over it would not fit."""
    polytope = make_polytope(task)
    limits.require_plans_fit(task.costs.size, len(polytope.facets), polytope.basis.ncols())
    if polytope.needs_rationals:
        what = "features: 𝓑 is a sliver, which needs rationals unless the instance has exact=False; d"
        limits.require_at_most(what, task.dimension, limits.EXACT_DIMENSION)
    return polytope


def make_polytope(task: Task, exact_input: bool | None = None) -> Polytope:
    """By default the features count as exact, unless the task was rounded or its equalities conflict."""
    units = power_of_two(np.abs(task.vectors).max(axis=0))
    vectors, given = task.vectors / units, np.append(units, 1.0)
    distinct = np.unique(vectors[vectors.any(axis=1)], axis=0)
    equalities, slabs = choose_equalities(task, vectors, distinct, exact_input)
    is_exact = equalities.noise == 0 or task.defect == 0
    while True:
        signs = np.pad(-distinct[_vary(distinct, equalities)], [(0, 0), (0, 1)])  # −⟨φ, θ⟩ ≤ 0
        inequalities, rows, sizes = _normalized(np.vstack([signs, slabs, -slabs]), equalities)
        slacks = equalities.slacks(rows)
        is_thin = is_exact and sliver.is_thin(slacks, equalities.noise)
        if not (is_thin and len(implied := sliver.implied_equalities(inequalities, slacks, equalities))):
            break
        equalities = Equalities(np.vstack([equalities.rows, implied]), equalities.noise)
    facets = _facets(slacks)
    if task.defect:  # the rows give way, so that θ* stays inside. In a wide 𝓑, most need not
        room = task.defect * equalities.magnification(inequalities[:, :-1])
        room *= (room / sizes > ROUNDOFF / 2) | sliver.is_thin(slacks, 0.0)
        inequalities[:, -1] += room
        rows[:, -1] += room / sizes
    return Polytope(
        task=task,
        is_rounded=equalities.noise == INPUT_ROUNDING,
        needs_rationals=is_thin,
        equalities=equalities.rows * given,
        inequalities=inequalities * given,
        facets=facets,
        units=units,
        sides=rows[facets],
        origin=equalities.origin,
        basis=equalities.basis,
    )


def _vary(features: Floats, equalities: Equalities) -> Booleans:
    """Whether ⟨φ, θ⟩ ≥ 0 may say something that the equalities do not, for each φ of `features`."""
    normals, noise = features / np.abs(features).max(axis=1, keepdims=True), equalities.noise
    slopes, heights = np.linalg.norm(normals @ equalities.directions, axis=1), normals @ equalities.point
    if not noise:  # floats cannot tell a slope from 0, so `_normalized` decides the rest
        return np.asarray((slopes > ROUNDOFF) | (heights < SHALLOW_SLOPE))
    always_met = (slopes <= ROUNDOFF) & (heights >= 0)
    always_zero = (slopes <= noise) & (np.abs(heights) <= noise * np.abs(equalities.point).max())
    return np.asarray(~(always_met | always_zero))


def _normalized(inequalities: Floats, equalities: Equalities) -> tuple[Floats, Floats, Floats]:
    """The inequalities, the same scaled so that a violation is a distance on the equalities, and the scales.

    A row that is nearly a combination of the equalities has that combination subtracted first, in rationals,
    and is left out if nothing remains.
    """
    sizes = np.linalg.norm(inequalities[:, :-1], axis=1)
    sizes[sizes == 0] = 1.0
    rows = inequalities / sizes[:, None]
    for index in np.flatnonzero(equalities.residuals(rows) < SHALLOW_SLOPE):
        *slope, slack = rounded(equalities.exact_slacks(inequalities[[index]]))[0]
        sizes[index] = max(np.linalg.norm(slope), abs(slack) / np.linalg.norm(equalities.point))
        rows[index] = np.append(-equalities.directions @ np.array(slope), slack) / (sizes[index] or 1.0)
    return inequalities[sizes > 0], rows[sizes > 0], sizes[sizes > 0]


def _facets(slacks: Floats) -> Integers:
    """Leave out a row only if its slack, as a function of (z, 1), is a non-negative sum of kept rows'."""
    kept, weights = propose_facets(slacks)
    implied = np.abs(slacks - abs(weights) @ slacks[kept]).max(axis=1) <= ROUNDOFF
    implied &= abs(weights).sum(axis=1) <= LARGEST_WEIGHT
    implied[kept] = False
    return np.flatnonzero(~implied)
