"""Algorithm 1 between two plans: act, weigh, update, and say when a plan is due."""

import math
from typing import NamedTuple

import numpy as np

from levis.algorithm.parameters import Parameters
from levis.arrays import Booleans, Floats, Integers
from levis.fast.kernel.compiling import Records, compiled, inlined
from levis.fast.kernel.empirical_radius import Noise, add_step, measure_pair, raise_largest, start_noise
from levis.fast.kernel.home import Weighting, bernstein, home, inverse_norm, start_weighting
from levis.fast.kernel.model import TaskArrays
from levis.fast.kernel.regression import (
    Regression,
    measure,
    refactor,
    squared_error,
    start_regression,
    update,
)
from levis.tolerances import NEGLIGIBLE_POWER, TIGHT_MARGIN

FIXED_WEIGHTS, BERNSTEIN, HOME = range(3)
BY_TIME, TIGHT, EMPIRICAL, BY_DETERMINANT = range(4)
CARRY_ON, PLAN_DUE, SINGULAR = range(3)
REFACTORING_PERIOD = 512  # steps
CLOCK = np.dtype(
    [(name, np.int64) for name in ("t", "plan_time", "interval")]
    + [(name, np.float64) for name in ("home_radius", "radius", "largest")]
)


class Policy(NamedTuple):
    """What is fixed by the plan in force. A pair's part is filled in when it is first played."""

    available: Booleans  # [s][a]
    tied: Integers  # [s][rank], the greedy actions
    tie_counts: Integers
    powers: Floats  # U(s)^(2^l), as [s][l]
    tops: Floats  # the largest of them, for each level
    inverses: Floats  # Σ̂_l⁻¹
    log_determinants: Floats  # of Σ̂_l
    filled: Integers  # for each pair, the interval between plans that the next three belong to
    features: Floats  # x_l, as [pair][l][d]
    norms: Floats  # û_l, as [pair][l]
    live_levels: Integers  # x_l is 0 from this level on


class Rules(NamedTuple):
    """Which learner this is. A fixed policy is one with no levels."""

    weighting: int
    radius: int  # unless BY_TIME, it is the clock's largest so far, and the block's radii only cap it
    levels: int
    covered_levels: int  # the first so many trigger plans, and the radius must cover them


class LearnerState(NamedTuple):
    """All that a learner remembers. B and L are those of the plan in force."""

    clock: Records
    regression: Regression
    weighting: Weighting
    policy: Policy
    growth_limits: Floats  # the growth of det Σ_l at which to refactor
    noise: Noise  # for the empirical radius; otherwise with no levels
    theta: Floats  # θ*, for the tight radius; otherwise empty
    rules: Rules
    first_volume: float  # log det λI
    confidence: float  # 2·log(1/δ)
    prior: float  # √λ·S_θ
    value_bound: float
    least_power: float
    tie: float


def start_learner(
    model: TaskArrays, parameters: Parameters, rules: Rules, theta: Floats, tie: float
) -> LearnerState:
    """The learner before step 1, which has still to `adopt` a Q. `theta` is θ*, or empty."""
    (states, actions), dimension = model.costs.shape, model.features.shape[1]
    root, levels = math.sqrt(parameters.regularization), rules.levels
    noise_levels = levels if rules.radius == EMPIRICAL else 0
    learner = LearnerState(
        clock=np.zeros(1, CLOCK),
        regression=start_regression(levels, dimension, parameters.regularization),
        weighting=start_weighting(levels),
        policy=Policy(
            available=model.available,
            tied=np.zeros((states, actions), np.int64),
            tie_counts=np.zeros(states, np.int64),
            powers=np.zeros((states, levels)),
            tops=np.zeros(levels),
            inverses=np.zeros((levels, dimension, dimension)),
            log_determinants=np.zeros(levels),
            filled=np.full(states * actions, -1),
            features=np.zeros((states * actions, levels, dimension)),
            norms=np.zeros((states * actions, levels)),
            live_levels=np.zeros(states * actions, np.int64),
        ),
        growth_limits=np.full(levels, 2.0),
        noise=start_noise(noise_levels, states * actions, dimension, parameters.regularization),
        theta=np.array(theta),
        rules=rules,
        first_volume=dimension * math.log(parameters.regularization),
        confidence=-2 * math.log(parameters.failure_probability),
        prior=root * parameters.theta_bound,
        value_bound=float(parameters.value_bound),
        least_power=NEGLIGIBLE_POWER * min(1.0, root),
        tie=tie,
    )
    if rules.weighting != HOME:
        learner.weighting.squared_weights[:] = learner.value_bound ** -(2.0 ** np.arange(1, levels + 1))
    learner.clock["largest"] = {
        BY_TIME: math.inf,
        TIGHT: TIGHT_MARGIN * root * np.linalg.norm(theta),
        EMPIRICAL: math.sqrt(learner.confidence) + learner.prior,
        BY_DETERMINANT: learner.value_bound / 2 * math.sqrt(learner.confidence) + learner.prior,
    }[rules.radius]
    return learner


@compiled
def adopt(learner: LearnerState, q_values: Floats) -> None:
    """Put `q_values` in force, and take Σ̂ = Σ."""
    policy, regression, clock = learner.policy, learner.regression, learner.clock[0]
    clock["plan_time"] = clock["t"]
    clock["interval"] += 1
    policy.tops[:] = 0.0
    for state in range(len(q_values)):
        value, count = math.inf, 0
        for action in range(q_values.shape[1]):
            value = min(value, q_values[state, action])
        for action in range(q_values.shape[1]):
            if policy.available[state, action] and q_values[state, action] <= value + learner.tie:
                policy.tied[state, count] = action
                count += 1
        policy.tie_counts[state] = count
        power = min(value / learner.value_bound, 1.0)
        for level in range(policy.powers.shape[1]):
            policy.powers[state, level] = power = power if power >= learner.least_power else 0.0
            policy.tops[level] = max(policy.tops[level], power)
            power *= power
    for level in range(len(policy.inverses)):
        policy.log_determinants[level] = regression.log_determinants[level]
        learner.growth_limits[level] = 2.0
        for i in range(len(regression.factor)):
            for j in range(len(regression.factor)):
                policy.inverses[level, i, j] = regression.inverses[level, i, j]


@inlined
def act(policy: Policy, state: int, number: float) -> int:
    return int(policy.tied[state, int(number * policy.tie_counts[state])])


@inlined
def learn(model: TaskArrays, learner: LearnerState, pair: int, next_state: int, radii: Floats) -> int:
    """Lines 6 to 10. `radii` is this step's row of the block's."""
    regression, policy, weighting = learner.regression, learner.policy, learner.weighting
    clock = learner.clock[0]
    if policy.filled[pair] != clock["interval"]:
        _fill(model, policy, pair)
        measure_pair(learner.noise, pair, policy.features[pair])
        policy.filled[pair] = clock["interval"]
    features, live = policy.features[pair], policy.live_levels[pair]
    clock["home_radius"] = min(clock["largest"], radii[0])
    for level in range(live):
        measure(regression, level, features)
    for level in range(live, len(features)):
        regression.squares[level] = regression.means[level] = 0.0
    if learner.rules.weighting == HOME:
        home(weighting, clock["t"], regression, policy.norms[pair], clock["home_radius"])
    elif learner.rules.weighting == BERNSTEIN:
        bernstein(weighting, regression, radii[1], radii[2])
    if learner.rules.radius == EMPIRICAL:
        targets, squared_weights = policy.powers[next_state], weighting.squared_weights
        add_step(
            learner.noise,
            regression,
            pair,
            features[:live],
            targets,
            policy.tops,
            squared_weights,
            clock["largest"],
        )
    status = PLAN_DUE if clock["t"] >= 2 * clock["plan_time"] else CARRY_ON
    stale = status == PLAN_DUE or (clock["t"] - clock["plan_time"]) % REFACTORING_PERIOD == 0
    for level in range(live):
        target = policy.powers[next_state, level]
        update(regression, level, features, target, weighting.squared_weights[level])
        stale |= regression.growths[level] >= learner.growth_limits[level]
    if stale:
        status = _refactor_all(learner, status)
    if learner.rules.radius != BY_TIME and status != SINGULAR:
        clock["largest"] = _largest_radius(learner, live, status == PLAN_DUE)
        status = SINGULAR if math.isnan(clock["largest"]) else status
    clock["radius"] = min(clock["largest"], radii[0])
    return status


@inlined
def _largest_radius(learner: LearnerState, live: int, plan_is_due: bool) -> float:
    """The largest radius that the data have asked for, after a step that changed `live` levels."""
    regression, largest = learner.regression, float(learner.clock[0]["largest"])
    if learner.rules.radius == TIGHT:
        for level in range(min(live, learner.rules.covered_levels)):
            largest = max(largest, TIGHT_MARGIN * math.sqrt(squared_error(regression, level, learner.theta)))
        return largest
    offset = learner.confidence - learner.first_volume
    if learner.rules.radius == BY_DETERMINANT:
        volume = regression.log_determinants[0] + math.log(regression.growths[0])
        return max(largest, learner.value_bound / 2 * math.sqrt(volume + offset) + learner.prior)
    return raise_largest(learner.noise, regression.grams[:live], largest, offset, learner.prior, plan_is_due)


@compiled
def _fill(model: TaskArrays, policy: Policy, pair: int) -> None:
    features = policy.features[pair]
    policy.live_levels[pair] = 0
    for level in range(len(features)):
        for i in range(features.shape[1]):
            total = 0.0
            for entry in range(model.starts[pair], model.starts[pair + 1]):
                total += model.features[entry, i] * policy.powers[model.successors[entry], level]
            features[level, i] = total
            if total != 0:
                policy.live_levels[pair] = level + 1
        policy.norms[pair, level] = inverse_norm(policy.inverses[level], features[level])


@compiled
def _refactor_all(learner: LearnerState, status: int) -> int:
    """Updates only say when to look. A plan is triggered by determinants that are freshly factored."""
    regression = learner.regression
    for level in range(len(regression.grams)):
        if not refactor(regression, level):
            return SINGULAR
        if level < learner.rules.covered_levels:
            grown = regression.log_determinants[level] - learner.policy.log_determinants[level]
            learner.growth_limits[level] = 2 * math.exp(-grown)
            if grown >= math.log(2.0):
                status = PLAN_DUE
    return status
