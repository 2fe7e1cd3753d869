"""The replay on the fast engine, and checkpoints."""

import copy
import subprocess
import sys

import numpy as np
import pytest

import levis
from levis_checks.faults.catalogue import FAULTS, MISTAKES
from levis_checks.faults.planting import planted
from levis_checks.replay import learning
from levis_checks.replay.checkpoints import snapshot_of
from levis_checks.replay.lines import StepLines, in_blocks
from tests.support import DATA, experiment, replayed, trace_of, with_numbers

GIVEN = experiment("two-state:d=2", 1e-4, levels=3)
LINES = trace_of(GIVEN, 300)
SHARED_BUGS = (
    "unsquared-mean",
    "unweighted-responses",
    "regularization-of-one",
    "consecutive-powers",
    "radius-in-base-two",
    "trigger-at-e",
)


def compile_after(monkeypatch, steps):
    monkeypatch.setattr(learning, "STEPS_BEFORE_LOADING", steps)
    monkeypatch.setattr(learning, "STEPS_BEFORE_COMPILING", steps)


@pytest.fixture(params=["reference", "fast"])
def either_engine(request, monkeypatch):
    compile_after(monkeypatch, 10 if request.param == "fast" else 10**9)


@pytest.mark.parametrize(
    ("algorithm", "radius"),
    [
        *(("levis++", radius) for radius in (2e-4, "proved", "empirical", "tight")),
        *(("parameter-free", radius) for radius in ("paper", "proved", "empirical", "tight")),
        ("levis", "empirical"),
        ("levis+", 0.01),
    ],
)
def test_both_engines_replay_alike(monkeypatch, algorithm, radius):
    lines = trace_of(experiment("two-state:d=2", radius, algorithm), 120)
    by_step = replayed(lines)
    compile_after(monkeypatch, 2)
    by_block = replayed(lines)
    assert (by_block.verdict, by_block.screened_steps, by_step.screened_steps) == ("conforms", 118, 0)
    assert (by_step.verdict, by_step.branches) == ("conforms", by_block.branches)
    for ours, theirs in zip(by_block.claims, by_step.claims, strict=True):
        assert (ours.verdict, ours.checks) == (theirs.verdict, theirs.checks)
        assert ours.verdict != "violated"
        assert (ours.tightness or 0) == pytest.approx(theirs.tightness or 0, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("radius", [1e-4, "empirical"])
@pytest.mark.parametrize("field", ["weights", "estimates", "radius", "q"])
def test_the_reference_explains_a_suspect_step(monkeypatch, field, radius):
    lines = copy.deepcopy(LINES) if radius == 1e-4 else trace_of(experiment("two-state:d=2", radius), 150)
    wrong = [i for i, line in enumerate(lines) if field in line][-3]
    lines[wrong] = with_numbers([{field: lines[wrong][field]}], lambda x: x * 1.0001)[0] | {
        key: value for key, value in lines[wrong].items() if key != field
    }
    expected = replayed(lines).divergence
    compile_after(monkeypatch, 0)
    found = replayed(lines).divergence
    assert (found.field, found.line, found.index) == (field, wrong + 1, expected.index)
    assert found.expected == pytest.approx(expected.expected, rel=1e-9)
    assert ("5.1" in found.paper) == (field == "radius" and radius != "empirical")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": []}, "weights: expected shape"),
        ({"weights": [1.0] * 4}, "weights: expected shape"),
        ({"estimates": [[0.0, 0.0]] * 2}, "estimates: expected shape"),
        ({"estimates": [[0.0], [0.0] * 3, [0.0] * 2]}, "rows of unequal length"),
        ({"state": 2**63}, "<= 9223372036854775807"),
    ],
)
def test_a_step_that_does_not_fit_is_refused_at_its_line(either_engine, change, message):
    row = [i for i, line in enumerate(LINES) if "weights" in line][-5]
    with pytest.raises(levis.InputError, match=f"line {row + 1}: .*{message}"):
        replayed([*LINES[:row], LINES[row] | change, *LINES[row + 1 :]])


def test_a_trace_need_not_say_where_its_levels_rise(either_engine):
    lines = trace_of(experiment("two-state:d=2", "empirical", "parameter-free"), 120)
    assert any("levels" in line for line in lines)
    silent = [{key: line[key] for key in line if key != "levels"} for line in lines]
    assert replayed(silent).verdict == "conforms"
    blocks = [each for _, each in in_blocks(enumerate(silent[1:], 2)) if isinstance(each, StepLines)]
    levels = {len(line["weights"]) for line in lines if "weights" in line}
    assert sum(len(block.misshapen) for block in blocks) == len(levels)  # the others are packed


def test_a_late_mistake_is_named_after_the_fast_engine_took_over(monkeypatch):
    overflow = next(fault for fault in FAULTS if fault.id == "radius-overflows")
    with planted(overflow):
        lines = trace_of(GIVEN, 260)
    compile_after(monkeypatch, 10)
    found = replayed(lines, mistakes=MISTAKES).divergence
    assert (found.t, list(found.mistakes)) == (256, [overflow.id])


@pytest.mark.parametrize("id", SHARED_BUGS)
def test_a_bug_in_the_reference_is_seen_in_its_own_trace(monkeypatch, id):
    compile_after(monkeypatch, 0)
    with planted(next(fault for fault in FAULTS if fault.id == id)):
        result = replayed(trace_of(GIVEN, 40))
    assert result.verdict == "diverges" or "the fast engine disagree" in result.reason


def test_a_short_trace_loads_no_compiler():
    script = (
        "import sys, levis_checks; print(levis_checks.verify(sys.argv[1]).verdict, 'numba' in sys.modules)"
    )
    trace = DATA / "released" / "traces" / "scaled.jsonl.gz"
    assert subprocess.check_output([sys.executable, "-c", script, trace], text=True) == "conforms False\n"


@pytest.mark.parametrize(
    "lacking", ["levis_checks.replay.learning.find_spec", "levis.fast.learner.is_compiled"]
)
def test_without_numba_or_its_cache_the_reference_goes_on(monkeypatch, lacking):
    monkeypatch.setattr(learning, "STEPS_BEFORE_LOADING", 10)
    monkeypatch.setattr(lacking, lambda *_: None)
    result = replayed(LINES)
    assert (result.verdict, result.screened_steps) == ("conforms", 0)


@pytest.mark.usefixtures("either_engine")
def test_weights_may_be_left_out_of_some_steps():
    result = replayed([line if line.get("t", 0) % 7 == 0 else line | {"weights": None} for line in LINES])
    assert (result.verdict, result.not_checked[0][:24]) == ("conforms", "the weights of 258 steps")


@pytest.mark.usefixtures("either_engine")
def test_rows_of_the_right_total_length_are_still_malformed():
    lines = copy.deepcopy(LINES)
    rows = lines[-10]["estimates"]
    rows[1].insert(0, rows[0].pop())
    with pytest.raises(levis.InputError, match=f"line {len(lines) - 9}: estimates"):
        replayed(lines)


def checkpoint(t):
    agent, steps = (
        GIVEN.make_learner(np.random.default_rng(0)),
        [line for line in LINES if "state" in line][:t],
    )
    plans = {line["t"]: np.array(line["q"]) for line in LINES if "q" in line}
    for step in steps:
        agent.learn(step["state"], step["action"], step["next_state"])
        if step["t"] in plans:
            agent.adopt(plans[step["t"]])
    snapshot = snapshot_of(agent)
    names = "grams", "responses", "planned_grams", "planned_responses", "q"
    arrays = (array.tolist() for array in (*snapshot.current, *snapshot.planned, snapshot.q_values))
    frame = {
        "event": "checkpoint",
        "t": t,
        "next_state": steps[-1]["next_state"],
        "plan_time": snapshot.plan_time,
    }
    return frame | dict(zip(names, arrays, strict=True))


def window(first, last):
    return [line for line in LINES if first <= line.get("t", 0) <= last]


WINDOWS = [
    LINES[0],
    *window(1, 20),
    checkpoint(200),
    *window(201, 280),
    checkpoint(280),
    checkpoint(300),
    LINES[-1],
]
AFTER_GAP, IN_PLACE = (i for i, line in enumerate(WINDOWS) if "grams" in line and line["t"] < 300)


@pytest.mark.usefixtures("either_engine")
def test_windows_between_checkpoints_conform_and_the_gaps_are_named():
    result = replayed(WINDOWS)
    assert (result.verdict, result.steps, result.skipped_steps) == ("conforms", 100, 200)
    assert "200 steps in 2 gaps" in result.not_checked[0]
    assert "200 steps were skipped" in result.caveats


@pytest.mark.parametrize(
    ("position", "key", "change", "field"),
    [
        (IN_PLACE, "grams", lambda x: x * 1.00001, "grams"),
        (IN_PLACE, "planned_responses", lambda x: x * 1.00001, "planned_responses"),
        (IN_PLACE, "plan_time", lambda x: x - 1, "plan_time"),
        (IN_PLACE, "next_state", lambda x: 1 - x, "next_state"),
        (IN_PLACE, "t", lambda x: x - 1, "t"),
        (AFTER_GAP, "q", lambda x: x * 1.001, "q"),
        (AFTER_GAP, "plan_time", lambda x: 0 * x + 100, "plan_time"),
        (AFTER_GAP, "grams", lambda x: x * 2, "plan"),
        (AFTER_GAP, "grams", lambda x: x / 2, "grams"),
        (AFTER_GAP, "planned_grams", lambda x: 0 * x, "planned_grams"),
        (AFTER_GAP, "grams", lambda x: x * np.nan, "grams"),
        (AFTER_GAP, "responses", lambda x: x * 1.001, "weights"),
    ],
)
def test_a_wrong_checkpoint(position, key, change, field):
    lines = copy.deepcopy(WINDOWS)
    lines[position][key] = change(np.array(lines[position][key])).tolist()
    assert replayed(lines).divergence.field == field


def test_a_radius_with_a_memory_allows_no_gap():
    header = LINES[0] | {"parameters": LINES[0]["parameters"] | {"radius_scale": "empirical"}}
    with pytest.raises(levis.InputError, match="line 2: steps cannot be left out"):
        replayed([header, *WINDOWS[AFTER_GAP:]])
