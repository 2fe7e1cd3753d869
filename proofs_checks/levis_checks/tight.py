"""The tight radius: a test instrument, since it needs θ*."""

import numpy as np

from levis.algorithms import LEARNERS
from levis.experiment import Experiment
from levis.model import Instance
from levis.regression import Regression
from levis.tolerances import TIGHT_MARGIN


class TightRadius:
    """A radius schedule: 1.001 times the largest ‖θ_l − θ*‖ in Σ_l so far, over the levels and from t = 0.

    Containment then holds by construction, and every lemma that follows from it is as close to failing as
    it can be. It has a memory, so use a new one for each run.
    """

    def __init__(self, instance: Instance, algorithm: str = "levis++") -> None:
        self._theta, self._watched = instance.theta, LEARNERS[algorithm].watched
        self._largest = 0.0
        self._seen: Regression | None = None

    def __call__(self, t: int, regression: Regression) -> float:
        if regression is not self._seen:
            misses = regression.estimates - self._theta
            squares = np.vecdot(misses, (regression.grams @ misses[:, :, None])[:, :, 0])
            self._largest, self._seen = max(self._largest, float(squares[self._watched].max())), regression
        return float(TIGHT_MARGIN * self._largest**0.5)


def schedule_for(experiment: Experiment) -> TightRadius | None:
    """The schedule that replaces the algorithm's own in `experiment`, if any."""
    if experiment.tight and experiment.algorithm in LEARNERS:
        return TightRadius(experiment.instance, experiment.algorithm)
    return None
