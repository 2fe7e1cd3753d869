"""The loop over steps, from one plan to the next."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats, Integers
from levis_fast.kernel.compiling import Records, compiled, inlined
from levis_fast.kernel.learner import CARRY_ON, PERIOD_OVER, Learner, act, learn
from levis_fast.kernel.model import Model
from levis_fast.kernel.monitors import Monitors, watch_step, watch_totals

CURVE_POINTS_PER_DOUBLING = 16  # of time
PROGRESS = np.dtype(
    [(name, np.int64) for name in ("state", "episodes", "checkpoints")]
    + [(name, np.float64) for name in ("cost", "optimal_cost")]
)


class World(NamedTuple):
    """The environment, and the account of regret in the given costs."""

    progress: Records
    cumulative: Floats  # of P, for each entry of the model
    costs: Floats
    optimal_values: Floats
    episodes: int  # to play
    checkpoints: Integers  # episode counts, rising
    regrets: Floats  # at the checkpoints
    curve: Floats  # [era], the last (step, regret) noted; the step is 0 if there is none


class Block(NamedTuple):
    """What the steps after step `start` need that does not depend on the path."""

    start: int
    environment_numbers: Floats
    agent_numbers: Floats
    initial_states: Integers  # of an episode that begins with the step
    radii: Floats


class Journal(NamedTuple):
    """A row for each step of the block, or no rows if nobody listens."""

    transitions: Integers  # s, a, s′
    radii: Floats  # before and after the update
    variances: Floats
    errors: Floats
    weights: Floats
    estimates: Floats


@compiled
def advance(
    model: Model, world: World, learner: Learner, monitors: Monitors, block: Block, journal: Journal
) -> int:
    """Play until a plan is due, the block is used up or the last episode ends. Returns a learner's status."""
    progress, clock = world.progress[0], learner.clock[0]
    for row in range(clock["t"] - block.start, len(block.radii)):
        if progress["state"] == model.goal_state:
            if progress["episodes"] == world.episodes:
                break
            progress["state"] = block.initial_states[row]
            progress["optimal_cost"] += world.optimal_values[block.initial_states[row]]
        state = progress["state"]
        action = act(learner.policy, state, block.agent_numbers[row])
        pair = state * world.costs.shape[1] + action
        entry = model.starts[pair]
        while world.cumulative[entry] <= block.environment_numbers[row]:
            entry += 1
        progress["state"] = next_state = model.successors[entry]
        progress["cost"] += world.costs[state, action]
        clock["t"] += 1
        if next_state == model.goal_state:
            _end_episode(world)
        status = (
            learn(model, learner, pair, next_state, block.radii[row]) if len(learner.misses) else CARRY_ON
        )
        if monitors.enabled:
            watch_step(monitors, model, learner, pair, next_state)
        if len(journal.transitions):
            _write(journal, row, learner, state, action, next_state)
        if status != CARRY_ON:
            take_stock(world, monitors, clock["t"])
            if status != PERIOD_OVER:
                return status
    return CARRY_ON


@compiled
def take_stock(world: World, monitors: Monitors, t: int) -> None:
    """Note the regret and check the running sums."""
    progress, point = world.progress[0], world.curve[int(CURVE_POINTS_PER_DOUBLING * math.log2(t))]
    if point[0] != t:
        point[0], point[1] = t, progress["cost"] - progress["optimal_cost"]
        if monitors.enabled:
            watch_totals(monitors, t)


@inlined
def _end_episode(world: World) -> None:
    progress = world.progress[0]
    progress["episodes"] += 1
    reached = progress["checkpoints"]
    if reached < len(world.checkpoints) and world.checkpoints[reached] == progress["episodes"]:
        world.regrets[reached] = progress["cost"] - progress["optimal_cost"]
        progress["checkpoints"] += 1


@inlined
def _write(journal: Journal, row: int, learner: Learner, state: int, action: int, next_state: int) -> None:
    transition, clock, weighting = journal.transitions[row], learner.clock[0], learner.weighting
    transition[0], transition[1], transition[2] = state, action, next_state
    journal.radii[row, 0], journal.radii[row, 1] = clock["home_radius"], clock["radius"]
    for level in range(len(weighting.errors)):
        journal.variances[row, level] = weighting.variances[level]
        journal.errors[row, level] = weighting.errors[level]
    for level in range(len(weighting.weights)):
        journal.weights[row, level] = weighting.weights[level]
        for i in range(journal.estimates.shape[2]):
            journal.estimates[row, level, i] = learner.regression.estimates[level, i]
