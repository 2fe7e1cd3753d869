"""The loop over steps, from one plan to the next."""

from typing import NamedTuple

from levis.arrays import Floats, Integers
from levis.fast.kernel.compiling import compiled, inlined
from levis.fast.kernel.events import Events, measure_events
from levis.fast.kernel.learner import CARRY_ON, LearnerState, act, learn
from levis.fast.kernel.model import TaskArrays


class Block(NamedTuple):
    """The steps after step `start`."""

    start: int
    radii: Floats  # [step][as in `radii_at`]
    path: Integers  # the states, the actions and the next states, as three rows


class Sampler(NamedTuple):
    """Draws the path of a block. If it has no numbers, the path is given."""

    position: Integers  # the state, and the number of episodes left to play
    cumulative: Floats  # of P, for each entry of the model
    environment_numbers: Floats
    agent_numbers: Floats
    initial_states: Integers  # of an episode that begins with the step


class StepLog(NamedTuple):
    """What the learner computed, with a row for each step of the block, or none if nobody reads it."""

    home_radius: Floats
    radius: Floats
    estimated_variances: Floats
    errors: Floats
    weights: Floats
    estimates: Floats
    noise_proxies: Floats  # with no levels, unless the radius has them
    terms: Floats  # ⟨x_l, θ_l⟩, u_l² and û_l before the update, as [3][level][step]; for replays only


@compiled
def advance(
    model: TaskArrays, learner: LearnerState, block: Block, sampler: Sampler, events: Events, log: StepLog
) -> int:
    """Play until a plan is due, the block is used up or the last episode ends. Returns a learner's status."""
    clock, path, position, status = learner.clock[0], block.path, sampler.position, CARRY_ON
    for row in range(clock["t"] - block.start, len(block.radii)):
        if len(sampler.agent_numbers):
            _sample(model, learner, sampler, path, row)
        pair, next_state = path[0, row] * model.costs.shape[1] + path[1, row], path[2, row]
        clock["t"] += 1
        if learner.rules.levels:
            status = learn(model, learner, pair, next_state, block.radii[row])
        if len(events.martingales):
            measure_events(events, model, learner, pair, next_state)
        if len(log.radius):
            _write(log, row, learner, pair)
        if status != CARRY_ON or position[1] == 0:
            break
    return status


@inlined
def _sample(model: TaskArrays, learner: LearnerState, sampler: Sampler, path: Integers, row: int) -> None:
    position = sampler.position
    state = sampler.initial_states[row] if position[0] == model.goal_state else position[0]
    action = act(learner.policy, state, sampler.agent_numbers[row])
    entry = model.starts[state * model.costs.shape[1] + action]
    while sampler.cumulative[entry] <= sampler.environment_numbers[row]:
        entry += 1
    position[0] = model.successors[entry]
    position[1] -= position[0] == model.goal_state
    path[0, row], path[1, row], path[2, row] = state, action, position[0]


@inlined
def _write(log: StepLog, row: int, learner: LearnerState, pair: int) -> None:
    clock, weighting, regression = learner.clock[0], learner.weighting, learner.regression
    log.home_radius[row], log.radius[row] = clock["home_radius"], clock["radius"]
    for level in range(len(weighting.errors)):
        log.estimated_variances[row, level] = weighting.estimated_variances[level]
        log.errors[row, level] = weighting.errors[level]
    for level in range(len(learner.noise.proxies)):
        log.noise_proxies[row, level] = learner.noise.proxies[level]
    for level in range(len(weighting.squared_weights)):
        log.weights[row, level] = weighting.squared_weights[level]
        for i in range(log.estimates.shape[2]):
            log.estimates[row, level, i] = regression.estimates[level, i]
    for level in range(log.terms.shape[1]):
        log.terms[0, level, row], log.terms[1, level, row] = (
            regression.means[level],
            regression.squares[level],
        )
        log.terms[2, level, row] = learner.policy.norms[pair, level]
