import pytest

import levis
import levis_checks
from levis_checks.premises import unmet_premises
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
    assert "The theorem does not cover this run: radius_scale = 0 is under" in cli(*line).out
    assert cli(*line[:3], 5, "--radius", 0.1, "--json").json["runs"][0]["unmet_premises"] == []


def test_a_schedule_gains_nothing_by_the_name_of_a_built_in_one():
    def tight(t, regression):
        return 0.01

    result = levis_checks.audit("two-state:d=2", 20, radius=tight)
    assert result.claim("confidence-containment").verdict == "premise-failed"
    assert result.unmet_premises == ["nothing is proved of the schedule tight (yours)"]


def one_step(costs):
    """Every action ends the episode at once."""
    table = [[[0, 1]] * len(costs)] * 2
    return levis.from_kernels([table], [1], [costs, [0] * len(costs)], initial_state=0, goal_state=1)


def test_the_losses_of_a_step_must_be_small_beside_the_least_cost():
    (reason,) = unmet_premises(experiment(one_step([1, 9, 1e13, 2]), radius=1, perturbation=1e-3, levels=4))
    assert "4ℓ ≤ ρ" in reason
    free = "two-state:d=2,wait=true"
    assert unmet_premises(experiment(free, radius=1)) == []
    assert "4ℓ ≤ ρ" in unmet_premises(experiment(free, radius=1, perturbation=1e-9))[0]
    assert "ρ > 0" in unmet_premises(experiment(free, radius=1, perturbation=0, levels=3))[0]
    assert "4ℓ ≤ c_min" in unmet_premises(experiment("two-state:d=2,cost=1e-6", radius=1))[0]


@pytest.mark.parametrize("engine", ["reference", "fast"])
@pytest.mark.parametrize("costs", [[1, 9, 1e10], [0, 1, 1e12], [1e-12, 9e-12, 1]])
def test_a_tie_never_hides_a_cost(costs, engine):
    actions = levis_checks.audit(one_step(costs), 50, radius="paper", engine=engine, frame=True).frame.actions
    assert not actions[1:].any()


@pytest.mark.parametrize("radius", ["paper", 0.1, "proved", "empirical"])
def test_a_radius_is_called_valid_only_if_it_is_as_wide_as_the_proof_needs(radius, monkeypatch):
    assert levis_checks.audit("mixture", 20, radius=radius).claim("sufficient-radius").verdict == "holds"
    for name in ("paper_radius", "proved_radius"):
        right = getattr(levis.algorithm.radius, name)
        for module in (levis.algorithm.agent, levis.algorithm.radius):
            monkeypatch.setattr(module, name, lambda *given, right=right: right(*given) / 100, raising=False)
    level_radii = levis.EmpiricalRadius.level_radii
    monkeypatch.setattr(levis.EmpiricalRadius, "level_radii", lambda *given: 0.99 * level_radii(*given))
    assert levis_checks.audit("mixture", 20, radius=radius).claim("sufficient-radius").verdict == "violated"


@pytest.mark.parametrize("radius", ["tight", 0.09, lambda t, _: 1.0])
def test_a_radius_that_promises_nothing_violates_nothing(radius):
    assert (
        levis_checks.audit("mixture", 5, radius=radius).claim("sufficient-radius").verdict == "not-exercised"
    )


@pytest.mark.parametrize(
    ("perturbation", "is_proved"), [(0.01, True), (0.001, True), (0.5, False), (0.003, False)]
)
def test_parameter_free_is_proved_for_one_perturbation(perturbation, is_proved):
    run = levis.Experiment.of(
        "two-state:d=2,wait=true", 100, algorithm="parameter-free", perturbation=perturbation
    )
    assert (not unmet_premises(run)) == is_proved
