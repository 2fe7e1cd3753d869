"""The search from Python. Most of it runs with no workers, whose start costs more than these searches."""

import functools
import math
import re

import numpy as np
import pytest
from scipy import stats

import levis
from levis.learners.catalogue import ALGORITHMS
from levis_checks import assert_survives, audit, claim, falsify, verify
from levis_checks.search.adversary import Phase
from levis_checks.search.evaluation import evaluate
from levis_checks.search.examples import Example
from levis_checks.search.falsifying import question_of
from levis_checks.search.results import FailureRate
from tests.support import unruly

QUICK = {"workers": 0, "examples": 8, "max_steps": 20}
HALF = 0.5


class Lazy(levis.LevisPlusPlus):
    def should_plan(self):
        return self.determinant_growth() >= math.log(4) or self.time_has_doubled()


class Counting:
    """A learner that subclasses nothing, and tries the actions in turn."""

    reads = ("regularization",)

    def __init__(self, task, parameters, generator):
        self.task, self.t = task, 0

    def act(self, state):
        actions = np.flatnonzero(self.task.available[state])
        return actions[self.t % len(actions)]

    def observe(self, state, action, next_state):
        self.t += 1


class LatePlanner(Counting):
    def observe(self, state, action, next_state):
        self.t += 1
        if self.t % 18 == 0:
            self.q_values = self.t * self.task.costs


def scaled_radius(scale, t, regression):
    return scale * (1 + math.log(t))


def halved(steps):
    return HALF * steps


@claim(needs="G")
def printed_error_sum(run):
    """(D.5) as printed: ΣE_l ≤ 2R_l + R_{l+1}, with sums from t = 2 and β = β_T."""
    widths = np.minimum(1, run.radius[-1] * run.uncertainties[1:]).sum(axis=0)
    return (run.errors[1:].sum(axis=0) - 2 * widths[:-1] - widths[1:]).max(), 0


@claim(needs="G")
def noise_is_small(run):
    return abs(run.noises[:, 0].cumsum()), 4 * run.true_variances[:, 0].cumsum() ** 0.5 + 5


@claim
def costs_are_halves(run):
    return run.costs.cumsum(), halved(run.t)


def repeated(result, path, **code):
    """The failure that `verify` finds on the saved trace."""
    result.counterexample.save(path)
    replay = verify(path, **code)
    assert replay.verdict == "conforms"
    assert '"path":"chosen"' in path.read_text().partition("\n")[0]
    return next(each.failure for each in replay.claims if each.id == result.counterexample.claim)


@pytest.mark.slow
def test_it_finds_the_printed_error_sum_of_the_errata(tmp_path):
    result = falsify(printed_error_sum, workers=0, examples=100)
    assert result.verdict == "refuted"
    assert result.tightness is None  # the bound is 0
    found = repeated(result, tmp_path / "found.jsonl", claims=[printed_error_sum])
    assert found.observed == pytest.approx(result.counterexample.failure.observed)


@pytest.mark.slow
def test_it_finds_what_a_fourfold_determinant_breaks(tmp_path):
    result = falsify("frozen-uncertainty", algorithm=Lazy, workers=0, examples=100)
    assert result.verdict == "refuted"
    assert repeated(result, tmp_path / "found.jsonl", algorithm=Lazy).t == result.counterexample.steps


@pytest.mark.slow
def test_a_chosen_path_refutes_what_fair_ones_leave_standing():
    chosen = falsify(noise_is_small, workers=0, examples=100, max_steps=40)
    found = chosen.counterexample
    assert found.failure.t == found.steps <= 12
    assert found.experiment.instance.costs.shape[0] == 2
    instance, steps = found.experiment.instance, [e for e in found.events if isinstance(e, levis.Step)]
    chances = [instance.transitions[step.state, step.action, step.next_state] for step in steps]
    assert -math.inf < found.log10_probability <= np.log10(chances).sum() + 1e-9 < -3
    fair = falsify(noise_is_small, paths="fair", workers=0, examples=20, max_steps=40)
    assert (fair.verdict, fair.failure_rate.failures, fair.failure_rate.runs) == ("survived", 0, 9)


def test_it_climbs_to_what_no_draw_reaches():
    @claim
    def needle(run):
        """False only where log λ is within 0.02 of 2."""
        return 1.02, 1 + abs(math.log(run.regularization) - 2)

    options = {"algorithm": Counting, "instance": "two-state:d=2", "workers": 0, "max_steps": 1}
    assert falsify(needle, examples=600, **options).verdict == "refuted"


def test_shrinking_leaves_one_step_and_round_numbers():
    @claim
    def small_dimension(run):
        return run.dimension + 0 * run.t, 3.5

    found = falsify(small_dimension, algorithm="random", workers=0, examples=100).counterexample
    assert (found.steps, len(found.experiment.instance.theta)) == (1, 4)
    assert set(found.experiment.instance.costs[0]) == {1.0}
    assert found.experiment.parameters == levis.choose_parameters(found.experiment.instance, 100)


def test_the_examples_that_were_needed_give_the_same_counterexample_again():
    noisy = claim(
        lambda run: (abs(run.noises[:, 0].cumsum()), 4 * run.true_variances[:, 0].cumsum() ** 0.5 + 5)
    )
    first = falsify(noisy, examples=200, workers=0)
    again = falsify(noisy, examples=first.examples, workers=0)
    assert first.examples < 200 and str(again.counterexample) == str(first.counterexample)


@pytest.mark.slow
def test_workers_change_nothing_and_get_code_that_they_cannot_import():
    @claim
    def local(run):
        return halved(run.costs.cumsum()), run.t + 1

    here, there = (
        falsify(local, seed=3, workers=n, examples=32, max_steps=6, algorithm=Lazy) for n in (0, 2)
    )
    assert (here.examples, here.closest, here.searched) == (32, there.closest, there.searched)
    assert falsify(local, seed=4, **QUICK).searched != falsify(local, seed=3, **QUICK).searched


def test_nothing_is_refuted_after_an_event_has_failed():
    def covered(run):
        return run.misses, run.radius

    def tiny(t, regression):
        return 1e-9

    assert falsify(claim(covered), radius=tiny, **QUICK | {"max_steps": 1}).verdict == "refuted"
    result = falsify(claim(needs="G")(covered), radius=tiny, **QUICK)
    assert result.verdict == "inconclusive"
    assert "no run met its premises" in result.reason
    assert "while θ* was in every confidence ellipsoid" in str(result)


@pytest.mark.slow
def test_a_claims_own_premises():
    def small(run):
        return run.regularization + 0 * run.t, 1

    def early(run):
        return run.t, 5

    options = QUICK | {"algorithm": Counting, "examples": 20}
    assert falsify(claim(small), **options).verdict == "refuted"
    assert falsify(claim(small), regularization=0.5, **options).tightness == 0.5
    result = falsify(claim(given=lambda run: run.regularization <= 1)(small), **options)
    assert result.verdict == "survived"
    assert 0 < result.searched.judged < result.examples
    assert falsify(claim(given=lambda run: run.t <= 4)(early), **options).tightness == 0.8
    assert "line" in falsify(claim(given=lambda run: False)(early), **options).reason
    assert falsify(claim(lambda run: (run.t, np.inf)), **options).verdict == "inconclusive"
    with pytest.raises(levis.InputError, match="a premise must be True or False"):
        falsify(claim(given=lambda run: run.weights)(early), **QUICK)


@pytest.mark.parametrize(("excess", "is_false"), [(1e-10, False), (1e-7, True)])
def test_audit_verify_and_falsify_allow_the_same_roundoff(tmp_path, excess, is_false):
    barely = claim(lambda run: (run.t * (1 + excess), run.t))
    result = falsify(barely, algorithm="random", **QUICK)
    assert (result.verdict == "refuted") == is_false
    assert bool(audit("two-state:d=2", 3, algorithm="random", claims=[barely]).violations) == is_false
    assert not is_false or repeated(result, tmp_path / "found.jsonl", claims=[barely]).t == 1


def test_a_slight_violation_of_a_built_in_claim_is_found_as_audit_finds_it():
    class Light(levis.LevisPlusPlus):
        def weigh(self, features, radius):
            moments = super().weigh(features, radius)
            return levis.Moments(
                moments.estimated_variances, moments.errors, moments.squared_weights * (1 - 1e-7)
            )

    assert audit("two-state:d=2", 3, algorithm=Light).claim("weight-range").verdict == "violated"
    assert falsify("weight-range", algorithm=Light, **QUICK).verdict == "refuted"


def test_a_plain_learner_takes_its_own_actions_on_a_large_table(tmp_path):
    moves = {s: {0: {s: 0.1, s + 1: 0.9}, 1: {0: 0.5, s + 1: 0.5}} for s in range(400)}
    table = levis.from_table(moves, [[1, 1]] * 400 + [[0, 0]], initial_state=0, goal_state=400)
    near = claim(lambda run: (run.next_states, 5.5))
    result = falsify(near, algorithm=Counting, instance=table, **QUICK)
    assert [step.action for step in result.counterexample.events] == [0, 1, 0, 1, 0, 1]
    assert repeated(result, tmp_path / "found.jsonl", claims=[near], algorithm=Counting).t == 6
    assert "told     B*, through λ = 5.06" in str(result)
    pinned = falsify(near, algorithm=Counting, instance=table, regularization=1, **QUICK)
    assert "told     nothing that comes from θ*" in str(pinned)
    assert list(result.searched.ranges) == ["λ"]


@pytest.mark.parametrize(
    "conjecture",
    [
        claim(over="plans")(lambda plans: (plans.values, 10 + 0 * plans.values)),
        claim(lambda run: (run.values, 10)),  # it has no V until step 18
    ],
)
def test_a_plain_learners_plans_are_judged(conjecture):
    found = falsify(conjecture, algorithm=LatePlanner, **QUICK).counterexample
    assert (found.failure.observed, found.failure.t in (18, 19)) == (18, True)


def test_claims_about_plans_and_about_the_model():
    few_sweeps = falsify(claim(over="plans")(lambda plans: (plans.sweeps, 2.5)), **QUICK)
    assert few_sweeps.counterexample.failure.observed >= 3
    assert "told     B*, through B = " in str(few_sweeps)
    assert "θ* itself, through the tight radius" in few_sweeps.searched.told
    small = falsify(claim(lambda run: (run.optimal_values.max(), 5)), algorithm="random", **QUICK)
    assert levis.solve(small.counterexample.experiment.instance).max_value > 5


def test_the_adversary_breaks_ties_through_the_learners_own_random_numbers():
    instance = levis.load_instance("two-state:d=3")
    question = question_of(claim(lambda run: (run.t, 5.5)), radius="paper", instance=instance)
    found = evaluate(
        question, Example(phases=[Phase(successors="worst", ties="listed", listed=[2])], steps=6)
    )
    assert {event.action for event in found.violation.events if isinstance(event, levis.Step)} == {2}
    assert 10**found.log10_probability == pytest.approx((instance.transitions[0, 2, 0] / 4) ** 6)


def test_a_radius_made_by_partial_reaches_the_workers():
    radius = functools.partial(scaled_radius, 1e3)
    assert falsify("optimism", radius=radius, **QUICK | {"workers": 1, "examples": 2}).verdict == "survived"


def test_no_input_is_overwritten(tmp_path):
    levis.save_instance(unruly(), model := tmp_path / "model.json")
    (link := tmp_path / "link.jsonl").symlink_to(model)
    for output in (model, link, __file__):
        with pytest.raises(levis.InputError, match="is an input"):
            falsify("optimism", instance=model, save=output, **QUICK)


def test_a_pinned_instance_is_the_only_model(tmp_path):
    instance, short = unruly(), claim(lambda run: (run.episodes, 4))  # it has two starts and two goals
    result = falsify(short, instance=instance, **QUICK)
    assert result.counterexample.experiment.instance is instance
    assert list(result.searched.families) == ["pinned"]
    assert repeated(result, tmp_path / "found.jsonl", claims=[short]).observed == 5


def test_a_level_that_a_run_lacks_is_no_mistake_but_other_errors_are():
    second = claim(lambda run: (run.errors[:, 1], 2))
    result = falsify(second, **QUICK | {"examples": 25, "max_steps": 2})
    assert result.verdict == "survived"
    assert result.searched.cut_short["too few levels for the claim"]
    deep = falsify(claim(lambda run: (run.weights[:, 20], 2)), **QUICK | {"examples": 1, "max_steps": 2})
    assert (deep.verdict, "a level that no run had" in deep.reason) == ("inconclusive", True)
    with pytest.raises(IndexError) as raised:
        falsify(claim(lambda run: (run.errors[:, 100], 2)), **QUICK)
    assert "two-state:d=3" in raised.value.__notes__[0]


def test_a_claim_that_needs_three_steps_keeps_its_counterexample():
    result = falsify(claim(lambda run: (run.t[2], 1)), algorithm="random", **QUICK)
    assert result.counterexample.steps == 3


def test_the_rate_on_fair_paths_covers_the_true_one():
    @claim
    def first_step_stays(run):
        return run.next_states[0], 0.5

    options = {"instance": "two-state:d=2,value=4,gap=0", "algorithm": "random", "max_steps": 1, "workers": 0}
    result = falsify(first_step_stays, paths="fair", examples=400, **options)
    rate = result.failure_rate
    assert (result.verdict, rate.runs, rate.allowed) == ("refuted", 180, 0.01)
    assert 0.1 < rate.low < 1 / 4 < rate.high < 0.4
    assert (
        falsify(first_step_stays, paths="fair", allowed_rate=0.3, examples=100, **options).verdict
        == "survived"
    )


@pytest.mark.parametrize("failures", [0, 3, 20])
def test_the_interval_is_exact(failures):
    found = FailureRate.of([True] * failures + [False] * (20 - failures), 0.01, 1, "")
    assert (found.low, found.high) == pytest.approx(
        stats.binomtest(failures, 20).proportion_ci(method="exact")
    )


def test_an_event_is_tried_on_fair_paths():
    result = falsify("martingale-concentration", levels=3, **QUICK)
    assert (result.verdict, result.paths, result.failure_rate.allowed) == ("survived", "fair", 0.03)


@pytest.mark.slow
def test_all_the_built_in_claims_at_once():
    result = falsify("all", **QUICK)
    assert (result.verdict, "noise-proxy" in result.never_judged) == ("survived", True)
    assert {("devi-call-bound", "printed"), ("error-sum", "repaired")} < {
        (c.claim, c.form) for c in result.closest
    }


@pytest.mark.parametrize("algorithm", list(ALGORITHMS)[1:])
@pytest.mark.slow
def test_every_learner_survives_its_claims(algorithm):
    assert falsify("all", algorithm=algorithm, **QUICK | {"examples": 3}).verdict == "survived"


def test_the_assertion():
    assert assert_survives("optimism", **QUICK).examples == 8
    with pytest.raises(AssertionError, match=re.escape("at step 1 (as stated): observed 1 > bound 0.5")):
        assert_survives(costs_are_halves, algorithm="random", **QUICK)
    with pytest.raises(AssertionError, match="no run met its premises"):
        assert_survives("noise-proxy", **QUICK)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("optimsm", {}, "levis claims"),
        ("error-sum", {"algorithm": "levis"}, "does not declare error-sum"),
        ("martingale-concentration", {"paths": "chosen"}, "only fair paths"),
        ("optimism", {"paths": "lucky"}, "chosen or fair"),
        ("optimism", {"allowed_rate": 0.1}, "for fair paths"),
        ("optimism", {"seconds": math.nan}, "seconds"),
        ("optimism", {"examples": 0}, "examples"),
        ("optimism", {"levels": 0}, "levels"),
        ("optimism", {"lam": 1}, "lam is not an option"),
        ("optimism", {"instance": "two-state", "value_bound": 2}, "at least B"),
        ("optimism", {"save": "no/such/folder.jsonl"}, "folder that exists"),
    ],
)
def test_bad_input(name, options, message):
    with pytest.raises(levis.InputError, match=message):
        falsify(name, **QUICK | options)
