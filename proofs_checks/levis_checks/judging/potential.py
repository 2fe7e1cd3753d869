"""R_l = Σ min{1, β·u_l} for a β that is not known until the end, in constant memory."""

import numpy as np

from levis.arrays import Floats

# Bins are 4% wide from 2⁻⁴⁰ to 2²⁴, with one more at each end.
EDGES = np.concatenate(([0.0], 2.0 ** np.arange(-40, 24, 1 / 16), [np.finfo(float).max ** 0.5]))


class Potential:
    """The count and the sum of the u_l in each bin.

    min{1, βu} is linear on every bin but the one that holds 1/β. It is concave there, so its chord and
    Jensen's inequality bracket the sum. A claim takes the end of the bracket that is harder to pass.
    """

    def __init__(self, levels: int) -> None:
        self._counts, self._sums = np.zeros((levels, len(EDGES) - 1)), np.zeros((levels, len(EDGES) - 1))

    def add(self, uncertainties: Floats) -> None:
        """Count a block of u, as [step][level]."""
        bins = np.arange(len(self._counts)), EDGES[:-1].searchsorted(uncertainties, "right") - 1
        np.add.at(self._counts, bins, 1.0)
        np.add.at(self._sums, bins, uncertainties)

    def at_least(self, radius: float) -> Floats:
        heights = np.minimum(1.0, radius * EDGES)
        slopes = np.diff(heights) / np.diff(EDGES)
        return np.asarray(self._counts @ heights[:-1] + (self._sums - self._counts * EDGES[:-1]) @ slopes)

    def at_most(self, radius: float) -> Floats:
        return np.asarray(np.minimum(self._counts, radius * self._sums).sum(axis=1))
