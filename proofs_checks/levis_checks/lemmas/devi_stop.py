"""DEVI's stop, as Lemma D.1 uses it: the plan is an iterate that moved by at most ε."""

import numpy as np

from levis_checks.monitor.claim import PLANNING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def check(truth: Truth, plan: Planned) -> Inequalities:
    if plan.previous_iterate is not None:
        movement = np.abs(plan.q_values.min(axis=1) - plan.previous_iterate)
        yield Inequality(
            "each plan", movement, plan.accuracy.tolerance, scale=truth.value_bound, axes=("state",)
        )


CLAIM = Claim(
    id="devi-stop",
    paper=("Algorithm 2, line 4",),
    statement="|V − V⁽ⁱ⁻¹⁾| ≤ ε, for the V of a plan that took i sweeps",
    group=PLANNING,
    records="plans",
    about=("sweeps",),
    code=("accuracy", "devi.devi"),
    on_plan=check,
)
