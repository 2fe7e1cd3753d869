"""The sweeps of DEVI (Algorithm 2)."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats
from levis.fast.kernel.compiling import Records, allocating, inlined
from levis.fast.kernel.face import add
from levis.fast.kernel.minimum import Answers, Frame, recall, solve_waiting
from levis.fast.kernel.model import Model
from levis.fast.kernel.monitors import Monitors, watch_sweep

SWEEPS = np.dtype([("number", np.int64), ("movement", np.float64), ("worst_gap", np.float64)])


class Iterate(NamedTuple):
    sweeps: Records  # the last sweep's number and movement, and the largest gap of any sweep
    values: Floats
    q_values: Floats
    objectives: Floats  # φ_V(s,a), as [pair][d]


def start_iterate(model: Model) -> Iterate:
    return Iterate(
        sweeps=np.zeros(1, SWEEPS),
        values=np.zeros(len(model.costs)),
        q_values=np.zeros(model.costs.shape),
        objectives=np.zeros((model.costs.size, model.features.shape[1])),
    )


@allocating
def sweep(
    model: Model, iterate: Iterate, answers: Answers, frame: Frame, monitors: Monitors, t: int, most: int
) -> bool:
    """Sweep until V moves by less than 1/t, or `most` times. False at a sweep that has no certificate."""
    for _ in range(most):
        waiting = recall(answers, frame, iterate.objectives, 1 / t)
        if waiting and not solve_waiting(answers, frame, iterate.objectives, waiting):
            return False
        if not answers.worst[1] < 1 / t:
            return False
        back_up(model, iterate, answers, monitors, t)
        if iterate.sweeps[0]["movement"] < 1 / t:
            break
    return True


@inlined
def back_up(model: Model, iterate: Iterate, answers: Answers, monitors: Monitors, t: int) -> None:
    """From the minima to Q, V and the next sweep's objectives."""
    (states, actions), sweeps, movement = model.costs.shape, iterate.sweeps[0], 0.0
    for state in range(states):
        value = math.inf
        for action in range(actions):
            q = model.costs[state, action] + (1 - 1 / t) * answers.values[state * actions + action]
            iterate.q_values[state, action] = q = 0.0 if state == model.goal_state else q
            value = min(value, q)
        movement = max(movement, abs(value - iterate.values[state]))
        iterate.values[state] = value
    sweeps["number"] += 1
    sweeps["movement"], sweeps["worst_gap"] = movement, max(sweeps["worst_gap"], answers.worst[0])
    watch_sweep(monitors, model, t, iterate.q_values)
    for pair in range(states * actions):
        if pair // actions != model.goal_state:
            objective = iterate.objectives[pair]
            objective[:] = 0.0
            for entry in range(model.starts[pair], model.starts[pair + 1]):
                add(objective, iterate.values[model.successors[entry]], model.features[entry])
