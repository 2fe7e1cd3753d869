import csv
import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import levis
from levis_checks import audit
from levis_lab.studies import lab, store
from levis_lab.studies.estimates import Estimate, exponent, mean, proportion
from levis_lab.studies.jobs import Job, spawned_seeds
from levis_lab.studies.models import slowed
from levis_lab.studies.performing import perform
from levis_lab.studies.running import STUDIES, describe
from levis_lab.studies.store import software
from tests.support import DATA, ROOT, unruly

SMALL = Job(instance="two-state:d=2", episodes=50, radius=1e-4, checkpoints=(50,))
RELEASED = DATA / "released" / "studies"


def coverage(cli, folder, *options):
    done = cli("study", "coverage", "--output", folder, "--json", *options)
    assert done.code == 0, done.err
    return (folder / "coverage-quick.csv").read_bytes(), done.json["new_runs"]


@pytest.mark.parametrize("name", STUDIES)
def test_the_quick_preset_writes_a_table_a_plot_and_a_finding(cli, tmp_path, name):
    done = cli("study", name, "--output", tmp_path, "--workers", 1)
    assert done.code == 0
    rows = list(csv.DictReader((tmp_path / f"{name}-quick.csv").read_text(encoding="utf-8").splitlines()))
    estimates = [[float(row[key]) for key in ("low", "estimate", "high")] for row in rows if row["estimate"]]
    assert len(estimates) >= 2
    assert all(low <= high for low, _, high in estimates)
    assert (tmp_path / f"{name}-quick.png").read_bytes().startswith(b"\x89PNG")
    finding = json.loads((tmp_path / f"{name}-quick.json").read_bytes())["finding"]
    assert finding[0] in done.out
    assert any(f"{value:.3g} [{low:.3g}, {high:.3g}]" in " ".join(finding) for low, value, high in estimates)


def test_one_worker_two_workers_dask_and_a_killed_study_give_one_table(cli, tmp_path):
    table, total = coverage(cli, tmp_path / "one", "--workers", 1)
    assert coverage(cli, tmp_path / "two", "--workers", 2) == (table, total)
    cluster = LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster:
        assert coverage(cli, tmp_path / "dask", "--scheduler", cluster.scheduler_address) == (table, total)
        assert cluster.scheduler.n_tasks >= total

    killed = tmp_path / "killed"
    command = [sys.executable, "-c", "from levis_lab.cli import main; main()", "study", "coverage"]
    with subprocess.Popen([*command, "--output", killed, "--workers", "1"]) as process:
        while process.poll() is None and len(list(killed.glob("runs/*.json"))) < total // 4:
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
    saved = len(list(killed.glob("runs/*.json")))
    assert 0 < saved < total
    assert coverage(cli, killed, "--workers", 1) == (table, total - saved)


def test_changed_settings_or_software_reuse_nothing_and_damage_is_repaired(tmp_path, monkeypatch):
    def new_runs(job, seed=0):
        bench = lab.Lab(tmp_path, seed)
        bench.repeat([job], 2)
        return bench.performed

    assert [new_runs(SMALL), new_runs(SMALL)] == [2, 0]
    next(tmp_path.glob("runs/*.json")).write_text("{")
    assert new_runs(SMALL) == 1
    assert [new_runs(SMALL, seed=1), new_runs(replace(SMALL, parameters=(("regularization", 1.0),)))] == [
        2,
        2,
    ]
    changes = {"radius": "proved", "parameters": (("levels", 2),), "sums_gaps": True, "engine": "reference"}
    assert [new_runs(replace(SMALL, **{name: value})) for name, value in changes.items()] == [2] * 4
    monkeypatch.setattr(store, "software", lambda: "another")
    assert new_runs(SMALL) == 2


def test_a_worker_with_other_software_refuses():
    with pytest.raises(levis.InputError, match="other versions"):
        perform(SMALL, "another")


def test_a_record_is_what_the_reference_audit_finds():
    for seed, engine in zip(spawned_seeds(0, 6, "report"), ("fast", "reference") * 3, strict=True):
        record = perform(replace(SMALL, seed=seed, engine=engine), software())
        result = audit(SMALL.instance, SMALL.episodes, seed=seed, radius=SMALL.radius)
        assert record.regrets == (record.regret,) == (result.regret,)
        assert record.containment_failed == bool(result.claim("confidence-containment").failure)


def test_calibration_finds_the_edge_of_containment_on_seeds_of_its_own(tmp_path):
    assert not set(spawned_seeds(0, 50, "report")) & set(spawned_seeds(0, 50, "calibrate"))
    bench = lab.Lab(tmp_path, 0)
    chosen = bench.calibrate([SMALL], 5)[SMALL]
    under = chosen.at(lab.SCALES[lab.SCALES.index(chosen.radius) - 1])
    records = bench.repeat([chosen, under], 5, "calibrate")
    assert [any(record.containment_failed for record in records[job]) for job in (chosen, under)] == [
        False,
        True,
    ]


def test_intervals_against_known_values():
    assert proportion([False] * 1000).high == pytest.approx(1 - 0.025 ** (1 / 1000))
    assert mean([1, 3]).high == pytest.approx(2 + math.tan(math.pi * 0.475))
    sizes = np.array([1, 10, 100])
    fit = exponent(sizes, np.sqrt(sizes)[:, None] * np.random.default_rng(0).uniform(0.9, 1.1, (3, 30)))
    assert 0.48 < fit.low < fit.value < fit.high < 0.52
    assert exponent(sizes, [[1, -2]] * 3) is None
    worst_of_two = [[[1, 1], [0, 0]], [[2, 2], [10, 10]], [[3, 3], [100, 100]]]
    assert exponent(sizes, worst_of_two) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize(
    ("name", "radii"),
    [
        ("figure-1", ["empirical"]),
        ("small-costs", ["tight"]),
        ("scaling", ["0.01"]),
        ("onset", ["empirical", "0.001"]),
        ("crossover", ["proved"]),
    ],
)
def test_a_study_takes_any_radius(cli, tmp_path, name, radii):
    done = cli(
        "study", name, *(f"--radius={radius}" for radius in radii), "--output", tmp_path, "--workers", 1
    )
    assert done.code == 0
    rows = csv.DictReader((tmp_path / f"{name}-quick.csv").read_text(encoding="utf-8").splitlines())
    assert {row["radius"] for row in rows} - {""} == set(radii)


def test_a_study_takes_a_schedule_and_refuses_what_it_cannot_run(cli, tmp_path):
    (tmp_path / "mine.py").write_text("import levis\nclass Same(levis.EmpiricalRadius): pass\n")
    options = "study", "onset", "--output", tmp_path, "--workers", 1, "--json", "--radius"
    own, built_in = (
        cli(*options, radius).json["finding"] for radius in (f"{tmp_path}/mine.py:Same", "empirical")
    )
    assert "first separate at step" in own[0]
    assert own[0].replace("Same", "empirical") == built_in[0]
    assert [cli(*options, radius).code for radius in ("calibrated", "wide", "-1")] == [2, 2, 2]


def test_a_folder_of_the_release_resumes_and_loses_no_run(cli, tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "old")
    next(path for path in folder.glob("runs/*") if '"until_separation":true' in path.read_text()).unlink()
    kept = {path: path.read_bytes() for path in folder.glob("runs/*")}
    found = cli("study", "onset", "--output", folder, "--workers", 1, "--json").json
    assert found["new_runs"] == 1
    assert all(path.read_bytes() == data for path, data in kept.items())
    assert (
        json.loads((RELEASED / "onset-quick.json").read_bytes())["settings"].items()
        <= found["settings"].items()
    )
    old, new = (pd.read_csv(each / "onset-quick.csv") for each in (RELEASED, folder))
    # The intervals use scipy's quantile of Student's t, which has 11 right digits before scipy 1.17.
    pd.testing.assert_frame_equal(new.iloc[:, : old.shape[1]], old, rtol=1e-10, atol=0)


def test_the_runs_of_the_release_are_those_that_are_made_now():
    """Only this lets the store reuse them."""
    for path in RELEASED.glob("runs/*.json"):
        stored = json.loads(path.read_bytes())
        given = stored["job"] | {"checkpoints": tuple(stored["job"]["checkpoints"])}
        job = Job(
            radius=given.pop("scale"), parameters=(("regularization", given.pop("regularization")),), **given
        )
        record = asdict(perform(job, software()))
        assert all(record[key] == pytest.approx(value) for key, value in stored["record"].items())


@pytest.mark.parametrize("engine", ["fast", "reference"])
def test_the_sum_of_gaps_has_the_mean_of_the_regret(engine):
    def regrets(algorithm, sums_gaps):
        job = Job(instance=unruly(), episodes=300, algorithm=algorithm, sums_gaps=sums_gaps, engine=engine)
        return [perform(replace(job, seed=seed), software()).regret for seed in range(8)]

    assert regrets("optimal", True) == pytest.approx([0] * 8, abs=1e-9)
    noise = mean(np.subtract(regrets("random", True), regrets("random", False)))
    assert noise.low < 0 < noise.high < np.mean(regrets("random", True)) / 5


def test_slowing_shrinks_the_least_cost_and_keeps_the_values():
    instance = levis.load_instance("garnet:states=8")
    slow = slowed(instance, 0.1)
    assert slow.task.least_cost() == pytest.approx(instance.task.least_cost() / 10)
    assert levis.solve(slow).values == pytest.approx(levis.solve(instance).values)
    assert levis.solve(slow).max_steps == pytest.approx(10 * levis.solve(instance).max_steps)


def test_the_docs_quote_the_stored_tables_of_the_full_presets():
    folder, stored = ROOT / "docs" / "findings", set()
    for path in folder.glob("*-full.json"):
        summary = json.loads(path.read_bytes())
        preset = json.loads(json.dumps(describe(STUDIES[summary["study"]].PRESETS["full"])))
        assert summary["settings"].items() <= preset.items()
    for path in folder.glob("*.csv"):
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            if row["estimate"]:
                stored.add(str(Estimate(*(float(row[key]) for key in ("estimate", "low", "high")))))
    page = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    quoted = set(re.findall(r"[-\d.e+]+ \[[-\d.e+]+, [-\d.e+]+\]", page))
    assert len(quoted) > 50
    assert quoted <= stored
