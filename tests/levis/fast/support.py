"""The engine's parts in the conformance kit's interface, and comparisons with the reference."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from levis.algorithm.episodes import tie_width
from levis.algorithm.events import Step, ignore
from levis.algorithm.inner_minimum.polytope import polytope_of
from levis.algorithm.inner_minimum.region import Ellipsoid
from levis.algorithm.parameters import Parameters
from levis.fast import play, run
from levis.fast.engine import Engine
from levis.fast.kernel import home, regression
from levis.fast.kernel.learner import BY_TIME, HOME, PLAN_DUE, Rules, act, adopt, learn, start_learner
from levis.fast.kernel.matrices import symmetric
from levis.fast.kernel.minimum import minimize, start_answers
from levis.fast.kernel.model import make_model
from levis.fast.planner import CompiledPlanner
from levis.fast.ports import paper_radii
from levis.models.instance import Task
from levis.runs.experiment import Experiment
from levis.runs.regret import RegretAccount
from levis.runs.trace import TraceWriter
from levis_checks import Auditor, verify
from levis_checks.lemmas import confidence_containment, martingale_concentration
from levis_checks.monitor.compiled_grams import CompiledNorms
from levis_checks.monitor.facts import truth_of
from levis_checks.monitor.monitor import Monitor

ANY_PARAMETERS = Parameters(
    value_bound=1.0, regularization=1.0, failure_probability=0.01, levels=1, theta_bound=1, feature_bound=1
)


def radius_part(*, t, dimension, **given):
    return paper_radii(np.array([float(t)]), dimension, replace(ANY_PARAMETERS, **given))[0]


def factored(grams):
    fitted = regression.start_regression(*grams.shape[:2], 1.0)
    fitted.grams[:] = np.tril(grams)
    assert all(regression.refactor(fitted, level) for level in range(len(grams)))
    return fitted


def home_part(*, t, features, estimates, grams, planned_grams, radius):
    current, weighting = factored(grams), home.start_weighting(len(grams))
    current.estimates[:] = estimates
    for level in range(len(grams)):
        regression.measure(current, level, features)
    norms = np.array(list(map(home.inverse_norm, factored(planned_grams).inverses, features)))
    home.home(weighting, t, current, norms, float(radius))
    return weighting.squared_weights


def regression_part(*, regularization, features, targets, weights):
    fitted = regression.start_regression(*features.shape[1:], float(regularization))
    for step, level in np.ndindex(targets.shape):
        regression.measure(fitted, level, features[step])
        regression.update(fitted, level, features[step], targets[step, level], weights[step, level])
        if fitted.growths[level] >= 2:
            regression.refactor(fitted, level)
    return fitted.estimates


def learner_and_planner(task, parameters=ANY_PARAMETERS):
    model = make_model(task.perturbed(parameters.perturbation))
    rules = Rules(HOME, BY_TIME, parameters.levels, parameters.levels)
    learner = start_learner(model, parameters, rules, np.empty(0), tie_width(task.costs))
    adopt(learner, np.outer(np.arange(len(task.costs)) != task.goal_state, np.ones(task.costs.shape[1])))
    return learner, CompiledPlanner(model, polytope_of(task))


def minimum_part(*, features, goal_state, objectives, center, gram, radius):
    planner = learner_and_planner(Task(features, np.zeros(features.shape[:2]), goal_state))[1]
    frame = planner.frame(Ellipsoid(center, gram, float(radius)))
    if frame is None:
        return None
    answers = start_answers(*objectives.shape, len(frame.ball.lengths))
    objectives = objectives / planner.polytope.units
    assert minimize(answers, frame, objectives, np.inf), "the engine's own method found no certificate"
    return answers.values


def devi_part(*, t, features, costs, goal_state, center, gram, radius):
    planner = learner_and_planner(Task(features, costs, goal_state))[1]
    return planner.plan(t, Ellipsoid(center, gram, float(radius)))


class KernelAgent:
    def __init__(self, task, parameters):
        self.learner, self.planner = learner_and_planner(task, parameters)
        self.task, self.parameters, self.generator = task, parameters, np.random.default_rng(0)

    def act(self, state):
        return act(self.learner.policy, state, self.generator.random())

    def observe(self, state, action, next_state):
        learner, fitted = self.learner, self.learner.regression
        learner.clock["t"] += 1
        row = paper_radii(learner.clock["t"].astype(float), self.task.dimension, self.parameters)
        status = learn(
            self.planner.model, learner, state * self.task.costs.shape[1] + action, next_state, row
        )
        report = {"weights": learner.weighting.squared_weights.copy(), "estimates": fitted.estimates.copy()}
        if status == PLAN_DUE:
            ellipsoid = Ellipsoid(fitted.estimates[0], symmetric(fitted.grams[0]), row[0])
            report |= {"radius": row[0], "q": self.planner.plan(int(learner.clock[0]["t"]), ellipsoid)}
            adopt(learner, report["q"])
        return report


PARTS = {
    "radius": radius_part,
    "home": home_part,
    "regression": regression_part,
    "minimum": minimum_part,
    "devi": devi_part,
    "run": KernelAgent,
}


def request(source="two-state", episodes=100, radius="tight", algorithm="levis++", max_steps=None, **given):
    return Experiment.of(source, episodes, radius=radius, algorithm=algorithm, max_steps=max_steps, **given)


def engine_for(experiment, on_steps=None, on_planning=ignore):
    return Engine(experiment, RegretAccount(experiment.instance), ignore, False, on_steps, on_planning)


def advance_to(engine, steps):
    while engine.steps < steps:
        engine.advance(lambda: None)
    return engine


def acting_on(preferences):
    """Breaks the engine's learner: it learns and plans as ever, but acts greedily on `preferences`."""

    def adopt_and_disobey(learner, q_values):
        adopt(learner, q_values)
        learner.policy.tied[:] = np.argsort(preferences, axis=1, kind="stable")
        learner.policy.tie_counts[:] = (preferences == preferences.min(axis=1, keepdims=True)).sum(axis=1)

    return patch("levis.fast.learner.adopt", adopt_and_disobey)


def assert_same_outcome(found, expected):
    """The engines add up costs in blocks of different lengths."""
    assert replace(found, cost=0, regret=0) == replace(expected, cost=0, regret=0)
    assert (found.cost, found.regret) == pytest.approx((expected.cost, expected.regret), rel=1e-12, abs=1e-9)


def path_of(events):
    """Each step's transition, and each sweep's and plan's time."""
    return [(e.state, e.action, e.next_state) if isinstance(e, Step) else (type(e), e.t) for e in events]


def assert_trace_conforms(path, experiment, steps, seed=0):
    with TraceWriter(path, experiment) as writer:
        result = run(experiment, steps, seed=seed, max_steps=steps, listener=writer)
    verification = verify(path)
    assert (verification.verdict, verification.steps) == ("conforms", steps), verification.divergence
    assert [claim for claim in verification.claims if claim.verdict == "violated"] == []
    return result


def assert_same_claims(found, expected):
    assert [(c.id, c.verdict, c.checks) for c in found] == [(c.id, c.verdict, c.checks) for c in expected]
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.forms == pytest.approx(theirs.forms, rel=1e-6, abs=1e-9), ours.id
        assert (ours.failure is None) == (theirs.failure is None)
        if ours.failure:
            sides = {"observed": ours.failure.observed, "bound": ours.failure.bound}
            assert ours.failure == replace(theirs.failure, **sides, command=ours.failure.command)
            assert sides == pytest.approx({side: getattr(theirs.failure, side) for side in sides})


def assert_events_are_those_of_the_lemmas(experiment):
    events = confidence_containment.CLAIM, martingale_concentration.CLAIM
    monitor = Monitor(truth_of(experiment), events, norms=CompiledNorms())
    result = play(experiment, on_steps=monitor.take_steps, on_planning=monitor)
    for name, expected in zip(("containment", "martingale"), monitor.results(), strict=True):
        assert getattr(result, f"{name}_failed_at") == (expected.failure and expected.failure.t)
        assert getattr(result, f"{name}_tightness") == pytest.approx(expected.tightness, rel=1e-7, abs=1e-12)
    return result


def assert_blocks_are_judged_as_events_are(experiment, steps, seed=0):
    """One run of the engine, before an auditor of its events and one of its blocks."""
    by_events, by_blocks = Auditor(experiment), Auditor(experiment, norms=CompiledNorms())
    experiment = replace(experiment, episodes=steps, seed=seed, max_steps=steps)
    play(experiment, by_events, on_steps=by_blocks.take_steps, on_planning=by_blocks)
    assert_same_claims(by_blocks.results(), by_events.results())
