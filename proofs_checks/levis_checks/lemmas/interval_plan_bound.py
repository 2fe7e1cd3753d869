"""A learner that plans once in each interval plans at most once an episode, and once more every H steps."""

from levis_checks.monitor.claim import BASELINES, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    if truth.horizon:
        yield Inequality("each plan", plan.plans, plan.episodes + plan.t // truth.horizon, ceiling=plan.t)


CLAIM = Claim(
    id="interval-plan-bound",
    statement="UCRL-VTR-SSP: J ≤ K + ⌊T/H⌋, for the K episodes that have ended",
    group=BASELINES,
    records="plans",
    on_plan=check,
)
