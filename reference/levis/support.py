"""The transitions that a model lists. Time and memory follow their number, and not the square of the states.

A pair (s, a) has the number s·A + a. Its entries are consecutive, in rising order of s′, and there is at
least one. Any array with the entry as its first axis, such as φ(s′|s,a) or P(s′|s,a), is read through this.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levis.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Support:
    """Which s′ are listed for each pair."""

    states: int
    actions: int
    starts: Integers  # each pair's first entry, and last the number of entries
    successors: Integers  # s′, for each entry

    @cached_property
    def pairs(self) -> Integers:
        """The pair of each entry."""
        return np.repeat(np.arange(self.states * self.actions), np.diff(self.starts))

    def entries(self, state: int, action: int) -> slice:
        pair = state * self.actions + action
        return slice(self.starts[pair], self.starts[pair + 1])

    def total(self, terms: Floats) -> Floats:
        """Σ over s′ of `terms`, from [entry]… to [s][a]…"""
        sums = np.add.reduceat(terms, self.starts[:-1])
        return sums.reshape(self.states, self.actions, *terms.shape[1:])
