"""The step at which the radius first lets a plan tell the two actions apart, at d = 2.

Until then every action ties, and LEVIS++ is the random policy.
"""

from dataclasses import dataclass

from levis_lab.studies.estimates import mean
from levis_lab.studies.jobs import Job, JobRadius
from levis_lab.studies.lab import Lab
from levis_lab.studies.results import Results, make_row, radius_axis, radius_words


@dataclass(frozen=True)
class Settings:
    radii: tuple[JobRadius, ...]
    max_steps: int
    seeds: int


PRESETS = {
    "quick": Settings((1e-3, 1e-2, 1.0), 200_000, 3),
    "full": Settings((1e-3, 1e-2, 0.1, 1.0), 4 * 10**9, 4),
}
PLACE = "two-state, d = 2", "LEVIS++"


def conduct(lab: Lab, settings: Settings) -> Results:
    cap, rows, finding = settings.max_steps, [], []
    jobs = [
        Job(instance="two-state:d=2", episodes=cap, max_steps=cap, radius=radius, until_separation=True)
        for radius in settings.radii
    ]
    runs = lab.repeat(jobs, settings.seeds).items()
    for (job, records), at in zip(runs, radius_axis(settings.radii), strict=True):
        onsets = [record.separated_at for record in records if record.separated_at]
        found = mean(onsets) if len(onsets) == len(records) else None  # a mean of those seen would be early
        rows.append(make_row(PLACE, at, "first separating step", found, records, job))
        finding.append(
            f"At the {radius_words(job.radius)} the actions "
            + (
                f"first separate at step {found}, from {min(onsets):,} to {max(onsets):,} in "
                if found
                else f"separate within {cap:,} steps in {len(onsets)} of "
            )
            + f"{len(records)} runs."
        )
    return Results(rows=rows, finding=finding, y_scale="log")
