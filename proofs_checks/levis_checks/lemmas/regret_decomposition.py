"""Lemma 6.2: the regret is at most the Bellman errors, a martingale, and the cost of changing plans."""

from levis_checks.monitor.claim import PLANNING, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def check(truth: Truth, totals: Totals) -> Inequalities:
    terms = totals.bellman_term + totals.martingale_term + totals.switching_term
    yield Inequality("printed", totals.regret, terms, ceiling=totals.cost, scale=totals.t * truth.value_bound)


CLAIM = Claim(
    id="regret-decomposition",
    paper=("Lemma 6.2", "Lemma C.2"),
    statement="R_K ≤ I₁ + I₂ + I₃, with I₁ = Σe_t, I₂ = Σ(V(s′) − PV) and "
    "I₃ = Σ(V(s) − V(s′)) − Σ_k V(s_init) + 1, all from t = 1",
    needs=(G,),
    depends_on=("optimism",),
    group=PLANNING,
    records="plans",
    code=("plan", "act"),
    on_totals=check,
)
