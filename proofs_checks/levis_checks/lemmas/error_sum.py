"""Equation (D.5), repaired: HOME's error terms add up to a multiple of the widths.

E uses Σ̂ where R uses Σ, which costs a factor √2 that the printed form leaves out.
"""

from levis_checks.monitor.claim import FLOATS, LEVEL, Arithmetic, Claim, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def bound(widths: Real, next_widths: Real, using: Arithmetic = FLOATS) -> Real:
    return using.sqrt(2) * (2 * widths + next_widths)


def check(truth: Truth, totals: Totals) -> Inequalities:
    widths = totals.potential.at_least(totals.radius)
    allowed, ceiling = bound(widths[:-1], widths[1:]), 2 * totals.steps
    yield Inequality(
        "repaired", totals.errors, allowed, ceiling=ceiling, roundoff_bound=totals.roundoff_bound, axes=LEVEL
    )


CLAIM = Claim(
    id="error-sum",
    paper=("(D.5)",),
    statement="ΣE_l ≤ 2√2·R_l + √2·R_{l+1}, for l ≤ L − 2",
    depends_on=("frozen-uncertainty", "error-widths"),
    about=("errors",),
    code=("weigh", "home.home", "should_plan"),
    on_totals=check,
)
