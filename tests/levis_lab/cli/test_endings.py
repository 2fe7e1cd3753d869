"""How a command ends: exit code 1 is a violation and nothing else, and no file is left damaged."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import levis
from levis.files import atomic_write
from levis.runs import loop
from levis.runs.trace import TraceWriter
from levis_checks import audit, verify
from tests.support import experiment, play

PROGRAM = [sys.executable, "-c", "from levis_lab.cli import main; main()"]


def test_a_file_that_a_learner_leaves_open_is_written_at_the_exit(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import levis\nclass Mine(levis.LevisPlusPlus):\n"
        "    def act(self, state):\n"
        "        self.log = getattr(self, 'log', None) or open('log.txt', 'wb', buffering=0)\n"
        "        return super().act(state)\n"
        "    def __del__(self):\n"
        "        self.log.write(b'closed')\n"
        "import gc\ngc.set_threshold(10**9)\n"
    )
    subprocess.run([*PROGRAM, "run", "two-state", "--episodes=1", "--algorithm=mine.py:Mine"], cwd=tmp_path)
    assert (tmp_path / "log.txt").read_text() == "closed"


def test_the_version(cli):
    assert cli("--version").out.startswith("levis 0.")


@pytest.mark.parametrize("line", ["claims", "claims --json"])
def test_a_closed_pipe_is_no_violation(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, *line.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("error", [RuntimeError, ValueError, ZeroDivisionError, AssertionError])
def test_an_internal_error_is_no_violation(error, cli, monkeypatch):
    def fail(*_):
        raise error("planted")

    monkeypatch.setattr(np.random, "default_rng", fail)
    done = cli("audit", "--episodes", 1)
    assert (done.code, "internal error" in done.err) == (70, True)


@pytest.mark.parametrize("line", ["--help", "audit --help", "audit two-state:d=2 --episodes 1"])
def test_a_terminal_that_is_not_utf_8(line):
    done = subprocess.run(
        [*PROGRAM, *line.split()], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_sigterm_ends_a_trace_properly(tmp_path):
    path = tmp_path / "t.jsonl"
    line = "run", "two-state:d=2", "--episodes", "10000000", "--trace", path
    with subprocess.Popen([*PROGRAM, *line], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size):
            time.sleep(0.02)
        process.terminate()
    assert (process.returncode, verify(path).verdict) == (3, "conforms")


def test_a_run_that_is_stopped_inside_a_plan_ends_before_that_step(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "LONG_PLAN_SECONDS", 0.0)
    given, asked = experiment(radius="paper"), []

    def proceed(_, steps):
        asked.append(steps)
        return steps < 10 or asked.count(steps) < 2

    with TraceWriter(tmp_path / "t.jsonl", given) as writer:
        outcome = levis.run(given.instance, 99, parameters=given.parameters, listener=writer, proceed=proceed)
    replay = verify(tmp_path / "t.jsonl")
    assert (outcome.finished, outcome.steps) == (False, asked[-1])
    assert (replay.verdict, replay.steps, replay.plans) == ("conforms", outcome.steps, outcome.plans)


@pytest.mark.parametrize("command", [("audit", "--html"), ("run", "--trace")])
@pytest.mark.parametrize("path", ["notes.txt/out", "missing/out", "."])
def test_an_output_is_checked_before_the_work(command, path, cli, tmp_path):
    (tmp_path / "notes.txt").touch()
    done = cli(command[0], "two-state", "--episodes", 10**12, command[1], tmp_path / path)
    assert (done.code, "folder" in done.err) == (2, True)


def test_a_failed_run_leaves_the_old_trace_whole(tmp_path):
    (path := tmp_path / "t.jsonl").write_text("old")
    with pytest.raises(OSError, match="full"), TraceWriter(path, experiment()) as writer:
        play(experiment(), 50, writer)
        raise OSError("the disk is full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with TraceWriter(path, experiment()) as writer:
        play(experiment(), 5, writer)
    assert json.loads(path.read_text().splitlines()[-1]) == {"event": "end", "steps": 5}


def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with atomic_write(tmp_path / "link") as partial:
        partial.write_text("new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("radius", ["paper", "tight"])
@pytest.mark.parametrize(
    "given",
    [
        {"regularization": 1e25},
        {"regularization": 1e60},
        {"regularization": 1e-13},
        {"value_bound": 1e12},
        {"value_bound": 1e9, "regularization": 1.0},
        {"perturbation": 1e12},
        {"failure_probability": 1e-60},
    ],
    ids=str,
)
def test_overflow_and_roundoff_violate_nothing(given, radius):
    assert not audit("two-state:d=3", 8, radius=radius, **given).violations
