"""Lemma D.3: the damping adds up to at most 1 a plan, since a plan made at t_j lasts at most t_j steps."""

from levis_checks.lemmas.devi_call_bound import printed_bound
from levis_checks.monitor.claim import PLANNING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def check(truth: Truth, totals: Totals) -> Inequalities:
    yield Inequality("sharp", totals.dampings, totals.plans, ceiling=totals.t - 1)
    if calls := printed_bound(truth, totals.t):
        yield Inequality("printed", totals.dampings, 5 * calls / 2, ceiling=totals.t - 1)


CLAIM = Claim(
    id="damping-sum",
    paper=("Lemma D.3",),
    statement="Σ 1/t_j ≤ J; printed: B₂/(B* + 1) = Σ 1/t_j ≤ 5(2dL·log(1 + T/λ) + log T)",
    premises="for the printed form, those of the printed call bound",
    depends_on=("devi-call-bound", "plan-lifetime"),
    group=PLANNING,
    records="plans",
    code=("should_plan", "time_has_doubled"),
    on_totals=check,
)
