"""The lemmas that speak of every step or every sweep, and the event F. Their truth comes from P and Q*."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats, Integers
from levis_fast.kernel.compiling import compiled, inlined
from levis_fast.kernel.gauges import NEVER, Gauges, file_tightest, require, score
from levis_fast.kernel.learner import HOME, Learner
from levis_fast.kernel.model import Model

GAUGE_NAMES = ("containment", "start", "growing radius", "variance", "optimism", "sign", "martingale")
CONTAINMENT, START, GROWING_RADIUS, VARIANCE, OPTIMISM, SIGN, MARTINGALE = range(len(GAUGE_NAMES))
LARGEST_VARIANCE_ERROR = 1.25  # v̄ lies in [−1, 1] and v in [0, ¼]


class Monitors(NamedTuple):
    enabled: bool
    gauges: Gauges
    chances: Floats  # P, for each entry of the model
    optimal_q: Floats  # Q*, with any perturbation
    reciprocals: Floats  # 1/Q*, or 0 where Q* is too small to be rated
    largest_cost: float
    value_bound: float
    initial_miss: float  # ‖θ*‖ in λI
    failure_probability: float
    filled: Integers  # for each pair, the number of the plan that its moments belong to
    moments: Floats  # [pair][l], the mean and the variance of y_l
    precisions: Floats  # Σ 1/w²_l, for as long as containment is vacuous
    martingales: Floats  # A_l, from t = 2
    variances: Floats  # S_l, from t = 2


def start_monitors(
    model: Model,
    learner: Learner,
    gauges: Gauges,
    chances: Floats,
    optimal_q: Floats,
    failure_probability: float,
    *,
    enabled: bool,
) -> Monitors:
    pairs, levels = learner.policy.norms.shape
    rated = optimal_q > gauges.floor * learner.value_bound
    return Monitors(
        enabled=bool(enabled and levels),
        gauges=gauges,
        chances=chances,
        optimal_q=np.array(optimal_q, order="C"),
        reciprocals=np.divide(1.0, optimal_q, out=np.zeros(optimal_q.shape), where=rated),
        largest_cost=float(model.costs.max()),
        value_bound=learner.value_bound,
        initial_miss=float(learner.misses.max(initial=0.0)),
        failure_probability=float(failure_probability),
        filled=np.full(pairs, -1),
        moments=np.zeros((pairs, levels, 2)),
        precisions=np.zeros(levels),
        martingales=np.zeros(levels),
        variances=np.zeros(levels),
    )


@inlined
def is_contained(gauges: Gauges) -> bool:
    """Whether G has held so far. What needs G is not judged from the step at which it fails."""
    tallies = gauges.tallies
    first = min(tallies[CONTAINMENT]["failed_at"], tallies[START]["failed_at"])
    return bool(min(first, tallies[GROWING_RADIUS]["failed_at"]) == NEVER)


@inlined
def watch_step(monitors: Monitors, model: Model, learner: Learner, pair: int, next_state: int) -> None:
    gauges, clock, weighting = monitors.gauges, learner.clock[0], learner.weighting
    t, moments = clock["t"], monitors.moments[pair]
    if monitors.filled[pair] != clock["plans"]:
        _fill_moments(moments, model, monitors.chances, learner.policy.powers, pair)
        monitors.filled[pair] = clock["plans"]
    _watch_containment(monitors, learner)
    if learner.rule == HOME and is_contained(gauges):
        for level in range(len(weighting.errors)):
            error = abs(weighting.variances[level] - moments[level, 1])
            score(gauges, VARIANCE, t, level, error, weighting.errors[level], 1.0, LARGEST_VARIANCE_ERROR)
    if t > 1:
        for level in range(len(moments)):
            monitors.martingales[level] += moments[level, 0] - learner.policy.powers[next_state, level]
            monitors.variances[level] += moments[level, 1]


@inlined
def _watch_containment(monitors: Monitors, learner: Learner) -> None:
    gauges, clock, start = monitors.gauges, learner.clock[0], monitors.initial_miss
    t = clock["t"]
    for level in range(len(learner.misses)):
        ceiling = math.inf
        if not gauges.tallies[CONTAINMENT]["informative"]:
            monitors.precisions[level] += 1 / learner.weighting.weights[level]
            ceiling = start + math.sqrt(monitors.precisions[level])
        score(gauges, CONTAINMENT, t, level, learner.misses[level], clock["radius"], 1.0, ceiling)
    if t == 1:
        score(gauges, START, t, 0, start, clock["home_radius"], 1.0, start)
    require(gauges, GROWING_RADIUS, t, 0, clock["previous_radius"], clock["home_radius"], 1.0)
    require(gauges, GROWING_RADIUS, t, 0, clock["home_radius"], clock["radius"], 1.0)


@compiled
def _fill_moments(moments: Floats, model: Model, chances: Floats, powers: Floats, pair: int) -> None:
    for level in range(len(moments)):
        mean, variance = 0.0, 0.0
        for entry in range(model.starts[pair], model.starts[pair + 1]):
            mean += chances[entry] * powers[model.successors[entry], level]
        for entry in range(model.starts[pair], model.starts[pair + 1]):
            variance += chances[entry] * (powers[model.successors[entry], level] - mean) ** 2
        moments[level, 0], moments[level, 1] = mean, variance


@compiled
def watch_totals(monitors: Monitors, t: int) -> None:
    """The event F: |A_l| ≤ √(2ζ·S_l) + ζ."""
    delta = monitors.failure_probability
    zeta = 4 * math.log(2 * (math.log(t * math.log(1 / delta)) + 1) / delta)
    for level in range(len(monitors.martingales)):
        bound = math.sqrt(2 * zeta * monitors.variances[level]) + zeta
        score(monitors.gauges, MARTINGALE, t, level, abs(monitors.martingales[level]), bound, 1.0, t - 1.0)
    file_tightest(monitors.gauges)


@inlined
def watch_sweep(monitors: Monitors, model: Model, t: int, q_values: Floats) -> None:
    """0 ≤ Q ≤ Q*, for an iterate of DEVI. If every entry plainly holds, only the tightest is rated."""
    gauges, actions = monitors.gauges, q_values.shape[1]
    if not (monitors.enabled and is_contained(gauges)):
        return
    plain, tightest, largest = gauges.tallies[OPTIMISM]["informative"] > 0, 0, -math.inf
    for state in range(len(q_values)):
        for action in range(actions):
            q = q_values[state, action]
            plain &= (q >= 0) & (q <= monitors.optimal_q[state, action])
            if q * monitors.reciprocals[state, action] > largest:
                tightest, largest = state * actions + action, q * monitors.reciprocals[state, action]
    if plain and largest > 0:
        gauges.tallies[OPTIMISM]["checks"] += q_values.size - 1
        gauges.tallies[SIGN]["checks"] += q_values.size - 1
        _watch_entry(monitors, model, t, q_values, tightest)
    else:
        for pair in range(q_values.size):
            _watch_entry(monitors, model, t, q_values, pair)


@inlined
def _watch_entry(monitors: Monitors, model: Model, t: int, q_values: Floats, pair: int) -> None:
    state, action = divmod(pair, q_values.shape[1])
    q, bound, scale = q_values[state, action], monitors.optimal_q[state, action], monitors.value_bound
    ceiling = model.costs[state, action] + (t - 1) * monitors.largest_cost
    score(monitors.gauges, OPTIMISM, t, pair, q, bound, scale, 0.0 if state == model.goal_state else ceiling)
    require(monitors.gauges, SIGN, t, pair, -q, 0.0, scale)
