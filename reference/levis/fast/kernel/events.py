"""The events G (Lemma 6.1) and F (Lemma D.8), measured at every step. This reads θ*; the learner does not.

A level at which x_l = 0 changes neither its error nor its martingale. Their bounds never shrink, so only the
other levels can set a new record. A step with the noise ε and the residual r adds ε²/w² − r²/(w² + u²) to
‖θ_l − θ*‖² in Σ_l. That running sum says when the error is near its record, and only then is it computed.
"""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats, Integers
from levis.fast.kernel.compiling import Records, compiled, inlined
from levis.fast.kernel.learner import LearnerState
from levis.fast.kernel.model import TaskArrays
from levis.fast.kernel.regression import squared_error
from levis.tolerances import EVENT_SLACK, RUNNING_ERROR_MARGIN

G, F = range(2)
RECOMPUTING_PERIOD = 64  # steps
FIGURES = np.dtype([("tightness", np.float64), ("failed_at", np.int64), ("zeta", np.float64)])


class Events(NamedTuple):
    """With no levels, nothing is measured."""

    figures: Records  # of G and of F. ζ is that of some earlier step, and so a lower bound
    squared_errors: Floats  # the running sums
    martingales: Floats  # −A_l
    variance_sums: Floats  # S_l
    filled: Integers  # for each pair, the interval between plans that the next two belong to
    means: Floats  # of y_l, as [pair][l]
    variances: Floats
    theta: Floats  # θ*
    probabilities: Floats  # for each entry of the model
    initial_error: float  # ‖θ*‖ in λI
    failure_probability: float
    share: float  # b_t, the weight of a step in A_l and S_l


@inlined
def measure_events(
    events: Events, model: TaskArrays, learner: LearnerState, pair: int, next_state: int
) -> None:
    """After the learner's update."""
    policy, regression, clock = learner.policy, learner.regression, learner.clock[0]
    containment, martingale, t = events.figures[G], events.figures[F], clock["t"]
    if events.filled[pair] != clock["interval"]:
        _fill_moments(events, model, policy.powers, pair)
        events.filled[pair] = clock["interval"]
    if t == 1:
        _record(containment, t, events.initial_error, clock["home_radius"])
    share = events.share if t > 1 else 0.0  # the first step's V is no plan
    near = (1 - RUNNING_ERROR_MARGIN) * (containment["tightness"] * clock["radius"]) ** 2
    for level in range(policy.live_levels[pair]):
        target, weight = policy.powers[next_state, level], learner.weighting.squared_weights[level]
        noise, residual = target - events.means[pair, level], target - regression.means[level]
        if level < learner.rules.covered_levels:
            square = events.squared_errors[level] + noise * noise / weight
            square -= residual * residual / (weight + regression.squares[level])
            if not square < near or t % RECOMPUTING_PERIOD == 0:
                square = squared_error(regression, level, events.theta)
                _record(containment, t, math.sqrt(square), clock["radius"])
            events.squared_errors[level] = square
        events.martingales[level] = total = events.martingales[level] + share * noise
        events.variance_sums[level] = variance = (
            events.variance_sums[level] + share * events.variances[pair, level]
        )
        tightness, zeta = martingale["tightness"], martingale["zeta"]
        excess = max(0.0, abs(total) - tightness * zeta)
        if not excess * excess <= 2 * zeta * variance * tightness * tightness:
            delta = events.failure_probability
            martingale["zeta"] = zeta = 4 * np.log(2 * (np.log(-t * np.log(delta)) + 1) / delta)
            _record(martingale, t, abs(total), np.sqrt(2 * zeta * variance) + zeta)


@inlined
def _record(figures: Records, t: int, observed: float, bound: float) -> None:
    if bound > 0:
        figures["tightness"] = max(figures["tightness"], observed / bound)
    if not figures["failed_at"] and not observed <= bound + EVENT_SLACK * (1 + bound):
        figures["failed_at"] = t


@compiled
def _fill_moments(events: Events, model: TaskArrays, powers: Floats, pair: int) -> None:
    for level in range(powers.shape[1]):
        mean, variance = 0.0, 0.0
        for entry in range(model.starts[pair], model.starts[pair + 1]):
            mean += events.probabilities[entry] * powers[model.successors[entry], level]
        for entry in range(model.starts[pair], model.starts[pair + 1]):
            variance += events.probabilities[entry] * (powers[model.successors[entry], level] - mean) ** 2
        events.means[pair, level], events.variances[pair, level] = mean, variance
