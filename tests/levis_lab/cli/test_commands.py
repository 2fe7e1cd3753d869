import json
import os
import pty
import signal
import subprocess
import sys
import tempfile

import pytest

import levis
from levis import errors
from levis.algorithm.inner_minimum import minimize
from tests.support import FREE_LOOP, PROBLEMS

PROGRAM = [sys.executable, "-c", "from levis_lab.cli import main; main()"]


def test_audit_does_both_radii(cli):
    done = cli("audit", "--episodes", 30)
    assert done.code == 0
    assert done.out.startswith("holds: no claim is violated")
    runs = cli("audit", "--episodes", 30, "--json").json["runs"]
    assert [run["radius"] for run in runs] == ["paper", "tight"]
    assert {"id", "verdict", "tightness", "checks"} <= runs[0]["claims"][0].keys()


def test_run_gives_what_python_gives_and_its_trace_verifies(cli, tmp_path):
    trace = tmp_path / "run.jsonl.gz"
    found = cli(
        "run",
        "mixture",
        "--episodes",
        20,
        "--seed",
        3,
        "--radius",
        0.001,
        "--levels",
        3,
        "--trace",
        trace,
        "--json",
    )
    instance = levis.load_instance("mixture", seed=3)
    parameters = levis.choose_parameters(instance, 20, radius_scale=0.001, levels=3)
    expected = levis.run(instance, 20, seed=3, parameters=parameters)
    assert (vars(expected) | {"told": list(expected.told)}).items() <= found.json.items()
    assert trace.read_bytes()[:2] == b"\x1f\x8b"
    assert f"conforms: {found.json['steps']} steps" in cli("verify", trace).out


@pytest.mark.parametrize("command", ["run", "audit"])
def test_the_step_cap_is_inconclusive(cli, command):
    done = cli(command, "two-state", "--max-steps", 5)
    assert done.code == 3
    assert "unfinished" in done.out


def test_ctrl_c_on_a_terminal_reports_what_there_is():
    ours, theirs = pty.openpty()
    command = [*PROGRAM, "audit", "--episodes", "100000000", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        drawn = b""
        while b"steps" not in drawn:  # the progress bar
            drawn += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=120)[0])
    os.close(ours)
    assert (process.returncode, report["finished"], len(report["runs"])) == (3, False, 1)


def test_an_uncertified_answer_is_inconclusive_and_leaves_its_problem(cli, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(minimize, "certify", lambda _, slopes, *__: (slopes[:, 0] > 1e99, slopes[:, 0]))
        patch.setattr(minimize, "solve_in_rationals", lambda *_: None)
        patch.setattr(tempfile, "tempdir", str(tmp_path))
        done = cli("run", "two-state")
    assert done.code == 3
    assert cli("minimize", done.err.split()[-1]).json["status"] == "optimal"


def test_instances_lists_and_exports(cli, tmp_path):
    assert [entry["name"] for entry in cli("instances", "--json").json["instances"]][-1] == "taxi"
    assert cli("instances", "frozen-lake", "--export", tmp_path / "lake.npz").code == 0
    assert cli("solve", tmp_path / "lake.npz", "--json").json["initial_value"] == 612 / 11


def test_a_name_in_a_file_stays_text(cli, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(FREE_LOOP | {"name": "[/bold]:smile:\x1b[2J"}))
    values, name, *_ = cli("solve", tmp_path / "a.json").out.splitlines()
    assert values.startswith("V*(start) = 1") and name.startswith("[/bold]:smile:\\x1b[2J: 2 states")


def test_help_imports_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True, text=True
    )
    assert "audit" in done.stdout
    assert not [name for name in ("cvxpy", "numpy", "scipy") if name in done.stderr]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "two-state", "--value-bound", 2], "value_bound = 2 must be at least 1 and at least B* = 3"),
        (["run", "two-state", "--radius", "wide"], "radius = 'wide'"),
        (["run", "two-state", "--algorithm", "best"], "algorithm = 'best'"),
        (["run", "two-state", "--engine", "warp"], "engine = 'warp'"),
        (["run", "two-state", "--episodes", 0], "episodes = 0"),
        (["run", "two-state", "--max-steps", 0], "max_steps = 0"),
        (["run", "mixture", "--seed", -1], "seed = -1"),
        (["run", "missing.json"], "missing.json is neither a file"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(cli, tmp_path, arguments, message):
    done = cli(*arguments, "--trace", tmp_path / "trace.jsonl")
    assert (done.code, done.out, done.err.count("\n"), list(tmp_path.iterdir())) == (2, "", 1, [])
    assert message in done.err


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("solve", json.dumps(FREE_LOOP | {"version": 3, "theta": "new"}), "version = 3"),
        ("solve", json.dumps(FREE_LOOP | {"costs": [[0, None], [0, 0]]}), "costs[0][1]"),
        ("solve", json.dumps(FREE_LOOP)[:50], "cut off"),
        ("solve", "", "empty"),
        ("verify", json.dumps(FREE_LOOP), "levis-trace"),
        (
            "minimize",
            json.dumps(PROBLEMS[0])
            + "\n"
            + json.dumps(PROBLEMS[0] | {"gram": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}),
            "line 2: gram[1][1]: the matrix is not positive definite",
        ),
        (
            "minimize",
            json.dumps(PROBLEMS[0] | {"gram": [[2, 1, 0], [0, 2, 0], [0, 0, 1]]}),
            "must be symmetric",
        ),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named_with_its_cause(cli, tmp_path, command, text, message):
    (tmp_path / "bad").write_text(text)
    done = cli(command, tmp_path / "bad")
    assert (done.code, done.out) == (2, "")
    assert done.err.startswith(f"levis: {tmp_path / 'bad'}: ")
    assert message in done.err


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["solve", "taxi"], "gymnasium"),
        (["audit", "--html", "a.html"], "report"),
        (["prove"], "prove"),
        (["run", "two-state", "--engine", "fast"], "fast"),
        (["study", "onset"], "study"),
    ],
)
def test_a_missing_extra_is_named(cli, monkeypatch, arguments, extra):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    done = cli(*arguments)
    assert done.code == 2
    assert f'pip install ".[{extra}]"' in done.err


@pytest.mark.parametrize(
    ("command", "option"), [("run", "--trace"), ("audit", "--html"), ("instances", "--export")]
)
def test_no_output_replaces_the_instance_file(cli, tmp_path, command, option):
    (tmp_path / "a.json").write_text(json.dumps(FREE_LOOP))
    assert cli(command, tmp_path / "a.json", option, tmp_path / "." / "a.json").code == 2
    assert json.loads((tmp_path / "a.json").read_text()) == FREE_LOOP
