"""Finished runs on disk, each in a file named by a digest of its settings and of the software."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec

from levis.formats.replacing import replacing
from levis_lab.studies.jobs import Job, Record, software


class Stored(msgspec.Struct):
    format: Literal["levis-study-run"]
    version: Literal[1]
    software: str
    job: Job
    record: Record


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the whole new one, whenever this process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(data)


def save(folder: Path, job: Job, record: Record) -> None:
    write_atomically(
        _path(folder, job), msgspec.json.encode(Stored("levis-study-run", 1, software(), job, record))
    )


def load(folder: Path, job: Job) -> Record | None:
    """The stored result, or None if the job must be run, as it must if its file was damaged."""
    try:
        return msgspec.json.decode(_path(folder, job).read_bytes(), type=Stored).record
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _path(folder: Path, job: Job) -> Path:
    return folder / "runs" / f"{hashlib.sha256(msgspec.json.encode([software(), job])).hexdigest()[:32]}.json"
