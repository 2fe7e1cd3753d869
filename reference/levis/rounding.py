"""Turns a model that is valid up to rounding (float32, six decimals) into one that is valid to roundoff.

Without this θ* would lie just outside 𝓑, and every lemma would be false by about the rounding.
"""

import numpy as np

from levis.arrays import Floats
from levis.confidence.polytope import independent_rows
from levis.tolerances import CANCELLATION, EXACT_INPUT


def remove_rounding(features: Floats, theta: Floats, goal_state: int) -> tuple[Floats, Floats, float]:
    """The corrected features and θ*, and the largest change. Exact input comes back untouched."""
    sums = features.sum(axis=2).reshape(-1, len(theta))
    kept = sums[independent_rows(features, sums)]
    if not len(kept):
        return features, theta, 0.0
    inverse = np.linalg.pinv(kept)
    clean_theta = theta + inverse @ (1 - kept @ theta)
    clean_sums = sums @ inverse @ kept
    clean_sums /= (clean_sums @ clean_theta)[:, None]
    clean = _with_row_sums(features, clean_theta, clean_sums.reshape(features[:, :, 0].shape))
    clean = _without_stray_chances(clean, clean_theta, goal_state)
    change = max(_relative_change(features, clean), _relative_change(theta, clean_theta))
    return (features, theta, 0.0) if change <= EXACT_INPUT else (clean, clean_theta, change)


def _relative_change(before: Floats, after: Floats) -> float:
    return float(np.abs(after - before).max() / np.abs(before).max())


def _with_row_sums(features: Floats, theta: Floats, sums: Floats) -> Floats:
    """Spread each row's shortfall in proportion to its entries, so that zeros stay zeros where they can."""
    shares = np.abs(features)
    shares = np.where(shares.any(axis=2, keepdims=True), shares, np.abs(features @ theta)[..., None])
    shares /= shares.sum(axis=2, keepdims=True)
    return np.asarray(features + shares * (sums - features.sum(axis=2))[:, :, None, :])


def _without_stray_chances(features: Floats, theta: Floats, goal_state: int) -> Floats:
    """Remove probabilities that are negative, cancel to 0, or leak from the goal. Row sums do not change."""
    chances = features @ theta
    wanted = np.where(chances > CANCELLATION * (np.abs(features) @ np.abs(theta)), chances, 0.0)
    wanted = np.where(wanted.any(axis=2, keepdims=True), wanted, np.maximum(chances, 0.0))
    wanted[goal_state] = np.arange(len(features)) == goal_state
    wanted *= chances.sum(axis=2, keepdims=True) / wanted.sum(axis=2, keepdims=True)
    return np.asarray(features + (wanted - chances)[..., None] * theta / (theta @ theta))
