"""ULCVI's confidence event: the empirical Bernstein inequality for the optimal value J* of every stage.

It gives J⁻ ≤ J* ≤ J⁺ by backward induction. With 0 ≤ J* − J⁻ ≤ J⁺ − J⁻ ≤ H, passing from the variance of J*
to that of J⁻ costs at most B·P̂(J⁺ − J⁻)/(16H²) + 8H³L/(Bn), which the bonus has. Its own L is no smaller
than the one here, since m intervals have at most mH steps.
"""

import math

import numpy as np

from levis_checks.lemmas.value_containment import sample_errors
from levis_checks.monitor.claim import BASELINES, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    if horizon := truth.horizon:
        errors, variances, n = sample_errors(truth, plan.counts, truth.stage_values.T)
        trials = truth.pairs * max(plan.t, horizon)
        rate = 3 * math.log(3 * trials / truth.parameters.failure_probability) / n
        widths = truth.parameters.radius_scale * (np.sqrt(2 * variances * rate) + 5 * horizon * rate)
        yield Inequality("each plan", errors, widths, ceiling=truth.stage_values.max(), scale=0.0)


CLAIM = Claim(
    id="stage-containment",
    statement="ULCVI: |(P̂ − P)J*_h| ≤ √(2·Var(P̂,J*_h)·L/n) + 5HL/n at every plan and stage, "
    "where L = 3·log(3SA·max(T, H)/δ)",
    premises="it may fail by chance, and more often at a scale under 1",
    group=BASELINES,
    records="plans",
    stands_for=G,
    by_chance=lambda _: True,
    on_plan=check,
)
