"""Rational matrices, the inner minimization over them, and the two bounds that prove an answer to it.

`lower_bound` and `upper_bound` are all that one must trust: they use no solver and no floats.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from flint import fmpq, fmpq_mat

from levis.arrays import Floats

ROOT_BITS = 256

Multipliers = dict[int, fmpq]  # by row; a row that is left out has 0


def exact(matrix: Floats) -> fmpq_mat:
    """The rationals that these floats are. A vector becomes a column."""
    entries = [fmpq(*entry.as_integer_ratio()) for entry in matrix.ravel().tolist()]
    return fmpq_mat(len(matrix), matrix.shape[1] if matrix.ndim == 2 else 1, entries)


def rounded(matrix: fmpq_mat) -> Floats:
    return np.array([float(entry) for entry in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())


def products(rows: Floats, vector: Floats) -> Iterator[fmpq]:
    """Each distinct row times the vector, exactly."""
    column = exact(vector)
    return (dot(exact(np.frombuffer(row)), column) for row in {each.tobytes() for each in rows})


def independent_rows(rows: Floats) -> list[int]:
    """A maximal set of rows that are independent in exact arithmetic."""
    distinct = np.unique(rows, axis=0, return_index=True)[1]
    echelon, rank = exact(rows[distinct].T).rref()
    return [int(next(row for i, row in enumerate(distinct) if echelon[pivot, i])) for pivot in range(rank)]


def indefinite_block(gram: Floats) -> int:
    """The size of the first leading block with no positive determinant, or 0 if Σ is positive definite."""
    return next((size for size in range(1, len(gram) + 1) if exact(gram[:size, :size]).det() <= 0), 0)


@dataclass(frozen=True, eq=False)
class RationalProblem:
    """The θ with ‖θ − center‖ ≤ radius in `gram`, and rows·θ ≤ bounds, with equality in the first rows."""

    rows: fmpq_mat
    bounds: fmpq_mat
    equality_count: int
    gram: fmpq_mat
    center: fmpq_mat
    radius: fmpq

    def only(self, kept: list[int]) -> Self:
        """The relaxation that has just these rows, which begin with the equalities."""
        width = self.rows.ncols()
        rows = fmpq_mat(len(kept), width, [self.rows[row, i] for row in kept for i in range(width)])
        return replace(self, rows=rows, bounds=fmpq_mat(len(kept), 1, [self.bounds[row, 0] for row in kept]))

    def excesses(self, point: fmpq_mat) -> list[fmpq]:
        """rows·θ − bounds."""
        return list((self.rows * point - self.bounds).entries())

    def squared_distance(self, point: fmpq_mat) -> fmpq:
        return dot(point - self.center, self.gram * (point - self.center))


def lower_bound(problem: RationalProblem, objective: fmpq_mat, multipliers: Multipliers) -> fmpq:
    """φ·θ̂ + y·(rows·θ̂ − bounds) − β‖φ + rowsᵀy‖ in Σ⁻¹. If it is positive for φ = 0, no θ is feasible."""
    weights = fmpq_mat(problem.rows.nrows(), 1)
    for row, multiplier in multipliers.items():
        if row >= problem.equality_count and multiplier < 0:
            raise ValueError(f"the multiplier of inequality {row} is negative")
        weights[row, 0] = multiplier
    residual = objective + problem.rows.transpose() * weights
    _, norm = square_root(dot(residual, problem.gram.solve(residual)))
    return dot(residual, problem.center) - dot(weights, problem.bounds) - problem.radius * norm


def upper_bound(problem: RationalProblem, objective: fmpq_mat, point: fmpq_mat) -> fmpq | None:
    """φ·θ, if θ is exactly feasible."""
    excesses = problem.excesses(point)
    in_polytope = not any(excesses[: problem.equality_count]) and all(excess <= 0 for excess in excesses)
    in_ellipsoid = problem.squared_distance(point) <= problem.radius**2
    return dot(objective, point) if in_polytope and in_ellipsoid else None


def dot(left: fmpq_mat, right: fmpq_mat) -> fmpq:
    return fmpq((left.transpose() * right)[0, 0])


def square_root(number: fmpq) -> tuple[fmpq, fmpq]:
    """Rationals just under and just over the root. They are equal if `ROOT_BITS` bits hold it."""
    scale = fmpq(2) ** (ROOT_BITS - (number.p.bit_length() - number.q.bit_length()) // 2)
    low = (number * scale**2).floor().isqrt() / scale
    return low, low if low**2 == number else low + 1 / scale
