"""The float minimizers against exact rational answers."""

import numpy as np
import pytest
from flint import fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from levis import Task
from levis.algorithm.inner_minimum import sliver
from levis.algorithm.inner_minimum.minimize import minimize_each
from levis.algorithm.inner_minimum.polytope import make_polytope
from levis.algorithm.inner_minimum.rational import RationalProblem, exact
from levis.algorithm.inner_minimum.rational_solver import solve_exactly
from levis.algorithm.inner_minimum.region import Ellipsoid, intersect
from levis.algorithm.inner_minimum.reuse import FaceReuse
from levis.runs.environment import ModelEnvironment, generators
from levis.runs.loop import simulate
from levis.tolerances import ROUNDOFF
from levis_checks.conformance.strategies import experiments, inputs
from levis_checks.exact_minimum import exact_minima, problem_from_json
from levis_checks.tolerances import MINIMUM_ERROR

SAMPLED = 2 if settings().max_examples < 100 else None  # the thorough profile solves them all


def assert_same(found, expected, objectives, error=MINIMUM_ERROR):
    assert (np.abs(found - expected) <= error * np.linalg.norm(objectives, axis=1)).all()


@settings(max_examples=3 * settings().max_examples)
@given(inputs("minimum"))
def test_both_minimizers_give_the_exact_answer(given):
    problem = problem_from_json(given)
    expected, region = exact_minima(problem), intersect(problem.polytope, problem.ellipsoid)
    assert (region is None) == (expected is None)
    for minimize in (minimize_each, FaceReuse()) if region else ():
        assert_same(minimize(region, problem.objectives).values, expected, problem.objectives)


@st.composite
def exact_features(draw):
    """Features whose floats are exact, and a θ of 𝓑. Slopes and angles go down to 2⁻³⁰, in any basis."""
    free, actions = draw(st.integers(1, 3)), draw(st.integers(1, 4))
    entries = arrays(float, free, elements=st.integers(-2, 2), fill=st.nothing())
    x, features = draw(entries) / 4, np.zeros((2, actions + 1, 2, free + 2))

    def chance(height):
        """Its probability is a multiple of `height` at θ = (x, 1, 1)."""
        normal = draw(entries) + draw(st.sampled_from([0, 2.0**-20])) * draw(entries)
        return np.append(normal, [height - normal @ x, 0]) * 2.0 ** -draw(st.sampled_from([3, 16, 9, 24]))

    features[:, :, 1, -1], features[1, -1, 1, -2:] = 1, [1, 0]
    for row in features[0]:
        row[0] = chance(draw(st.sampled_from([0, 1])))
        row[0, -2:] += draw(st.sampled_from([0, 1])) * np.array([1, -1])  # which is 0 on the equalities
        row[1] += draw(st.sampled_from([0, 0, 0, 1])) * chance(0) * (free > 1) - row[0]
    basis = np.eye(free + 2) + np.triu(
        draw(arrays(float, (free + 2, free + 2), elements=st.integers(-1, 1))), 1
    )
    return features @ basis, np.linalg.solve(basis, np.append(x, [1, 1]))


def minimum_over_every_row(features, ellipsoid, objective):
    """(4.1) word for word, in rationals. It shares nothing with `polytope`."""
    staying, leaving, signs = features[1, :, 1], features[1, :, 0], -features.reshape(-1, len(objective))
    ones = np.pad(
        [*features.sum(axis=2).reshape(-1, len(objective)), *staying], [(0, 0), (0, 1)], constant_values=1
    )
    echelon, rank = exact(np.vstack([ones, np.pad(leaving, [(0, 0), (0, 1)])])).rref()
    every = echelon.tolist()[:rank] + exact(np.pad(signs, [(0, 0), (0, 1)])).tolist()
    rows, bounds = fmpq_mat([row[:-1] for row in every]), fmpq_mat([row[-1:] for row in every])
    radius = exact(np.array([ellipsoid.radius]))[0, 0]
    problem = RationalProblem(rows, bounds, rank, exact(ellipsoid.gram), exact(ellipsoid.center), radius)
    return float(solve_exactly(problem, list(range(len(signs))), objective).upper)


def assert_minima_are_those_of_every_row(features, theta, radius, seed):
    random, task = np.random.default_rng(seed), Task(features, np.zeros(features.shape[:2]), 1)
    objectives = random.normal(size=(3, len(theta)))
    ellipsoid = Ellipsoid(theta + random.uniform(-0.05, 0.05, len(theta)), np.eye(len(theta)), radius)
    objectives *= np.abs(task.vectors).max(axis=0)  # as in a φ_V, each entry has the size of its feature
    found = FaceReuse()(intersect(make_polytope(task), ellipsoid), objectives).values
    assert_same(found, [minimum_over_every_row(features, ellipsoid, each) for each in objectives], objectives)


@settings(max_examples=3 * settings().max_examples)
@given(exact_features(), st.sampled_from([3.0, 0.2]), st.integers(0, 2**32))
def test_the_polytope_of_exact_features_is_that_of_every_row(model, radius, seed):
    assert_minima_are_those_of_every_row(*model, radius, seed)


@pytest.mark.parametrize(
    "rows",
    [
        # Between two facets at an angle of 2⁻²¹ the multipliers are 10⁷, and floats alone are off by 4e-10.
        [
            [0, 2**-24, 0, 1, -1],
            [0.25, 2**-24, 0.25 + 2**-23, -1, 2],
            [1 / 8, 0, 1 / 8, 0, 0],
            [-1 / 8, 0, -1 / 8, 0, 1],
        ],
        # The two row sums differ by 2⁻⁴⁶, and that fixes the second coordinate.
        [[1, 0, 0, 0, 0.5], [0, 0, 0, 0, 0.5], [0, 1, 0, 0, 0.5], [1, 2**-46 - 1, 0, 0, 0.5]],
    ],
)
@pytest.mark.parametrize("try_floats", [False, True])
def test_the_last_bits_of_exact_features_count(rows, try_floats, monkeypatch):
    if try_floats:  # as for a 𝓑 that is not known to be a sliver, where the certificate must refuse them
        monkeypatch.setattr(sliver, "is_thin", lambda *_: False)
    features = np.zeros((2, 3, 2, 5))
    features[:, :, 1, -1], features[1, -1, 1, -2:] = 1, [1, 0]
    features[0, ::2] = np.reshape(rows, (2, 2, 5))
    assert_minima_are_those_of_every_row(features, np.array([0.0, 0, 0, 1, 1]), 3.0, 0)


@given(inputs("minimum"), st.lists(st.sampled_from([1.0, 1.3, 5.0, 100.0]), min_size=2, max_size=4))
def test_remembered_faces_change_no_answer(given, stretches):
    problem, reuse = problem_from_json(given), FaceReuse()
    for turn, stretch in enumerate(stretches):
        ellipsoid = Ellipsoid(
            problem.ellipsoid.center, problem.ellipsoid.gram, 4.1 * stretch * given["radius"]
        )
        region, objectives = intersect(problem.polytope, ellipsoid), np.roll(problem.objectives, turn, axis=0)
        # On an unbounded 𝓑, a point a million away has a last digit of 1e-10.
        error = max(MINIMUM_ERROR, ROUNDOFF * ellipsoid.radius)
        assert_same(
            reuse(region, objectives).values, minimize_each(region, objectives).values, objectives, error
        )


@given(experiments(tight=None), st.integers(1, 40), st.integers(0, 2**32))
def test_face_reuse_is_the_definition_on_whole_runs(experiment, steps, seed):
    """Reuse drives the run, with all its memory. Some objectives of every sweep are solved by cvxpy too."""
    reuse, sampler = FaceReuse(), np.random.default_rng(seed)

    def both(region, objectives):
        minima, some = reuse(region, objectives), sampler.permutation(len(objectives))[:SAMPLED]
        assert_same(minima.values[some], minimize_each(region, objectives[some]).values, objectives[some])
        return minima

    instance, (for_environment, for_agent) = experiment.instance, generators(seed)
    agent = experiment.make_learner(for_agent, minimizer=both)
    simulate(instance, agent, ModelEnvironment(instance, for_environment), steps, max_steps=steps)
