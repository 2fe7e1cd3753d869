"""Figure 1 of the paper: regret per episode on the two-state instance, with λ = 1."""

from dataclasses import dataclass, replace

import numpy as np

from levis.algorithms import ALGORITHMS, learner_of, title_of
from levis_lab.studies.estimates import mean
from levis_lab.studies.jobs import Job
from levis_lab.studies.lab import Lab
from levis_lab.studies.results import (
    Results,
    calibration_note,
    comparison,
    make_row,
    regret_per_episode,
)


@dataclass(frozen=True)
class Settings:
    episodes: int
    seeds: int
    calibration_seeds: int


PRESETS = {"quick": Settings(400, 4, 2), "full": Settings(80_000, 40, 20)}
POINTS = 20


def conduct(lab: Lab, settings: Settings) -> Results:
    checkpoints = tuple(int(k) for k in np.round(np.linspace(1 / POINTS, 1, POINTS) ** 2 * settings.episodes))
    base = Job(instance="two-state", episodes=settings.episodes, regularization=1.0, checkpoints=checkpoints)
    theoretical = {algorithm: replace(base, algorithm=algorithm) for algorithm in ALGORITHMS}
    tuned = lab.calibrate(
        [job for job in theoretical.values() if learner_of(job.algorithm)], settings.calibration_seeds
    )
    calibrated = {algorithm: tuned.get(job, job) for algorithm, job in theoretical.items()}
    records = lab.repeat([*theoretical.values(), *calibrated.values()], settings.seeds)
    rows, finding = [], []
    for panel, jobs in (("theoretical radii", theoretical), ("calibrated radii", calibrated)):
        for algorithm, job in jobs.items():
            for i, episodes in enumerate(checkpoints):
                found = mean([record.regrets[i] / episodes for record in records[job]])
                rows.append(
                    make_row(
                        (panel, title_of(algorithm)),
                        ("episodes", episodes),
                        "regret per episode",
                        found,
                        records[job],
                        job,
                    )
                )
        listed = "; ".join(
            f"{title_of(a)} {regret_per_episode(job, records[job])}" for a, job in jobs.items()
        )
        finding.append(
            f"At the {panel}, regret per episode after {settings.episodes:,} episodes is: {listed}."
        )
        finding.append(
            f"So {', and '.join(comparison(jobs['levis++'], jobs[a], records) for a in ('levis', 'random'))}."
        )
    finding.append(f"Here {calibration_note(list(tuned.values()), records)}")
    return Results(rows=rows, finding=finding, x_scale="root")
