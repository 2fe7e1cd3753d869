"""Which known mistakes explain a divergence: a learner that makes one writes the whole trace so far."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from levis.algorithm.events import Step
from levis.arrays import Floats
from levis.errors import InputError
from levis.learners.catalogue import DEFAULT_ALGORITHM
from levis.runs.experiment import Experiment
from levis.runs.trace import PlanRecord, StepRecord, event_from_json
from levis_checks.replay.divergence import Divergence, are_close, as_shaped
from levis_checks.replay.lines import Lines
from levis_checks.replay.mistakes import Mistaken
from levis_checks.tolerances import Tolerances

MOST_LINES = 10_000  # a later divergence is not diagnosed
LINES_AHEAD = 200  # that a mistake must also explain, so that it fits by more than luck
SECONDS = 10.0  # of processor time, after which no more mistakes are tried


class Opening:
    """Passes on the lines of a trace, and keeps the first of them."""

    def __init__(self, lines: Lines) -> None:
        self._lines, self._kept = lines, list[Any]()

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        return chain(self._keeping(), self._lines)

    def _keeping(self) -> Iterator[tuple[int, Any]]:
        for number, line in islice(self._lines, MOST_LINES - len(self._kept)):
            self._kept.append(line)
            yield number, line

    def records(self, t: int) -> list[StepRecord | PlanRecord]:
        """The steps and plans up to a little after step t. None if the trace was not kept that far."""
        records = []
        with suppress(InputError):
            for _ in islice(self, LINES_AHEAD):
                pass
        with suppress(InputError):
            for record in map(event_from_json, self._kept):
                if isinstance(record, StepRecord | PlanRecord) and record.t <= t + LINES_AHEAD:
                    records.append(record)
        return records if records and records[-1].t >= t else []


def diagnosed(
    found: Divergence,
    experiment: Experiment,
    opening: Opening,
    tolerances: Tolerances,
    known: Mapping[str, str],
) -> Divergence:
    """`found`, with each of the `known` mistakes that explains it. They are descriptions, by id."""
    explainable = found.field in ("weights", "estimates", "plan", "radius", "q")
    if not (known and explainable and experiment.algorithm == DEFAULT_ALGORITHM):
        return found
    records, deadline = opening.records(found.t), time.process_time() + SECONDS

    def explains(mistake: str, replans: bool) -> bool:
        learner = replace(experiment, algorithm=Mistaken).make_learner(np.random.default_rng(0))
        learner.mistake = mistake.replace("-", "_")
        learner.begin_interval(learner.q_values)  # the first one was begun without the mistake
        with suppress(ArithmeticError, ValueError, LookupError), np.errstate(all="ignore"):
            return time.process_time() < deadline and _writes(learner, records, tolerances, found.t, replans)
        return False

    if not records or explains("", True):  # the control: no mistake is needed
        return found
    fitting = {id: text for id, text in known.items() if explains(id, False) and explains(id, True)}
    return replace(found, mistakes=fitting)


def _writes(
    learner: Mistaken, records: list[StepRecord | PlanRecord], tolerances: Tolerances, t: int, replans: bool
) -> bool:
    """Unless it `replans`, it takes each Q on trust, apart from that of step t."""

    def agrees(ours: Floats | float, theirs: object, tolerance: float = tolerances.numbers) -> bool:
        if theirs is None:
            return True
        found, sizes = as_shaped("", theirs, np.shape(ours)), np.maximum(np.abs(ours), 1.0)
        if are_close(np.asarray(ours), found, tolerance * sizes):
            return True
        widening = tolerances.widening(learner.current.grams, learner.t)
        return are_close(np.asarray(ours), found, (tolerance + widening) * sizes)

    is_due, available = False, learner.task.available
    for record in records:
        if is_due != isinstance(record, PlanRecord):
            return False
        if isinstance(record, StepRecord):
            step: Step = learner.learn(record.state, record.action, record.next_state)
            if not (agrees(step.weights, record.weights) and agrees(step.estimates, record.estimates)):
                return False
            is_due = learner.should_plan()
            continue
        q_values = np.where(available, as_shaped("q", record.q, available.shape), np.inf)
        if not agrees(learner.radius, record.radius):
            return False
        allowed = tolerances.q * learner.parameters.value_bound
        if (replans or record.t == t) and not agrees(learner.plan()[available], q_values[available], allowed):
            return False
        learner.adopt(q_values)
        is_due = False
    return not (is_due and learner.t == t)
