"""The converse of the triggers, as Lemma D.2 uses it: every plan is paid for by a doubling."""

import math

from levis_checks.monitor.claim import PLANNING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    if plan.previous_time:
        determinants = float(plan.new_doublings[truth.covered_levels].max())
        doublings = max(math.log2(plan.t / plan.previous_time), determinants)
        yield Inequality("each plan", 1.0, doublings, roundoff_bound=plan.roundoff_bound)


CLAIM = Claim(
    id="plan-trigger",
    paper=("Algorithm 1, line 10",),
    statement="1 ≤ max{log₂(t/t_j), log₂(det Σ_l/det Σ̂_l)}, at each plan after the first",
    premises="no plan until a determinant or the time has doubled",
    group=PLANNING,
    code=("should_plan", "determinant_growth"),
    on_plan=check,
)
