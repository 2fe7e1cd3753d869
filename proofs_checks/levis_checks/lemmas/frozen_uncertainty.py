"""Lemma H.6, as the proof uses it: between plans no determinant doubles, so Σ̂ is nearly as good as Σ."""

import math

from levis_checks.monitor.claim import LEVEL, PLANNING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def check(truth: Truth, steps: Steps) -> Inequalities:
    frozen = steps.planned_uncertainties[:, truth.covered_levels]
    allowed = math.sqrt(2) * steps.uncertainties[:, truth.covered_levels]
    yield Inequality("each step", frozen, allowed, roundoff_bound=steps.roundoff_bound, axes=LEVEL)


CLAIM = Claim(
    id="frozen-uncertainty",
    paper=("Algorithm 1, line 10",),
    statement="û_l ≤ √2·u_l, that is û²_l ≤ 2u²_l",
    premises="a plan whenever a determinant has doubled",
    depends_on=("H.6",),
    group=PLANNING,
    code=("should_plan", "determinant_growth"),
    on_steps=check,
)
