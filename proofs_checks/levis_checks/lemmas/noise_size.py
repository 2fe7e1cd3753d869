"""(E.3) and (E.5): the weights keep the regression's noise as small as Theorem H.1 needs."""

import numpy as np

from levis_checks.monitor.claim import FLOATS, LEVEL, Arithmetic, Claim, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Steps, Truth


def leveraged(noise: Real, uncertainty: Real, weight: Real, using: Arithmetic = FLOATS) -> Real:
    """|η|·min{1, u/w}, for the size of the unweighted noise."""
    return noise / weight * using.minimum(1, uncertainty / weight)


def check(truth: Truth, steps: Steps) -> Inequalities:
    noise, weight = np.abs(steps.noises), np.sqrt(steps.weights)
    yield Inequality("size", noise / weight, np.sqrt(steps.t), axes=LEVEL)
    yield Inequality(
        "leverage",
        leveraged(noise, steps.uncertainties, weight),
        1 / truth.gamma_squared,
        roundoff_bound=steps.roundoff_bound,
        axes=LEVEL,
    )


CLAIM = Claim(
    id="noise-size",
    paper=("(E.3)", "(E.5)"),
    statement="η = (y − ⟨x, θ*⟩)/w has |η| ≤ √t and |η|·min{1, u/w} ≤ 1/γ²",
    premises="0 ≤ V ≤ B, which clipping U ensures",
    depends_on=("weight-range",),
    about=("weights",),
    code=("weigh", "home.home"),
    on_steps=check,
)
