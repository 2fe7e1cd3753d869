"""UCRL-VTR-SSP's confidence event: θ* is in the ellipsoid of every plan.

Its regression's targets change at every stage, so Σ is taken as the learner reports it, and is not rebuilt.
"""

import math

from levis_checks.monitor.claim import BASELINES, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    if plan.confidence_set:
        estimate, gram, radius = plan.confidence_set
        error = estimate - truth.theta
        yield Inequality("each plan", math.sqrt(max(0.0, float(error @ gram @ error))), radius, scale=0.0)


CLAIM = Claim(
    id="ellipsoid-containment",
    statement="UCRL-VTR-SSP: ‖θ̂ − θ*‖ in Σ ≤ β at every plan",
    premises="it may fail by chance, and more often at a scale under 1",
    group=BASELINES,
    records="plans",
    stands_for=G,
    by_chance=lambda _: True,
    on_plan=check,
)
