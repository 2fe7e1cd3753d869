"""Theorem 5.3: ρ-LEVIS++ pays at most K·ρ·T* for its perturbation, which is 1 at the default ρ."""

from levis_checks.lemmas.regret_bound import bound
from levis_checks.monitor.claim import Claim, F, G, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def check(truth: Truth, totals: Totals) -> Inequalities:
    perturbation = truth.parameters.perturbation
    if perturbation == 0:
        return
    price = perturbation * totals.episodes * truth.unperturbed.max_steps - (
        totals.cost - totals.unperturbed_cost
    )
    regret, ceiling = totals.unperturbed_regret, totals.unperturbed_cost
    scale = totals.t * truth.value_bound
    # This step holds for any agent, however bad, so it says nothing about how sharp the theorem is.
    yield Inequality("by the perturbed regret", regret, totals.regret + price, scale=scale, scored=False)
    yield Inequality("explicit", regret, bound(truth, totals) + price, ceiling=ceiling)
    yield Inequality("the perturbed problem", totals.regret, bound(truth, totals), ceiling=totals.cost)


CLAIM = Claim(
    id="perturbed-regret-bound",
    paper=("Theorem 5.3",),
    statement="R_K ≤ R_K^ρ + KρT* − ρT, where KρT* = 1 by default, and R_K^ρ has the bound of "
    "Theorem 5.1 on the perturbed costs, with 1 + ρ for the leading 1 of D",
    needs=(G, F),
    premises="ρ > 0",
    depends_on=("regret-bound",),
    code=("act", "observe"),
    on_totals=check,
)
