"""What a run keeps, how it stops, and the commands that use it."""

import signal
from dataclasses import replace

import numpy as np
import pytest

from levis import InputError, Plan, Step, UncertifiedError, errors
from levis.fast import run
from levis_checks.engines import play
from levis_checks.lemmas import CLAIMS
from levis_fast import Engine, engine
from levis_fast.kernel import compiling
from levis_fast.kernel.loop import advance
from tests.levis_fast.support import assert_trace_conforms, request

EXPERIMENT = request("two-state:d=3", radius=0.001).experiment


def test_a_checkpoint_has_the_regret_of_a_run_that_ends_there():
    result = run(EXPERIMENT, 5000, checkpoints=[5000, 1, 300, 300, 6000])
    assert result.regrets == {count: run(EXPERIMENT, count).outcome.regret for count in (1, 300, 5000)}


@pytest.mark.parametrize("checkpoint", [0, 2.5])
def test_a_checkpoint_must_be_a_count(checkpoint):
    with pytest.raises(InputError, match="checkpoints"):
        run(EXPERIMENT, 10, checkpoints=[checkpoint])


def test_a_value_bound_under_the_optimal_value_is_refused():
    with pytest.raises(InputError, match="value_bound"):
        run(replace(EXPERIMENT, parameters=replace(EXPERIMENT.parameters, value_bound=2.0)), 10)


def test_it_can_stop_where_the_reference_first_tells_actions_apart():
    events = []
    play(request("two-state:d=3", 300), events.append)
    first = next(e.t for e in events if isinstance(e, Plan) and np.ptp(e.q_values[0]) > 1e-9)
    experiment = request("two-state:d=3").experiment
    stopped = run(experiment, 300, stop_at_separation=True)
    assert stopped.separated_at == stopped.outcome.steps == run(experiment, 300).separated_at == first
    assert run(request(radius="paper").experiment, 300).separated_at is None


@pytest.mark.parametrize("cap", [1, 8192, 8193])
def test_it_stops_at_the_step_cap(cap):
    outcome = run(EXPERIMENT, 10**6, max_steps=cap).outcome
    assert (outcome.steps, outcome.finished) == (cap, False)


@pytest.mark.parametrize("limit", [0, 100_000])
def test_it_stops_within_a_block_of_being_told_to(limit):
    stopped = run(EXPERIMENT, 10**6, proceed=lambda _, steps: steps < limit).outcome
    assert limit <= stopped.steps < limit + engine.LONGEST_BLOCK
    assert not stopped.finished


def test_ctrl_c_ends_the_trace_and_the_command(cli, monkeypatch, tmp_path):
    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return advance(*arguments)

    monkeypatch.setattr(engine, "advance", interrupted)
    finished = cli("run", "two-state", "--engine", "fast", "--trace", tmp_path / "trace.jsonl", "--json")
    assert (finished.code, finished.json["steps"]) == (3, 1)
    assert cli("verify", tmp_path / "trace.jsonl").code == 0


def test_no_events_are_built_when_nobody_listens(monkeypatch):
    monkeypatch.setattr(Step, "__init__", lambda *_, **__: pytest.fail("a step was built"))
    assert run(EXPERIMENT, 100).outcome.finished


def test_high_levels_hold_no_subnormal_numbers(tmp_path):
    experiment = request("two-state:d=3", radius=0.001, value_bound=6.0, levels=16).experiment
    playing = Engine(experiment, 2000)
    for _ in playing.stretches():
        for array in (*playing.learner.regression, playing.learner.policy.features):
            assert not ((array != 0) & (np.abs(array) < np.finfo(float).tiny)).any()
    assert not playing.learner.policy.powers[:, -1].any()
    assert_trace_conforms(tmp_path / "trace.jsonl", experiment, 300)


def test_the_inverse_stays_accurate_and_its_error_is_measured():
    playing = Engine(request("two-state:d=2", radius="paper").experiment, 10**6, max_steps=10**6)
    list(playing.stretches())
    assert 0 < playing.result().inverse_error < 1e-8
    playing.learner.regression.inverses[1] *= 1.001
    assert playing.result().inverse_error == pytest.approx(0.001)


def test_an_audit_writes_its_report(cli, tmp_path):
    finished = cli("audit", "--engine", "fast", "--episodes", 300, "--json", "--html", tmp_path / "r.html")
    assert (finished.code, {len(each["claims"]) for each in finished.json["runs"]}) == (0, {len(CLAIMS)})
    assert "variance-error-bound" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["run", "audit"])
def test_without_numba_the_extra_is_named(cli, monkeypatch, command):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    finished = cli(command, "two-state", "--engine", "fast")
    assert (finished.code, "'fast' extra" in finished.err) == (2, True)


def test_an_edit_to_any_compiled_source_changes_the_name_of_the_cache(tmp_path):
    assert {"certificate.py", "tolerances.py", "regression.py"} <= {path.name for path in compiling.SOURCES}
    assert advance.py_func.__qualname__.endswith(compiling.fingerprint(compiling.SOURCES))
    (edited := tmp_path / "edited.py").write_bytes(compiling.SOURCES[-1].read_bytes() + b"#")
    assert compiling.fingerprint([*compiling.SOURCES[:-1], edited]) != compiling.FINGERPRINT


def test_a_gram_matrix_that_is_not_positive_definite_is_refused():
    playing = Engine(EXPERIMENT, 10)
    playing.learner.regression.grams[1, 2, 2] = -100.0
    with pytest.raises(UncertifiedError, match="singular in float64 at step 1;"):
        list(playing.stretches())
