"""What a study or a comparison produces: one tidy table, and a finding that is computed from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from levis_lab.studies.estimates import Estimate, mean
from levis_lab.studies.jobs import Job, JobRadius, Record, radius_label
from levis_lab.studies.lab import Records

PER_EPISODE = "regret per episode"
POINTS = 20  # of a curve


@dataclass(frozen=True, kw_only=True)
class Row:
    """One estimate. A row with an `x` is a point of the plot."""

    panel: str
    series: str
    variable: str
    x: float | str | None
    quantity: str
    estimate: float | None
    low: float | None
    high: float | None
    runs: int
    radius_scale: float | None = None
    containment_failures: int | None = None
    format_version: int = 1
    radius: float | str | None = None
    frozen: int | None = None
    unfinished: int | None = None


@dataclass(frozen=True, kw_only=True)
class Results:
    rows: list[Row]
    finding: list[str]  # sentences
    title: str = ""
    x_scale: str = "log"  # or "root"
    y_scale: str = "linear"


def make_row(
    place: tuple[str, str],
    at: tuple[str, float | str | None],
    quantity: str,
    found: Estimate | None,
    records: Sequence[Record],
    job: Job | None = None,
) -> Row:
    """A row for `place`, which is (panel, series), `at` a (variable, value)."""
    learner = job if job and job.learns else None
    monitored = learner and not learner.until_separation
    value, low, high = found or (None, None, None)
    return Row(
        panel=place[0],
        series=place[1],
        variable=at[0],
        x=at[1],
        quantity=quantity,
        estimate=value,
        low=low,
        high=high,
        runs=len(records),
        radius_scale=learner.radius if learner and isinstance(learner.radius, float) else None,
        containment_failures=sum(record.containment_failed for record in records) if monitored else None,
        radius=radius_label(learner.radius) if learner else None,
        frozen=sum(record.frozen for record in records) if monitored else None,
        unfinished=sum(record.stopped_in is not None for record in records),
    )


def radius_words(radius: JobRadius) -> str:
    label = radius_label(radius)
    if isinstance(label, str):
        return "printed radius" if label == "paper" else f"{label} radius"
    return f"radius of scale {label:g}"


def radius_axis(radii: Sequence[JobRadius]) -> list[tuple[str, float | str]]:
    """Where each radius is plotted: at its scale if all have one, and else in turn."""
    scales = [radius for radius in radii if isinstance(radius, float)]
    if len(scales) == len(radii):
        return [("radius scale", scale) for scale in scales]
    return [("radius", str(radius_label(radius))) for radius in radii]


def curve_checkpoints(episodes: int) -> tuple[int, ...]:
    """Evenly spaced in √K."""
    counts = np.round(np.linspace(1 / POINTS, 1, POINTS) ** 2 * episodes)
    return tuple(sorted({int(count) for count in counts} - {0}))


def curve(job: Job, records: Sequence[Record]) -> dict[int, Estimate]:
    """Regret per episode, at the checkpoints that every run reached."""
    columns = zip(job.checkpoints, *(record.regrets for record in records), strict=False)
    return {episodes: mean(np.divide(regrets, episodes)) for episodes, *regrets in columns}


def curve_rows(place: tuple[str, str], job: Job, records: Sequence[Record]) -> list[Row]:
    return [
        make_row(place, ("episodes", episodes), PER_EPISODE, found, records, job)
        for episodes, found in curve(job, records).items()
    ]


def per_episode(job: Job, records: Sequence[Record]) -> list[float]:
    """Each run's regret over its episodes."""
    return [record.regret / (record.stopped_in or job.episodes) for record in records]


def regret_per_episode(job: Job, records: Sequence[Record]) -> Estimate:
    return mean(per_episode(job, records))


def difference(ours: Job, theirs: Job, records: Records) -> Estimate:
    """Of the regret per episode, seed by seed."""
    return mean(np.subtract(per_episode(ours, records[ours]), per_episode(theirs, records[theirs])))


def verdict(ours: str, theirs: str, found: Estimate) -> str:
    """Which has less regret, by the interval of their paired difference."""
    if not any(found):  # as when every action always ties, and both draw the same numbers
        return f"{ours} has exactly the regret of {theirs} in every run"
    words = found.side_of(0, "has less regret than", "has more regret than", "cannot be told from")
    return f"{ours} {words} {theirs} (difference {found})"


def comparison(ours: Job, theirs: Job, records: Records) -> str:
    return verdict(ours.title, theirs.title, difference(ours, theirs, records))


def containment_note(jobs: Sequence[Job], records: Records) -> str:
    """The radius of each learner, and how it fared on the reported seeds."""
    losses = (
        f"{job.title} at the {radius_words(job.radius)} lost containment in "
        f"{sum(record.containment_failed for record in records[job])} of {len(records[job])} runs"
        for job in jobs
        if job.learns
    )
    return f"{'; '.join(losses)}. The baselines are our reconstructions."
