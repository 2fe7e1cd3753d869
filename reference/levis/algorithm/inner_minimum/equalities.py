"""The equalities of 𝓑: which of them are independent, given the noise in the features.

Noise makes a row sum that repeats the others look like a new constraint, which would cut θ* off or leave 𝓑
empty. So the features are read with the least noise that accounts for them, and that may be none.
"""

from collections.abc import Iterator

import numpy as np
from flint import fmpq_mat

from levis.algorithm.inner_minimum.hull import propose_equalities, propose_opposites
from levis.algorithm.inner_minimum.rational import exact, independent_rows, rounded
from levis.arrays import Floats, power_of_two
from levis.models.instance import Task
from levis.tolerances import (
    CANCELLATION,
    CERTIFIED_GAP,
    EXACT_BITS,
    EXACT_RANK,
    FEATURE_ROUNDOFF,
    INPUT_ROUNDING,
    NOISE_PER_DEFECT,
    ROUNDOFF,
    SHALLOW_SLOPE,
)


class Equalities:
    """Independent rows [E | e]. Their solutions are origin + basis·z, or point + directions·z in floats."""

    def __init__(self, rows: Floats, noise: float) -> None:
        self.rows, self.noise = rows, noise
        matrix = exact(rows[:, :-1])
        inverse = matrix.transpose() * (matrix * matrix.transpose()).inv()
        spanning = rows[:, :-1]
        if len(propose_equalities(spanning, EXACT_RANK)) < len(rows):  # floats cannot tell their span
            spanning = rounded(inverse * matrix)
        basis = exact(np.linalg.svd(spanning)[2][len(rows) :].T)
        self.origin: fmpq_mat = inverse * exact(rows[:, -1])  # the solution nearest 0
        self.basis: fmpq_mat = basis - inverse * (matrix * basis)  # orthonormal, to roundoff
        self.point, self.directions = rounded(self.origin)[:, 0], rounded(self.basis)

    def residuals(self, others: Floats) -> Floats:
        """How far each of other equalities is from holding at the point, or along the directions."""
        normals = others[:, :-1]
        sizes = np.maximum(1.0, np.abs(normals) @ np.abs(self.point))
        excess = np.abs(others @ np.append(self.point, -1.0)) / sizes
        return np.asarray(np.maximum(excess, np.linalg.norm(normals @ self.directions, axis=1)))

    def slacks(self, inequalities: Floats) -> Floats:
        """h − G·θ for each row [G | h], as a function of (z, 1)."""
        return np.column_stack(
            [-inequalities[:, :-1] @ self.directions, inequalities @ np.append(-self.point, 1)]
        )

    def exact_slacks(self, inequalities: Floats) -> fmpq_mat:
        """The same, in rationals."""
        normals = exact(inequalities[:, :-1])
        slopes, heights = -normals * self.basis, exact(inequalities[:, -1]) - normals * self.origin
        rows = [slope + height for slope, height in zip(slopes.tolist(), heights.tolist(), strict=True)]
        return fmpq_mat(len(rows), slopes.ncols() + 1, [entry for row in rows for entry in row])

    def magnification(self, normals: Floats) -> Floats:
        """How far each normal·θ can move when θ misses each equality by 1, with room for its own roundoff."""
        weights = np.abs(normals @ np.linalg.pinv(self.rows[:, :-1])).sum(axis=1)
        return np.asarray(4 * np.abs(normals).max(axis=1) + weights)


def choose_equalities(
    task: Task, vectors: Floats, distinct: Floats, exact_input: bool | None
) -> tuple[Equalities, Floats]:
    """The independent equalities, and any that must stay as pairs of inequalities."""
    for noise in _possible_noises(task, vectors, exact_input):
        every = _all_equalities(task, vectors, distinct, noise)
        chosen = propose_equalities(every[:, :-1], noise) if noise else independent_rows(every)
        if not noise and len(independent_rows(every[chosen, :-1])) < len(chosen):
            continue  # they conflict
        equalities = Equalities(every[chosen], noise)
        conflicting = every[equalities.residuals(every) > 2 * noise] if noise else every[:0]
        if not len(conflicting):
            break
    if task.defect:  # θ* is far from the plane of a nearly dependent row that it misses by the last digits
        steep = len(propose_equalities(every[chosen, :-1], min(task.defect / CERTIFIED_GAP, SHALLOW_SLOPE)))
        if steep < len(chosen):
            return Equalities(every[chosen[:steep]], noise), np.vstack([conflicting, every[chosen[steep:]]])
    return equalities, conflicting


def _possible_noises(task: Task, vectors: Floats, exact_input: bool | None) -> Iterator[float]:
    """From the least. A θ* that misses (4.1) shows some, and so do features that use their last bits."""
    if not task.rounded if exact_input is None else exact_input:
        step = power_of_two(task.support.total(np.abs(vectors)).max(axis=(0, 1))) / 2**EXACT_BITS
        if not (task.defect or (vectors % step).any()):
            yield 0.0
        if NOISE_PER_DEFECT * (task.defect or 0) <= FEATURE_ROUNDOFF:
            yield FEATURE_ROUNDOFF
        yield EXACT_RANK
    if not exact_input:
        yield INPUT_ROUNDING


def _all_equalities(task: Task, vectors: Floats, distinct: Floats, noise: float) -> Floats:
    """The goal leads to itself alone, each row sums to 1, and two probabilities that are opposite are both 0.

    Unless the features were rounded, each row [E | e] is scaled by the size of the terms that make it.
    """
    support, pairs, is_rounded = task.support, task.costs.size, noise == INPUT_ROUNDING
    largest = np.abs(distinct).max(axis=1, keepdims=True)
    scaled = distinct / (largest if noise else power_of_two(largest))
    share = CANCELLATION if is_rounded else min(noise, ROUNDOFF)
    cancels = np.abs(scaled + scaled[propose_opposites(scaled)]) <= share * np.abs(scaled)
    at_goal, zeros = support.origins == task.goal_state, distinct[cancels.all(axis=2).any(axis=0)]
    rows, terms = (
        np.vstack([each[at_goal], support.total(each).reshape(pairs, -1), zeros])
        for each in (vectors, np.abs(vectors))
    )
    values = [support.successors[at_goal] == task.goal_state, np.ones(pairs), np.zeros(len(zeros))]
    every, sizes = np.column_stack([rows, np.concatenate(values)]), np.abs(terms).max(axis=1, keepdims=True)
    return every if is_rounded else every / power_of_two(sizes * (sizes > noise))
