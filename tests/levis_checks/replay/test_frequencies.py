import numpy as np
import pytest

import levis
from levis.runs.trace import StepRecord, header_to_json
from levis_checks.replay.frequencies import LikelihoodRatios
from tests.support import experiment, replayed, trace_of, unruly


def coin(heads, actions, **header):
    """A trace of the random policy, on which each step ends the episode with chance 0.3 by the model."""
    model = levis.from_table(
        [[[0.7, 0.3]] * 3, [[0, 1]] * 3], [[1] * 3, [0] * 3], initial_state=0, goal_state=1
    )
    steps = [
        {"event": "step", "t": t, "state": 0, "action": int(action), "next_state": int(head)}
        for t, (head, action) in enumerate(zip(heads, actions, strict=True), 1)
    ]
    first = header_to_json(experiment(model, algorithm="random")) | header
    return replayed([first, *steps, {"event": "end", "steps": len(steps)}])


@pytest.mark.parametrize(
    ("chance", "shares", "header", "field"),
    [
        (0.3, None, {}, None),
        (0.36, None, {}, "next_state"),
        (0.24, None, {}, "next_state"),
        (0.3, [0.3, 0.4, 0.3], {}, "action"),
        (0.3, [1, 0, 0], {"ties": "first"}, None),
        (0.36, [1, 0, 0], {"ties": "first"}, "next_state"),
        (0.9, [1, 0, 0], {"path": "chosen"}, None),
    ],
)
def test_frequencies(chance, shares, header, field):
    generator = np.random.default_rng(0)
    result = coin(generator.random(6000) < chance, generator.choice(3, 6000, p=shares), **header)
    assert (result.divergence and result.divergence.field) == field
    assert len(result.not_checked) == len(header)


def test_a_start_that_is_never_drawn():
    lines = trace_of(experiment(unruly(), algorithm="optimal"), 300)
    assert replayed(lines).verdict == "conforms"
    step = {"event": "step", "state": 1, "action": 2, "next_state": 3}
    lines[1:-1] = [step | {"t": t} if t % 2 == 0 else step | {"t": t, "next_state": 1} for t in range(1, 301)]
    assert replayed(lines).divergence.field == "state"


def test_the_level_holds_for_one_who_looks_after_every_step():
    """Ville's bound, at a level that a simulation can see. A fixed-sample test would be fooled far more."""
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(40):
        evidence, chance = LikelihoodRatios(1, 0.0), 0.5
        for _ in range(60):
            hits = generator.binomial(20, chance)
            evidence.add(0, 20, hits, np.array(chance))
            chance = 0.05 + 0.9 * hits / 20  # it depends on the past
            if evidence.rejection(0.2):
                alarms += 1
                break
    assert alarms <= 0.2 * 40


def test_each_ratio_has_mean_one():
    ratios = []
    for hit in (0, 1):
        (evidence := LikelihoodRatios(1, 0.0)).add(0, 1, hit, np.array(0.3))
        ratios.append(np.exp(evidence._logs[0]))
    assert 0.7 * ratios[0] + 0.3 * ratios[1] == pytest.approx(1.0, abs=1e-12)


def test_an_early_bias_is_seen_in_a_long_trace_with_no_plans():
    model = levis.from_table({0: {0: {0: 0.5, 1: 0.5}}}, [1, 0], initial_state=0, goal_state=1)
    header = header_to_json(levis.Experiment.of(model, 5, algorithm="random"))
    exits = [t % 5 < 3 if t <= 4000 else t % 2 for t in range(1, 40_001)]
    steps = [StepRecord(t, 0, 0, int(exit)) for t, exit in enumerate(exits, 1)]
    assert replayed([header, *steps, {"event": "end", "steps": len(steps)}]).divergence.t == 4096
