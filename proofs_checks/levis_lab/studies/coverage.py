"""How often the events G and F fail as the radius shrinks, beside the Lδ that the paper allows each."""

from dataclasses import dataclass
from itertools import takewhile

from levis_lab.studies.estimates import Estimate, proportion
from levis_lab.studies.jobs import Job
from levis_lab.studies.lab import Lab
from levis_lab.studies.results import Results, make_row


@dataclass(frozen=True)
class Settings:
    instance: str
    episodes: int
    runs: int
    scales: tuple[float, ...]  # rising to 1


PRESETS = {
    "quick": Settings("two-state:d=2", 50, 100, (1e-4, 1.0)),
    "full": Settings("two-state", 2000, 1000, (1e-4, 3e-4, 4e-4, 5e-4, 6e-4, 8e-4, 1e-3, 1e-2, 1.0)),
}


def conduct(lab: Lab, settings: Settings) -> Results:
    jobs = [
        Job(instance=settings.instance, episodes=settings.episodes, scale=scale) for scale in settings.scales
    ]
    records, parameters = lab.repeat(jobs, settings.runs), jobs[0].request().experiment.parameters
    promised = parameters.levels * parameters.failure_probability
    g = {job: proportion([record.containment_failed for record in records[job]]) for job in jobs}
    f = {job: proportion([record.martingale_failed for record in records[job]]) for job in jobs}
    allowed = dict.fromkeys(jobs, Estimate(promised, promised, promised))
    rows = [
        make_row(
            (settings.instance, series),
            ("radius scale", job.scale),
            "share of runs",
            rates[job],
            records[job],
            job,
        )
        for series, rates in (("G fails", g), ("F fails", f), ("promised Lδ", allowed))
        for job in jobs
    ]
    kept = list(takewhile(lambda job: g[job].high <= promised, reversed(jobs)))
    finding = [
        f"In {settings.runs:,} runs of {settings.episodes:,} episodes at the printed radius, G fails at "
        f"the rate "
        f"{g[jobs[-1]]} and F at {f[jobs[-1]]}, against the promised Lδ = {promised:.3g}.",
        f"The smallest scale from which G's whole interval stays under Lδ is {kept[-1].scale:g}, where "
        f"its rate is "
        f"{g[kept[-1]]}."
        if kept
        else "At no scale is G's whole interval under Lδ.",
        f"The highest rate for F at any scale is {max(f.values())}.",
    ]
    return Results(rows=rows, finding=finding)
