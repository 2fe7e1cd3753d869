"""Lemma D.8, the event F: each level's martingale stays within its Bernstein bound."""

import numpy as np

from levis_checks.judging.arithmetic import FLOATS, Arithmetic, Real
from levis_checks.judging.claim import LEVEL, Claim, Comparison, Comparisons, F
from levis_checks.judging.facts import Totals
from levis_checks.judging.truth import Truth


def bound(zeta: Real, variance: Real, using: Arithmetic = FLOATS) -> Real:
    return using.sqrt(2 * zeta * variance) + zeta


def check(truth: Truth, totals: Totals) -> Comparisons:
    allowed = bound(totals.zeta, totals.variances)
    yield Comparison("printed", np.abs(totals.martingales), allowed, ceiling=totals.ranges, axes=LEVEL)


CLAIM = Claim(
    id=F,
    paper=("Lemma D.8",),
    statement="|A_l| ≤ √(2ζ·S_l) + ζ, at every level",
    premises="the paper gives it probability 1 − Lδ at one fixed T; we check it at many",
    depends_on=("H.3",),
    by_chance=lambda _: True,
    on_totals=check,
)
