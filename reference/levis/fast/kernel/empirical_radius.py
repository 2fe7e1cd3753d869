"""`algorithm/empirical_radius.py`, without an eigenvalue problem for each level at each step.

Only the largest r_l so far is ever read. So each level keeps upper bounds on its κ and its log det H, which
cost a few operations a step, and recomputes them only when the r_l that they give would be a new largest.
For a step with s = u²/w² and ρ = q/w², and any earlier Ĥ,

    κ grows by at most max(0, ρ − κ)·s,    log det H by at most q·zᵀĤ⁻¹z.
"""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats
from levis.fast.kernel.compiling import compiled, inlined
from levis.fast.kernel.matrices import decompose_lifted, largest_ratio, ldl_solve, log_determinant
from levis.fast.kernel.regression import Regression


class Noise(NamedTuple):
    """The noise Gram matrices H_l, and bounds on what r_l reads of them. The first axis is the level."""

    grams: Floats  # H; only the lower triangle is kept
    proxies: Floats  # q, of the last step
    ratios: Floats  # at least κ
    volumes: Floats  # at least log det H
    factors: Floats  # H, decomposed when it was last recomputed
    leading: Floats  # the eigenvector of κ then, roughly
    squares: Floats  # at least xᵀH⁻¹x, as [pair][level], for the pairs played under this plan
    # Scratch
    pencil: Floats
    vector: Floats


def start_noise(levels: int, pairs: int, dimension: int, regularization: float) -> Noise:
    identities = np.tile(np.eye(dimension), (levels, 1, 1))
    return Noise(
        grams=identities * regularization,
        proxies=np.zeros(levels),
        ratios=np.ones(levels),
        volumes=np.full(levels, dimension * math.log(regularization)),
        factors=identities / regularization,
        leading=np.ones((levels, dimension)),
        squares=np.zeros((pairs, levels)),
        pencil=np.zeros((dimension, dimension)),
        vector=np.zeros(dimension),
    )


@compiled
def measure_pair(noise: Noise, pair: int, features: Floats) -> None:
    """H only grows, so these stay upper bounds."""
    for level in range(len(noise.factors)):
        for i in range(len(noise.vector)):
            noise.vector[i] = features[level, i]
        ldl_solve(noise.factors[level], noise.vector)
        noise.squares[pair, level] = 0.0
        for i in range(len(noise.vector)):
            noise.squares[pair, level] += features[level, i] * noise.vector[i]


@inlined
def add_step(
    noise: Noise,
    regression: Regression,
    pair: int,
    features: Floats,
    targets: Floats,
    tops: Floats,
    squared_weights: Floats,
    largest: float,
) -> None:
    """H += q·zzᵀ. `features` are those of the levels at which they are not 0, and have been measured."""
    for level in range(len(features), len(targets)):
        noise.proxies[level] = targets[level] ** 2 / 3
    second_moment = 1.0 if len(features) == len(targets) else 0.0
    for level in range(len(features) - 1, -1, -1):
        square, precision = regression.squares[level], 1 / squared_weights[level]
        mean, width = regression.means[level], largest * math.sqrt(square)
        proxy = _noise_proxy(targets[level], tops[level], max(mean - width, 0.0), mean + width, second_moment)
        noise.proxies[level], second_moment = proxy, mean + width
        share = proxy * precision * precision
        for i in range(features.shape[1]):
            weighted = share * features[level, i]
            for j in range(i + 1):
                noise.grams[level, i, j] += weighted * features[level, j]
        noise.volumes[level] += share * noise.squares[pair, level]
        noise.ratios[level] += max(0.0, proxy * precision - noise.ratios[level]) * square * precision


@inlined
def _noise_proxy(target: float, top: float, low: float, high: float, second_moment: float) -> float:
    by_moment = (target - low) ** 2 + 2 * (second_moment - low * low)
    worst = min(max(top - target, low), high)
    by_range = (target - worst) ** 2 + 2 * worst * (top - worst)
    return max(min(by_moment, by_range), 0.0) / 3


@inlined
def raise_largest(
    noise: Noise, grams: Floats, largest: float, offset: float, prior: float, renew: bool
) -> float:
    """The largest r_l so far, for r_l = √(κ·(log det H + `offset`)) + `prior`. NaN if an H is singular.

    `renew` recomputes every level, which keeps the bounds close.
    """
    for level in range(len(grams)):
        if renew or noise.ratios[level] * (noise.volumes[level] + offset) > (largest - prior) ** 2:
            if not _recompute(noise, level, grams[level]):
                return math.nan
            square = noise.ratios[level] * (noise.volumes[level] + offset)
            if square > (largest - prior) ** 2:
                largest = max(largest, math.sqrt(square) + prior)
    return largest


@inlined
def _recompute(noise: Noise, level: int, gram: Floats) -> bool:
    noise_gram, factor = noise.grams[level], noise.factors[level]
    if not decompose_lifted(noise_gram, factor):
        return False
    noise.volumes[level] = log_determinant(factor)
    noise.ratios[level] = largest_ratio(
        noise_gram, gram, noise.ratios[level], noise.leading[level], noise.pencil, noise.vector
    )
    return True
