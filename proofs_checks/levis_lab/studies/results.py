"""What a study produces: one tidy table, and a finding that is computed from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from levis.algorithms import learner_of, title_of
from levis_lab.studies.estimates import Estimate, mean
from levis_lab.studies.jobs import Job, Record


@dataclass(frozen=True, kw_only=True)
class Row:
    """One estimate. A row with an `x` is a point of the plot."""

    panel: str
    series: str
    variable: str
    x: float | None
    quantity: str
    estimate: float | None
    low: float | None
    high: float | None
    runs: int
    radius_scale: float | None = None
    containment_failures: int | None = None


@dataclass(frozen=True, kw_only=True)
class Results:
    rows: list[Row]
    finding: list[str]  # sentences
    x_scale: str = "log"
    y_scale: str = "linear"


def make_row(
    place: tuple[str, str],
    at: tuple[str, float | None],
    quantity: str,
    found: Estimate | None,
    records: Sequence[Record],
    job: Job | None = None,
) -> Row:
    """A row for `place`, which is (panel, series), `at` a (variable, value)."""
    learner = job if job and learner_of(job.algorithm) else None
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
        radius_scale=learner.scale if learner else None,
        containment_failures=sum(r.containment_failed for r in records)
        if learner and not learner.until_separation
        else None,
    )


def regret_per_episode(job: Job, records: Sequence[Record]) -> Estimate:
    return mean([record.regret / job.episodes for record in records])


def comparison(ours: Job, theirs: Job, records: dict[Job, list[Record]]) -> str:
    """Which of two jobs has less regret, by the interval of their paired difference."""
    pairs = zip(records[ours], records[theirs], strict=True)
    difference = mean([(one.regret - other.regret) / ours.episodes for one, other in pairs])
    if not any(difference):  # as when every action always ties, and both draw the same numbers
        return (
            f"{title_of(ours.algorithm)} has exactly the regret of {title_of(theirs.algorithm)} in every run"
        )
    words = difference.side_of(0, "has less regret than", "has more regret than", "cannot be told from")
    return f"{title_of(ours.algorithm)} {words} {title_of(theirs.algorithm)} (difference {difference})"


def calibration_note(jobs: Sequence[Job], records: dict[Job, list[Record]]) -> str:
    """The scales that calibration chose, and how they fared on the reported seeds."""
    scales = (
        f"{job.scale:g} for {title_of(job.algorithm)}, which lost containment in "
        f"{sum(record.containment_failed for record in records[job])} of {len(records[job])} runs"
        for job in jobs
    )
    return f"the calibrated scale is {'; '.join(scales)}. The baselines are our reconstructions."
