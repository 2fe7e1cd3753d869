"""Lemma 3.3: V* is the only solution of V = LV with V(g) = 0.

Uniqueness is checked in a stable form, on the V of every plan: a V that nearly solves the equation is
nearly V*. With both residuals at 0, the two bounds say V ≤ V* and V* ≤ V.
"""

import numpy as np

from levis_checks.monitor.claim import ANY_LEARNER, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Steps, Truth


def check_steps(truth: Truth, steps: Steps) -> Inequalities:
    if steps.t[0, 0] == 1:  # it is about the model alone
        residuals = np.abs(truth.residuals(truth.solution.values))
        yield Inequality("V* = LV*", residuals, 0.0, scale=max(1.0, truth.max_value), axes=("state",), t=1.0)


def check_plan(truth: Truth, plan: Planned) -> Inequalities:
    values = np.maximum(plan.q_values.min(axis=1), 0.0)
    values[truth.instance.goal_state] = 0.0
    optimal, scale, axes = truth.solution.values, max(truth.value_bound, values.max()), ("state",)
    residual = truth.residuals(values)  # the goal's is 0, so the greatest is ≥ 0 and the least ≤ 0
    # Follow the optimal policy: V gains on V* by at most the residual at each of T* steps.
    allowed = optimal - truth.solution.max_steps * residual.min()
    yield Inequality("V is not above V*", values, allowed, scale=scale, axes=axes)
    if residual.max() < truth.least_cost:
        # Follow V's greedy policy: V falls by at least this share of each cost.
        share = 1 - residual.max() / truth.least_cost
        yield Inequality("V is not below V*", share * optimal, values, scale=scale, axes=axes)


CLAIM = Claim(
    id="bellman-uniqueness",
    paper=("Lemma 3.3",),
    statement="V* = LV*, and for V ≥ 0 with V(g) = 0: "
    "(1 − max(LV − V)/c_min)·V* ≤ V ≤ V* + T*·max(V − LV), so V* is the only solution",
    premises="for the lower bound, c_min > 0, which makes every improper policy infinitely costly",
    group=ANY_LEARNER,
    records="transitions",
    on_steps=check_steps,
    on_plan=check_plan,
)
