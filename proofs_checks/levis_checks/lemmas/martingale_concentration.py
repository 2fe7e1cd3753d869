"""Lemma D.8, the event F: each level's martingale stays within its Bernstein bound."""

import numpy as np

from levis_checks.monitor.claim import FLOATS, LEVEL, Arithmetic, Claim, F, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Steps, Truth, zeta


def bound(confidence: Real, variance: Real, using: Arithmetic = FLOATS) -> Real:
    """For `confidence` = ζ."""
    return using.sqrt(2 * confidence * variance) + confidence


def check(truth: Truth, steps: Steps) -> Inequalities:
    allowed = bound(zeta(truth, steps.t), steps.variance_sums)
    yield Inequality("printed", np.abs(steps.martingales), allowed, ceiling=steps.range_sums, axes=LEVEL)


CLAIM = Claim(
    id=F,
    paper=("Lemma D.8",),
    statement="|A_l| ≤ √(2ζ·S_l) + ζ, at every level",
    premises="the paper gives it probability 1 − Lδ at one fixed T; we check it at every step",
    depends_on=("H.3",),
    by_chance=lambda _: True,
    on_steps=check,
)
