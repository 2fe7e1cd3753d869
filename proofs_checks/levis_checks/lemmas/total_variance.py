"""Lemma D.7: the variances add up to about the cost, and not to the number of steps.

This is where the dependence on c_min goes away.
"""

import numpy as np

from levis_checks.monitor.claim import LEVEL, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Truth
from levis_checks.monitor.totals import Totals


def check(truth: Truth, totals: Totals) -> Inequalities:
    sharp = totals.martingales[1:] + totals.plans + totals.scaled_costs
    widths = totals.potential.at_least(totals.radius)[0]
    bellman_errors = 4 * widths + totals.planning_errors / truth.value_bound
    printed = sharp + totals.episodes + 2.0 ** np.arange(1, truth.levels) * bellman_errors
    variances, ceiling = totals.true_variances[:-1], totals.largest_variances[:-1]
    yield Inequality(
        "printed",
        variances,
        printed,
        ceiling=ceiling,
        scale=totals.t,
        roundoff_bound=totals.roundoff_bound,
        axes=LEVEL,
    )
    yield Inequality("sharp", variances, sharp, ceiling=ceiling, scale=totals.t, axes=LEVEL)


CLAIM = Claim(
    id="total-variance",
    paper=("Lemma D.7",),
    statement="S_l ≤ A_{l+1} + J + 2^(l+1)·C/B, for l ≤ L − 2; "
    "printed: K + J for J, and C + 4B·R_0 + B₂ for C",
    needs=(G,),
    depends_on=("optimism", "bellman-error-bound"),
    code=("plan", "begin_interval"),
    on_totals=check,
)
