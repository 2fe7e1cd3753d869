"""Algorithm 1 between two plans: act, weigh, update, and say when a plan is due."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Booleans, Floats, Integers
from levis.parameters import Parameters
from levis.tolerances import ACTION_TIE, NEGLIGIBLE_POWER, TIGHT_MARGIN
from levis_fast.kernel.compiling import Records, compiled, inlined
from levis_fast.kernel.home import Weighting, bernstein, home, inverse_norm, start_weighting
from levis_fast.kernel.model import Model
from levis_fast.kernel.regression import Regression, measure, miss, refactor, start_regression, update

FIXED_WEIGHTS, BERNSTEIN, HOME = range(3)
CARRY_ON, PERIOD_OVER, PLAN_DUE, SINGULAR = range(4)
REFACTORING_PERIOD = 512  # steps
CLOCK = np.dtype(
    [(name, np.int64) for name in ("t", "plan_time", "plans")]
    + [(name, np.float64) for name in ("previous_radius", "home_radius", "radius")]
)


class Policy(NamedTuple):
    """What is fixed by the plan in force. A pair's part is filled in when it is first played."""

    available: Booleans  # [s][a]
    tied: Integers  # [s][rank], the greedy actions
    tie_counts: Integers
    powers: Floats  # U(s)^(2^l), as [s][l]
    inverses: Floats  # Σ̂_l⁻¹
    log_determinants: Floats  # of Σ̂_l
    filled: Integers  # for each pair, the number of the plan that the next three belong to
    features: Floats  # x_l, as [pair][l][d]
    norms: Floats  # û_l, as [pair][l]
    live_levels: Integers  # x_l is 0 from this level on


class Learner(NamedTuple):
    """A fixed policy is a learner with no levels."""

    clock: Records
    regression: Regression
    weighting: Weighting
    policy: Policy
    growth_limits: Floats  # the growth of det Σ_l at which to refactor
    misses: Floats  # ‖θ_l − θ*‖ in Σ_l, for the levels that trigger plans
    theta: Floats  # θ*, for the tight radius and the monitors; empty if there are neither
    rule: int  # for the weights
    tight: bool
    value_bound: float
    least_power: float


def start_learner(
    model: Model, parameters: Parameters, algorithm: str, theta: Floats, *, tight: bool
) -> Learner:
    """The learner before step 1. `theta` is θ*, or empty."""
    rule, levels, watched = {
        "levis++": (HOME, parameters.levels, parameters.levels),
        "levis+": (BERNSTEIN, 2, 1),
        "levis": (FIXED_WEIGHTS, 1, 1),
    }.get(algorithm, (FIXED_WEIGHTS, 0, 0))
    (states, actions), dimension = model.costs.shape, model.features.shape[1]
    root = math.sqrt(parameters.regularization)
    learner = Learner(
        clock=np.zeros(1, CLOCK),
        regression=start_regression(levels, dimension, parameters.regularization),
        weighting=start_weighting(levels),
        policy=Policy(
            available=model.available,
            tied=np.zeros((states, actions), np.int64),
            tie_counts=np.zeros(states, np.int64),
            powers=np.zeros((states, levels)),
            inverses=np.zeros((levels, dimension, dimension)),
            log_determinants=np.zeros(levels),
            filled=np.full(states * actions, -1),
            features=np.zeros((states * actions, levels, dimension)),
            norms=np.zeros((states * actions, levels)),
            live_levels=np.zeros(states * actions, np.int64),
        ),
        growth_limits=np.full(levels, 2.0),
        misses=np.full(watched, root * np.linalg.norm(theta)),
        theta=np.array(theta),
        rule=rule,
        tight=bool(tight),
        value_bound=float(parameters.value_bound),
        least_power=NEGLIGIBLE_POWER * min(1.0, root),
    )
    if rule != HOME:
        learner.weighting.weights[:] = learner.value_bound ** -(2.0 ** np.arange(1, levels + 1))
    if tight:
        learner.clock["radius"] = TIGHT_MARGIN * learner.misses.max(initial=0.0)
    adopt(learner, np.outer(np.arange(states) != model.goal_state, np.ones(actions)))
    return learner


@compiled
def adopt(learner: Learner, q_values: Floats) -> None:
    """Put `q_values` in force, and take Σ̂ = Σ."""
    policy, regression, clock = learner.policy, learner.regression, learner.clock[0]
    clock["plan_time"] = clock["t"]
    clock["plans"] += clock["t"] > 0
    for state in range(len(q_values)):
        value, count = math.inf, 0
        for action in range(q_values.shape[1]):
            value = min(value, q_values[state, action])
        for action in range(q_values.shape[1]):
            if policy.available[state, action] and q_values[state, action] <= value + ACTION_TIE:
                policy.tied[state, count] = action
                count += 1
        policy.tie_counts[state] = count
        power = min(value / learner.value_bound, 1.0)
        for level in range(policy.powers.shape[1]):
            policy.powers[state, level] = power = power if power >= learner.least_power else 0.0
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
def learn(model: Model, learner: Learner, pair: int, next_state: int, radii: Floats) -> int:
    """Steps 2 to 5, short of the plan itself. `radii` is this step's row of `radius.radii`."""
    regression, policy, weighting = learner.regression, learner.policy, learner.weighting
    clock = learner.clock[0]
    if policy.filled[pair] != clock["plans"]:
        _fill(model, policy, pair)
        policy.filled[pair] = clock["plans"]
    features, live = policy.features[pair], policy.live_levels[pair]
    clock["previous_radius"] = clock["radius"]
    clock["home_radius"] = clock["radius"] = clock["radius"] if learner.tight else radii[0]
    for level in range(live):
        measure(regression, level, features)
    for level in range(live, len(features)):
        regression.squares[level] = regression.means[level] = 0.0
    if learner.rule == HOME:
        home(weighting, clock["t"], regression, policy.norms[pair], clock["home_radius"])
    elif learner.rule == BERNSTEIN:
        bernstein(weighting, regression, radii[1], radii[2])
    status = CARRY_ON if (clock["t"] - clock["plan_time"]) % REFACTORING_PERIOD else PERIOD_OVER
    status = PLAN_DUE if clock["t"] >= 2 * clock["plan_time"] else status
    stale = status != CARRY_ON
    for level in range(live):
        update(regression, level, features, policy.powers[next_state, level], weighting.weights[level])
        stale |= regression.growths[level] >= learner.growth_limits[level]
    if stale:
        status = _refactor_all(learner, status)
    if len(learner.theta):
        for level in range(min(live, len(learner.misses))):
            learner.misses[level] = miss(regression, level, learner.theta)
            if learner.tight:
                clock["radius"] = max(clock["radius"], TIGHT_MARGIN * learner.misses[level])
    return status


@compiled
def _fill(model: Model, policy: Policy, pair: int) -> None:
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
def _refactor_all(learner: Learner, status: int) -> int:
    """Updates only say when to look. A plan is triggered by determinants that are freshly factored."""
    regression = learner.regression
    for level in range(len(regression.grams)):
        if not refactor(regression, level):
            return SINGULAR
        if level < len(learner.misses):
            grown = regression.log_determinants[level] - learner.policy.log_determinants[level]
            learner.growth_limits[level] = 2 * math.exp(-grown)
            if grown >= math.log(2.0):
                status = PLAN_DUE
    return status
