"""Lemma 6.1, the event G: θ* is in every level's ellipsoid at every step.

At the paper's radius it fails with probability at most Lδ, and at a smaller one more often. Under the
tight radius it holds by construction, so a failure there shows that the learner's Σ is not the true one.
"""

import math

import numpy as np

from levis_checks.monitor.claim import LEVEL, PLANNING, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def initial_error(truth: Truth) -> float:
    """‖0 − θ*‖ in λI."""
    return math.sqrt(truth.parameters.regularization) * float(np.linalg.norm(truth.theta))


def check(truth: Truth, steps: Steps) -> Inequalities:
    # The noise of a step is at most 1/w, so no outcome whatever takes the estimate further than this.
    ceiling = initial_error(truth) + np.sqrt(steps.inverse_weight_sums[:, truth.covered_levels])
    yield Inequality(
        "every step",
        steps.estimation_errors[:, truth.covered_levels],
        steps.radius,
        ceiling=ceiling,
        axes=LEVEL,
    )
    if steps.plan_time == 0:
        yield Inequality(
            "the start", initial_error(truth), steps.home_radius[:1], ceiling=initial_error(truth)
        )
    yield Inequality("the radius never shrinks", steps.previous_radius, steps.home_radius, scored=False)
    yield Inequality("the radius never shrinks", steps.home_radius, steps.radius, scored=False)


CLAIM = Claim(
    id=G,
    paper=("Lemma 6.1", "Lemma C.1", "(E.7)", "(E.8)"),
    statement="‖θ_l − θ*‖ in Σ_l ≤ β_t, at every step and level",
    premises="a radius that never decreases; at (5.1) it holds with probability 1 − Lδ",
    depends_on=("noise-size", "noise-variance", "H.1"),
    group=PLANNING,
    by_chance=lambda truth: not truth.tight,
    about=("estimates",),
    code=("learn", "regression.update"),
    on_steps=check,
)
