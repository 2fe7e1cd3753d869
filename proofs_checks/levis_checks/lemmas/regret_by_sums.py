"""Equation (D.8): the regret in terms of the sums at level 0."""

import math

from levis.tolerances import ACTION_TIE
from levis_checks.lemmas.devi_call_bound import printed_bound
from levis_checks.monitor.claim import PLANNING, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def constant_part(truth: Truth, totals: Totals) -> float:
    """The first cost, each plan's change of V and its errors (B* and B* + 1 in the paper), and ties."""
    per_plan = truth.max_value + max(truth.max_value + 1, totals.coarseness)
    return 1 + truth.parameters.perturbation + per_plan * totals.plans + ACTION_TIE * totals.t


def check(truth: Truth, totals: Totals) -> Inequalities:
    widths, martingale = totals.potential.at_least(totals.radius)[0], totals.martingales[0]
    scale = totals.t * truth.value_bound
    sharp = constant_part(truth, totals) + truth.value_bound * (2 * math.sqrt(2) * widths - martingale)
    yield Inequality(
        "sharp", totals.regret, sharp, ceiling=totals.cost, scale=scale, roundoff_bound=totals.roundoff_bound
    )
    if calls := printed_bound(truth, totals.t):
        rest = totals.planning_errors + truth.max_value * calls + 5 + ACTION_TIE * totals.t
        printed = truth.value_bound * (4 * widths - martingale) + rest + truth.parameters.perturbation
        yield Inequality(
            "printed",
            totals.regret,
            printed,
            ceiling=totals.cost,
            scale=scale,
            roundoff_bound=totals.roundoff_bound,
        )


CLAIM = Claim(
    id="regret-by-sums",
    paper=("(D.8)",),
    statement="R_K ≤ 1 + (2B* + 1)J + B(2√2·R_0 − A_0) + 10⁻⁹·T; printed, with the sign of A_0 repaired: "
    "R_K ≤ B(4R_0 − A_0) + B₂ + 4dB*L·log(1 + T/λ) + 2B*·log T + 5 + 10⁻⁹·T",
    needs=(G,),
    premises="for the printed form, those of the printed call bound",
    depends_on=("regret-decomposition", "bellman-error-bound", "damping-sum", "switching-cost"),
    group=PLANNING,
    code=("act", "observe"),
    on_totals=check,
)
