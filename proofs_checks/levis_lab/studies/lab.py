"""Runs the jobs of a study, on local cores or on a Dask cluster, and never runs one twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import joblib

from levis.errors import InputError, require_extra
from levis_lab.studies import store
from levis_lab.studies.jobs import Job, Purpose, Record, perform, replicas, software

SCALES = tuple(float(f"{2 ** (-step / 2):.2g}") for step in range(31, -1, -1))  # from 2e-5 to 1, √2 apart
SECONDS_TO_CONNECT = 10


@dataclass
class Lab:
    folder: Path
    seed: int
    on_progress: Callable[[int, int], object] = lambda done, total: None  # within each batch of jobs
    performed: int = 0  # the runs that were not already on disk

    def repeat(self, jobs: Sequence[Job], count: int, purpose: Purpose = "report") -> dict[Job, list[Record]]:
        """The records of each job under `count` seeds. Jobs share their seeds, so they can be paired."""
        groups = {job: replicas(job, count, self.seed, purpose) for job in jobs}
        stored = {each: store.load(self.folder, each) for group in groups.values() for each in group}
        records = {job: record for job, record in stored.items() if record}
        tasks = [joblib.delayed(perform)(job, software()) for job in stored if job not in records]
        for job, record in (
            joblib.Parallel(return_as="generator_unordered", batch_size=1)(tasks) if tasks else ()
        ):
            store.save(self.folder, job, record)
            records[job] = record
            self.performed += 1
            self.on_progress(len(records), len(stored))
        return {job: [records[each] for each in group] for job, group in groups.items()}

    def calibrate(self, jobs: Sequence[Job], count: int) -> dict[Job, Job]:
        """Each job at the least of `SCALES`, by bisection, that kept containment in `count` runs.

        Regret plays no part in the choice, and the seeds are not those that are reported.
        """
        brackets = dict.fromkeys(jobs, (-1, len(SCALES) - 1))  # a scale that failed, and one that is kept
        while middles := {job: (low + high) // 2 for job, (low, high) in brackets.items() if high - low > 1}:
            trials = {
                job: replace(job, scale=SCALES[middle], checkpoints=()) for job, middle in middles.items()
            }
            records = self.repeat(list(trials.values()), count, "calibrate")
            for job, middle in middles.items():
                failed = any(record.containment_failed for record in records[trials[job]])
                brackets[job] = (middle, brackets[job][1]) if failed else (brackets[job][0], middle)
        return {job: replace(job, scale=SCALES[high]) for job, (_, high) in brackets.items()}


@contextmanager
def workers(count: int | None, scheduler: str | None) -> Iterator[None]:
    """Within the block, jobs go to `count` local processes, by default one a core, or to the cluster."""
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
