"""Lemmas 6.4 and D.2: DEVI is called only logarithmically often.

Every bound grows with T while J changes only at a plan, so plans are the only times to check.
"""

import math

from levis_checks.monitor.claim import PLANNING, WEIGHTING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth, iota


def printed_bound(truth: Truth, t: int) -> float | None:
    """4dL·log(1 + T/λ) + 2·log T, where its proof applies."""
    regularization = truth.parameters.regularization
    applies = regularization <= 1 and truth.levels >= 3 and truth.feature_bound**2 <= truth.dimension
    if WEIGHTING not in truth.groups or not applies:
        return None
    return 4 * truth.dimension * truth.levels * math.log1p(t / regularization) + 2 * math.log(t)


def check(truth: Truth, plan: Planned) -> Inequalities:
    by_time = 1 + math.log2(plan.t)
    bounds = {
        "determinants": by_time + float(plan.doublings[truth.covered_levels].sum()),
        "printed": printed_bound(truth, plan.t),
    }
    if WEIGHTING in truth.groups:
        bounds["closed form"] = by_time + truth.levels * truth.dimension * iota(truth, plan.t) / math.log(2)
    for form, bound in bounds.items():
        if bound is not None:
            roundoff_bound = plan.roundoff_bound if form == "determinants" else 0.0
            yield Inequality(form, plan.plans, bound, ceiling=plan.t, roundoff_bound=roundoff_bound)


CLAIM = Claim(
    id="devi-call-bound",
    paper=("Lemma 6.4", "Lemma D.2"),
    statement="J ≤ 1 + log₂T + Σ_l log₂(det Σ_l/λ^d) ≤ 1 + log₂T + Ldι/log 2; "
    "printed: J ≤ 4dL·log(1 + T/λ) + 2·log T",
    premises="for the printed form, λ ≤ 1, L ≥ 3 and L_φ² ≤ d",
    depends_on=("plan-trigger", "weight-range"),
    group=PLANNING,
    code=("should_plan",),
    on_plan=check,
)
