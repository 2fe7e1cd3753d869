"""Each claim fails on a broken input: a falsified event where that reaches it, else a falsified total."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from levis import Plan, Step, Sweep
from levis_checks import Auditor
from levis_checks.judging.ledger import Ledger
from levis_checks.judging.panel import Panel
from levis_checks.judging.truth import truth_of
from levis_checks.lemmas import CLAIMS
from levis_checks.tolerances import CLAIM_SLACK
from tests.support import events_of, experiment

BROKEN_EVENTS = {
    "confidence-containment": (Step, lambda e: replace(e, estimates=e.estimates + 1)),
    "optimism": (Plan, lambda e: replace(e, q_values=e.q_values * 2)),
    "variance-error-bound": (Step, lambda e: replace(e, errors=e.errors / 100)),
    "devi-convergence": (Sweep, lambda e: replace(e, q_values=e.q_values / e.number)),
    "variance-error-split": (Step, lambda e: replace(e, variances=e.variances - 1)),
    "noise-size": (Step, lambda e: replace(e, weights=e.weights / 1e4)),
    "bellman-error-bound": (Plan, lambda e: replace(e, q_values=e.q_values * 1.5)),
    "estimated-variance-sum": (Step, lambda e: replace(e, variances=e.variances + 3)),
    "error-sum": (Step, lambda e: replace(e, errors=e.errors * 2)),
}
BROKEN_TOTALS = {
    "martingale-concentration": ("martingales", 1e3),
    "regret-decomposition": ("bellman_term", -1e3),
    "damping-sum": ("dampings", 1e2),
    "switching-cost": ("switching_term", 1e3),
    "total-variance": ("variances", 1e4),
    "regret-by-sums": ("cost", 1e4),
    "regret-bound": ("cost", 1e8),
    "perturbed-regret-bound": ("optimal_cost", 1e3),
}
BY_THEIR_OWN_TEST = {
    "devi-call-bound",
    "bellman-uniqueness",
    "noise-variance",
    "elliptical-potential",
    "recursion",
}


@cache
def honest_run(perturbation=0.0, radius="tight"):
    given = experiment(radius=radius, perturbation=perturbation)
    return given, events_of(given, 200)


def result_of(claim, events, radius="tight"):
    auditor = Auditor(honest_run(radius=radius)[0])
    for event in events:
        auditor(event)
    return next(result for result in auditor.results() if result.id == claim)


def honest_ledger(perturbation=0.0):
    given, events = honest_run(perturbation)
    ledger = Ledger(truth_of(given))
    for event in events:
        if isinstance(event, Step):
            steps = ledger.steps([event])
        elif isinstance(event, Plan):
            plan = ledger.plan(event)
    return ledger, steps, plan


def verdict(claim, truth, hook, facts):
    panel = Panel(truth, CLAIMS, CLAIM_SLACK)
    panel.judge(hook, facts)
    return next(result.verdict for result in panel.results() if result.id == claim)


def test_every_claim_is_broken_here():
    assert {claim.id for claim in CLAIMS} == BROKEN_EVENTS.keys() | BROKEN_TOTALS.keys() | BY_THEIR_OWN_TEST


@pytest.mark.parametrize("claim", BROKEN_EVENTS)
def test_a_falsified_event(claim):
    kind, falsify = BROKEN_EVENTS[claim]
    radius = 0.01 if kind is Plan else "tight"  # a false V changes Σ, and the tight radius would notice first
    events = honest_run(radius=radius)[1]
    assert result_of(claim, events, radius).verdict in ("holds", "vacuous")
    result = result_of(claim, [falsify(e) if isinstance(e, kind) else e for e in events], radius)
    assert result.verdict == "violated"
    assert result.failure.observed > result.failure.bound


@pytest.mark.parametrize("claim", BROKEN_TOTALS)
def test_a_falsified_total(claim):
    ledger, _, _ = honest_ledger(0.01 if claim == "perturbed-regret-bound" else 0.0)
    assert verdict(claim, ledger.truth, "on_totals", ledger.totals) in ("holds", "vacuous")
    name, excess = BROKEN_TOTALS[claim]
    setattr(ledger.totals, name, getattr(ledger.totals, name) + excess)
    failed = "premise-failed" if claim == "martingale-concentration" else "violated"  # F may fail by chance
    assert verdict(claim, ledger.truth, "on_totals", ledger.totals) == failed


def test_planning_at_every_step_breaks_the_call_bound():
    q_values = honest_run()[1][3].q_values
    steps = [event for event in honest_run()[1] if isinstance(event, Step)]
    events = [
        event for step in steps for event in (step, Plan(t=step.t, radius=step.radius, q_values=q_values))
    ]
    assert result_of("devi-call-bound", events).verdict == "violated"


def test_a_wrong_v_star_breaks_lemma_3_3():
    ledger, _, plan = honest_ledger()
    wrong = replace(ledger.truth.solution, values=ledger.truth.solution.values * 1.001)
    assert verdict("bellman-uniqueness", replace(ledger.truth, solution=wrong), "on_plan", plan) == "violated"


def test_small_weights_break_the_noise_variance():
    ledger, steps, _ = honest_ledger()
    assert (
        verdict("noise-variance", ledger.truth, "on_steps", replace(steps, weights=steps.weights / 100))
        == "violated"
    )


@pytest.mark.parametrize("claim", ["elliptical-potential", "recursion"])
def test_widths_that_never_shrink(claim):
    ledger, _, _ = honest_ledger()
    ledger.totals.potential.add(np.ones((50_000, ledger.truth.levels)))
    assert verdict(claim, ledger.truth, "on_totals", ledger.totals) == "violated"
