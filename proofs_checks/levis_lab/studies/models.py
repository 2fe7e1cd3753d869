"""Instances that only the studies use."""

import numpy as np

from levis.models.instance import Instance
from levis.models.readers.arrays import from_kernels


def slowed(instance: Instance, pace: float) -> Instance:
    """A step is taken with chance `pace`, for that share of its cost, and otherwise stays put.

    V*, the best policy and θ* are as before. So c_min shrinks while B* stays, and episodes lengthen.
    """
    features, states = instance.features, np.eye(len(instance.costs))
    # A row's sum has ⟨·, θ⟩ = 1 on 𝓑.
    staying = states[:, None, :, None] * features.sum(axis=2, keepdims=True)
    return Instance(
        name=instance.name,
        features=pace * features + (1 - pace) * staying,
        costs=pace * instance.given_costs,
        theta=instance.theta,
        initial_state=instance.starts,
        goal_state=instance.goal_state,
        exact=True,
    )


def trap(chance: float) -> Instance:
    """A cheap step to the goal, which with a small `chance` ends in a state of value 2 instead."""
    kernels = np.zeros((2, 3, 1, 3))
    kernels[0, 0, 0, 2] = kernels[1, 0, 0, 1] = kernels[:, 2, 0, 2] = 1.0
    kernels[:, 1, 0, 1:] = 0.5
    costs = [[0.05], [1.0], [0.0]]
    return from_kernels(
        kernels, [1 - chance, chance], costs, initial_state=0, goal_state=2, name="trap", axes="SAS,SA"
    )


def coin() -> Instance:
    """A fair toss for the goal, in one dimension."""
    return from_kernels(
        [[[[0.5, 0.5]], [[0, 1]]]], [1], [[0.5], [0]], initial_state=0, goal_state=1, name="coin"
    )
