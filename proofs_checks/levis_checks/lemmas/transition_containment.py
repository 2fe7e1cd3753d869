"""Bernstein-SSP's confidence event: at every plan, each true probability is in its interval around P̂."""

import numpy as np

from levis_checks.monitor.claim import BASELINES, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    support, given = truth.instance.task.support, truth.parameters
    visits = support.spread(support.total(plan.counts))
    n, seen = np.maximum(visits, 1.0), visits > 0
    estimates, alpha = plan.counts / n, np.log(truth.pairs * n / given.failure_probability) / n
    errors = np.abs(truth.instance.probabilities - estimates)
    widths = given.radius_scale * (4 * np.sqrt(estimates * alpha) + 28 * alpha)
    yield Inequality("each plan", errors[seen], widths[seen], ceiling=1.0, scale=0.0)


CLAIM = Claim(
    id="transition-containment",
    statement="Bernstein-SSP: |P − P̂| ≤ 4√(P̂α) + 28α at every plan, where α = log(SAn/δ)/n",
    premises="it may fail by chance, and more often at a scale under 1",
    group=BASELINES,
    records="plans",
    stands_for=G,
    by_chance=lambda _: True,
    on_plan=check,
)
