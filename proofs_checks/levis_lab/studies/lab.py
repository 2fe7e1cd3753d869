"""Runs jobs, on local cores or on a Dask cluster, and never runs one twice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import joblib

from levis.errors import InputError, require_extra
from levis.validation import require_integer
from levis_lab.studies.jobs import Job, JobRadius, Purpose, Record, spawned_seeds
from levis_lab.studies.performing import perform
from levis_lab.studies.store import Store, software

CALIBRATED = "calibrated"  # a radius that only a study has: a scale, chosen for each job with the help of θ*
SCALES = tuple(float(f"{2 ** (-step / 2):.2g}") for step in range(31, -1, -1))  # from 2e-5 to 1, √2 apart
SECONDS_TO_CONNECT, MOST_WORKERS = 10, 4096

Records = dict[Job, list[Record]]  # a record for each seed
OnProgress = Callable[[int, int], object]  # the runs done, and those asked for, within one call of `run`


class Lab:
    def __init__(self, folder: Path | None, seed: int, on_progress: OnProgress | None = None) -> None:
        self.seed, self._store, self._on_progress = seed, Store(folder), on_progress
        self.performed = 0  # the runs that were not already stored

    def run(self, jobs: Iterable[Job], seeds: Sequence[int]) -> Records:
        """Jobs share their seeds, so they can be paired."""
        groups = {job: [replace(job, seed=seed) for seed in seeds] for job in jobs}
        stored = {each: self._store.load(each) for group in groups.values() for each in group}
        records = {job: record for job, record in stored.items() if record}
        missing = [job for job in stored if job not in records]
        tasks = [joblib.delayed(_numbered)(number, job, software()) for number, job in enumerate(missing)]
        for number, record in (
            joblib.Parallel(return_as="generator_unordered", batch_size=1)(tasks) if tasks else ()
        ):
            self._store.save(missing[number], record)
            records[missing[number]] = record
            self.performed += 1
            if self._on_progress:
                self._on_progress(len(records), len(stored))
        return {job: [records[each] for each in group] for job, group in groups.items()}

    def repeat(self, jobs: Iterable[Job], count: int, purpose: Purpose = "report") -> Records:
        """Under `count` seeds that are spawned from the lab's."""
        return self.run(jobs, spawned_seeds(self.seed, count, purpose))

    def at(self, radius: JobRadius, jobs: Sequence[Job], calibration_seeds: int) -> list[Job]:
        """The jobs at a radius, which may be `CALIBRATED`."""
        if radius != CALIBRATED:
            return [job.at(radius) for job in jobs]
        tuned = self.calibrate([job for job in jobs if job.learns], calibration_seeds)
        return [tuned.get(job, job) for job in jobs]

    def calibrate(self, jobs: Sequence[Job], count: int) -> dict[Job, Job]:
        """Each job at the least of `SCALES`, by bisection, that kept containment in `count` runs.

        Regret plays no part in the choice, and the seeds are not those that are reported.
        """
        brackets = dict.fromkeys(jobs, (-1, len(SCALES) - 1))  # a scale that failed, and one that is kept
        while middles := {job: (low + high) // 2 for job, (low, high) in brackets.items() if high - low > 1}:
            trials = {
                job: replace(job, radius=SCALES[middle], checkpoints=()) for job, middle in middles.items()
            }
            records = self.repeat(trials.values(), count, "calibrate")
            for job, middle in middles.items():
                failed = any(record.containment_failed for record in records[trials[job]])
                brackets[job] = (middle, brackets[job][1]) if failed else (brackets[job][0], middle)
        return {job: job.at(SCALES[high]) for job, (_, high) in brackets.items()}


def _numbered(number: int, job: Job, expected_software: str) -> tuple[int, Record]:
    return number, perform(job, expected_software)


@contextmanager
def workers(count: int | None, scheduler: str | None) -> Iterator[None]:
    """Within the block, jobs go to `count` local processes, by default one a core, or to the cluster."""
    if count is not None:
        require_integer("workers", count, 1, MOST_WORKERS)
    if scheduler is None:
        with joblib.parallel_config(backend="loky", n_jobs=count or -1):
            yield
        return
    require_extra("dask", "distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(f"scheduler = {scheduler!r}: {error}") from None
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield
