"""Lemma D.6: the variances that HOME uses add up to little more than the true ones."""

from levis_checks.monitor.claim import LEVEL, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def check(truth: Truth, totals: Totals) -> Inequalities:
    allowed = totals.true_variances[:-1] + 2 * totals.errors
    ceiling = totals.steps + totals.errors  # v̄ ≤ 1
    yield Inequality("printed", totals.upper_variances, allowed, ceiling=ceiling, scale=totals.t, axes=LEVEL)


CLAIM = Claim(
    id="estimated-variance-sum",
    paper=("Lemma D.6",),
    statement="Σσ²_l ≤ S_l + 2ΣE_l, for l ≤ L − 2",
    needs=(G,),
    depends_on=("variance-error-bound",),
    about=("estimated_variances", "errors"),
    code=("weigh", "home.home"),
    on_totals=check,
)
