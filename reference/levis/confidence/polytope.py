"""𝓑 of (4.1): the θ that make every row a distribution and keep the goal absorbing.

With rounded features the row sums are equalities that almost repeat each other and have no common
solution. So 𝓑 is defined by a maximal set of equalities that are independent beyond `INPUT_ROUNDING`,
and by the inequalities that are neither repeated nor constant. It may be a point, flat or unbounded.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from flint import arb_mat

from levis import limits
from levis.arrays import Floats
from levis.confidence.extended import extended, extended_precision, rounded
from levis.tolerances import CANCELLATION, EXACT_INPUT, INPUT_ROUNDING

if TYPE_CHECKING:
    from levis.model import Task


@dataclass(frozen=True, eq=False)
class Polytope:
    """{θ : Eθ = e, Gθ ≤ h}. The solutions of Eθ = e are origin + basis·z."""

    features: Floats
    goal_state: int
    equalities: Floats  # E
    equality_values: Floats  # e
    inequalities: Floats  # G
    inequality_bounds: Floats  # h
    origin: arb_mat
    basis: arb_mat
    size: float  # ‖origin‖, the natural unit of length for θ


def independent_rows(features: Floats, rows: Floats) -> list[int]:
    """Pivoted Gram–Schmidt on `rows`, with each coordinate in units of its largest feature."""
    units = np.abs(features).max(axis=(0, 1, 2))
    remainders = rows / np.where(units > 0, units, 1.0)
    kept: list[int] = []
    while (lengths := np.linalg.norm(remainders, axis=1)).max() > INPUT_ROUNDING:
        kept.append(int(lengths.argmax()))
        direction = remainders[kept[-1]] / lengths[kept[-1]]
        remainders = remainders - np.outer(remainders @ direction, direction)
    return kept


def make_polytope(features: Floats, goal_state: int) -> Polytope:
    """𝓑 for the features [s][a][s′][d]."""
    every = features.reshape(-1, features.shape[-1])
    distinct = np.unique(every[every.any(axis=1)], axis=0)
    rows, values = _all_equalities(features, goal_state, distinct)
    kept = independent_rows(features, rows)
    origin, basis = _solve_equalities(rows[kept], values[kept])
    point = rounded(origin)[:, 0]
    signs = _varying_signs(distinct, point, rounded(basis))
    # A dropped equality that the others contradict stays, as the inequality that it breaks: 𝓑 is empty.
    excess = rows @ point - values
    broken = np.abs(excess) > 2 * INPUT_ROUNDING * np.maximum(1.0, np.abs(rows) @ np.abs(point))
    side = np.sign(excess[broken])
    return Polytope(
        features=features,
        goal_state=goal_state,
        equalities=rows[kept],
        equality_values=values[kept],
        inequalities=np.vstack([-signs, side[:, None] * rows[broken]]),
        inequality_bounds=np.concatenate([np.zeros(len(signs)), side * values[broken]]),
        origin=origin,
        basis=basis,
        size=float(np.linalg.norm(point)),
    )


def polytope_of(task: "Task") -> Polytope:
    """𝓑, refused if a sweep could not compare every objective with every inequality."""
    polytope = make_polytope(task.features, task.goal_state)
    pairs = task.costs.size * len(polytope.inequalities)
    limits.require_at_most("features: states × actions × inequalities of 𝓑", pairs, limits.PLANNING_PAIRS)
    return polytope


def _all_equalities(features: Floats, goal_state: int, distinct: Floats) -> tuple[Floats, Floats]:
    """The goal leads to itself alone, each row sums to 1, and a probability with an opposite is 0."""
    states, actions, _, dimension = features.shape
    at_goal, sums = features[goal_state].reshape(-1, dimension), features.sum(axis=2).reshape(-1, dimension)
    stays, pinched = np.tile(np.arange(states) == goal_state, actions), _with_opposites(distinct)
    values = np.concatenate([stays, np.ones(len(sums)), np.zeros(len(pinched))])
    return np.vstack([at_goal, sums, pinched]), values


def _with_opposites(rows: Floats) -> Floats:
    """The rows that are a negative multiple of another. Rounded, such a pair would leave a wedge."""
    if not len(rows):
        return rows
    units = rows / np.abs(rows).max(axis=1, keepdims=True)
    # Sorted along a direction with no structure, a row's opposite lies beside the negative of its key.
    keys = units @ np.sin(np.arange(1, rows.shape[1] + 1))
    order = keys.argsort()
    beside = keys[order].searchsorted(-keys) + np.array([[-1], [0]])
    others = units[order[beside.clip(0, len(rows) - 1)]]
    return np.asarray(rows[(np.abs(units + others) <= CANCELLATION * np.abs(units)).all(axis=2).any(axis=0)])


def _solve_equalities(rows: Floats, values: Floats) -> tuple[arb_mat, arb_mat]:
    """The solution nearest 0, and a basis of the directions that stay solutions."""
    null_space = np.linalg.svd(rows)[2][len(rows) :].T
    with extended_precision():
        matrix, basis = extended(rows), extended(null_space)
        inverse = matrix.transpose() * (matrix * matrix.transpose()).inv()
        return inverse * extended(values[:, None]), basis - inverse * (matrix * basis)


def _varying_signs(rows: Floats, point: Floats, basis: Floats) -> Floats:
    """The φ(s′|s,a) for which ⟨φ, θ⟩ ≥ 0 says something that the equalities do not."""
    units = rows / np.abs(rows).max(axis=1, keepdims=True)
    slopes, heights = np.linalg.norm(units @ basis, axis=1), units @ point
    always_met = (slopes <= EXACT_INPUT) & (heights >= 0)
    zero_but_for_rounding = (slopes <= INPUT_ROUNDING) & (
        np.abs(heights) <= INPUT_ROUNDING * np.abs(point).max()
    )
    return np.asarray(rows[~(always_met | zero_but_for_rounding)])
