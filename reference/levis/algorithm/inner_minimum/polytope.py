"""𝓑 of (4.1): the θ that make every row a distribution and keep the goal absorbing.

It may be a point, flat or unbounded. It is kept as independent equalities and the inequalities that are not
constant on them. "Constant" allows for the noise that `equalities` found in the features, if any.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from flint import fmpq_mat

from levis import limits
from levis.algorithm.inner_minimum.equalities import Equalities, choose_equalities
from levis.algorithm.inner_minimum.hull import propose_facets, propose_heights
from levis.algorithm.inner_minimum.rational import exact, rounded
from levis.arrays import Booleans, Floats, Integers, power_of_two
from levis.models.instance import Task
from levis.tolerances import INPUT_ROUNDING, LARGEST_WEIGHT, ROUNDOFF, SHALLOW_SLOPE, THIN_WIDTHS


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
        what = "features: 𝓑 is flat or a sliver, so it needs rationals or exact=False, and its dimension d"
        limits.require_at_most(what, task.dimension, limits.EXACT_DIMENSION)
    return polytope


def make_polytope(task: Task, exact_input: bool | None = None) -> Polytope:
    """By default the features count as exact, unless the task was rounded or its equalities conflict."""
    units = power_of_two(np.abs(task.vectors).max(axis=0))
    vectors, given = task.vectors / units, np.append(units, 1.0)
    distinct = np.unique(vectors[vectors.any(axis=1)], axis=0)
    equalities, unmet, residual = choose_equalities(task, vectors, distinct, exact_input)
    signs = np.pad(-distinct[_vary(distinct, equalities, residual)], [(0, 0), (0, 1)])  # −⟨φ, θ⟩ ≤ 0
    inequalities, rows = _normalized(np.vstack([signs, unmet, -unmet]), equalities, task.defect or 0.0)
    slacks = np.column_stack([-rows[:, :-1] @ equalities.directions, rows @ np.append(-equalities.point, 1)])
    facets, is_exact = _facets(slacks), equalities.noise == 0 or task.defect == 0
    return Polytope(
        task=task,
        is_rounded=equalities.noise == INPUT_ROUNDING,
        needs_rationals=is_exact and _width(slacks[facets]) < THIN_WIDTHS[equalities.noise > 0],
        equalities=equalities.rows * given,
        inequalities=inequalities * given,
        facets=facets,
        units=units,
        sides=rows[facets],
        origin=equalities.origin,
        basis=equalities.basis,
    )


def _vary(features: Floats, equalities: Equalities, residual: float) -> Booleans:
    """Whether ⟨φ, θ⟩ ≥ 0 may say something that the equalities do not, for each φ of `features`."""
    normals, point = features / np.abs(features).max(axis=1, keepdims=True), equalities.point
    slopes, heights = np.linalg.norm(normals @ equalities.directions, axis=1), normals @ point
    if not equalities.noise:  # floats cannot tell a slope from 0, so `_normalized` decides the rest
        return np.asarray((slopes > ROUNDOFF) | (heights < SHALLOW_SLOPE))
    roundoff = max(ROUNDOFF, 2 * residual) * equalities.magnification(normals)
    noise = INPUT_ROUNDING if equalities.noise == INPUT_ROUNDING else roundoff
    always_met = (slopes <= ROUNDOFF) & (heights >= 0)
    always_zero = (slopes <= noise) & (np.abs(heights) <= noise * np.abs(point).max())
    return np.asarray(~(always_met | always_zero))


def _normalized(inequalities: Floats, equalities: Equalities, defect: float) -> tuple[Floats, Floats]:
    """The inequalities, and the same scaled so that a violation is a distance on the equalities.

    A row that is nearly a combination of the equalities has that combination subtracted first, in rationals,
    and is left out if nothing remains. It also gives way by the defect, which could put θ* far outside it.
    """
    norms = np.linalg.norm(inequalities[:, :-1], axis=1, keepdims=True)
    rows: Floats = inequalities / np.where(norms > 0, norms, 1.0)
    shallow = np.flatnonzero(equalities.residuals(rows) < SHALLOW_SLOPE)
    inequalities[shallow, -1] += defect * equalities.magnification(inequalities[shallow, :-1])
    for index in shallow:
        normal, bound = exact(inequalities[[index], :-1]), exact(inequalities[[index], -1])
        slope, slack = (
            rounded(normal * equalities.basis)[0],
            rounded(bound - normal * equalities.origin)[0, 0],
        )
        size = max(np.linalg.norm(slope), abs(slack) / np.linalg.norm(equalities.point))
        rows[index] = np.append(equalities.directions @ slope, slack) / (size or 1.0)
    kept = rows.any(axis=1)
    return inequalities[kept], rows[kept]


def _facets(slacks: Floats) -> Integers:
    """Leave out a row only if its slack, as a function of (z, 1), is a non-negative sum of kept rows'."""
    kept, weights = propose_facets(slacks)
    implied = np.abs(slacks - abs(weights) @ slacks[kept]).max(axis=1) <= ROUNDOFF
    implied &= abs(weights).sum(axis=1) <= LARGEST_WEIGHT
    implied[kept] = False
    return np.flatnonzero(~implied)


def _width(slacks: Floats) -> float:
    """How far inside every facet some point is, as an angle. On a line, roundoff is never magnified."""
    rows = np.vstack([slacks, np.eye(slacks.shape[1])[-1]])  # the last keeps the 1 of (z, 1) positive
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(ROUNDOFF)
    if rows.shape[1] <= 2:
        return 1.0
    at_origin = rows[:, -1]
    heights = at_origin if at_origin.min() > max(THIN_WIDTHS) else propose_heights(rows)
    return 0.0 if heights is None else float(heights.min())
