"""Small symmetric matrices, of which only the lower triangles are read: LDLᵀ, and an eigenvalue of a pair."""

import math

import numpy as np

from levis.arrays import Floats
from levis.fast.kernel.compiling import inlined
from levis.tolerances import DIAGONAL_LIFT, EIGENVALUE_BRACKET

BRACKETING_ROUNDS = 400  # every second one at least halves the bracket
NUDGE = 1e-6  # it changes only how many rounds are needed
SAFE_PRODUCT = 1e100  # far from overflow, even after one more factor


def symmetric(lower: Floats) -> Floats:
    """A copy of these matrices, with both triangles."""
    return np.where(lower != 0, lower, lower.mT)


@inlined
def largest_ratio(
    noise: Floats, gram: Floats, high: float, leading: Floats, pencil: Floats, vector: Floats
) -> float:
    """κ, the largest eigenvalue of Σ⁻¹H, from above. It must be at most `high`. The last two are scratch.

    μΣ − H is positive definite just if μ > κ. Each such test also gives a step of inverse iteration on
    `leading`, whose Rayleigh quotient is at most κ. One or two rounds are usual.
    """
    low = _square(noise, leading) / _square(gram, leading)
    settled = (high - low) ** 2 < EIGENVALUE_BRACKET * low**2  # the quotient's error is of second order
    trial = (low if settled else high) * (1 + EIGENVALUE_BRACKET / 2)
    for _ in range(BRACKETING_ROUNDS):
        above = decompose(trial, gram, -1.0, noise, pencil)
        low, high = (low, min(high, trial)) if above else (trial, high)
        if above and high > low * (1 + EIGENVALUE_BRACKET):
            low = max(low, _iterate(noise, gram, pencil, leading, vector))
        if high <= low * (1 + EIGENVALUE_BRACKET):
            break
        if not above:  # `leading` may have no part at all along the eigenvector
            for i in range(len(leading)):
                leading[i] += NUDGE / math.sqrt(gram[i, i])
        trial = low * (1 + EIGENVALUE_BRACKET / 2) if above else (low + high) / 2
    return high


@inlined
def _iterate(noise: Floats, gram: Floats, factor: Floats, leading: Floats, vector: Floats) -> float:
    """ξ ← (μΣ − H)⁻¹Σξ, of length 1 in Σ. Returns ξᵀHξ."""
    for i in range(len(vector)):
        total = 0.0
        for j in range(len(vector)):
            total += gram[max(i, j), min(i, j)] * leading[j]
        vector[i] = total
    ldl_solve(factor, vector)
    inverse_square = 1 / _square(gram, vector)
    scale = math.sqrt(inverse_square)
    for i in range(len(vector)):
        leading[i] = scale * vector[i]
    return _square(noise, vector) * inverse_square


@inlined
def _square(lower: Floats, vector: Floats) -> float:
    square = 0.0
    for i in range(len(vector)):
        below = 0.0
        for j in range(i):
            below += lower[i, j] * vector[j]
        square += vector[i] * (2 * below + lower[i, i] * vector[i])
    return square


@inlined
def decompose(a: float, first: Floats, b: float, second: Floats, factor: Floats) -> bool:
    """a·first + b·second = LDLᵀ. False unless it is positive definite.

    `factor` gets L under its diagonal, 1/D on it and DLᵀ above it.
    """
    for i in range(len(factor)):
        pivot = a * first[i, i] + b * second[i, i]
        for j in range(i):
            entry = a * first[i, j] + b * second[i, j]
            for k in range(j):
                entry -= factor[k, i] * factor[j, k]
            factor[j, i], factor[i, j] = entry, entry * factor[j, j]
            pivot -= factor[i, j] * entry
        if not pivot > 0:
            return False
        factor[i, i] = 1 / pivot
    return True


@inlined
def decompose_lifted(matrix: Floats, factor: Floats) -> bool:
    """`decompose` for one matrix. If roundoff has swallowed λ, this raises its diagonal, as `fit` does."""
    for _ in range(2):
        if decompose(1.0, matrix, 0.0, matrix, factor):
            return True
        for i in range(len(matrix)):
            matrix[i, i] *= 1 + DIAGONAL_LIFT
    return False


@inlined
def ldl_solve(factor: Floats, vector: Floats) -> None:
    """Replace `vector` by (LDLᵀ)⁻¹·vector."""
    for i in range(len(vector)):
        rest = vector[i]
        for j in range(i):
            rest -= factor[i, j] * vector[j]
        vector[i] = rest
    for i in range(len(vector) - 1, -1, -1):
        rest = vector[i] * factor[i, i]
        for j in range(i + 1, len(vector)):
            rest -= factor[j, i] * vector[j]
        vector[i] = rest


@inlined
def log_determinant(factor: Floats) -> float:
    """Of LDLᵀ, with as few logarithms as is safe."""
    total, product = 0.0, 1.0
    for i in range(len(factor)):
        product *= factor[i, i]
        if not 1 / SAFE_PRODUCT < product < SAFE_PRODUCT:
            total, product = total - math.log(product), 1.0
    return total - math.log(product)
