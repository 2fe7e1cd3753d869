"""`verify --certify` covers sound departures from LEVIS++, and names what an unsound one breaks."""

import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import levis
from levis.algorithm.devi import backup
from levis.algorithm.inner_minimum.region import intersect
from levis_checks.certify.certifying import certify_lines
from tests.support import experiment, trace_of, unruly

SOURCE, STEPS = "two-state:d=2", 500


class WarmStart(levis.LevisPlusPlus):
    def plan(self):
        region, values = intersect(self.polytope, self.ellipsoid()), self.q_values.min(axis=1)
        while True:
            q_values = backup(self.accuracy(), self.task, region, self.minimizer, values)[0]
            previous, values = values, q_values.min(axis=1)
            if np.abs(values - previous).max() < 1 / self.t:
                return q_values


class Late(levis.LevisPlusPlus):
    def should_plan(self):
        return self.determinant_growth() >= math.log(4) or self.time_has_doubled()


class Wide(levis.EmpiricalRadius):
    factor = 1.01

    def __call__(self, t, regression):
        return self.factor * super().__call__(t, regression)


class Narrow(Wide):
    factor = 0.7


class Idle(levis.LevisPlusPlus):
    def should_plan(self):
        return self.t < 9 and super().should_plan()


class Eager(levis.LevisPlusPlus):
    def should_plan(self):
        return True

    def plan(self):
        return self.task.costs


class Stray(levis.LevisPlusPlus):
    def act(self, state):
        return int(self.q_values[state].argmax()) if self.t % 50 == 49 else super().act(state)


class Cheat(levis.LevisPlusPlus):
    def plan(self):
        return levis.solve(levis.load_instance(SOURCE)).q_values


class Slack(levis.LevisPlusPlus):
    def plan(self):
        return super().plan() + (self.task.costs > 0) * 4 * self.parameters.value_bound / self.t


@cache
def traced(algorithm="levis++", radius="empirical", steps=STEPS):
    return trace_of(experiment(SOURCE, radius, algorithm), steps)


def certified(lines):
    return certify_lines(enumerate(lines, 1))


def edited(lines, index, **changes):
    return [*lines[:index], lines[index] | changes, *lines[index + 1 :]]


@pytest.mark.parametrize(
    ("algorithm", "radius"),
    [
        ("levis++", "empirical"),
        ("levis++", "paper"),
        (WarmStart, "empirical"),
        (Late, "empirical"),
        ("levis++", Wide),
    ],
)
@pytest.mark.slow
def test_a_sound_learner_is_covered_and_pays_for_its_shortcut(algorithm, radius):
    found = certified(traced(algorithm, radius))
    assert (found.verdict, found.steps) == ("covered", STEPS), found
    assert found.regret < found.bound
    assert (found.bound > found.exact_bound) == (algorithm is Late or radius is Wide)


@pytest.mark.parametrize(
    ("algorithm", "radius", "condition"),
    [
        ("levis++", Narrow, "weight-deficit"),
        ("levis++", 1e-4, "weight-deficit"),
        (Idle, "empirical", "staleness"),
        (Stray, "empirical", "greedy-gap"),
        (Cheat, "empirical", "plan-slack"),
    ],
)
def test_an_unsound_learner_is_not(algorithm, radius, condition):
    found = certified(traced(algorithm, radius))
    assert (found.verdict, found.failure.condition, found.steps) == ("not-covered", condition, STEPS), found


@pytest.mark.slow
def test_the_other_ceilings_can_be_passed():
    found = certified(traced(Eager, steps=1500))
    assert found.failure.condition == "optimism-gap"
    assert found.constants["plans"] > 4
    lines = traced()
    last = max(index for index, line in enumerate(lines) if line.get("event") == "step")
    assert certified(edited(lines, last, weights=[9.0] * 4)).failure.condition == "weight-excess"


@pytest.mark.parametrize(
    ("free", "algorithm", "condition"), [(0.2, Slack, "overshoot"), (0.2, "levis++", None), (0, Slack, None)]
)
def test_a_slack_that_zero_costs_make_linear_in_the_episodes_is_not_covered(free, algorithm, condition):
    given = experiment(f"mixture:states=3,free={free}", "empirical", algorithm, perturbation=1e-6)
    found = certified(trace_of(given, 2000))
    assert (found.failure and found.failure.condition) == condition


def test_the_check_does_not_read_theta():
    lines = traced()
    other = lines[0]["instance"] | {"theta": [-0.5 * lines[0]["instance"]["theta"][0], 1.0]}
    found, expected = certified(edited(lines, 0, instance=other)), certified(lines)
    assert found.regret != expected.regret
    assert replace(found, regret=0) == replace(expected, regret=0)


def test_random_starts_missing_actions_and_large_costs_are_covered():
    assert certified(trace_of(experiment(unruly(), "empirical"), 100)).verdict == "covered"


@pytest.mark.parametrize("change", [{"t": 3}, {"state": 1}, {"action": 2}, {"next_state": 5}])
def test_a_path_that_the_task_rules_out_is_not_covered(change):
    failure = certified(edited(traced(), 1, **change)).failure
    assert (failure.condition, failure.t) == ("path", 1)


def test_nothing_may_follow_the_end():
    with pytest.raises(levis.InputError, match="nothing may follow the end line"):
        certified(2 * traced(steps=20))


def test_a_plan_may_repeat_the_headers_parameters_but_not_change_them():
    lines = traced(steps=20)
    bound = lines[0]["parameters"]["value_bound"]
    found = [certified(edited(lines, 2, value_bound=each)).verdict for each in (bound, 2 * bound)]
    assert found == ["covered", "inconclusive"]


@pytest.mark.parametrize("weight", [1e300, math.inf])
def test_a_weight_that_overflows_is_not_covered(weight):
    lines = traced(steps=20)
    last = max(index for index, line in enumerate(lines) if "weights" in line)
    assert certified(edited(lines, last, weights=[weight] * 4)).failure.condition == "weight-excess"


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("two-state:d=3", {"feature_bound": 1}),
        (SOURCE, {"levels": 34}),
        (f"{SOURCE},wait=true", {"perturbation": 0, "levels": 3}),
    ],
)
def test_parameters_outside_the_theorem_are_not_covered(source, given):
    found = certified(trace_of(experiment(source, "proved", **given), 5))
    assert (found.failure.condition, found.bound) == ("parameters", None)


def test_a_chosen_path_gets_no_bound():
    found = certified(edited(traced(steps=20), 0, path="chosen"))
    assert (found.verdict, found.bound) == ("inconclusive", None)


def test_a_perturbation_is_named():
    assert "raised by ρ" in certified(trace_of(experiment(SOURCE, "proved", perturbation=0.1), 5)).assumes[1]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (lambda: traced()[:50], "cut off"),
        (lambda: edited(traced(), 1, weights=None), "lacks weights"),
        (lambda: traced(steps=1), "no step under a plan"),
        (
            lambda: trace_of(experiment("mixture", 1, regularization=2500, theta_bound=0), 5),
            "S_θ is too small",
        ),
    ],
)
def test_what_cannot_be_read_is_inconclusive(lines, reason):
    found = certified(lines())
    assert (found.verdict, reason in found.reason) == ("inconclusive", True), found


def test_the_command(cli, tmp_path):
    for name, radius in (("wide", Wide), ("narrow", Narrow)):
        header, *lines = traced(radius=radius)
        header = header | {"parameters": header["parameters"] | {"radius_scale": "empirical"}}  # as a port's
        (tmp_path / name).write_text("".join(json.dumps(line) + "\n" for line in (header, *lines)))
    done = cli("verify", tmp_path / "wide", "--markdown", "-")
    assert (done.code, done.out.startswith("diverges at step"), "try --certify" in done.out) == (
        1,
        True,
        True,
    )
    done = cli("verify", "--certify", tmp_path / "wide")
    assert (done.code, done.out.startswith("covered: "), "for exact LEVIS++" in done.out) == (0, True, True)
    done = cli("verify", "--certify", "--json", "--junit", tmp_path / "a.xml", tmp_path / "narrow")
    assert (done.code, done.json["failure"]["condition"]) == (1, "weight-deficit")
    assert {"bound", "regret", "constants"} < done.json.keys()
    assert 'failures="1"' in (tmp_path / "a.xml").read_text(encoding="utf-8")
