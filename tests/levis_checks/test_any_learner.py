"""Any learner goes through one door, and is checked by the records and the parameters that it has."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import levis
from levis_checks import audit, claim
from tests.support import unruly


class Counting:
    """Subclasses nothing. It plans when the time doubles, and leaves each unseen pair a free way out."""

    claims = ("optimism",)
    factor = 0.0

    def __init__(self, task, parameters, generator):
        self.task, self.generator, self.t = task, generator, 0
        self.q_values = np.zeros(task.costs.shape)

    def act(self, state):
        return self.generator.choice(np.flatnonzero(self.task.available[state]))

    def observe(self, state, action, next_state):
        self.t += 1
        if self.t & (self.t - 1) == 0:
            self.q_values = np.where(self.task.available, (1 + self.factor) * self.task.costs, np.inf)


class Gloomy(Counting):
    factor = 9.0


def verdicts(result):
    return {each.id: each.verdict for each in result.claims}


@pytest.mark.parametrize("instance", ["two-state:d=3", unruly()], ids=["two-state", "unruly"])
def test_a_plain_class_is_run_and_audited(instance):
    events = []
    result = audit(instance, 30, algorithm=Counting, listener=events.append, frame=True)
    assert verdicts(result) == {"optimism": "holds", "bellman-uniqueness": "holds"}
    assert [each.t for each in events if isinstance(each, levis.Step)] == list(range(1, result.steps + 1))
    assert [each.t for each in events if isinstance(each, levis.Plan)] == [2**j for j in range(result.plans)]
    assert result.frame.regret.iloc[-1] == pytest.approx(result.regret)
    assert levis.run(instance, 30, algorithm=Counting).regret == result.regret
    assert audit(instance, 30, algorithm=Gloomy).first_broken == "optimism"


def test_a_table_too_large_for_features_is_played():
    cells = 600
    table = {s: {0: {s: 0.1, s + 1: 0.9}} for s in range(cells)}
    instance = levis.from_table(table, [1.0] * cells + [0], initial_state=0, goal_state=cells)
    assert verdicts(audit(instance, 2, algorithm=Counting))["optimism"] == "holds"


def test_a_plan_made_in_act_counts_from_before_its_step():
    class Early(Counting):
        def act(self, state):
            self.q_values = self.task.costs.copy()
            return 0

        def observe(self, state, action, next_state):
            pass

    @claim(over="plans")
    def counted(plans):
        return plans.t, np.arange(len(plans))

    result = audit("two-state:d=2", 3, algorithm=Early, claims=[counted])
    assert (result.plans, result.violations) == (result.steps, [])


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"act": lambda self, state: 7}, "7 is no action of state"),
        ({"act": lambda self, state: 0}, "0 is no action of state"),
        ({"act": lambda self, state: 1.0}, "1.0 is no action"),
        ({"observe": lambda self, state, action: None}, r"needs a method observe\(self, state, action, next"),
        ({"__init__": lambda self, task: None}, r"__init__\(self, task, parameters, generator\)"),
        (
            {"observe": lambda self, *_: setattr(self, "q_values", np.ones(2))},
            r"q_values must be .* \(5, 3\)",
        ),
    ],
)
def test_a_slip_in_a_learner_is_named(members, cause):
    with pytest.raises(levis.InputError, match=cause):
        levis.run(unruly(), 30, algorithm=type("Slip", (Counting,), members))


@pytest.mark.parametrize(
    "change",
    [
        {"value_bound": 6.0},
        {"levels": 12},
        {"regularization": 2.0},
        {"perturbation": 0.1, "value_bound": 4.0},
    ],
)
def test_a_variant_with_its_own_parameters_gets_the_verdicts_of_those(change):
    class Own(levis.LevisPlusPlus):
        def __init__(self, task, parameters, generator):
            super().__init__(task, replace(parameters, **change), generator)

    instance = levis.load_instance("two-state:d=3")
    told = replace(levis.choose_parameters(instance, 60), **change)
    found, expected = (
        audit(instance, 60, radius="empirical", **given)
        for given in ({"algorithm": Own}, {"parameters": told})
    )
    assert (found.claims, found.parameters, found.violations) == (expected.claims, told, [])


class Growing(levis.LevisPlusPlus):
    """Takes B from each plan, and as many levels as that needs."""

    def begin_interval(self, q_values):
        bound = max(1.0, q_values.min(axis=1).max())
        levels = math.ceil(math.log2(5 * bound / self.task.least_cost()))
        self.parameters = replace(self.parameters, value_bound=bound, levels=max(levels, self.levels))
        super().begin_interval(q_values)


class Doubling(levis.LevisPlusPlus):
    """Doubles B at its fifth plan, and halves ρ at each."""

    def plan(self):
        bound = self.parameters.value_bound * (2 if self.plans == 4 else 1)
        self.parameters = replace(self.parameters, value_bound=bound, perturbation=0.5**self.plans / 10)
        return super().plan()


@pytest.mark.parametrize("radius", ["tight", "empirical"])
@pytest.mark.parametrize(("variant", "given"), [(Growing, {"levels": 1}), (Doubling, {"perturbation": 0.1})])
def test_b_and_l_and_rho_travel_with_each_plan(variant, given, radius):
    @claim(over="plans")
    def covered(plans):
        assert plans.grams.shape[:2] == plans.estimates.shape[:2] == (len(plans), plans.levels)
        return plans.values, plans.value_bound

    result = audit(
        "two-state:d=2,value=8", 150, radius=radius, algorithm=variant, claims=[covered], frame=True, **given
    )
    assert not result.violations
    assert {verdicts(result)[id] for id in ("optimism", "error-widths", "covered")} == {"holds"}
    assert (result.parameters.levels > 3) if variant is Growing else (result.parameters.value_bound > 16)


def test_a_variant_that_learns_only_at_times_has_every_step_recorded(cli, tmp_path):
    (file := tmp_path / "half.py").write_text(
        "import levis\n"
        "class Half(levis.LevisPlusPlus):\n"
        "    waived = ('plan-lifetime',)\n"
        "    def observe(self, state, action, next_state):\n"
        "        if self.t < 5 or next_state:\n"
        "            super().observe(state, action, next_state)\n"
    )
    trace, options = (
        tmp_path / "run.jsonl",
        ("two-state:d=2", "--episodes", 20, "--algorithm", f"{file}:Half"),
    )
    steps = cli("run", *options, "--trace", trace, "--json").json["steps"]
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    assert [line["t"] for line in lines if line.get("event") == "step"] == list(range(1, steps + 1))
    found = verdicts(audit("two-state:d=2", 20, algorithm=f"{file}:Half", frame=True))
    assert found["confidence-containment"] == found["optimism"] == found["weight-range"] == "not-exercised"


@pytest.mark.parametrize(
    ("source", "given", "told"),
    [
        ("gridworld:size=2", {"radius": "paper"}, ["B*", "‖θ*‖"]),
        ("gridworld:size=2", {"radius": "paper", "value_bound": 9, "theta_bound": 1}, []),
        ("two-state:d=2,wait=true", {"radius": 1, "value_bound": 9, "theta_bound": 9}, ["T*", "T*"]),
        ("two-state:d=2", {"theta_bound": 9}, ["B*", "θ* itself"]),
        ("two-state:d=2", {"algorithm": "random"}, []),
        ("two-state:d=2", {"algorithm": "optimal"}, ["the whole model"]),
    ],
)
def test_a_report_says_what_the_learner_was_told_of_theta(source, given, told):
    assert [each.split(",")[0] for each in audit(source, 2, **given).told] == told


@pytest.mark.parametrize(
    ("name", "given", "told"),
    [
        ("regularization", {}, ("B*, through λ = 0.111111",)),
        ("levels", {}, ("B*, through L = 4",)),
        ("regularization", {"regularization": 1}, ()),
        ("levels", {"levels": 3}, ()),
        ("levels", {"levels": 5}, ()),
        ("levels", {"value_bound": 9}, ()),
    ],
)
def test_a_default_that_follows_from_the_value_bound_tells_of_theta_too(name, given, told):
    class Reader(Counting):
        reads = (name,)

    assert levis.Experiment.of("two-state:d=2", 2, algorithm=Reader, **given).told() == told


def test_an_unfinished_episode_is_not_credited():
    class Waiting(Counting):
        def act(self, state):
            return len(self.task.costs[state]) - 1

    outcome = levis.run("two-state:d=2,value=100,wait=true", 5, algorithm=Waiting, max_steps=50, frame=True)
    assert (outcome.finished, outcome.regret, outcome.frame.regret.min()) == (False, 0, 0)
