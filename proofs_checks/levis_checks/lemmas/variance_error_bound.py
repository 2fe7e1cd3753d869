"""Lemma 6.1, the variance: HOME's estimate is within its own error term of the truth."""

import numpy as np

from levis_checks.monitor.claim import LEVEL, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth

LARGEST_ERROR = 1.25  # v̄ lies in [−1, 1] and v in [0, ¼]


def check(truth: Truth, steps: Steps) -> Inequalities:
    error = np.abs(steps.estimated_variances - steps.true_variances[:, :-1])
    yield Inequality("printed", error, steps.errors, ceiling=LARGEST_ERROR, axes=LEVEL)


CLAIM = Claim(
    id="variance-error-bound",
    paper=("Lemma 6.1", "Lemma C.1"),
    statement="|v̄_l − v_l| ≤ E_l, for l ≤ L − 2",
    needs=(G,),
    depends_on=(G, "variance-error-split", "error-widths"),
    about=("estimated_variances", "errors"),
    code=("weigh", "home.home"),
    on_steps=check,
)
