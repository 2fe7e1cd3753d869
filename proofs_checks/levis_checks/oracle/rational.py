"""The inner minimization over the rationals, and the two bounds that prove an answer to it.

`lower_bound` and `upper_bound` are all that one must trust: they use no solver and no floats.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from flint import arb, fmpq, fmpq_mat

from levis.arrays import Floats
from levis.confidence.extended import extended_precision
from levis.confidence.polytope import Polytope
from levis.confidence.region import Ellipsoid
from levis.formats.problems import exact_matrix

Multipliers = dict[int, fmpq]  # by row; a row that is left out has 0


@dataclass(frozen=True, eq=False, kw_only=True)
class RationalProblem:
    """The θ with ‖θ − center‖ ≤ radius in `gram`, and rows·θ ≤ bounds, with equality in the first rows."""

    rows: fmpq_mat
    bounds: fmpq_mat
    equality_count: int
    gram: fmpq_mat
    center: fmpq_mat
    radius: fmpq

    @classmethod
    def of(cls, polytope: Polytope, ellipsoid: Ellipsoid) -> Self:
        return cls(
            rows=exact_matrix(np.vstack([polytope.equalities, polytope.inequalities])),
            bounds=column(np.concatenate([polytope.equality_values, polytope.inequality_bounds])),
            equality_count=len(polytope.equalities),
            gram=exact_matrix(ellipsoid.gram),
            center=column(ellipsoid.center),
            radius=fmpq(*float(ellipsoid.radius).as_integer_ratio()),
        )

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


def column(vector: Floats) -> fmpq_mat:
    return exact_matrix(vector[:, None])


def dot(left: fmpq_mat, right: fmpq_mat) -> fmpq:
    return fmpq((left.transpose() * right)[0, 0])


def square_root(number: fmpq) -> tuple[fmpq, fmpq]:
    """Rationals just under and just over the root, from ball arithmetic."""
    with extended_precision():
        root = arb(number).sqrt()
        low, high = (
            fmpq(mantissa) * fmpq(2) ** int(power)
            for mantissa, power in (root.lower().man_exp(), root.upper().man_exp())
        )
    return low, high


def as_float(number: fmpq, toward: float | None = None) -> float:
    """The nearest float, or the nearest on the side of `toward`, which is ±infinity."""
    nearest = int(number.p) / int(number.q)
    error = fmpq(*nearest.as_integer_ratio()) - number
    if toward is None or error == 0 or (error > 0) == (toward > 0):
        return nearest
    return math.nextafter(nearest, toward)
