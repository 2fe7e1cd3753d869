"""The premise of G's probability: the radius is at least the one that the proof of Lemma 6.1 needs.

It is judged where the settings say that the radius is valid: (5.1) at a scale from 0.1 up, `proved` and
`empirical`. The formulas are those of the Coq specification, written here apart from the learner's.
"""

import math

import numpy as np

from levis.arrays import Floats
from levis_checks.monitor.claim import Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def proved_radius(truth: Truth, t: Floats) -> Floats:
    """For the largest determinant that t steps can give."""
    given, dimension = truth.parameters, truth.dimension
    volume = dimension * np.log1p(
        (t * max(1.0, given.feature_bound)) ** 2 / (dimension * given.regularization)
    )
    tail = math.sqrt(dimension) * (-4 / 3 * math.log(given.failure_probability) - 15 / 4)
    return np.asarray(9 / 4 * np.sqrt(9 * dimension + volume) + tail + prior(truth))


def empirical_radius(truth: Truth, grams: Floats, noise_grams: Floats) -> float:
    """The largest r_l."""
    ratios = np.linalg.eigvals(np.linalg.solve(grams, noise_grams)).real.max(axis=1)  # κ
    volumes = np.linalg.slogdet(noise_grams / truth.parameters.regularization).logabsdet
    confidence = -2 * math.log(truth.parameters.failure_probability)
    return math.sqrt((ratios * (volumes + confidence)).max()) + prior(truth)


def prior(truth: Truth) -> float:
    return math.sqrt(truth.parameters.regularization) * truth.parameters.theta_bound


def check(truth: Truth, steps: Steps) -> Inequalities:
    if not truth.radius_is_promised:
        return
    if steps.noise_proxies is None:
        yield Inequality("by time", proved_radius(truth, steps.t), steps.radius)
    elif steps.roundoff_bound < math.inf:  # at the last step of each block, as an eigenvalue is costly
        own = empirical_radius(truth, steps.grams, steps.noise_grams)
        needed = np.minimum(own, proved_radius(truth, steps.t[-1:]))
        yield Inequality(
            "from the data", needed, steps.radius[-1:], roundoff_bound=steps.roundoff_bound, t=steps.t[-1:]
        )


CLAIM = Claim(
    id="sufficient-radius",
    paper=("(5.1)",),
    statement="β_t ≥ the proved radius; or, from the data, β_t ≥ min{max_l r_l, the proved radius}",
    premises="(5.1) at a scale of 0.1 or more, `proved` or `empirical`",
    code=("default_radius", "radius.paper_radius", "radius.proved_radius"),
    on_steps=check,
)
