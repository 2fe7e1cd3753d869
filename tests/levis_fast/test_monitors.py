"""The kernel's monitors against the reference's claims, and on planted faults."""

from dataclasses import replace

import pytest

from levis_checks import ViolationError
from levis_checks.engines import watch
from levis_checks.engines.fast import watch_engine
from levis_fast import Engine, run
from tests.levis_fast.support import assert_monitors_agree_with_an_auditor, assert_same_claims, request


@pytest.mark.parametrize(
    "asked",
    [
        request("two-state:d=3", 400, "paper"),
        request("two-state:d=3", 400, "tight"),
        request("two-state:d=3", 400, 0.0),
        request("two-state:d=3", 100, 0.0, theta_bound=0.0, regularization=25.0),
        request("two-state:d=3", 100, "tight", "levis"),
        request("two-state:d=3", 100, 0.01, "levis+"),
        request("two-state:d=3", 100, "paper", "random"),
        request("mixture", 100, "tight", perturbation=0.05),
    ],
    ids=lambda asked: asked.command(),
)
def test_an_audit_gives_the_verdicts_of_the_reference(asked):
    found, expected = watch(replace(asked, engine="fast")), watch(asked)
    assert found.outcome == expected.outcome
    assert_same_claims(found.claims, expected.claims)
    assert dict(found.regret_curve) == pytest.approx(dict(expected.regret_curve))


def test_g_and_f_are_read_as_the_reference_reads_them():
    result, claims = assert_monitors_agree_with_an_auditor(request(radius=0.0).experiment, 3000)
    containment, martingale = claims["confidence-containment"], claims["martingale-concentration"]
    assert result.containment_failed_at == containment.failure.t
    assert result.containment_tightness == pytest.approx(containment.tightness)
    assert result.martingale_failed_at is martingale.failure is None
    assert result.martingale_tightness == pytest.approx(martingale.tightness)
    assert result.readings["martingale"].checks == martingale.checks


def test_a_q_above_the_optimal_one_is_a_violation():
    engine = Engine(request().experiment, 100)
    engine.monitors.optimal_q[0, 5] = 1.5
    with pytest.raises(ViolationError) as caught:
        watch_engine(engine, raise_on_violation=True)
    failure = caught.value.failure
    assert (caught.value.claim, failure.form) == ("optimism", "iterates")
    assert (failure.t, failure.where, failure.bound) == (engine.steps, {"state": 0, "action": 5}, 1.5)


def test_wrong_chances_break_the_variance_bound_and_f():
    engine = Engine(request("two-state:d=2", 5000).experiment, 5000)
    engine.monitors.chances[:] *= 8
    verdicts = {claim.id: claim.verdict for claim in watch_engine(engine).claims}
    assert verdicts["variance-error-bound"] == "violated"
    assert engine.result().martingale_failed_at is not None


def test_monitoring_changes_no_path():
    experiment = request(radius=0.001).experiment
    watched, plain = run(experiment, 500), run(experiment, 500, monitored=False)
    assert watched.outcome == plain.outcome
    assert (plain.containment_tightness, plain.martingale_tightness) == (None, None)
