"""The policies that learn nothing: `random` and `optimal`."""

import numpy as np

from levis.arrays import Floats, frozen
from levis.events import Listener, Step
from levis.greedy import greedy_action
from levis.model import Instance
from levis.optimal import solve

NO_LEVELS = frozen(np.zeros(0))


def optimal_preferences(instance: Instance) -> Floats:
    """0 for the action of the fastest optimal policy, else 1. Ties in Q* could include a free loop."""
    return np.asarray(1.0 - np.eye(instance.costs.shape[1])[list(solve(instance).policy)])


class FixedPolicy:
    """Acts greedily on a table that never changes."""

    def __init__(self, q_values: Floats, generator: np.random.Generator, listener: Listener) -> None:
        self.q_values, self.generator, self.listener = q_values, generator, listener
        self.t = 0

    def act(self, state: int) -> int:
        return greedy_action(self.q_values[state], self.generator)

    def observe(self, state: int, action: int, next_state: int) -> None:
        self.t += 1
        self.listener(
            Step(
                t=self.t,
                state=state,
                action=action,
                next_state=next_state,
                home_radius=0.0,
                radius=0.0,
                variances=NO_LEVELS,
                errors=NO_LEVELS,
                weights=NO_LEVELS,
                estimates=NO_LEVELS,
            )
        )
