import csv
import json
import math
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from distributed import LocalCluster

import levis
from levis_checks import audit
from levis_lab.studies import lab, store
from levis_lab.studies.estimates import exponent, mean, proportion
from levis_lab.studies.jobs import Job, perform, replicas, software
from levis_lab.studies.running import STUDIES
from tests.support import ROOT

SMALL = Job(instance="two-state:d=2", episodes=50, scale=1e-4, checkpoints=(50,))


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
    assert [new_runs(SMALL, seed=1), new_runs(Job(**vars(SMALL) | {"regularization": 1.0}))] == [2, 2]
    monkeypatch.setattr(store, "software", lambda: "another")
    assert new_runs(SMALL) == 2


def test_a_worker_with_other_software_refuses():
    with pytest.raises(levis.InputError, match="other versions"):
        perform(SMALL, "another")


def test_a_record_is_what_the_reference_audit_finds():
    for job in replicas(SMALL, 6, 0, "report"):
        _, record = perform(job, software())
        result = audit(job.instance, job.episodes, seed=job.seed, radius=job.scale)
        assert record.regrets == (record.regret,) == (result.regret,)
        assert record.containment_failed == bool(result.claim("confidence-containment").failure)


def test_calibration_finds_the_edge_of_containment_on_seeds_of_its_own(tmp_path):
    assert not set(replicas(SMALL, 50, 0, "report")) & set(replicas(SMALL, 50, 0, "calibrate"))
    bench = lab.Lab(tmp_path, 0)
    chosen = bench.calibrate([SMALL], 5)[SMALL]
    under = Job(**vars(chosen) | {"scale": lab.SCALES[lab.SCALES.index(chosen.scale) - 1]})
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


@pytest.mark.parametrize("name", STUDIES)
def test_the_docs_quote_the_stored_finding_of_the_full_preset(name):
    summary = json.loads((ROOT / "docs" / "findings" / f"{name}-full.json").read_bytes())
    assert summary["settings"] == json.loads(json.dumps(vars(STUDIES[name].PRESETS["full"])))
    page = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8").replace("\\*", "*")
    assert all(sentence in page for sentence in summary["finding"])
