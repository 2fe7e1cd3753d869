"""The recursion in the proof of Theorem 5.1, with explicit constants: each level is bounded by the next."""

import math

import numpy as np

from levis_checks.monitor.claim import FLOATS, LEVEL, Arithmetic, Claim, F, G, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def slope(volume: Real, radius: Real, zeta: Real, using: Arithmetic = FLOATS) -> Real:
    """p, for `volume` = dι."""
    return 4 * radius * using.sqrt(volume) + using.sqrt(2 * zeta)


def offset(volume: Real, radius: Real, zeta: Real, gamma_squared: Real, using: Arithmetic = FLOATS) -> Real:
    """r."""
    return zeta + 4 * using.sqrt(2) * volume * (1 + radius * gamma_squared)


def bound(
    p: Real, r: Real, this: Real, above: Real, plans: Real, cost: Real, using: Arithmetic = FLOATS
) -> Real:
    """For `this` = a_l, `above` = a_{l+1}, `plans` = J + log T and `cost` = 2^(l+1)·C/B."""
    return r + p * using.sqrt(2 * this + above + plans + cost)


def constants(truth: Truth, totals: Totals) -> tuple[float, float]:
    """p and r for the run so far."""
    given = truth.dimension * totals.iota, totals.radius, totals.zeta
    return slope(*given), offset(*given, truth.gamma_squared)


def check(truth: Truth, totals: Totals) -> Inequalities:
    least, most = (
        np.abs(totals.martingales) + 2 * math.sqrt(2) * widths(totals.radius)
        for widths in (totals.potential.at_least, totals.potential.at_most)
    )
    plans = totals.plans + math.log(totals.t)
    allowed = bound(*constants(truth, totals), least[:-1], least[1:], plans, totals.scaled_costs)
    ceiling = (1 + 2 * math.sqrt(2)) * totals.steps
    yield Inequality(
        "explicit", most[:-1], allowed, ceiling=ceiling, roundoff_bound=totals.roundoff_bound, axes=LEVEL
    )


CLAIM = Claim(
    id="recursion",
    paper=("(D.6)", "(D.7)"),
    statement="a_l ≤ r + p√(2a_l + a_{l+1} + J + log T + 2^(l+1)·C/B) for l ≤ L − 2, where "
    "a_l = |A_l| + 2√2·R_l, p = 4β√(dι) + √(2ζ) and r = ζ + 4√2·dι(1 + βγ²)",
    needs=(G, F),
    depends_on=(F, "elliptical-potential", "estimated-variance-sum", "error-sum", "total-variance"),
    code=("weigh", "should_plan"),
    on_totals=check,
)
