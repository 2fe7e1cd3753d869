"""What a run keeps, how it stops, and the commands that use it."""

import math
import signal
import tempfile
import tracemalloc
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from levis import InputError, LevisPlusPlus, Plan, Step, Sweep, UncertifiedError, errors, fast
from levis.fast import engine, is_ported, learner, run
from levis.fast.kernel import compiling
from levis.fast.kernel.loop import advance
from levis.fast.ports import PORTS
from levis.runs import loop
from levis.runs.regret import RegretAccount
from levis_checks import audit
from levis_checks.auditing import play
from levis_checks.lemmas import CLAIMS
from tests.levis.fast.support import (
    advance_to,
    assert_same_outcome,
    assert_trace_conforms,
    engine_for,
    request,
)

EXPERIMENT = request("two-state:d=3", radius=0.001)


def test_a_checkpoint_has_the_regret_of_a_run_that_ends_there():
    result = run(EXPERIMENT, 5000, checkpoints=[5000, 1, 300, 300, 6000])
    assert result.regrets == pytest.approx({n: run(EXPERIMENT, n).outcome.regret for n in (1, 300, 5000)})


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
    experiment = request("two-state:d=3")
    stopped = run(experiment, 300, stop_at_separation=True)
    assert stopped.separated_at == stopped.outcome.steps == run(experiment, 300).separated_at == first
    assert run(request(radius="paper"), 300).separated_at is None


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

    monkeypatch.setattr(learner, "advance", interrupted)
    finished = cli("run", "two-state", "--engine", "fast", "--trace", tmp_path / "trace.jsonl", "--json")
    assert (finished.code, finished.json["steps"]) == (3, 1)
    assert cli("verify", tmp_path / "trace.jsonl").code == 0


def test_a_long_plan_is_abandoned_as_the_reference_abandons_it(monkeypatch):
    monkeypatch.setattr(loop, "LONG_PLAN_SECONDS", 0.0)

    def stopped_in_the_ninth_plan(name):
        events = []

        def proceed(*_):
            return sum(isinstance(e, Plan) for e in events) < 8 or not isinstance(events[-1], Sweep)

        return play(replace(request("mixture", 1000), engine=name), events.append, proceed), events[-1].t

    outcome, t = stopped_in_the_ninth_plan("fast")
    assert (outcome.steps, outcome.plans, outcome.finished) == (t - 1, 8, False)
    assert (outcome, t) == stopped_in_the_ninth_plan("reference")


def test_a_run_says_when_an_empty_set_has_frozen_it(cli):
    options = ("mixture", "--episodes", 20, "--radius", "empirical", "--engine", "fast")
    lost = ("--regularization", 2500, "--theta-bound", 0)
    assert cli("run", *options, *lost, "--json").json["frozen"]
    assert "frozen" in cli("audit", *options, *lost).out
    assert "frozen" not in cli("run", *options).out


class Variant(LevisPlusPlus):
    pass


def tight(t, regression):
    """A user's schedule that only shares its name with a built-in one."""
    return 1.0


@pytest.mark.parametrize(
    ("change", "named"),
    [({"algorithm": Variant}, "Variant"), ({"radius": tight}, r"schedule tight \(yours\)")],
)
def test_what_the_kernel_cannot_call_is_refused(change, named):
    assert not is_ported(request(**change))
    with pytest.raises(InputError, match=f"{named} needs the reference engine"):
        audit(episodes=5, engine="fast", **change)


def test_a_ported_learner_has_every_radius_that_it_takes():
    for ported, port in PORTS.items():
        assert set(port.radii) == {None, "tight", *ported.valid_radii}


@pytest.mark.parametrize("by_gaps", [False, True])
def test_it_fills_an_account_as_the_reference_does(by_gaps):
    experiment = replace(request("garnet:states=6", 40, "empirical"), seed=3)
    found, expected = (RegretAccount(experiment.instance, [1, 7, 40], by_gaps=by_gaps) for _ in range(2))
    assert_same_outcome(fast.play(experiment, account=found).outcome, loop.play(experiment, account=expected))
    assert found.regrets == pytest.approx(expected.regrets)
    assert list(found.regrets) == [1, 7, 40]
    assert run(experiment).outcome == run(replace(experiment, seed=0, episodes=5), 40, seed=3).outcome


def test_it_stops_at_the_cap_on_sweeps_as_the_reference_does():
    experiment = replace(request("two-state:d=3"), max_sweeps=40)
    outcome = run(experiment).outcome
    assert not outcome.finished
    assert_same_outcome(outcome, loop.play(experiment))


def test_memory_follows_the_transitions():
    experiment = request("garnet:states=1500")
    run(EXPERIMENT, 1)
    tracemalloc.start()
    assert run(experiment, 10, max_steps=2).outcome.plans == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 1500**2  # one table of S² floats


def test_it_compiles_where_it_has_no_folder_for_a_cache(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", Mock(side_effect=PermissionError))  # numba's own probe

    def double(number):
        return 2 * number

    compiled = compiling.compiled(double)
    assert (compiled(3), compiled.stats.cache_path) == (6, None)


def test_a_term_that_is_added_again_and_again_does_not_drift():
    terms = []

    def add_exactly(block):
        """The top level has w² = 1 once it has seen a few steps."""
        for action, feature in enumerate(playing.learner.state.policy.features[:2, -1]):
            weights, repeats = np.unique(block.weights[block.actions == action, -1], return_counts=True)
            terms.extend(n * feature[0] * feature[1] / w for n, w in zip(repeats, weights, strict=True))

    playing = engine_for(request("two-state:d=2", 10**6), add_exactly)
    advance_to(playing, 300_000)
    assert playing.learner.state.regression.grams[-1, 1, 0] == pytest.approx(
        math.fsum(terms), rel=1e-14, abs=0
    )


def test_no_events_are_built_when_nobody_listens(monkeypatch):
    monkeypatch.setattr(Step, "__init__", lambda *_, **__: pytest.fail("a step was built"))
    assert run(EXPERIMENT, 100).outcome.finished


def test_high_levels_hold_no_subnormal_numbers(tmp_path):
    experiment = request("two-state:d=3", radius=0.001, value_bound=6.0, levels=16)
    playing = engine_for(replace(experiment, episodes=10**4))
    while playing.steps < 6000:
        advance_to(playing, playing.steps + 1)
        for array in (*playing.learner.state.regression, playing.learner.state.policy.features):
            assert not ((array != 0) & (np.abs(array) < np.finfo(float).tiny)).any()
    assert not playing.learner.state.policy.powers[:, -1].any()
    assert_trace_conforms(tmp_path / "trace.jsonl", experiment, 300)


def test_the_inverse_stays_accurate_and_its_error_is_measured():
    playing = advance_to(engine_for(request("two-state:d=2", 10**6, "paper")), 10**6)
    assert 0 < playing.learner.inverse_error() < 1e-8
    playing.learner.state.regression.inverses[1] *= 1.001
    assert playing.learner.inverse_error() == pytest.approx(0.001)


def test_an_audit_writes_its_report(cli, tmp_path):
    finished = cli("audit", "--engine", "fast", "--episodes", 300, "--json", "--html", tmp_path / "r.html")
    assert (finished.code, {len(each["claims"]) for each in finished.json["runs"]}) == (0, {len(CLAIMS)})
    assert "variance-error-bound" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["run", "audit"])
def test_without_numba_the_extra_is_named(cli, monkeypatch, command):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    finished = cli(command, "two-state", "--engine", "fast")
    assert (finished.code, "'fast' extra" in finished.err) == (2, True)


def test_an_edit_to_any_compiled_source_changes_the_name_of_the_cache(tmp_path, monkeypatch):
    assert {"certificate.py", "regression.py"} <= {path.name for path in compiling.SOURCES}
    assert advance.py_func.__qualname__.endswith(compiling.fingerprint(compiling.SOURCES))
    (edited := tmp_path / "edited.py").write_bytes(compiling.SOURCES[-1].read_bytes() + b"#")
    assert compiling.fingerprint([*compiling.SOURCES[:-1], edited]) != compiling.FINGERPRINT
    monkeypatch.setattr("levis.tolerances.TIGHT_MARGIN", 2.0)
    assert compiling.fingerprint(compiling.SOURCES) != compiling.FINGERPRINT


def test_a_gram_matrix_that_is_not_positive_definite_is_refused():
    playing = engine_for(EXPERIMENT)
    playing.learner.state.regression.grams[1, 2, 2] = -100.0
    with pytest.raises(UncertifiedError, match="singular in float64 at step 1;"):
        advance_to(playing, 1)
