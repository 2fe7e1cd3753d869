"""Lemma 6.1, convergence: DEVI's iterates rise, and its damping makes it stop."""

import numpy as np

from levis_checks.monitor.claim import PLANNING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Sweeps, Truth


def check(truth: Truth, sweeps: Sweeps) -> Inequalities:
    largest_cost, scale = float(truth.costs.max()), truth.value_bound
    allowed = (1 - sweeps.damping) ** (sweeps.numbers - 1) * largest_cost
    # The first sweep moves V by min c in each state, whatever the minimizer does.
    ceiling = np.where(sweeps.numbers == 1, largest_cost, np.inf)
    yield Inequality("movement", sweeps.changes, allowed, ceiling=ceiling, scale=scale, axes=("state",))
    yield Inequality("the iterates rise", -sweeps.changes, 0.0, scale=scale, axes=("state",), scored=False)


CLAIM = Claim(
    id="devi-convergence",
    paper=("Lemma 6.1", "Lemma C.1"),
    statement="0 ≤ V⁽ⁱ⁾ − V⁽ⁱ⁻¹⁾ ≤ (1 − q)^(i−1)·max c",
    group=PLANNING,
    records="plans",
    about=("sweeps",),
    code=("plan", "devi.backup"),
    on_sweeps=check,
)
