"""The conformance vectors: inputs, the right answers, and the mistakes that each one catches.

The package ships them as data, so that an id means the same numbers whatever libraries are installed.
`store_vectors` computes that data, and a test holds the reference to it.
"""

import gzip
import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from levis.formats.problems import problem_from_json
from levis.formats.text import located
from levis.formats.trace import header_to_json
from levis.simulation import ModelEnvironment, generators
from levis.tolerances import ACTION_TIE
from levis_checks.conformance.agents import ReferenceAgent
from levis_checks.conformance.catalogue import PART_VECTORS, RUN_VECTORS, Scenario
from levis_checks.conformance.parts import PARTS, Inputs, as_arguments
from levis_checks.faults.catalogue import FAULTS
from levis_checks.oracle.bracket import exact_minima
from levis_checks.tolerances import Tolerances

DATA = "vectors.json.gz"


class Vector(msgspec.Struct, kw_only=True):
    """`expected` is the answer for `inputs`, to within the absolute `tolerance`."""

    id: str
    catches: dict[str, str]  # the id and the description of each mistake
    inputs: dict[str, Any]
    expected: Any
    tolerance: float | list[float]


class VectorFile(msgspec.Struct, kw_only=True):
    """The vectors of one part."""

    format: Literal["levis-vectors"]
    version: Literal[1]
    part: Literal["radius", "home", "regression", "minimum", "devi", "run"]
    vectors: list[Vector]


@cache
def vector_files() -> dict[str, VectorFile]:
    """The shipped vectors, by part."""
    data = gzip.decompress(files(__package__).joinpath(DATA).read_bytes())
    return {file.part: file for file in msgspec.json.decode(data, type=list[VectorFile])}


def write_vectors(folder: str | os.PathLike[str]) -> list[Path]:
    """Write a JSON file for each part, and their schema."""
    schema = msgspec.json.schema(VectorFile)
    contents = {f"{part}.json": file for part, file in vector_files().items()} | {"schema.json": schema}
    with located(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            Path(folder, name).write_bytes(msgspec.json.encode(content) + b"\n")
    return [Path(folder, name) for name in contents]


def compute_vectors() -> list[VectorFile]:
    vectors = [_part_vector(id, make()) for id, make in PART_VECTORS.items()]
    vectors += [_run_vector(id, scenario) for id, scenario in RUN_VECTORS.items()]
    groups = {
        part: [vector for vector in vectors if vector.id.startswith(f"{part}-")] for part in (*PARTS, "run")
    }
    labels = {"format": "levis-vectors", "version": 1}
    return [
        msgspec.convert(labels | {"part": p, "vectors": msgspec.to_builtins(v)}, VectorFile)
        for p, v in groups.items()
    ]


def _catches(id: str) -> dict[str, str]:
    return {fault.id: fault.mistake for fault in FAULTS if id in fault.vectors}


def _part_vector(id: str, inputs: Inputs) -> Vector:
    name, arguments = id.partition("-")[0], as_arguments(inputs)
    answer = (
        exact_minima(problem_from_json(inputs)) if name == "minimum" else PARTS[name].reference(**arguments)
    )
    tolerance = np.asarray(PARTS[name].allowance(arguments, np.asarray(answer), Tolerances())).tolist()
    return Vector(
        id=id, catches=_catches(id), inputs=inputs, expected=np.asarray(answer).tolist(), tolerance=tolerance
    )


def _run_vector(id: str, scenario: Scenario) -> Vector:
    experiment = scenario.request().experiment
    instance = experiment.instance
    agent, environment = (
        ReferenceAgent(instance.task, experiment.parameters),
        ModelEnvironment(instance, generators(0)[0]),
    )
    transitions, expected, state = [], [], environment.reset()
    for _ in range(scenario.steps):
        q_values, action = agent.learner.q_values[state], agent.act(state)
        transitions.append([state, action, next_state := environment.step(action)])
        greedy = np.flatnonzero(q_values <= q_values.min() + ACTION_TIE).tolist()
        expected.append({"greedy": greedy, **agent.observe(*transitions[-1])})
        state = environment.reset() if next_state == instance.goal_state else next_state
    inputs = {"about": scenario.about, "header": header_to_json(experiment), "transitions": transitions}
    tolerance = Tolerances().q * experiment.parameters.value_bound
    return Vector(id=id, catches=_catches(id), inputs=inputs, expected=expected, tolerance=tolerance)


def store_vectors() -> None:
    Path(__file__).with_name(DATA).write_bytes(gzip.compress(msgspec.json.encode(compute_vectors()), mtime=0))
