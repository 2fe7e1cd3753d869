"""The step at which the radius first lets a plan tell the two actions apart, at d = 2.

Until then every action ties, and LEVIS++ is the random policy.
"""

from dataclasses import dataclass

from levis_lab.studies.estimates import mean
from levis_lab.studies.jobs import Job
from levis_lab.studies.lab import Lab
from levis_lab.studies.results import Results, make_row


@dataclass(frozen=True)
class Settings:
    scales: tuple[float, ...]  # rising to 1
    max_steps: int
    seeds: int


PRESETS = {
    "quick": Settings((1e-3, 1e-2, 1.0), 200_000, 3),
    "full": Settings((1e-3, 1e-2, 0.1, 1.0), 4 * 10**9, 4),
}


def conduct(lab: Lab, settings: Settings) -> Results:
    cap, rows, finding = settings.max_steps, [], []
    jobs = [
        Job(instance="two-state:d=2", episodes=cap, max_steps=cap, scale=s, until_separation=True)
        for s in settings.scales
    ]
    for job, records in lab.repeat(jobs, settings.seeds).items():
        onsets = [record.separated_at for record in records if record.separated_at]
        found = (
            mean(onsets) if len(onsets) == len(records) else None
        )  # a mean of those seen would be too early
        rows.append(
            make_row(
                ("two-state, d = 2", "LEVIS++"),
                ("radius scale", job.scale),
                "first separating step",
                found,
                records,
                job,
            )
        )
        radius = "the printed radius" if job.scale == 1 else f"scale {job.scale:g}"
        finding.append(
            f"At {radius} the actions first separate at step {found}, from {min(onsets):,} to "
            f"{max(onsets):,} in {len(records)} runs."
            if found
            else f"At {radius} the actions separate within {cap:,} steps in {len(onsets)} of "
            f"{len(records)} runs."
        )
    return Results(rows=rows, finding=finding, y_scale="log")
