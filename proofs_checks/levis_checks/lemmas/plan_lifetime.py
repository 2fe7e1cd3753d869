"""The time trigger, as Lemma D.3 uses it: a plan made at t_j is in force for at most t_j steps."""

from levis_checks.monitor.claim import PLANNING, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def check(truth: Truth, steps: Steps) -> Inequalities:
    yield Inequality("each step", steps.t, max(1, 2 * steps.plan_time))


CLAIM = Claim(
    id="plan-lifetime",
    paper=("Algorithm 1, line 10",),
    statement="t ≤ max{1, 2t_j}",
    premises="a plan whenever the time has doubled",
    group=PLANNING,
    records="plans",
    code=("should_plan", "time_has_doubled"),
    on_steps=check,
)
