"""One run of a study: what determines it, and what is kept of it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

import levis
from levis import limits
from levis.errors import InputError
from levis.versions import versions
from levis_checks.request import Request

Purpose = Literal["report", "calibrate"]


@dataclass(frozen=True, kw_only=True)
class Job:
    """Everything that a run's result depends on, apart from the software."""

    instance: str
    episodes: int
    algorithm: str = "levis++"
    scale: float = 1.0
    regularization: float | None = None
    checkpoints: tuple[int, ...] = ()
    max_steps: int = limits.STEPS
    until_separation: bool = False  # stop at the first plan that tells the actions apart, and monitor nothing
    seed: int = 0

    def request(self) -> Request:
        return Request(
            source=self.instance,
            episodes=self.episodes,
            seed=self.seed,
            radius=self.scale,
            algorithm=self.algorithm,
            parameters={"regularization": self.regularization},
        )


@dataclass(frozen=True, kw_only=True)
class Record:
    """The result of a job."""

    regret: float
    regrets: tuple[float, ...]  # at the checkpoints
    steps: int
    containment_failed: bool  # the event G
    martingale_failed: bool  # the event F
    separated_at: int | None


def replicas(job: Job, count: int, seed: int, purpose: Purpose) -> list[Job]:
    """`job` under `count` seeds spawned from `seed`. Calibration and reporting never share one."""
    family = np.random.SeedSequence(seed, spawn_key=(int(purpose == "calibrate"),))
    return [replace(job, seed=int(child.generate_state(1, np.uint64)[0])) for child in family.spawn(count)]


@cache
def software() -> str:
    """A digest of the source and the library versions that a run depends on."""
    digest = hashlib.sha256(msgspec.json.encode([versions(), version("numba")]))
    here = Path(__file__)
    checks = here.parents[2] / "levis_checks"
    for path in (
        *sorted(Path(levis.__file__).parent.rglob("*.py")),
        *sorted(Path(levis.__file__).parent.with_name("levis_fast").rglob("*.py")),
        here,
        checks / "request.py",
        checks / "tolerances.py",
        *sorted(path for part in ("engines", "judging", "lemmas") for path in (checks / part).glob("*.py")),
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def perform(job: Job, expected_software: str) -> tuple[Job, Record]:
    """Make the run, in a worker."""
    from levis_checks.engines.monitored import run

    if software() != expected_software:
        raise InputError("a worker has other versions of levis or its libraries than this program")
    result = run(
        job.request().experiment,
        job.episodes,
        seed=job.seed,
        max_steps=job.max_steps,
        checkpoints=job.checkpoints,
        stop_at_separation=job.until_separation,
        monitored=not job.until_separation,
    )
    return job, Record(
        regret=result.outcome.regret,
        regrets=tuple(result.regrets.values()),
        steps=result.outcome.steps,
        containment_failed=result.containment_failed_at is not None,
        martingale_failed=result.martingale_failed_at is not None,
        separated_at=result.separated_at,
    )
