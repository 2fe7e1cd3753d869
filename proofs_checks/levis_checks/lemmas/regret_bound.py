"""Theorem 5.1, with explicit constants. They are ours: the paper gives only the rate."""

import math

from levis_checks.lemmas.recursion import constants
from levis_checks.lemmas.regret_by_sums import constant_part
from levis_checks.monitor.claim import FLOATS, Arithmetic, Claim, F, G, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def level_bound(p: Real, r: Real, plans: Real, cost: Real, using: Arithmetic = FLOATS) -> Real:
    """What the recursion gives for a_l by downward induction. `plans` = J + log T, `cost` = 2^(l+1)·C/B."""
    return 3 * p * p + 2 * r + p * using.sqrt(plans) + 8 * p * using.sqrt(cost) / 5


def bound(truth: Truth, totals: Totals) -> float:
    """D + 1.6p√(2BC), and the ties. With the default L, C is the larger of the two costs below."""
    cost = max(totals.cost / truth.value_bound, 5 * (1 + totals.steps) / 2.0**truth.levels)
    level = level_bound(*constants(truth, totals), totals.plans + math.log(totals.t), 2 * cost)
    return float(constant_part(truth, totals) + truth.value_bound * level)


def check(truth: Truth, totals: Totals) -> Inequalities:
    if truth.parameters.perturbation == 0:
        yield Inequality("explicit", totals.regret, bound(truth, totals), ceiling=totals.cost)


CLAIM = Claim(
    id="regret-bound",
    paper=("Theorem 5.1", "(D.9)"),
    statement="R_K ≤ D + 1.6p√(2BC) + 10⁻⁹·T, where D = 1 + (2B* + 1)J + B(3p² + 2r + p√(J + log T)); "
    "for an L under the default, max(C, 5BT/2^L) stands for C",
    needs=(G, F),
    premises="ρ = 0 and B ≥ max(1, B*)",
    depends_on=("regret-by-sums", "recursion", "devi-call-bound", "H.4"),
    code=("act", "observe"),
    on_totals=check,
)
