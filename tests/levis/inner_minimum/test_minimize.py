import json
from dataclasses import replace

import cvxpy
import numpy as np
import pytest

import levis
from levis.algorithm.devi import devi
from levis.algorithm.inner_minimum import minimize, program, reuse
from levis.algorithm.inner_minimum.certificate import CutBall, certify, proves_empty
from levis.algorithm.inner_minimum.minimize import minimize_each
from levis.algorithm.inner_minimum.polytope import make_polytope, polytope_of
from levis.algorithm.inner_minimum.region import Ellipsoid, intersect
from levis.algorithm.inner_minimum.reuse import FaceReuse
from levis_checks.exact_minimum import exact_minima, problem_from_json, read_problems
from levis_checks.tolerances import MINIMUM_ERROR
from tests.support import DATA, PROBLEMS

HALF_DISC = CutBall(rows=np.array([[-1.0, 0.0]]), bounds=np.array([0.5]), lengths=np.ones(2), size=1.0)
TWO_STATE = levis.load_instance("two-state:d=3")
POLYTOPE = make_polytope(TWO_STATE.task)  # |θ₀| + |θ₁| ≤ 0.2 and θ₂ = 1


def assert_solved(given, minimizer):
    problem = problem_from_json(given)
    region = intersect(problem.polytope, problem.ellipsoid)
    assert ("optimal" if region else "empty") == given["expected"]["status"]
    if region:
        errors = np.abs(minimizer(region, problem.objectives).values - given["expected"]["values"])
        assert (errors <= MINIMUM_ERROR * np.linalg.norm(problem.objectives, axis=1)).all()


@pytest.mark.parametrize("given", PROBLEMS, ids=lambda given: given["id"])
def test_answers_computed_in_500_bits(given):
    assert_solved(given, minimize_each)
    assert_solved(given, FaceReuse())


@pytest.mark.parametrize("source", ["two-state:d=4", "mixture", "garnet:states=10"])
@pytest.mark.parametrize("radius", [0.05, 0.6, 50.0])
def test_the_program_alone_has_the_certified_minimum(source, radius):
    """The repair would mend a wrong program's answer, so here the solver's own value is compared."""
    instance, generator = levis.load_instance(source), np.random.default_rng(0)
    root, objectives = generator.normal(size=(2, len(instance.theta), len(instance.theta)))
    ellipsoid = Ellipsoid(instance.theta + 0.002, root @ root.T + np.eye(len(root)), radius)
    region = intersect(make_polytope(instance.task), ellipsoid)
    solved = [
        objective @ program.solve_program(region, objective)
        for objective in objectives / region.polytope.units
    ]
    assert solved == pytest.approx(FaceReuse()(region, objectives).values, abs=1e-6)


def test_a_solver_error_does_not_leak_the_previous_answer(monkeypatch):
    def fail(*_, **__):
        raise cvxpy.SolverError

    assert_solved(PROBLEMS[0], minimize_each)
    monkeypatch.setattr(cvxpy.Problem, "solve", fail)
    for given in PROBLEMS[:10]:
        assert_solved(given, minimize_each)


@pytest.mark.parametrize("margin", [1e-3, 1e-6, 1e-9, 1e-12])
def test_emptiness_just_short_of_touching(margin):
    center = np.array([1.2, 0.0, 1.0])  # at distance 1 from a vertex
    assert intersect(POLYTOPE, Ellipsoid(center, np.eye(3), 1 - margin)) is None
    region = intersect(POLYTOPE, Ellipsoid(center, np.eye(3), 1 + margin))
    assert minimize_each(region, np.eye(3)[:1]).values == pytest.approx([0.2 - margin], abs=1e-13)


def refuse_all_floats(monkeypatch):
    monkeypatch.setattr(minimize, "certify", lambda _, slopes, *__: (slopes[:, 0] > 1e99, slopes[:, 0]))


def test_rationals_answer_where_floats_fail(monkeypatch):
    refuse_all_floats(monkeypatch)
    for given in PROBLEMS[:12]:
        assert_solved(given, FaceReuse())


def test_an_uncertified_answer_is_an_error_that_carries_its_problem(monkeypatch):
    refuse_all_floats(monkeypatch)
    monkeypatch.setattr(minimize, "solve_in_rationals", lambda *_: None)
    with pytest.raises(levis.UncertifiedError) as error:
        minimize_each(intersect(POLYTOPE, Ellipsoid(TWO_STATE.theta, np.eye(3), 5.0)), np.eye(3)[:1])
    assert exact_minima(problem_from_json(error.value.problem)) == pytest.approx([-0.2])


def test_devi_refuses_an_epsilon_under_the_certified_error():
    region = intersect(POLYTOPE, Ellipsoid(TWO_STATE.theta, np.eye(3), 5.0))
    with pytest.raises(levis.UncertifiedError, match="under the certified error"):
        devi(10**13, TWO_STATE.task, region, lambda *given: replace(minimize_each(*given), error=1e-12))


def test_cvxpy_finds_each_face_once_for_all_objectives_sweeps_and_plans(monkeypatch):
    solved, solve, minimizer, calls = [], cvxpy.Problem.solve, FaceReuse(), []
    monkeypatch.setattr(cvxpy.Problem, "solve", lambda *a, **k: solved.append(solve(*a, **k)))
    task = levis.load_instance("garnet:states=30").task
    for radius in (50.0, 60.0):  # both cover 𝓑, a simplex with 4 vertices
        region, sweeps = intersect(polytope_of(task), Ellipsoid(np.zeros(4), np.eye(4), radius)), []
        devi(100, task, region, minimizer, sweeps.append)
        calls.append(sum(sweep.solver_calls for sweep in sweeps))
        assert len(sweeps) > 5
    assert calls == [len(solved), 0] == [4, 0]


@pytest.mark.parametrize("radius", [1e-7, 0.2, 1e9])
def test_the_two_ends_of_a_segment_give_every_minimum(radius):
    instance = levis.load_instance("garnet:states=5,d=2")
    center = np.array([0.125, 0.875])
    region = intersect(polytope_of(instance.task), Ellipsoid(center, np.diag([1.0, 3.0]), radius))
    objectives, minimizer = np.random.default_rng(0).normal(size=(8, 2)), FaceReuse()
    found = minimizer(region, objectives)
    assert found.values == pytest.approx(minimize_each(region, objectives).values, abs=1e-13)
    assert found.solver_calls <= 2 and minimizer(region, -objectives).solver_calls == 0


def test_objectives_that_share_no_faces_are_repaired_after_the_first_solves(monkeypatch):
    monkeypatch.setattr(reuse, "MOST_KNOWN", 5)
    instance = levis.load_instance("garnet:states=30,d=10")
    region = intersect(polytope_of(instance.task), Ellipsoid(instance.theta, np.eye(10), 0.3))
    objectives = np.random.default_rng(0).normal(size=(30, 10))
    found = FaceReuse()(region, objectives)
    assert found.solver_calls == 4
    assert found.values == pytest.approx(minimize_each(region, objectives).values, abs=1e-12)


@pytest.mark.parametrize(
    ("point", "multiplier", "accepted"),
    [
        ([-0.5, 0], 1, True),
        ([-0.5 + 1e-9, 0], 1, False),
        ([-1, 0], 0, False),
        ([-0.5, 0.9], 1, False),
        ([-0.5, 0], 0.9, False),
        ([np.nan, 0], 1, False),
    ],
    ids=["right", "short", "past a row", "outside the ball", "weak multiplier", "nan"],
)
def test_the_certificate(point, multiplier, accepted):
    slope = np.array([[1.0, 0.0]])
    assert (
        certify(HALF_DISC, slope, np.array([point], float), np.array([[multiplier]], float))[0][0] == accepted
    )


def test_a_negative_multiplier_proves_nothing():
    assert not certify(HALF_DISC, np.array([[-1.0, 0]]), np.array([[-0.5, 0]]), np.array([[-1.0]]))[0][0]
    assert not proves_empty(HALF_DISC._replace(bounds=np.array([2.0])), np.array([-1.0]))
    assert proves_empty(HALF_DISC._replace(bounds=np.array([-2.0])), np.array([1.0]))


def test_an_ellipsoid_with_theta_star_on_its_boundary_is_not_empty():
    """With scale 0 the first radius is √λ·‖θ*‖, and 10/3 rounds to just under the one point of 𝓑."""
    point = make_polytope(levis.Task(np.array([[[[0.0], [0.3]]], [[[0.0], [0.3]]]]), np.zeros((2, 1)), 1))
    region = intersect(point, Ellipsoid(np.zeros(1), np.eye(1), 3.333333333333333))
    assert minimize_each(region, np.eye(1)).values == pytest.approx([10 / 3])


@pytest.mark.parametrize("problem", read_problems(DATA / "nearly-parallel.jsonl"), ids=lambda p: p.id)
def test_nearly_parallel_rows(problem):
    found = minimize_each(intersect(problem.polytope, problem.ellipsoid), problem.objectives).values
    assert found == pytest.approx(
        exact_minima(problem), abs=MINIMUM_ERROR * np.linalg.norm(problem.objectives)
    )


def test_a_problem_that_the_release_saved(cli):
    """It had only an exact answer there. Now the floats give it too."""
    released = json.loads((DATA / "released" / "minima.jsonl").read_text())
    found = cli("minimize", DATA / "released" / "problems.jsonl").json
    assert found.keys() == released.keys()
    assert (found["id"], found["status"], found["equality_count"]) == ("uncertified", "optimal", 1)
    assert found["values"] == pytest.approx(released["values"], abs=1e-15)
    assert found["reference_values"] == pytest.approx(released["values"], abs=MINIMUM_ERROR)
