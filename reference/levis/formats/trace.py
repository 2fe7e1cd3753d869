"""Traces: JSON Lines with a header, a line for each step and each plan, and an end."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any, Literal, Self

import msgspec

from levis.errors import InputError
from levis.events import Event, Plan, Step
from levis.experiment import Experiment
from levis.formats.instance_file import InstanceRecord, instance_from_json, instance_to_json
from levis.formats.text import VERSION, Version, convert, located, open_bytes, require_format
from levis.parameters import Parameters
from levis.versions import versions


class ParametersRecord(msgspec.Struct, kw_only=True):
    """The parameters as the learner used them."""

    value_bound: float
    regularization: float
    failure_probability: float
    levels: int
    theta_bound: float
    feature_bound: float
    perturbation: float = 0.0
    radius_scale: float | Literal["tight"] = 1.0


class HeaderRecord(msgspec.Struct, kw_only=True):
    """The first line."""

    format: Literal["levis-trace"]
    version: Version
    algorithm: Literal["levis++", "levis", "levis+", "random", "optimal"]
    instance: InstanceRecord
    parameters: ParametersRecord
    made_by: dict[str, str] = {}


class StepRecord(msgspec.Struct, tag_field="event", tag="step", omit_defaults=True):
    """One transition. `weights` are w² and `estimates` are θ after the step, for each level."""

    t: int
    state: int
    action: int
    next_state: int
    weights: list[float] | None = None
    estimates: list[list[float]] | None = None


class PlanRecord(msgspec.Struct, tag_field="event", tag="plan", omit_defaults=True):
    """The Q that follows step t."""

    t: int
    q: list[list[float]]
    radius: float | None = None


class EndRecord(msgspec.Struct, tag_field="event", tag="end"):
    """The last line. A trace without it is cut off."""

    steps: int


EventRecord = StepRecord | PlanRecord | EndRecord
EVENT_RECORDS: dict[str, type[EventRecord]] = {"step": StepRecord, "plan": PlanRecord, "end": EndRecord}


def header_to_json(experiment: Experiment) -> dict[str, Any]:
    parameters = asdict(experiment.parameters) | ({"radius_scale": "tight"} if experiment.tight else {})
    return {
        "format": "levis-trace",
        "version": VERSION,
        "algorithm": experiment.algorithm,
        "instance": instance_to_json(experiment.instance),
        "parameters": parameters,
    }


def header_from_json(value: Any) -> Experiment:
    require_format(value, "levis-trace")
    with located("instance"):
        instance = instance_from_json(value.get("instance"))
    with located("parameters"):
        fields = msgspec.structs.asdict(convert(value.get("parameters"), ParametersRecord))
        scale = fields.pop("radius_scale")
        parameters = replace(Parameters(**fields), radius_scale=1.0 if scale == "tight" else scale)
    return Experiment(instance, parameters, str(value.get("algorithm")), tight=scale == "tight")


def event_from_json(value: Any) -> EventRecord:
    kind = value.get("event") if isinstance(value, dict) else None
    if not isinstance(kind, str) or kind not in EVENT_RECORDS:
        raise InputError('event: expected an object whose "event" is "step", "plan" or "end"')
    return convert(value, EVENT_RECORDS[kind])


def records_of(event: Event) -> Iterator[StepRecord | PlanRecord]:
    """The line that `event` adds to a trace, if any."""
    if isinstance(event, Step):
        learned = (event.weights.tolist(), event.estimates.tolist()) if event.weights.size else (None, None)
        yield StepRecord(event.t, event.state, event.action, event.next_state, *learned)
    elif isinstance(event, Plan):
        yield PlanRecord(event.t, event.q_values.tolist(), event.radius)


class TraceWriter:
    """A listener that streams a trace, for use in a `with` block.

    The file is not opened until the first step and its plan are done, so a run that fails at the start
    leaves an existing file as it was. A block that raises leaves the trace without its end line.
    """

    def __init__(self, path: Path, experiment: Experiment) -> None:
        self._path, self._steps, self._closing = path, 0, ExitStack()
        self._waiting: list[object] = [header_to_json(experiment) | {"made_by": versions()}]
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __call__(self, event: Event) -> None:
        self._waiting.extend(records_of(event))
        self._steps = event.t
        if event.t > 1:
            self._write()

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._closing:
            if error_type is None:
                self._waiting.append(EndRecord(self._steps))
                self._write()

    def _write(self) -> None:
        if self._file is None:
            with located(self._path):
                self._file = self._closing.enter_context(open_bytes(self._path, "wb"))
        self._file.writelines(msgspec.json.encode(record) + b"\n" for record in self._waiting)
        self._waiting.clear()
