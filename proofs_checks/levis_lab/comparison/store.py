"""Finished runs, a JSON file each. One is reused only if nothing that it depends on has changed.

That is the settings, the model, levis and its libraries. For FILE.py:NAME it is also that file, every module,
file and folder that it read, the files and environment variables that it names in quotes, and the installed
packages.
"""

import hashlib
import os
import re
from contextlib import suppress
from functools import cache, lru_cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import joblib
import msgspec

import levis
import levis_checks
from levis.file_reads import ANY_FILE
from levis.files import atomic_write
from levis.models.instance import Instance
from levis.models.readers.instance_file import fields_of
from levis.runs.versions import versions
from levis.user_code import SourceFile
from levis_lab.comparison import jobs
from levis_lab.comparison.jobs import Job, RunResult, digest_of

QUOTED = rb"""(?<=['"])[^'"\n]+(?=['"])"""


class StoredRun(msgspec.Struct):
    format: Literal["levis-study-run"]
    version: Literal[1, 2, 3]
    software: str
    job: dict[str, Any]
    record: RunResult
    environment: str = ""  # a digest of the environment variables and the files that the user's code names


def read_run(path: Path) -> StoredRun:
    return msgspec.json.decode(path.read_bytes(), type=StoredRun)


class Store:
    """The runs under `folder`, for the length of one comparison. A damaged file counts as missing."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._digest_of, self._installed = folder, cache(digest_of), cache(_installed)
        folder.mkdir(parents=True, exist_ok=True)

    def load(self, job: Job) -> RunResult | None:
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            stored = read_run(self._path(job))
            unchanged = all(self._digest_of(name) == was for name, was in stored.record.files.items())
            if unchanged and stored == self._stored(job, stored.record):
                return stored.record
        return None

    def save(self, job: Job, result: RunResult) -> None:
        """Nothing can tell what an object or another process depends on, so their runs are not kept."""
        if not any(map(callable, job.arguments.values())) and str(ANY_FILE) not in result.files:
            with atomic_write(self._path(job)) as partial:
                partial.write_bytes(msgspec.json.encode(self._stored(job, result)))

    def _software(self, job: Job) -> str:
        return _digest(software(), self._installed()) if job.code else software()

    def _path(self, job: Job) -> Path:
        return self._folder / f"{_digest(self._software(job), settings_of(job))[:32]}.json"

    def _stored(self, job: Job, result: RunResult) -> StoredRun:
        environment = _digest(self._named(job, result) if job.code else [])
        return StoredRun("levis-study-run", 3, self._software(job), settings_of(job), result, environment)

    def _named(self, job: Job, result: RunResult) -> list[tuple[str, str | None]]:
        """The variables and files that the code names in quotes: it can consult them with no audit event."""
        modules = [Path(name) for name in result.files if name.endswith(".py") and Path(name).is_file()]
        sources = [*job.code.values(), *(SourceFile(each, each.read_bytes()) for each in modules)]
        words = {os.fsdecode(word) for each in sources for word in re.findall(QUOTED, each.text)}
        folders = {Path(), *(each.path.parent for each in sources)}
        paths = sorted({str(folder / word) for folder in folders for word in words})
        variables = [(name, os.environ[name]) for name in sorted({*words, "PYTHONPATH"} & os.environ.keys())]
        files = filter(os.path.isfile, paths)  # unlike `Path.is_file`, it allows a name that is too long
        return [*variables, *((path, self._digest_of(path)) for path in files)]


def settings_of(job: Job) -> dict[str, Any]:
    """What tells one job from another, with digests in place of a model and of the user's code."""

    def plain(given: Any) -> Any:
        if isinstance(given, Instance):
            return _model_digest(given)
        if isinstance(given, str) and given in job.code:
            return f"{given.rpartition(':')[2]} {_digest(job.code[given])}"
        return f"object {id(given)}" if callable(given) else given

    measures = {"checkpoints": list(job.checkpoints), "by_gaps": job.by_gaps}
    arguments = {name: plain(job.arguments[name]) for name in sorted(job.arguments)}
    return arguments | measures | {"stop_at_separation": job.stop_at_separation}


@cache
def software() -> str:
    """A digest of the source and the library versions that a run depends on."""
    files = [path for each in (levis, levis_checks) for path in sorted(Path(each.__path__[0]).rglob("*.py"))]
    compiler = find_spec("numba") and metadata.version("numba")
    return _digest(versions(), compiler, [digest_of(str(path)) for path in (*files, jobs.__file__)])


def _installed() -> str:
    """A digest of every installed package, since the user's code may import any."""
    return _digest(
        sorted({each.read_text("RECORD") or str(each.version) for each in metadata.distributions()})
    )


@lru_cache(maxsize=32)
def _model_digest(instance: Instance) -> str:
    return f"model {joblib.hash(fields_of(instance), 'sha1')}"


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()
