"""A tabular learner that plans only when some pair's count has doubled plans logarithmically often."""

import numpy as np

from levis_checks.monitor.claim import BASELINES, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    visits = truth.instance.task.support.total(plan.counts)
    doublings = float(np.floor(1 + np.log2(visits[visits > 0])).sum())
    yield Inequality("each plan", plan.plans, doublings, ceiling=plan.t)


CLAIM = Claim(
    id="doubling-plan-bound",
    statement="Bernstein-SSP, EB-SSP and ULCVI: J ≤ Σ (1 + ⌊log₂ n⌋), over the pairs that were played",
    group=BASELINES,
    records="plans",
    on_plan=check,
)
