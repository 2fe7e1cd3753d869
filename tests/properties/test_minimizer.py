"""The float minimizers against exact rational answers."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from levis.confidence.program import minimize_each
from levis.confidence.region import Ellipsoid, intersect
from levis.confidence.reuse import FaceReuse
from levis.formats.problems import problem_from_json
from levis.tolerances import ROUNDOFF
from levis_checks.conformance.strategies import inputs
from levis_checks.oracle.bracket import exact_minima
from levis_checks.tolerances import MINIMUM_ERROR


def assert_same(found, expected, objectives, error=MINIMUM_ERROR):
    assert (np.abs(found - expected) <= error * np.linalg.norm(objectives, axis=1)).all()


@settings(max_examples=3 * settings().max_examples)
@given(inputs("minimum"))
def test_both_minimizers_give_the_exact_answer(given):
    problem = problem_from_json(given)
    exact, region = exact_minima(problem), intersect(problem.polytope, problem.ellipsoid)
    assert (region is None) == (exact is None)
    for minimize in (minimize_each, FaceReuse()) if region else ():
        assert_same(minimize(region, problem.objectives).values, exact, problem.objectives)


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
