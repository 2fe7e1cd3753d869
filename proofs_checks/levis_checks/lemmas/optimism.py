"""Lemma 6.1, optimism: while θ* is in the ellipsoid, no plan and no iterate of DEVI exceeds Q*.

Another optimistic learner has the same lemma on its own confidence event. If it plans for a finite horizon,
Q and Q* are those of the first stage.
"""

import math

from levis_checks.monitor.claim import PLANNING, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Sweeps, Truth


def check(truth: Truth, facts: Planned | Sweeps) -> Inequalities:
    form = "plans" if isinstance(facts, Planned) else "iterates"
    damping = facts.accuracy.damping if isinstance(facts, Planned) else facts.damping
    # Whatever θ is used, the damping keeps V under max c/q. The goal's row is 0 on both sides.
    ceiling = truth.costs + ((1 / damping - 1) * truth.costs.max() if damping else math.inf)
    ceiling[truth.instance.goal_state] = 0.0
    scale, axes = truth.value_bound, ("state", "action")
    yield Inequality(form, facts.q_values, truth.optimal_q_values, ceiling=ceiling, scale=scale, axes=axes)
    yield Inequality("−Q ≤ 0", -facts.q_values, 0.0, scale=scale, axes=axes, scored=False)


CLAIM = Claim(
    id="optimism",
    paper=("Lemma 6.1", "Lemma C.1", "(E.2)"),
    statement="0 ≤ Q ≤ Q* after every plan, and for every iterate of DEVI",
    needs=(G,),
    depends_on=(G, "bellman-uniqueness"),
    group=PLANNING,
    records="plans",
    code=("plan", "devi.backup"),
    on_sweeps=check,
    on_plan=check,
)
