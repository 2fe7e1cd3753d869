"""Traces: JSON Lines with a header, a line for each step and each plan, and an end."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import IO, Annotated, Any, Literal, Self

import msgspec
import numpy as np

from levis.algorithm.events import Event, Plan, Step, Sweep
from levis.algorithm.parameters import HorizonParameters, Parameters
from levis.errors import InputError
from levis.files import (
    VERSION,
    Version,
    atomic_write,
    convert,
    located,
    open_bytes,
    parse_lines,
    require_format,
)
from levis.learners.catalogue import ALGORITHMS, Algorithm, is_built_in, name_of
from levis.learners.protocol import PARAMETERS, LearnerClass
from levis.models.readers.instance_file import InstanceRecord, instance_from_json, instance_to_json
from levis.runs.experiment import Experiment
from levis.runs.radii import SCHEDULES, Radius
from levis.runs.versions import versions

VARIANT, OWN_LEARNER, OWN_SCHEDULE = "variant:", "learner:", "schedule:"  # before a name that is only shown
OWN_PARAMETERS = "value_bound", "levels", "perturbation"  # those that may change at a plan
Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


class ParametersRecord(msgspec.Struct, kw_only=True):
    """The parameters as the learner was given them."""

    value_bound: float
    regularization: float
    failure_probability: float
    levels: int
    theta_bound: float
    feature_bound: float
    perturbation: float = 0.0
    radius_scale: float | str = 1.0  # or a built-in schedule's name, or schedule:NAME
    horizon: int | None = None  # of a learner that plans for a finite one
    terminal_cost: float = 0.0


class Choices(msgspec.Struct, kw_only=True):
    """What a header says of how its path came about."""

    path: Literal["sampled", "chosen"] = "sampled"  # chosen: successors and ties were picked, not drawn
    ties: str = "uniform"  # or the name of another rule for choosing among tied actions


class Declarations(msgspec.Struct, kw_only=True):
    """The class attributes of a user's learner, so that its trace can be judged without its code."""

    claims: tuple[str, ...] = ()
    waived: tuple[str, ...] = ()
    reads: tuple[str, ...] = PARAMETERS
    sees_model: bool = False


class HeaderRecord(Choices, kw_only=True):
    """The first line."""

    format: Literal["levis-trace"]
    version: Version
    algorithm: str  # a built-in one by name, variant:NAME or learner:NAME
    instance: InstanceRecord
    parameters: ParametersRecord
    declares: Declarations | None = None  # for learner:NAME
    made_by: dict[str, str] = {}


class StepRecord(msgspec.Struct, tag_field="event", tag="step", omit_defaults=True, gc=False):
    """One transition. `weights` are w² and `estimates` are θ after the step, for each level."""

    t: Int64
    state: Int64
    action: Int64
    next_state: Int64
    weights: list[float] | None = None
    estimates: list[list[float]] | None = None


class PlanRecord(msgspec.Struct, tag_field="event", tag="plan", omit_defaults=True):
    """The Q that follows step t, with B, L and ρ where they are not the header's."""

    t: int
    q: list[list[float | None]]
    radius: float | None = None
    value_bound: float | None = None
    levels: Int64 | None = None
    perturbation: float | None = None

    def own_parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OWN_PARAMETERS if getattr(self, name) is not None}


class CheckpointRecord(msgspec.Struct, tag_field="event", tag="checkpoint"):
    """All that the learner remembers after step t and its plan, if any. Steps before it may be left out."""

    t: int
    next_state: int  # of step t
    grams: list[list[list[float]]]  # Σ_l
    responses: list[list[float]]  # b_l
    plan_time: int  # t_j
    planned_grams: list[list[list[float]]]  # Σ_l at t_j
    planned_responses: list[list[float]]  # b_l at t_j
    q: list[list[float | None]]


class EndRecord(msgspec.Struct, tag_field="event", tag="end"):
    """The last line. A trace without it is cut off."""

    steps: int


EventRecord = StepRecord | PlanRecord | CheckpointRecord | EndRecord
EVENT_RECORDS: dict[str, type[EventRecord]] = {
    "step": StepRecord,
    "plan": PlanRecord,
    "checkpoint": CheckpointRecord,
    "end": EndRecord,
}


def header_to_json(experiment: Experiment) -> dict[str, Any]:
    parameters = asdict(experiment.parameters)
    if experiment.radius is not None:
        built_in = experiment.tight or isinstance(experiment.radius, str)
        parameters["radius_scale"] = f"{'' if built_in else OWN_SCHEDULE}{experiment.radius_label}"
    traits, name, more = experiment.traits, name_of(experiment.algorithm), {}
    if not is_built_in(experiment.algorithm):
        name = (VARIANT if traits.takes_schedule else OWN_LEARNER) + name
    if name.startswith(OWN_LEARNER):
        declared = {key: list(getattr(traits, key)) for key in ("claims", "waived", "reads")}
        more = {"declares": {**declared, "sees_model": hasattr(experiment.learner_class, "see_model")}}
    return {
        "format": "levis-trace",
        "version": VERSION,
        "algorithm": name,
        "instance": instance_to_json(experiment.instance),
        "parameters": parameters,
        **more,
    }


def header_from_json(
    value: Any, algorithm: Algorithm | None = None, radius: Radius | None = None
) -> Experiment:
    """`algorithm` and `radius` replace the header's. No file loads code, so a variant's must be given."""
    require_format(value, "levis-trace")
    with located("instance"):
        instance = instance_from_json(value.get("instance"))
    with located("parameters"):
        fields = msgspec.structs.asdict(convert(value.get("parameters"), ParametersRecord))
        scale, named = fields.pop("radius_scale"), str(value.get("algorithm"))
        if radius is None and isinstance(scale, str) and scale not in SCHEDULES:
            own = scale.startswith(OWN_SCHEDULE)
            remedy = (
                "give its code with --radius FILE.py:NAME"
                if own
                else f"expected a number, or {', '.join(SCHEDULES)}"
            )
            raise InputError(f"radius_scale = {scale!r:.60}: {remedy}")
        finite = {name: fields.pop(name) for name in ("horizon", "terminal_cost")}
        parameters = Parameters(**fields, radius_scale=1.0 if isinstance(scale, str) else scale)
        if finite["horizon"] is not None:
            parameters = HorizonParameters(**vars(parameters), **finite)
    if algorithm is None and named.startswith(OWN_LEARNER):
        with located("declares"):
            algorithm = _declared_class(named.removeprefix(OWN_LEARNER), value.get("declares") or {})
    if algorithm is None and named not in ALGORITHMS:
        known = "" if named.startswith(VARIANT) else f" is not one of {', '.join(ALGORITHMS)}"
        raise InputError(f"algorithm = {named!r:.60}{known}: give its code with --algorithm FILE.py:CLASS")
    return Experiment(instance, parameters, algorithm or named, radius=scale if radius is None else radius)


def _declared_class(name: str, declares: Any) -> LearnerClass:
    """A class that has a learner's declarations, and whose methods do nothing."""
    attributes = msgspec.structs.asdict(convert(declares, Declarations))
    methods = ["__init__", "act", "observe", *["see_model"] * attributes.pop("sees_model")]
    attributes |= dict.fromkeys(methods, lambda *_: None)
    return type(name[:60] if name.isidentifier() else "the learner", (), attributes)


def trace_lines(file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """The number of each line, and its record or its JSON value."""
    return parse_lines(file, EventRecord)


def event_from_json(value: Any) -> EventRecord:
    if isinstance(value, EventRecord):
        return value
    kind = value.get("event") if isinstance(value, dict) else None
    if not isinstance(kind, str) or kind not in EVENT_RECORDS:
        raise InputError('event: expected an object whose "event" is "step", "plan", "checkpoint" or "end"')
    return convert(value, EVENT_RECORDS[kind])


def records_of(event: Event, given: Parameters | None = None) -> Iterator[StepRecord | PlanRecord]:
    """The line that `event` adds to a trace whose header has the parameters `given`, if any."""
    if isinstance(event, Step):
        learned = (event.weights.tolist(), event.estimates.tolist()) if event.weights.size else (None, None)
        yield StepRecord(event.t, event.state, event.action, event.next_state, *learned)
    elif isinstance(event, Plan):
        own = {name: getattr(event.parameters, name) for name in OWN_PARAMETERS if given and event.parameters}
        changed = {
            name: np.asarray(value).item() for name, value in own.items() if value != getattr(given, name)
        }
        radius = None if event.radius is None else float(event.radius)
        yield PlanRecord(event.t, event.q_values.tolist(), radius, **changed)


class TraceWriter:
    """A listener that streams a trace, for use in a `with` block.

    A step is held back until its plan is done, so a run that is stopped inside a plan ends before that step.
    If the block raises, a new file is left without its end line, and an existing one stays as it was.
    `header` has further keys for the first line, such as `{"path": "chosen"}`.
    """

    def __init__(self, path: Path, experiment: Experiment, header: Mapping[str, Any] | None = None) -> None:
        self._path, self._given = path, experiment.parameters
        self._header = {**header_to_json(experiment), "made_by": versions(), **(header or {})}
        self._held: list[StepRecord | PlanRecord] = []
        self._steps, self._planning = 0, False
        self._closing = ExitStack()
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __call__(self, event: Event) -> None:
        if isinstance(event, Step) and self._held:
            self._release()
        self._held.extend(records_of(event, self._given))
        self._planning = isinstance(event, Sweep)

    def stop_at(self, steps: int) -> None:
        """Give the run's own count. A plan that is abandoned before its first sweep leaves no other sign."""
        self._planning = bool(self._held) and self._held[0].t > steps

    def __exit__(
        self, error_type: type[BaseException] | None, error: BaseException | None, traceback: Any
    ) -> None:
        if error_type is None:
            with located(self._path), self._closing:
                if self._held and not self._planning:
                    self._release()
                self._write([EndRecord(self._steps)])
        else:
            self._closing.__exit__(error_type, error, traceback)

    def _release(self) -> None:
        self._write(self._held)
        self._steps, self._held = self._held[0].t, []

    def _write(self, records: Sequence[object]) -> None:
        if self._file is None:
            with located(self._path):
                place = (
                    self._closing.enter_context(atomic_write(self._path))
                    if self._path.is_file()
                    else self._path
                )
                self._file = self._closing.enter_context(open_bytes(place, "wb"))
            records = [self._header, *records]
        self._file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
