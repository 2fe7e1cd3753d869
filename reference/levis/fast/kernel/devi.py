"""The sweeps of DEVI (Algorithm 2)."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats, Integers
from levis.fast.kernel.compiling import Records, allocating, compiled, inlined
from levis.fast.kernel.face import add, assign
from levis.fast.kernel.minimum import Answers, minimize
from levis.fast.kernel.model import TaskArrays
from levis.fast.kernel.slicing import Frame

SWEEPS = np.dtype([("number", np.int64), ("movement", np.float64), ("worst_gap", np.float64)])


class Iterate(NamedTuple):
    """If no pair has two successors off the goal, φ_V(s,a) is V(s′)·φ(s′|s,a): one solve serves a plan."""

    sweeps: Records  # the last sweep's number and movement, and the largest gap of any sweep
    values: Floats
    q_values: Floats
    objectives: Floats  # φ_V(s,a), as [pair][d]
    sole_successors: Integers  # that s′ of each pair, or the goal; empty if some pair has two
    off_goal: Floats  # the V that is 1 off the goal
    rates: Floats  # the minima for that V


def start_iterate(model: TaskArrays) -> Iterate:
    off_goal = model.successors != model.goal_state
    pairs = np.repeat(np.arange(model.costs.size), np.diff(model.starts))[off_goal]
    sole_successors = np.full(model.costs.size, model.goal_state)
    sole_successors[pairs] = model.successors[off_goal]
    return Iterate(
        sweeps=np.zeros(1, SWEEPS),
        values=np.zeros(len(model.costs)),
        q_values=np.zeros(model.costs.shape),
        objectives=np.zeros((model.costs.size, model.features.shape[1])),
        sole_successors=sole_successors if np.diff(pairs).all() else sole_successors[:0],
        off_goal=np.asarray(np.arange(len(model.costs)) != model.goal_state, dtype=float),
        rates=np.zeros(model.costs.size),
    )


@allocating
def sweep(model: TaskArrays, iterate: Iterate, answers: Answers, frame: Frame, t: int, most: int) -> bool:
    """Sweep until V moves by less than 1/t, or `most` times. False at a sweep that has no certificate."""
    scaling = len(iterate.sole_successors) > 0
    for _ in range(1 if scaling else most):
        set_objectives(model, iterate, iterate.off_goal if scaling else iterate.values)
        if not minimize(answers, frame, iterate.objectives, 1 / t):
            return False
        if scaling:
            return _sweep_by_scaling(model, iterate, answers, t, most)
        if back_up(model, iterate, answers, t):
            break
    return True


@compiled
def _sweep_by_scaling(model: TaskArrays, iterate: Iterate, answers: Answers, t: int, most: int) -> bool:
    assign(iterate.rates, 1.0, answers.values)
    for _ in range(most):
        for value in iterate.values:
            if not value * answers.worst[1] < 1 / t:
                return False
        for pair in range(len(iterate.rates)):
            answers.values[pair] = iterate.rates[pair] * iterate.values[iterate.sole_successors[pair]]
        if back_up(model, iterate, answers, t):
            break
    return True


@inlined
def set_objectives(model: TaskArrays, iterate: Iterate, values: Floats) -> None:
    """φ_V for V = `values`. Those of the goal stay 0."""
    for pair in range(model.costs.size):
        if pair // model.costs.shape[1] != model.goal_state:
            objective = iterate.objectives[pair]
            objective[:] = 0.0
            for entry in range(model.starts[pair], model.starts[pair + 1]):
                add(objective, values[model.successors[entry]], model.features[entry])


@inlined
def back_up(model: TaskArrays, iterate: Iterate, answers: Answers, t: int) -> bool:
    """From the minima to Q and V. True if that was the last sweep."""
    (states, actions), sweeps, movement = model.costs.shape, iterate.sweeps[0], 0.0
    for state in range(states):
        if state != model.goal_state:
            value = math.inf
            for action in range(actions):
                q = model.costs[state, action] + (1 - 1 / t) * answers.values[state * actions + action]
                iterate.q_values[state, action], value = q, min(value, q)
            movement = max(movement, abs(value - iterate.values[state]))
            iterate.values[state] = value
    sweeps["number"] += 1
    sweeps["movement"], sweeps["worst_gap"] = movement, max(sweeps["worst_gap"], answers.worst[0])
    return movement < 1 / t
