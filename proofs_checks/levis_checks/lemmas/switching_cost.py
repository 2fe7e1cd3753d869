"""Lemma D.4: I₃ telescopes, except where V changes."""

from levis_checks.lemmas.devi_call_bound import printed_bound
from levis_checks.monitor.claim import PLANNING, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def check(truth: Truth, totals: Totals) -> Inequalities:
    ceiling, scale = 1 + (totals.t - 1) * truth.max_value, totals.t * truth.value_bound
    sharp = 1 + truth.max_value * totals.plans
    yield Inequality("sharp", totals.switching_term, sharp, ceiling=ceiling, scale=scale)
    if calls := printed_bound(truth, totals.t):
        yield Inequality(
            "printed", totals.switching_term, 2 + truth.max_value * calls, ceiling=ceiling, scale=scale
        )


CLAIM = Claim(
    id="switching-cost",
    paper=("Lemma D.4",),
    statement="I₃ ≤ 1 + B*·J; printed: I₃ ≤ 2 + 4dB*L·log(1 + T/λ) + 2B*·log T",
    needs=(G,),
    premises="for the printed form, those of the printed call bound",
    depends_on=("optimism", "devi-call-bound"),
    group=PLANNING,
    records="plans",
    code=("should_plan", "plan"),
    on_totals=check,
)
