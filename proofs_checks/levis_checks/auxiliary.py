"""The statements of Appendix H (arXiv 2402.08998), which the paper takes from earlier work.

They are about any sequence or matrix, and need no run. `docs/claims.md` says how each is checked.
"""

import math

import numpy as np

from levis.arrays import Floats
from levis_checks.monitor.claim import FLOATS, Arithmetic, Real


def log_plus(number: float) -> float:
    """log⁺, which H.1 and H.3 need where they print a plain logarithm."""
    return max(0.0, math.log(number))


def self_normalized_confidence(size: float, epsilon: float, steps: int, delta: float) -> float:
    """Theorem H.1's logarithm, for noise of at most `size` = R and k = `steps`."""
    return math.log(32 * (log_plus(size / epsilon) + 1) * steps**2 / delta)


def self_normalized_bound(
    deviation: float, volume: float, confidence: float, leverage: Floats, epsilon: float
) -> Floats:
    """Theorem H.1: with probability 1 − δ, ‖Σ x_i η_i‖ in Z_k⁻¹ is at most this for every k.

    `deviation` = σ, `volume` = d·log(1 + kM²/(dλ)) for ‖x_i‖ ≤ M, and `leverage` is the largest
    |η_i|·min{1, ‖x_i‖ in Z_{i−1}⁻¹} so far.
    """
    return 12 * deviation * math.sqrt(volume * confidence) + (24 * leverage + 6 * epsilon) * confidence


def potential(
    features: Floats, radii: Floats, deviations: Floats, floors: Floats, gamma: float, regularization: float
) -> float:
    """Lemma H.2's left side, Σ min{1, β_t·‖x_t‖ in Z_t⁻¹}, for `deviations` σ_t and `floors` α_t."""
    gram, total = regularization * np.eye(features.shape[1]), 0.0
    for feature, radius, deviation, floor in zip(features, radii, deviations, floors, strict=True):
        uncertainty = math.sqrt(feature @ np.linalg.solve(gram, feature))
        weight = max(deviation, floor, gamma * math.sqrt(uncertainty))
        gram = gram + np.outer(feature, feature) / weight**2
        total += min(1.0, radius * uncertainty)
    return total


def potential_bound(
    features: Floats, radii: Floats, deviations: Floats, floors: Floats, gamma: float, regularization: float
) -> float:
    """Lemma H.2's right side, for positive `floors` that never rise."""
    steps, dimension = features.shape
    longest_squared = np.vecdot(features, features).max()
    volume = dimension * math.log1p(steps * longest_squared / (dimension * regularization * floors[-1] ** 2))
    variance = radii**2 @ (deviations**2 + floors**2)
    return float(2 * volume * (1 + radii.max() * gamma**2) + 2 * math.sqrt(volume * variance))


def bernstein_bound(
    variance: Real, size: Real, epsilon: Real, confidence: Real, using: Arithmetic = FLOATS
) -> Real:
    """Lemma H.3's bound on |Σ x_i|, for |x_i| ≤ `size`, `variance` = Σ Var_i and `confidence` = log(1/δ)."""
    return 2 * (using.sqrt(2 * confidence * variance) + epsilon * using.sqrt(confidence) + size * confidence)


def bernstein_failure_chance(size: float, steps: int, epsilon: float, delta: float) -> float:
    """How often Lemma H.3's bound may fail, for a fixed number of steps."""
    return 2 * (log_plus(size**2 * steps / epsilon**2) + 1) * delta


def least_depth(cap: float, base: float) -> int:
    """The least κ that Lemma H.4 allows, for `cap` = λ₁ and `base` = λ₃. Lemma H.5's has `base` = 1."""
    return max(1, math.ceil(math.log2(cap / base)))


def descent_premise(
    slope: Real, offset: Real, scale: Real, this: Real, above: Real, using: Arithmetic = FLOATS
) -> Real:
    """What Lemmas H.4 and H.5 assume of `this` = a_i, for λ₂, λ₄, `scale` = 2^i·λ₃ and `above` = a_{i+1}."""
    return slope * using.sqrt(this + above + 2 * scale) + offset


def descent_bound(slope: Real, offset: Real, scale: Real, using: Arithmetic = FLOATS) -> Real:
    """What follows for a_i. Lemmas H.4 and H.5 state it for i = 1, where `scale` = 2λ₃."""
    return 22 * slope * slope + 6 * offset + 4 * slope * using.sqrt(scale)


def norm(matrix: Floats, vector: Floats) -> float:
    """‖x‖_A."""
    return math.sqrt(vector @ matrix @ vector)


def norm_bound(larger: Floats, smaller: Floats, vector: Floats) -> float:
    """Lemma H.6's bound on ‖x‖_A, for `larger` = A ⪰ B = `smaller` ≻ 0."""
    return norm(smaller, vector) * math.exp(
        (np.linalg.slogdet(larger)[1] - np.linalg.slogdet(smaller)[1]) / 2
    )
