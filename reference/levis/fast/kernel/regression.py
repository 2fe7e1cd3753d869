"""The weighted ridge regression of every level, by rank-one updates of Σ⁻¹, θ and det Σ.

Σ and b are compensated sums. A settled policy adds the same term again and again, so plain roundoff would not
average out: within 10⁸ steps it can be as large as the least eigenvalue of Σ.
"""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats
from levis.fast.kernel.compiling import compiled, inlined
from levis.fast.kernel.matrices import decompose_lifted, ldl_solve, log_determinant


class Regression(NamedTuple):
    """The first axis is the level. `refactor` rebuilds everything else from the first four."""

    grams: Floats  # Σ; only the lower triangle is kept, and the upper one is 0
    responses: Floats  # b
    gram_excesses: Floats  # what roundoff has added to Σ
    response_excesses: Floats  # and to b
    inverses: Floats  # Σ⁻¹
    estimates: Floats  # θ
    log_determinants: Floats  # at the last factorization
    growths: Floats  # det Σ, over what it was then
    # Of the features last given to `measure`
    directions: Floats  # Σ⁻¹x
    squares: Floats  # u² = xᵀΣ⁻¹x
    means: Floats  # ⟨x, θ⟩, not clipped
    # Scratch
    factor: Floats


def start_regression(levels: int, dimension: int, regularization: float) -> Regression:
    identities = np.tile(np.eye(dimension), (levels, 1, 1))
    return Regression(
        grams=identities * regularization,
        responses=np.zeros((levels, dimension)),
        gram_excesses=np.zeros((levels, dimension, dimension)),
        response_excesses=np.zeros((levels, dimension)),
        inverses=identities / regularization,
        estimates=np.zeros((levels, dimension)),
        log_determinants=np.full(levels, dimension * math.log(regularization)),
        growths=np.ones(levels),
        directions=np.zeros((levels, dimension)),
        squares=np.zeros(levels),
        means=np.zeros(levels),
        factor=np.zeros((dimension, dimension)),
    )


@inlined
def measure(regression: Regression, level: int, features: Floats) -> None:
    """Σ⁻¹x, u² and ⟨x, θ⟩, which HOME and `update` share. `features` is [level][d]."""
    square, mean = 0.0, 0.0
    for i in range(features.shape[1]):
        direction = 0.0
        for j in range(features.shape[1]):
            direction += regression.inverses[level, i, j] * features[level, j]
        regression.directions[level, i] = direction
        square += direction * features[level, i]
        mean += regression.estimates[level, i] * features[level, i]
    regression.squares[level], regression.means[level] = max(square, 0.0), mean


@inlined
def update(
    regression: Regression, level: int, features: Floats, target: float, squared_weight: float
) -> None:
    """Add the point that was just measured, by Sherman and Morrison's formula."""
    precision, gain = 1 / squared_weight, 1 / (squared_weight + regression.squares[level])
    residual = target - regression.means[level]
    for i in range(features.shape[1]):
        weighted, moved = features[level, i] * precision, regression.directions[level, i] * gain
        accumulate(regression.responses, regression.response_excesses, (level, i), weighted * target)
        regression.estimates[level, i] += moved * residual
        for j in range(i + 1):
            accumulate(
                regression.grams, regression.gram_excesses, (level, i, j), weighted * features[level, j]
            )
            entry = regression.inverses[level, i, j] - moved * regression.directions[level, j]
            regression.inverses[level, i, j] = regression.inverses[level, j, i] = entry
    regression.growths[level] *= 1 + regression.squares[level] * precision


@inlined
def accumulate(sums: Floats, excesses: Floats, index: tuple[int, ...], term: float) -> None:
    """Kahan's summation."""
    before, corrected = sums[index], term - excesses[index]
    sums[index] = after = before + corrected
    excesses[index] = (after - before) - corrected


@inlined
def squared_error(regression: Regression, level: int, theta: Floats) -> float:
    """‖θ_l − `theta`‖² in Σ_l."""
    square = 0.0
    for i in range(len(theta)):
        error, below = regression.estimates[level, i] - theta[i], 0.0
        for j in range(i):
            below += regression.grams[level, i, j] * (regression.estimates[level, j] - theta[j])
        square += error * (2 * below + regression.grams[level, i, i] * error)
    return abs(square)


@compiled
def refactor(regression: Regression, level: int) -> bool:
    """Drop the error that updates have gathered. False if Σ is not positive definite in floats."""
    factor, inverse = regression.factor, regression.inverses[level]
    if not decompose_lifted(regression.grams[level], factor):
        return False
    regression.log_determinants[level], regression.growths[level] = log_determinant(factor), 1.0
    for i in range(len(factor)):
        regression.estimates[level, i] = regression.responses[level, i]
        for j in range(len(factor)):
            inverse[i, j] = 1.0 if i == j else 0.0
        ldl_solve(factor, inverse[i])
        for j in range(i):
            inverse[j, i] = inverse[i, j]
    ldl_solve(factor, regression.estimates[level])
    return True
