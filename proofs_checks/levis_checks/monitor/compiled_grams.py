"""`grams.py` compiled, for long runs. It shares no arithmetic with the engine.

The step is the last axis and the innermost loop, so that the processor works on several steps at once.
"""

import numpy as np

from levis.arrays import Floats
from levis.fast.kernel.compiling import compiled, inlined
from levis_checks.monitor.grams import GramNorms, WeightedSteps


class CompiledNorms:
    """`gram_norms` with Kahan's sums, for one run. Plain sums of 10⁷ terms lose Σ's least eigenvalue."""

    def __init__(self) -> None:
        self._excesses: Floats | None = None  # what roundoff has added to Σ

    def __call__(self, weighted: WeightedSteps) -> GramNorms:
        if self._excesses is None or self._excesses.shape != weighted.grams.shape:
            self._excesses = np.zeros(weighted.grams.shape)
        steps, levels, dimension = weighted.estimates.shape
        # numba compiles anew for each layout, and for an array that is read-only.
        weighted = WeightedSteps._make(np.require(array, requirements=["C", "W"]) for array in weighted)
        last, squares = weighted.grams.copy(), np.zeros((3, levels, steps))
        scratch = np.empty((dimension, dimension, steps + 1)), np.empty((dimension, steps + 1))
        _follow(weighted, last, self._excesses, squares, *scratch)
        return GramNorms(last, 0.0, *np.sqrt(np.abs(squares)).mT)


@compiled
def _follow(
    weighted: WeightedSteps, last: Floats, excesses: Floats, squares: Floats, grams: Floats, vectors: Floats
) -> None:
    """Brings `last` to the last step, and fills `squares` as [norm][level][step]. The others are scratch."""
    steps, levels, dimension = weighted.estimates.shape
    for level in range(levels):
        _accumulate(weighted, level, last[level], excesses[level], grams)
        for i in range(dimension):  # θ_l − θ*, before each step and after the last
            vectors[i, 0] = weighted.first_estimates[level, i] - weighted.theta[i]
            for step in range(steps):
                vectors[i, step + 1] = weighted.estimates[step, level, i] - weighted.theta[i]
            for j in range(i + 1):
                grams[i, j, 0] = weighted.grams[level, i, j]
                count, planned = 1.0 if i == j else 2.0, weighted.planned_grams[level, i, j]
                _add(squares[0, level], count, grams[i, j, 1:], vectors[i, 1:], vectors[j, 1:])
                for step in range(steps):
                    squares[1, level, step] += count * planned * vectors[i, step] * vectors[j, step]
        for step in range(steps):
            for i in range(dimension):
                vectors[i, step] = weighted.features[weighted.rows[step], level, i]
        _eliminate(grams, vectors, squares[2, level])


@inlined
def _accumulate(weighted: WeightedSteps, level: int, gram: Floats, excesses: Floats, grams: Floats) -> None:
    """`grams` gets the lower triangle of Σ_l after each step."""
    for step in range(len(weighted.rows)):
        feature, precision = weighted.features[weighted.rows[step], level], 1 / weighted.weights[step, level]
        for i in range(len(feature)):
            for j in range(i + 1):
                before, term = gram[i, j], feature[i] * feature[j] * precision - excesses[i, j]
                gram[i, j] = gram[j, i] = grams[i, j, step + 1] = after = before + term
                excesses[i, j] = (after - before) - term


@inlined
def _eliminate(grams: Floats, vectors: Floats, squares: Floats) -> None:
    """‖x‖² in Σ⁻¹, by Gaussian elimination in place. With Σ = LDLᵀ and z = L⁻¹x, it is Σ z²/D."""
    for k in range(len(vectors)):
        inverses = grams[k, k, :-1]
        for step in range(len(squares)):
            inverses[step] = 1 / inverses[step]
        _add(squares, 1.0, inverses, vectors[k], vectors[k])
        for i in range(k + 1, len(vectors)):
            _add(vectors[i, :-1], -1.0, inverses, grams[i, k], vectors[k])
            for j in range(k + 1, i + 1):
                _add(grams[i, j, :-1], -1.0, inverses, grams[i, k], grams[j, k])


@inlined
def _add(sums: Floats, factor: float, first: Floats, second: Floats, third: Floats) -> None:
    for step in range(len(sums)):
        sums[step] += factor * first[step] * second[step] * third[step]
