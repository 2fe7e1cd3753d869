"""HOME's weight, as the proof uses it: over each of three floors for the noise, and no more for Lemma D.5."""

import numpy as np

from levis_checks.monitor.claim import LEVEL, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def check(truth: Truth, steps: Steps) -> Inequalities:
    variances = np.hstack([steps.estimated_variances + steps.errors, np.ones_like(steps.t)])  # σ²_l
    time, leverage = 1 / steps.t, truth.gamma_squared * steps.uncertainties
    weights, roundoff_bound = steps.weights, steps.roundoff_bound
    yield Inequality("over σ²", variances, weights, axes=LEVEL)
    yield Inequality("over 1/t", time, weights, axes=LEVEL)
    yield Inequality("over γ²u", leverage, weights, roundoff_bound=roundoff_bound, axes=LEVEL)
    yield Inequality(
        "at most",
        weights,
        np.maximum(np.maximum(variances, time), leverage),
        roundoff_bound=roundoff_bound,
        axes=LEVEL,
    )


CLAIM = Claim(
    id="weight-range",
    paper=("Algorithm 3, line 5",),
    statement="w²_l = max{σ²_l, 1/t, γ²·u_l}",
    about=("weights",),
    code=("weigh", "home.home"),
    on_steps=check,
)
