"""Instance files: JSON, or numpy's `.npz`."""

import os
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from levis import limits
from levis.formats.npz import read_npz
from levis.formats.text import VERSION, Version, convert, located, open_bytes, parse, require_format
from levis.model import Instance


class InstanceRecord(msgspec.Struct, kw_only=True):
    """A linear mixture SSP: P(s′|s,a) is the inner product of features[s][a][s′] and theta."""

    format: Literal["levis-instance"]
    version: Version
    name: str = "instance"
    initial_state: int
    goal_state: int
    theta: list[float]
    costs: list[list[float]]
    features: list[list[list[list[float]]]]


def instance_to_json(instance: Instance) -> dict[str, Any]:
    """The JSON object of an instance file."""
    return {
        "format": "levis-instance",
        "version": VERSION,
        "name": instance.name,
        "initial_state": instance.initial_state,
        "goal_state": instance.goal_state,
        "theta": instance.theta.tolist(),
        "costs": instance.costs.tolist(),
        "features": instance.features.tolist(),
    }


def instance_from_json(value: Any) -> Instance:
    """The instance that the JSON object of an instance file describes."""
    require_format(value, "levis-instance")
    fields = msgspec.structs.asdict(convert(value, InstanceRecord))
    del fields["format"], fields["version"]
    return Instance(**fields)


def read_instance(path: Path) -> Instance:
    with located(path):
        if path.suffix.lower() == ".npz":
            return read_npz(path)
        with open_bytes(path) as file:
            return instance_from_json(parse(file.read(limits.TEXT_BYTES + 1)))


def save_instance(instance: Instance, path: str | os.PathLike[str]) -> None:
    """Write `instance` as `.npz`, `.json.gz` or JSON, by the file's name."""
    path, fields = Path(path), instance_to_json(instance)
    with located(path), open_bytes(path, "wb") as file:
        if path.suffix.lower() == ".npz":
            np.savez_compressed(file, **fields)
        else:
            file.write(msgspec.json.encode(fields) + b"\n")
