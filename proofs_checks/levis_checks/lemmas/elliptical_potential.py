"""Lemma D.5: the widths along the path add up to little, because each step shrinks its own direction."""

import math

from levis_checks.monitor.claim import FLOATS, LEVEL, Arithmetic, Claim, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def bound(
    volume: Real, radius: Real, gamma_squared: Real, variance: Real, using: Arithmetic = FLOATS
) -> Real:
    """For `volume` = dι and `variance` = log T + Σ max(σ², 0)."""
    return 2 * volume * (1 + radius * gamma_squared) + radius * using.sqrt(2 * volume * variance)


def check(truth: Truth, totals: Totals) -> Inequalities:
    volume = truth.dimension * totals.iota
    variance = math.log(totals.t) + totals.positive_upper_variances  # σ² = 1 at the top
    widths = totals.potential.at_most(totals.radius)
    for form, factor in (("sharp", 1), ("printed", 2)):
        allowed = bound(volume, totals.radius, truth.gamma_squared, factor * variance)
        yield Inequality(
            form, widths, allowed, ceiling=totals.steps, roundoff_bound=totals.roundoff_bound, axes=LEVEL
        )


CLAIM = Claim(
    id="elliptical-potential",
    paper=("Lemma D.5",),
    statement="R_l ≤ 2dι(1 + βγ²) + β√(2dι(log T + Σ max(σ²_l, 0))); printed: 4dι under the root",
    depends_on=("H.2", "weight-range"),
    about=("estimated_variances", "errors"),
    code=("weigh", "home.home"),
    on_totals=check,
)
