import pytest

import levis_checks
from levis_checks.validity import unmet_premises
from tests.support import experiment


@pytest.mark.parametrize("radius", ["paper", 0.1, 7])
def test_the_printed_radius_is_valid_from_a_tenth_up(radius):
    assert unmet_premises(experiment(radius=radius)) == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"radius": 0.099}, "radius_scale"),
        ({"radius": "tight"}, "needs θ*"),
        ({"radius": lambda t, _: 1e9}, "schedule"),
        ({"radius": 1, "theta_bound": 1.0}, "theta_bound"),
        ({"radius": 1, "feature_bound": 1.5}, "feature_bound"),
        ({"radius": 1, "failure_probability": 0.125, "levels": 4}, "chance of failure is 1,"),
        ({"radius": "empirical", "levels": 34}, "chance of failure is 1.02,"),
        ({"radius": 1, "algorithm": "levis"}, "about LEVIS++"),
    ],
)
def test_each_premise_is_named(given, cause):
    (reason,) = unmet_premises(experiment(**given))
    assert cause in reason


@pytest.mark.parametrize(("radius", "risk"), [(0.1, 0.04), ("empirical", 0.08)])
def test_an_audit_gives_the_proved_chance_that_g_fails(cli, radius, risk):
    printed = cli("audit", "two-state:d=3", "--episodes", 5, "--radius", radius).out
    assert f"chance of {risk} at most" in " ".join(printed.split())


def test_an_audit_says_whether_a_failure_of_g_was_promised_to_be_rare(cli):
    line = "audit", "two-state:d=3", "--episodes", 300, "--radius", 0
    assert "G is not promised here: radius_scale = 0 is under" in cli(*line).out
    assert cli(*line[:3], 5, "--radius", 0.1, "--json").json["runs"][0]["unmet_premises"] == []


def test_a_schedule_gains_nothing_by_the_name_of_a_built_in_one():
    def tight(t, regression):
        return 0.01

    result = levis_checks.audit("two-state:d=2", 20, radius=tight)
    assert result.claim("confidence-containment").verdict == "premise-failed"
    assert result.unmet_premises == ["nothing is proved of the schedule tight"]
