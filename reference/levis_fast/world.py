"""An instance, as the kernel's environment."""

from collections.abc import Iterable

import numpy as np

from levis import limits
from levis.arrays import Floats
from levis.model import Instance
from levis.optimal import solve
from levis.validation import require_integer
from levis_fast.kernel.gauges import DOUBLINGS
from levis_fast.kernel.loop import CURVE_POINTS_PER_DOUBLING, PROGRESS, World
from levis_fast.kernel.model import entries_of


def by_entry(instance: Instance, table: Floats) -> Floats:
    """A table [s][a][s′], for each entry of the kernel's model."""
    return np.asarray(table.reshape(instance.costs.size, -1)[entries_of(instance.task)])


def start_world(instance: Instance, episodes: int, checkpoints: Iterable[int]) -> World:
    counts = list(checkpoints)
    for count in counts:
        require_integer("checkpoints", count, 1, limits.STEPS)
    rising = np.unique(np.array(counts, np.int64))
    progress, cumulative = np.zeros(1, PROGRESS), instance.transitions.cumsum(axis=2)
    progress["state"] = instance.goal_state
    return World(
        progress=progress,
        cumulative=by_entry(instance, cumulative / cumulative[:, :, -1:]),  # each pair's ends at exactly 1
        costs=np.array(instance.given_costs, order="C"),
        optimal_values=instance.cost_scale * solve(instance).values,
        episodes=int(episodes),
        checkpoints=rising,
        regrets=np.zeros(len(rising)),
        curve=np.zeros((CURVE_POINTS_PER_DOUBLING * DOUBLINGS, 2)),
    )
