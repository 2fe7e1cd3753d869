"""The kernel's monitors against the reference's claims, and on planted faults."""

from dataclasses import replace

import pytest

from levis_checks.engines import play_judged
from levis_fast import run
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
    found, expected = play_judged(replace(asked, engine="fast")), play_judged(asked)
    assert found.outcome == expected.outcome
    assert_same_claims(found.claims, expected.claims)
    assert dict(found.regret_curve) == pytest.approx(dict(expected.regret_curve))


def test_g_and_f_are_read_as_the_reference_reads_them():
    result, claims = assert_monitors_agree_with_an_auditor(request(radius=0.0).experiment, 3000)
    containment, martingale = claims["confidence-containment"], claims["martingale-concentration"]
    assert result.containment_failed_at == containment.failure.t
    assert result.containment_tightness == pytest.approx(containment.tightness)
    assert result.martingale_failed_at is martingale.failure is None
    assert 0 < result.martingale_tightness <= martingale.tightness


def test_monitoring_changes_no_path():
    experiment = request(radius=0.001).experiment
    watched, plain = run(experiment, 500), run(experiment, 500, monitored=False)
    assert watched.outcome == plain.outcome
    assert (plain.containment_tightness, plain.martingale_tightness) == (None, None)
