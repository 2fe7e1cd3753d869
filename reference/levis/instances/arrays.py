"""Instances from the arrays that researchers have: base kernels with weights, or a plain table."""

import numpy as np
from numpy.typing import ArrayLike

from levis import limits
from levis.errors import InputError
from levis.model import Instance
from levis.validation import as_array, require_integer, require_shape


def from_kernels(
    kernels: ArrayLike,
    weights: ArrayLike,
    costs: ArrayLike,
    *,
    initial_state: int,
    goal_state: int,
    name: str = "kernels",
) -> Instance:
    """P = Σ_i weights[i]·kernels[i], for kernels [i][s][a][s′]. The learner knows all but the weights."""
    kernels = as_array("kernels", kernels, ("kernel", "state", "action", "next state"))
    count, states, actions, _ = kernels.shape
    require_shape("kernels", kernels, (count, states, actions, states), "with a row for each state")
    weights = as_array("weights", weights, ("kernel",))
    require_shape("weights", weights, (count,), "to match kernels")
    features = np.moveaxis(kernels, 0, -1)
    return Instance(
        name=name,
        features=features,
        costs=costs,
        theta=weights,
        initial_state=initial_state,
        goal_state=goal_state,
    )


def from_table(
    transitions: ArrayLike, costs: ArrayLike, *, initial_state: int, goal_state: int, name: str = "table"
) -> Instance:
    """A tabular P[s][a][s′] with one-hot features: one for each entry off the goal, and one for the goal."""
    table = as_array("transitions", transitions, ("state", "action", "next state"))
    states, actions, _ = table.shape
    require_shape("transitions", table, (states, actions, states), "with a row for each state")
    require_integer("goal_state", goal_state, 0, states - 1)
    dimension = (states - 1) * actions * states + 1
    if dimension > limits.DIMENSION:
        raise InputError(
            f"transitions: one-hot features would need d = {dimension:,}, over the limit of "
            f"{limits.DIMENSION}; give the model as a mixture of a few kernels and their weights"
        )
    off_goal = np.arange(states) != goal_state
    features = np.zeros((states, actions, states, dimension))
    features[off_goal] = np.eye(dimension)[:-1].reshape(states - 1, actions, states, dimension)
    features[goal_state, :, :, -1] = table[goal_state]
    theta = np.append(table[off_goal], 1.0)
    return Instance(
        name=name,
        features=features,
        costs=costs,
        theta=theta,
        initial_state=initial_state,
        goal_state=goal_state,
    )
