"""𝓑 by its facets: they leave out nothing, however 𝓑 is shaped and whatever is proposed."""

import numpy as np
import pytest
from scipy.optimize import linprog

import levis
import levis.fast
from levis.algorithm.inner_minimum import equalities, hull, polytope
from levis.algorithm.inner_minimum.polytope import make_polytope, polytope_of
from levis.algorithm.inner_minimum.region import Ellipsoid, intersect, uncertified
from levis.algorithm.inner_minimum.reuse import FaceReuse
from levis_checks.exact_minimum import exact_minima, problem_from_json


def cut_by(normals):
    """A task whose 𝓑 is {(x, 1) : n·x ≤ 1 for each n}, or n·x ≤ 0 where a normal ends in 0 and not 1."""
    features = np.zeros((2, len(normals), 2, normals.shape[1]))
    features[0, :, 0] = np.column_stack([-normals[:, :-1], normals[:, -1]]) / 10
    features[:, :, 1, -1] = 1.0
    features[0, :, 1] -= features[0, :, 0]
    return levis.Task(features, np.zeros(features.shape[:2]), 1)


def cloud(dimension, count=120):
    return np.column_stack([np.random.default_rng(0).normal(size=(count, dimension)), np.ones(count)])


THROUGH_ZERO = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [-1, -1, 0, 0]])  # x₀ = x₁ = 0, with no opposite pair
SHAPES = {
    "segment": cut_by(cloud(1)),
    "polygon": cut_by(cloud(2)),
    "by qhull": cut_by(cloud(4)),
    "above qhull": cut_by(cloud(7)),
    "flat": cut_by(np.vstack([cloud(3), THROUGH_ZERO])),
    "point": cut_by(np.vstack([cloud(2), THROUGH_ZERO[:, [0, 1, 3]]])),
    "unbounded": cut_by(cloud(3) * [1, 1, 0, 1]),
    "repeated vertices": cut_by(np.round(cloud(3))),
    "garnet": levis.load_instance("garnet:states=10").task,
    "mixture": levis.load_instance("mixture:states=6").task,
}


def least(objective, equalities, inequalities):
    sides = inequalities[:, :-1], inequalities[:, -1], equalities[:, :-1], equalities[:, -1]
    return linprog(objective, *sides, bounds=(-100, 100)).fun


@pytest.mark.parametrize("shape", SHAPES)
def test_the_facets_give_the_minima_of_all_the_rows(shape):
    task = SHAPES[shape]
    made, generator = make_polytope(task), np.random.default_rng(1)
    every = np.column_stack([-task.vectors, np.zeros(len(task.vectors))])
    assert len(made.facets) < len(made.inequalities)
    objectives = generator.normal(size=(4, task.dimension)) * task.vectors.any(axis=0)
    region = intersect(made, Ellipsoid(np.zeros(task.dimension), np.eye(task.dimension), 1e6))
    expected = [least(objective, made.equalities, every) for objective in objectives]
    assert FaceReuse()(region, objectives).values == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("dimension", [2, 4, 7])
def test_no_kept_row_is_redundant(dimension):
    made = make_polytope(cut_by(cloud(dimension, 45)))
    kept = made.inequalities[made.facets]
    for index, row in enumerate(kept):
        assert -least(-row[:-1], made.equalities, np.delete(kept, index, axis=0)) > row[-1] + 1e-7


def with_a_small_slope(slope, kind):
    """θ = (x, 1, 1) with |x| ≤ ½. The last action adds x ≥ 0, or x = 0 by its row sum or by the goal's."""
    features = np.zeros((2, 3, 2, 3))
    features[0] = [[1, 0.5, 0], [-1, 0.5, 0]], [[-1, 0, 0.5], [1, 0, 0.5]], [[0, 0, 0.5], [0, 0, 0.5]]
    features[1, :, 1, 2] = 1
    if kind == "inequality":
        features[0, 2] = [slope, 1, -1], [-slope, 0, 1]
    elif kind == "row sum":
        features[0, 2, 0, 0] = slope
    else:
        features[1, 2] += [slope, 0, 0], [-slope, 0, 0]
    return features


@pytest.mark.parametrize("slope", [2.0**-15, 1e-5, 1e-7, 2.0**-34, 1e-12, 2.0**-48])
@pytest.mark.parametrize(("kind", "most"), [("inequality", 0.5), ("row sum", 0), ("goal", 0)])
def test_an_exact_constraint_with_a_small_slope_binds(slope, kind, most):
    features, objectives = with_a_small_slope(slope, kind), np.array([[1.0, 0, 0], [-1, 0, 0]])
    costs, theta = [[1, 1, 1], [0, 0, 0]], [most / 2, 1, 1]
    instance = levis.Instance(features=features, theta=theta, costs=costs, initial_state=0, goal_state=1)
    region = intersect(make_polytope(instance.task), Ellipsoid(np.zeros(3), np.eye(3), 9.0))
    assert FaceReuse()(region, objectives).values == pytest.approx([0, -most], abs=1e-12)
    given = {"features": features.tolist(), "goal_state": 1, "objectives": objectives.tolist()}
    given |= {"gram": np.eye(3).tolist(), "center": [0, 0, 0], "radius": 9}
    assert exact_minima(problem_from_json(given)) == pytest.approx([0, -most], abs=1e-12)


def test_a_probability_that_is_negative_by_roundoff_does_not_cut_off_theta_star():
    kernels = [
        [[[0.9, 0.1, 1 - 0.9 - 0.1]], [[0, 0, 1]], [[0, 0, 1]]],
        [[[0, 1, 0]], [[0, 0.5, 0.5]], [[0, 0, 1]]],
    ]
    instance = levis.from_kernels(kernels, [0.5, 0.5], [[1], [1], [0]], initial_state=0, goal_state=2)
    assert intersect(make_polytope(instance.task), Ellipsoid(instance.theta, np.eye(2), 1e-3))


@pytest.mark.parametrize("slope", [1e-7, 1e-10, 1e-12])
@pytest.mark.parametrize("kind", ["inequality", "row sum", "goal"])
def test_a_small_slope_binds_beside_roundoff_and_keeps_theta_star(slope, kind):
    """In this basis no float is exact. Roundoff of 1e-16 moves the constraint by that over its slope."""
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    features, theta, costs = with_a_small_slope(slope, kind) @ basis, [0, 1, 1] @ basis, [[1] * 3, [0] * 3]
    task = levis.Instance(features=features, theta=theta, costs=costs, initial_state=0, goal_state=1).task
    region = intersect(make_polytope(task), Ellipsoid(np.zeros(3), np.eye(3), 9.0))
    assert -1e-14 / slope <= FaceReuse()(region, basis[:1]).values[0] <= 1e-12
    assert intersect(make_polytope(task), Ellipsoid(theta, np.eye(3), 1e-11))
    assert_saved_whole(make_polytope(task))


def assert_saved_whole(made):
    """The problem that is saved for `levis minimize` has the run's own 𝓑."""
    identity = np.eye(made.task.dimension)
    read = problem_from_json(uncertified("", made, Ellipsoid(identity[0], identity, 1.0)).problem).polytope
    for field in "equalities", "inequalities", "needs_rationals":
        assert np.array_equal(getattr(read, field), getattr(made, field))


@pytest.mark.parametrize("source", ["two-state:d=3", "mixture", "gridworld:size=2", "garnet:states=5"])
def test_a_saved_problem_has_the_polytope_of_its_run(source):
    assert_saved_whole(polytope_of(levis.load_instance(source).task))


@pytest.mark.parametrize("defect", [-1e-16, 1e308])
def test_a_defect_out_of_range_is_refused(defect):
    made = polytope_of(levis.load_instance("two-state:d=2").task)
    problem = uncertified("", made, Ellipsoid(np.zeros(2), np.eye(2), 1.0)).problem
    with pytest.raises(levis.InputError, match=r"defect = .* must be from 0 to"):
        problem_from_json(problem | {"defect": defect})


def mixture_of(rows, weights, **options):
    """Kernels that differ in the row of state 0 alone. Every other state leads to the goal."""
    kernels = np.tile(np.eye(3)[2], (2, 3, 1, 1))
    kernels[:, 0, 0], given = rows, {"costs": [[1], [1], [0]], "initial_state": 0, "goal_state": 2}
    return levis.Instance(features=np.moveaxis(kernels, 0, -1), theta=weights, **given, **options)


def one_state(stays, sums, theta):
    """Each action's features of staying, and what its row sum adds to the last coordinate."""
    features = np.zeros((2, len(stays), 2, len(theta)))
    features[:, :, 1, -1], features[0, :, 0] = 1, stays
    features[0, :, 1] = features[0, :, 1] - stays + np.array(sums)
    given = {"costs": [[1] * len(stays), [0] * len(stays)], "initial_state": 0, "goal_state": 1}
    return levis.Instance(features=features, theta=theta, exact=True, **given)


def range_of(instance, axis):
    identity = np.eye(len(instance.theta))
    assert_saved_whole(made := make_polytope(instance.task))
    region = intersect(made, Ellipsoid(np.array(instance.theta), identity, 9.0))
    return (FaceReuse()(region, np.outer([1, -1], identity[axis])).values * [1, -1]).tolist()


@pytest.mark.parametrize("decimals", [6, 9, 12])
@pytest.mark.parametrize("weight", [0, 1e-7, 1e-4, 0.04])
def test_the_rounding_of_a_kernel_with_little_weight_does_not_give_theta_star_away(decimals, weight):
    instance = mixture_of([[0.8, 0.1, 0.1], [round(1 / 3, decimals)] * 3], [1 - weight, weight])
    assert range_of(instance, 1) == pytest.approx([-3 / 7, 12 / 7], 1e-5)


def test_rounding_that_cancels_is_removed_and_reported_unless_it_is_called_exact(tmp_path):
    rows = [0.333333] * 3, [0.166667, 0.166667, 0.666667]
    assert mixture_of(rows, [0.5, 0.5]).rounding == pytest.approx(1e-6)
    for exact, expected in (None, [-1, 2]), (True, [0.5, 0.5]):
        levis.save_instance(instance := mixture_of(rows, [0.5, 0.5], exact=exact), tmp_path / "saved.json")
        for each in instance, levis.load_instance(tmp_path / "saved.json"):
            assert range_of(each, 1) == pytest.approx(expected, 1e-5)


def test_a_leak_that_no_rounding_explains_is_a_constraint():
    instance = mixture_of([[0.5, 0.25, 0.25], [0.25, 0.25, 0.5 - 2**-16]], [1, 0])
    assert (instance.rounding, range_of(instance, 1)) == (0, [0, 0])


@pytest.mark.parametrize(("slope", "x", "y"), [(1e-3, 0.7, 0.2), (1e-4, 0.3, 0.6), (1e-3, 0.3, 0.6)])
def test_roundoff_does_not_empty_a_polytope_that_is_a_point(slope, x, y):
    stays, sums = [[1, 1, -x - y], [1, -1, y - x], [0, 0, 0.5]], [[0] * 3, [0] * 3, [slope, 0, -slope * x]]
    assert range_of(one_state(stays, sums, [x, y, 1]), 1) == pytest.approx([y, y], abs=1e-10)


@pytest.mark.parametrize("x", [0.1, 0.3, 0.7])
def test_roundoff_does_not_move_the_tip_of_a_sliver_past_theta_star(x):
    stays = [[0.1, 1, -0.1 * x - 0.2], [-0.1 + 1e-10, -1, (0.1 - 1e-10) * x + 0.2], [-0.1, 0, 0.5]]
    assert x - 1e-3 < range_of(one_state(stays, 0, [x, 0.2, 1]), 0)[0] <= x


def test_a_shallow_equality_hides_no_inequality():
    stays, sums = [[0, 1, 0.5], [1, 1e-3, 0], [0, 0, 0.5]], [[0] * 3, [0] * 3, [1e-12, 0, 0]]
    assert range_of(one_state(stays, sums, [0, 0, 1]), 1) == pytest.approx([0, 0.5], abs=1e-12)


def test_a_polytope_that_is_merely_flat_or_small_stays_in_floats():
    flat = make_polytope(cut_by(10 * np.vstack([THROUGH_ZERO, [[0, 0, 1, 1], [0, 0, -1, 1]]]) / 8))
    small = make_polytope(levis.load_instance("two-state:value=16384,gap=0.5").task)
    assert (flat.basis.ncols(), flat.needs_rationals, small.needs_rationals) == (1, False, False)


@pytest.mark.parametrize("slope", [2.0**-48, 1e-14])
def test_both_engines_plan_over_a_sliver_in_rationals(slope):
    """With θ = (x, y, 1), 0 ≤ y ≤ slope·x. Floats would let x be −½, where the first action is sure."""
    features = np.zeros((2, 3, 2, 3))
    features[0, :, 0] = [1, 0, 0.5], [slope, -1, 0], [0, 1, 0]
    features[0, :, 1], features[1, :, 1, 2] = [0, 0, 1] - features[0, :, 0], 1
    costs = [[0.25, 1, 1], [0, 0, 0]]
    instance = levis.Instance(features=features, theta=[0, 0, 1], costs=costs, initial_state=0, goal_state=1)
    experiment, events = levis.Experiment.of(instance, 5), ([], [])
    levis.run(instance, 5, listener=events[0].append)
    levis.fast.run(experiment, 5, listener=events[1].append)
    for each in events:
        plan = [event for event in each if isinstance(event, levis.Plan)][-1]
        assert plan.t >= 4 and plan.q_values[0, 0] > 0.25 + 0.5 * 0.25 * (1 - 1 / plan.t) - 1e-12


def test_a_sliver_that_is_too_large_for_rationals_is_refused_unless_it_is_called_rounded():
    normals = 10 / 8 * np.array([[0, -1, 0], [-(2.0**-30), 1, 0], [1, 0, 1]])
    features = np.pad(cut_by(normals).features, [(0, 0)] * 3 + [(62, 0)])
    given = {"features": features, "theta": np.eye(65)[-1], "costs": [[1] * 3, [0] * 3], "goal_state": 1}
    with pytest.raises(levis.InputError, match=r"a sliver.*exact=False.*65 is over the limit of 64"):
        levis.run(levis.Instance(**given, initial_state=0), 2)
    assert levis.run(levis.Instance(**given, initial_state=0, exact=False), 2).finished


def test_float32_row_sums_that_conflict_are_read_as_rounded():
    """They are short binary fractions, as exact features are, but no θ makes every row sum to 1."""
    made = make_polytope(
        levis.Task(SHAPES["mixture"].features.astype("f4").astype(float), SHAPES["mixture"].costs, 5)
    )
    assert (made.is_rounded, len(made.equalities)) == (True, 1)


def test_a_wrong_proposal_of_facets_drops_none(monkeypatch):
    def without_the_first(rows):
        kept, weights = hull.propose_facets(rows)
        return kept[1:], weights[:, 1:]

    right = make_polytope(SHAPES["by qhull"]).facets
    monkeypatch.setattr(polytope, "propose_facets", without_the_first)
    assert set(right) < set(make_polytope(SHAPES["by qhull"]).facets)


def test_an_equality_that_is_not_proposed_still_binds(monkeypatch):
    features = np.array([[[[0.0, 0.0], [0.1, 0.0]]], [[[0.0, 0.0], [0.0, 0.1]]]])  # θ = (10, 10)
    monkeypatch.setattr(equalities, "propose_equalities", lambda *given: hull.propose_equalities(*given)[:1])
    made = make_polytope(levis.Task(features, np.zeros((2, 1)), 1))
    region = intersect(made, Ellipsoid(np.zeros(2), np.eye(2), 100.0))
    assert FaceReuse()(region, np.vstack([np.eye(2), -np.eye(2)])).values == pytest.approx([10, 10, -10, -10])


@pytest.mark.parametrize(("states", "d"), [(10_000, 4), (20_000, 3)])
@pytest.mark.slow
def test_the_roundoff_of_many_rows_adds_no_facet(states, d):
    task = levis.load_instance(f"garnet:states={states},d={d}").task
    assert len(make_polytope(task).facets) == d


def test_a_large_model_has_few_facets_which_are_found_once_and_from_its_transitions():
    instance = levis.load_instance("garnet:states=1000")
    for seed in range(2):
        before = polytope_of.cache_info().misses
        levis.run(instance, 1, max_steps=1, seed=seed)
        assert polytope_of.cache_info().misses - before == 1 - seed
    assert len(polytope_of(instance.task).facets) == 4  # the simplex of the weights
    assert "features" not in vars(instance.task)


def test_nearly_dependent_equalities_leave_an_orthonormal_basis():
    """Two rows at an angle of 2⁻⁶⁰, whose span floats alone would get wrong."""
    step = 2.0**-30
    rows = np.array([[1, 1 + step, 1, 1, 1], [1 + step, 1 + 2 * step, 1 + step, 1 + step, 1]])
    directions = equalities.Equalities(rows, 0.0).directions
    assert directions.T @ directions == pytest.approx(np.eye(2), abs=1e-14)
