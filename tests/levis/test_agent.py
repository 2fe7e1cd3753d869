import math

import numpy as np
import pytest

import levis
from levis import Plan, Step, Sweep
from levis.algorithm.inner_minimum.minimize import minimize_each
from levis.runs.environment import ModelEnvironment, generators
from levis_checks import audit
from tests.support import DATA, events_of, experiment, trace_of


def steps_of(events):
    return [event for event in events if isinstance(event, Step)]


def test_a_seed_fixes_the_run():
    assert (
        trace_of(experiment(), 100, seed=1)
        == trace_of(experiment(), 100, seed=1)
        != trace_of(experiment(), 100, 2)
    )


def test_events_come_in_order_and_cannot_be_changed():
    events = events_of(experiment(), 2)
    assert [type(event) for event in events[:5]] == [Step, Sweep, Sweep, Plan, Step]
    for array in (events[0].weights, events[0].estimates, events[1].q_values, events[3].q_values):
        assert not array.flags.writeable


def test_the_task_has_no_theta():
    tasks = [levis.load_instance(f"mixture:seed={seed}").task for seed in range(5)]
    assert all(0 < task.defect < 1e-14 and np.log2(task.defect) % 1 == 0 for task in tasks)
    assert set(vars(experiment().instance.task)) <= {
        "support",
        "vectors",
        "features",
        "costs",
        "goal_state",
        "available",
        "rounded",
        "defect",
        "dimension",
        "has_features",
        "_listed",
        "_perturbed",
    }


def test_ties_are_drawn_evenly():
    counts = np.bincount([step.action for step in steps_of(events_of(experiment(radius=1.0), 2000))])
    assert np.abs(counts - 500).max() < 5 * math.sqrt(2000 * 0.25 * 0.75)


def test_the_environment_samples_p():
    instance = levis.load_instance("mixture")
    environment, counts = ModelEnvironment(instance, generators(0)[0]), np.zeros(5)
    for _ in range(10_000):
        environment.reset()
        counts[environment.step(1)] += 1
    assert counts / 10_000 == pytest.approx(instance.transitions[0, 1], abs=5 * 0.5 / 100)


def test_the_radius_is_a_replaceable_schedule():
    events = []
    levis.run(experiment().instance, 5, radius=lambda t, _: 2.0 + t, listener=events.append)
    assert {event.radius - event.t for event in events if not isinstance(event, Sweep)} == {2.0}


def test_the_plain_minimizer_gives_the_same_plans():
    given, plans = experiment(), []
    steps = steps_of(events := events_of(given, 40))
    agent = levis.LevisPlusPlus(
        given.instance.task,
        given.parameters,
        generators(0)[1],
        minimizer=minimize_each,
        listener=plans.append,
    )
    for step in steps:
        agent.observe(step.state, step.action, step.next_state)
    plain, reused = ([e.q_values for e in run if isinstance(e, Plan)] for run in (plans, events))
    assert np.array(plain) == pytest.approx(np.array(reused), abs=1e-10)


def test_regret_is_charged_in_the_original_costs():
    outcome = levis.run(levis.load_instance(DATA / "instances" / "free-loop.json"), 50)
    assert outcome.steps > 50
    assert (outcome.cost, outcome.regret) == (50, 0)


def test_a_capped_run_is_unfinished():
    outcome = levis.run(experiment().instance, 100, max_steps=10)
    assert (outcome.steps, outcome.finished) == (10, False)


def test_rho_levis_audits_cleanly_with_a_dozen_levels():
    result = audit("mixture:free=0.3", 300)
    assert result.parameters.levels >= 12
    assert not result.violations
    assert result.claim("perturbed-regret-bound").verdict == "vacuous"


@pytest.mark.slow
def test_two_state_runs_at_d_8():
    assert audit("two-state:d=8", 10).claim("optimism").verdict == "holds"


def test_levis_is_an_unweighted_regression_of_v():
    given = experiment(algorithm="levis", radius=0.1)
    gram, response, values = given.parameters.regularization * np.eye(3), np.zeros(3), np.array([1.0, 0.0])
    for event in events_of(given, 80):
        if isinstance(event, Plan):
            values = event.q_values.min(axis=1)
        elif isinstance(event, Step):
            feature = values @ given.instance.features[event.state, event.action]
            gram, response = gram + np.outer(feature, feature), response + feature * values[event.next_state]
            assert event.estimates[0] == pytest.approx(np.linalg.solve(gram, response), abs=1e-9)


def test_the_baselines_first_radii_and_weights():
    given = {"regularization": 1.0, "theta_bound": 1.0, "feature_bound": 1.0}
    levis_step, plus_step = (
        events_of(experiment(algorithm=a, radius=1.0, **given), 1)[0] for a in ("levis", "levis+")
    )
    assert levis_step.radius == pytest.approx(3 * math.sqrt(3 * math.log(4000)) + 1)
    assert plus_step.radius == pytest.approx(
        8 * math.sqrt(3 * math.log(2) * math.log(400)) + 4 * 3**0.5 * math.log(400) + 1
    )
    assert plus_step.weights == pytest.approx([2, 1 / 81])


def test_the_optimal_policy_leaves_a_free_loop():
    outcome = levis.run(levis.load_instance(DATA / "instances" / "free-loop.json"), 20, algorithm="optimal")
    assert (outcome.steps, outcome.plans) == (20, 0)
