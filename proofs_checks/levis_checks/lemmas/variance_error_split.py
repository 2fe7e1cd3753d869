"""Lemma E.1: the variance's error splits into the errors of two regressions."""

import numpy as np

from levis_checks.lemmas.variance_error_bound import LARGEST_ERROR
from levis_checks.monitor.claim import FLOATS, LEVEL, Arithmetic, Claim, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Steps, Truth


def bound(mean_error: Real, square_error: Real, using: Arithmetic = FLOATS) -> Real:
    """From bounds on the errors of the estimated mean and second moment, before clipping."""
    return using.minimum(1, square_error) + using.minimum(1, 2 * mean_error)


def check(truth: Truth, steps: Steps) -> Inequalities:
    error = np.abs(steps.estimated_variances - steps.true_variances[:, :-1])
    reach = steps.planned_estimation_errors * steps.planned_uncertainties
    allowed = bound(reach[:, :-1], reach[:, 1:])
    yield Inequality(
        "printed", error, allowed, ceiling=LARGEST_ERROR, roundoff_bound=steps.roundoff_bound, axes=LEVEL
    )


CLAIM = Claim(
    id="variance-error-split",
    paper=("Lemma E.1",),
    statement="|v̄_l − v_l| ≤ min{1, ‖θ* − θ_{l+1}‖·û_{l+1}} + min{1, 2‖θ* − θ_l‖·û_l}, with norms in Σ̂",
    premises="0 ≤ V ≤ B, which clipping U ensures",
    about=("estimated_variances",),
    code=("weigh", "home.estimated_variances"),
    on_steps=check,
)
