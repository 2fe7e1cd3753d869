"""`levis compare`, from the command line and from Python."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from distributed import LocalCluster

import levis
from levis_checks import audit
from levis_lab import compare
from tests.support import unruly

SMALL = {"seeds": 2, "episodes": 30}
LAZY = """
import levis

class Lazy(levis.LevisPlusPlus):
    def should_plan(self):
        return self.t >= {} * self.plan_time
"""


@pytest.fixture
def command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: cli("compare", "--seeds", 2, "--episodes", 30, "--workers", 1, *words)


def table_of(folder):
    return list(csv.DictReader((folder / "compare.csv").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("source", ["two-state:d=3", unruly()])
def test_each_number_is_that_of_the_single_runs(source, engine):
    found = compare(
        source, ["levis++", "random"], ["empirical", 0], seeds=3, episodes=40, seed=5, engine=engine
    )
    assert [(each.algorithm, each.radius) for each in found.results] == [
        (algorithm, radius) for radius in ("empirical", 0) for algorithm in ("levis++", "random")
    ]
    assert found.new_runs == 9  # the random policy has no radius
    for each in found.results:
        runs = [audit(source, 40, seed=s, algorithm=each.algorithm, radius=each.radius) for s in (5, 6, 7)]
        regrets = [run.regret / 40 for run in runs]
        margin = 4.302653 * np.std(regrets, ddof=1) / 3**0.5
        assert each.by_seed == pytest.approx(regrets)
        assert each.interval == pytest.approx((np.mean(regrets) - margin, np.mean(regrets) + margin))
        assert each.curve[-1] == pytest.approx((40, each.regret_per_episode, *each.interval))
        lost = sum(bool(run.claim("confidence-containment").failure) for run in runs if run.claims)
        assert each.containment_failures == (None if each.algorithm == "random" else lost)
    assert found.results[2].containment_failures or not isinstance(source, str)


def test_a_point_of_the_curve_is_a_shorter_run():
    episodes, *point = compare("mixture", "levis", "proved", seeds=2, episodes=5000).results[0].curve[13]
    shorter = compare("mixture", "levis", "proved", seeds=2, episodes=episodes).results[0]
    assert point == pytest.approx([shorter.regret_per_episode, *shorter.interval])


def test_the_command_writes_its_files_and_resumes(command, tmp_path):
    first = command("two-state:d=2", "--json").json
    assert json.loads((tmp_path / "levis-studies" / "compare.json").read_bytes()) == first
    assert (tmp_path / "levis-studies" / "compare.png").read_bytes().startswith(b"\x89PNG")
    last_points = [row for row in table_of(tmp_path / "levis-studies") if row["x"] == "30"]
    assert [float(row["estimate"]) for row in last_points] == pytest.approx(
        [each["regret_per_episode"] for each in first["results"]]
    )
    again, more = (
        command("two-state:d=2", "--json").json,
        command("two-state:d=2", "--json", "--seeds", 3).json,
    )
    assert (first["new_runs"], again["new_runs"], more["new_runs"]) == (6, 0, 3)
    assert again["results"] == first["results"]
    assert "levis++ has exactly the regret of random" in command("two-state:d=2").out


def test_a_changed_instance_file_reuses_no_run(command, tmp_path):
    def new_runs(source):
        levis.save_instance(levis.load_instance(source), tmp_path / "model.json")
        return command("model.json", "--algorithm", "random", "--json").json["new_runs"]

    sources = "two-state:d=2", "two-state:d=2", "two-state:d=2,gap=0.3", "two-state:d=2,cost=0.5,value=1.5"
    assert list(map(new_runs, sources)) == [2, 0, 2, 2]


def test_changed_code_reuses_no_run(command, tmp_path):
    def result(factor):
        (tmp_path / "lazy.py").write_text(LAZY.format(factor))
        found = command("two-state:d=2", "--algorithm", "lazy.py:Lazy", "--radius", 0, "--json").json
        return found["new_runs"], found["results"]

    first, second = result(2), result(500)
    assert (first[0], second[0], result(2)) == (2, 2, (0, first[1]))
    assert first[1] != second[1]


def test_a_changed_module_that_the_code_imports_reuses_no_run(command, tmp_path):
    (tmp_path / "uses.py").write_text(
        "def wide(t, regression):\n    import near_uses\n    return near_uses.X\n"
    )
    (tmp_path / "near_uses.py").write_text("from far_uses.numbers import X")
    (tmp_path / "far_uses").mkdir()
    words = ["two-state:d=2", "--algorithm", "levis++", "--radius", "uses.py:wide", "--json"]
    (tmp_path / "far_uses" / "numbers.py").write_text("X = 1")
    assert command(*words).json["new_runs"] == 2
    (tmp_path / "far_uses" / "numbers.py").write_text("X = 100")
    assert "restart Python" in command(*words).err
    program = [sys.executable, "-c", "from levis_lab.cli import main; main()", "compare"]
    sizes = ["--seeds=2", "--episodes=30", "--workers=1"]
    assert json.loads(subprocess.check_output([*program, *words, *sizes]))["new_runs"] == 2


def test_an_object_is_copied_for_each_run_and_never_stored(tmp_path):
    instance = levis.load_instance("mixture")
    schedule = levis.EmpiricalRadius(instance.task, levis.choose_parameters(instance, 30))
    for new_runs in 4, 2:
        found = compare(instance, "levis++", [schedule, "empirical"], output=tmp_path, **SMALL)
        assert found.new_runs == new_runs
        assert found.results[0].by_seed == pytest.approx(found.results[1].by_seed)
    assert schedule.largest == 0


def test_dask_workers_need_neither_the_instance_file_nor_the_code(command, tmp_path, monkeypatch):
    (tmp_path / "lazy.py").write_text(LAZY.format(3) + "\nprint('noise')")
    levis.save_instance(unruly(), tmp_path / "model.npz")
    words = "model.npz", "--algorithm", "lazy.py:Lazy", "--algorithm", "random", "--json"
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    with LocalCluster(host="127.0.0.1", n_workers=1, threads_per_worker=2, dashboard_address=None) as cluster:
        monkeypatch.chdir(tmp_path)
        remote = command(*words, "--scheduler", cluster.scheduler_address, "--output", "remote").json
        assert cluster.scheduler.n_tasks >= 4
    assert remote["results"] == command(*words).json["results"]


def test_two_files_may_use_one_name_and_names_stay_text(command, tmp_path):
    for file in "=a.py", "$b$^$.py":
        (tmp_path / file).write_text(LAZY.format(len(file)))
    found = command("mixture", "--algorithm", "=a.py:Lazy", "--algorithm", "$b$^$.py:Lazy", "--json").json
    assert [each["algorithm"] for each in found["results"]] == ["=a.py:Lazy", "$b$^$.py:Lazy"]
    assert table_of(tmp_path / "levis-studies")[0]["series"] == "'=a.py:Lazy"


def test_unfinished_and_frozen_runs_are_said_to_be_so(command):
    cut = command("two-state", "--algorithm", "random", "--max-steps", 20)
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
        (["mixture", "--algorithm", "sarsa"], "is not one of"),
        (["mixture", "--algorithm", "levis+", "--radius", "empirical"], "no valid meaning"),
        (["mixture", "--algorithm", "lazy.py:Lazy", "--engine", "fast"], "reference engine"),
        (["mixture", "--algorithm", "lazy.py:Lazy"], "lazy.py, line 6, in should_plan: NameError"),
        (["mixture", "--output", "lazy.py"], "lazy.py"),
        (["compare.json", "--output", "."], "written over"),
    ],
)
def test_bad_input_is_named(command, tmp_path, words, cause):
    (tmp_path / "lazy.py").write_text(LAZY.format("missing"))
    levis.save_instance(unruly(), tmp_path / "compare.json")
    done = command(*words)
    assert (done.code, cause in done.err) == (2, True), done.err
