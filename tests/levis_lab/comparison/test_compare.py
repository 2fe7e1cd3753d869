"""What `compare` measures and says."""

import shlex
import sys

import numpy as np
import pytest

import levis
from levis_checks import audit
from levis_lab import compare
from levis_lab.comparison.estimates import exponent, mean, proportion
from tests.support import unruly

SMALL = {"seeds": 2, "episodes": 10}
LAZY = "import levis\nclass Lazy(levis.LevisPlusPlus):\n    def should_plan(self):\n        return missing\n"


class First:
    """Subclasses nothing."""

    def __init__(self, task, parameters, generator):
        self.scale = parameters.radius_scale

    def act(self, state):
        return int(self.scale < 1)

    def observe(self, state, action, next_state):
        pass


class Stuck(First):
    def act(self, state):
        return 2  # waits for free


class Deaf(levis.LevisPlusPlus):
    claims = ()

    def observe(self, state, action, next_state):
        pass


@pytest.mark.parametrize("source", ["two-state:d=3", unruly()])
def test_each_number_is_that_of_the_single_runs_on_either_engine(source):
    fast, reference = (
        compare(source, ["levis++", "random"], ["empirical", 0], seeds=2, episodes=15, seed=5, engine=engine)
        for engine in ("fast", "reference")
    )
    assert [(each.algorithm, each.radius, each.effective_radius) for each in fast.results] == [
        ("levis++", "empirical", "empirical"),
        ("random", "empirical", None),
        ("levis++", 0, 0),
        ("random", 0, None),
    ]
    assert fast.new_runs == 6  # the random policy has no radius
    for each, twin in zip(fast.results, reference.results, strict=True):
        runs = [audit(source, 15, seed=s, algorithm=each.algorithm, radius=each.radius) for s in (5, 6)]
        regrets = [run.regret / 15 for run in runs]
        margin = 12.706205 * np.std(regrets, ddof=1) / 2**0.5
        assert each.by_seed == pytest.approx(regrets) == twin.by_seed
        assert each.interval == pytest.approx((np.mean(regrets) - margin, np.mean(regrets) + margin))
        assert each.curve[-1] == pytest.approx((15, each.regret_per_episode, *each.interval))
        assert each.told == list(runs[0].told) == twin.told
        lost = (
            None
            if each.algorithm == "random"
            else sum(bool(r.claim("confidence-containment").failure) for r in runs)
        )
        assert each.containment_failures == lost == twin.containment_failures
        assert [run.separated_at for run in each.runs] == [
            run.separated_at for run in twin.runs
        ] or lost is None
    assert fast.results[2].containment_failures or not isinstance(source, str)


def test_a_point_of_the_curve_is_a_shorter_run():
    episodes, *point = compare("mixture", "levis", "proved", seeds=2, episodes=5000).results[0].curve[13]
    shorter = compare("mixture", "levis", "proved", seeds=2, episodes=episodes).results[0]
    assert point == pytest.approx([shorter.regret_per_episode, *shorter.interval])


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_the_sum_of_gaps_has_the_mean_of_the_regret(engine):
    gaps, costs = (
        compare(unruly(), ["optimal", "random"], episodes=300, gaps=gaps, engine=engine).results
        for gaps in (True, False)
    )
    assert gaps[0].by_seed == pytest.approx([0] * 8, abs=1e-9)
    noise = mean(np.subtract(gaps[1].by_seed, costs[1].by_seed))
    assert noise.low < 0 < noise.high < gaps[1].regret_per_episode / 5


@pytest.mark.parametrize("gaps", [False, True])
def test_a_learner_that_is_stuck_is_not_ranked(gaps):
    found = compare("two-state:d=2,wait", [Stuck, "optimal", "random"], max_steps=200, gaps=gaps, **SMALL)
    assert found.results[0].by_seed == [0, 0]  # it is not credited with V*
    assert found.finding == [
        "At radius paper, Stuck is not ranked against optimal: runs of Stuck did not finish.",
        "At radius paper, Stuck is not ranked against random: runs of Stuck did not finish.",
        "The cap on steps or sweeps left 2 of the runs of Stuck at radius paper unfinished.",
    ]
    assert "2 unfinished" in found.report().table[1]
    swept = compare("two-state:d=2,wait", Stuck, max_steps=200, sweep="value=3,4", **SMALL)
    assert swept.frame.estimate.isna().all()


def test_a_learner_without_an_ellipsoid_is_shown_at_the_radius_that_it_had():
    found = compare("two-state:d=2", ["levis++", First], ["empirical", "paper", 0.5], **SMALL)
    own = [each for each in found.results if each.algorithm == "First"]
    assert [each.effective_radius for each in own] == ["paper", "paper", 0.5]
    assert own[0].by_seed == own[1].by_seed != own[2].by_seed
    assert (found.new_runs, own[0].containment_failures) == (10, None)
    assert [row[1] for row in found.report().table if row[0] == "First"] == ["paper", "0.5"]
    assert "empirical" not in set(found.frame[found.frame.series.str.startswith("First")].radius)
    assert "First (radius paper)" in found.finding[0]


def test_a_variant_with_its_own_observe_has_a_curve_and_no_verdict_on_containment():
    (entry,) = compare("two-state:d=2", Deaf, **SMALL).results
    assert (entry.curve[-1][0], entry.containment_failures) == (10, None)


def test_a_table_too_large_to_plan_on_is_compared_and_stored(tmp_path, no_report):
    table = (0.1 * np.eye(301) + 0.9 * np.eye(301, k=1))[:, None]
    table[300, 0, 300] = 1
    chain = levis.from_table(table, np.append(np.ones(300), 0)[:, None], initial_state=0, goal_state=300)
    regrets = [levis.run(chain, 2, algorithm="random", seed=seed).regret / 2 for seed in (0, 1)]
    for engine in None, "reference":
        found = compare(chain, ["random", First], seeds=2, episodes=2, engine=engine, output=tmp_path)
        assert [each.by_seed for each in found.results] == [pytest.approx(regrets)] * 2


def test_without_numba_the_reference_engine_makes_the_same_runs(monkeypatch):
    fast = compare("two-state:d=2", "levis", **SMALL)
    for module in "numba", "levis.fast":
        monkeypatch.setitem(sys.modules, module, None)
    assert compare("two-state:d=2", "levis", **SMALL).results[0].by_seed == pytest.approx(
        fast.results[0].by_seed
    )


@pytest.mark.parametrize(
    ("sweep", "singles"),
    [
        ({"d": np.array([2, 3])}, {2: ("two-state:gap=0.3,d=2", 10), 3: ("two-state:gap=0.3,d=3", 10)}),
        ("K=5, 20", {5: ("two-state:gap=0.3", 5), 20: ("two-state:gap=0.3", 20)}),
        ("wait=true", {"true": ("two-state:gap=0.3,wait", 10)}),
    ],
)
def test_a_sweep_is_the_single_comparisons_and_its_command_repeats_it(cli, here, no_report, sweep, singles):
    found = compare("two-state:gap=0.3", "random", 0.5, sweep=sweep, gaps=True, seed=3, levels=2, **SMALL)
    assert list(found.frame.x) == [each.at for each in found.results] == list(singles)
    for each, (source, episodes) in zip(found.results, singles.values(), strict=True):
        single = compare(source, "random", seeds=2, episodes=episodes, gaps=True, seed=3)
        assert each.by_seed == single.results[0].by_seed
    again = cli(*shlex.split(found.command)[1:], "--workers", 1, "--json").json
    assert [each["by_seed"] for each in again["results"]] == [each.by_seed for each in found.results]
    assert again["command"] == found.command


def test_the_hard_family_follows_k_and_its_lower_bound_is_drawn():
    found = compare("hard:d=3", ["random", "optimal"], sweep="K=25,100", gaps=True)
    same_gap = compare("two-state:d=3,gap=0.05", "random", episodes=100, gaps=True)
    assert found.results[2].by_seed == pytest.approx(same_gap.results[0].by_seed)
    assert "K = 100: The lower bound is 0.06 an episode. Over it: random. Under it: optimal." in found.finding
    (bound,) = [
        line for line in found.plot().axes[0].lines if line.get_color() == "black" and len(line.get_xdata())
    ]
    assert list(bound.get_ydata()) == pytest.approx([0.12, 0.06])


@pytest.mark.parametrize("source", ["hard:d=2,seed=1", "hard:d=2,episodes=1000", "two-state:d=2"])
def test_the_lower_bound_is_not_claimed_for_one_member_or_another_k(source):
    assert compare(source, "random", **SMALL).results[0].lower_bound is None


def test_unfinished_and_frozen_runs_are_said_to_be_so(command, no_report):
    cut = command("two-state", "--algorithm", "random", "--max-steps", 10)
    assert (cut.code, "left 2 of the runs of random" in cut.out) == (3, True)
    lost = ("--radius", "empirical", "--regularization", 2500, "--theta-bound", 0)
    assert "frozen 2 of the runs of levis++" in command("mixture", "--algorithm", "levis++", *lost).out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere.json"], "neither a file"),
        (["mixture", "--seeds", 1], "seeds = 1"),
        (["mixture", "--episodes", 0], "episodes = 0"),
        (["mixture", "--radius", "nan"], "radius_scale = nan"),
        (["mixture", "--radius", "calibrated"], "only for the studies"),
        (["mixture", "--algorithm", "sarsa"], "is not one of"),
        (["mixture", "--algorithm", "levis+", "--radius", "empirical"], "no valid meaning"),
        (["mixture", "--algorithm", "lazy.py:Lazy", "--engine", "fast"], "reference engine"),
        (["mixture", "--algorithm", "lazy.py:Lazy"], "lazy.py, line 4, in should_plan: NameError"),
        (["mixture", "--output", "lazy.py"], "lazy.py"),
        (["compare.json", "--output", "."], "written over"),
        (["mixture", "--sweep", "d"], "one variable and its values"),
        (["mixture", "--sweep", "d=2,3,states=4"], "one variable and its values"),
        (["mixture", "--sweep", "wind=1"], "no option 'wind'"),
        (["compare.json", "--sweep", "d=2"], "vary one of K"),
        (["two-state:d=2", "--sweep", "d=3"], "already sets d"),
        (["two-state", "--sweep", "d=2,x"], "must be a whole number"),
        (["two-state", "--sweep", "K=10,2.5"], "episodes = 2.5"),
    ],
)
def test_bad_input_is_named(command, here, tmp_path, words, cause):
    here({"lazy.py": LAZY})
    levis.save_instance(unruly(), "compare.json")
    done = command(*words)
    assert (done.code, cause in done.err) == (2, True), done.err
    assert not list(tmp_path.glob("*/runs/*"))


def test_intervals_against_known_values():
    assert proportion([False] * 1000).high == pytest.approx(1 - 0.025 ** (1 / 1000))
    assert mean([1, 3]).high == pytest.approx(2 + np.tan(np.pi * 0.475))
    sizes = np.array([1, 10, 100])
    fit = exponent(sizes, np.sqrt(sizes)[:, None] * np.random.default_rng(0).uniform(0.9, 1.1, (3, 30)))
    assert 0.48 < fit.low < fit.value < fit.high < 0.52
    assert exponent(sizes, [[1, -2]] * 3) is None
    worst_of_two = [[[1, 1], [0, 0]], [[2, 2], [10, 10]], [[3, 3], [100, 100]]]
    assert exponent(sizes, worst_of_two) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize("name", ["paper", "calibrated", "tight"])
def test_your_radius_is_played_even_if_it_has_the_name_of_ours(name):
    def tiny(t, regression):
        return 0.01

    tiny.__name__ = name
    (found,) = compare("two-state:d=2", "levis++", tiny, seeds=2, episodes=20, engine="reference").results
    assert (found.radius, found.containment_failures) == (f"{name} (yours)", 2)
