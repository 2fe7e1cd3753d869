"""Whether regret is independent of c_min.

B* stays 3 while the cost falls, so an episode takes 3/c_min steps. That family has no limit at 0, so the
case c_min = 0 is the instance with cost 1 and one more action, which waits for free. There every learner
runs with the perturbation ρ = 1/(T*·K).
"""

from dataclasses import dataclass

from levis_lab.studies.jobs import Job, JobRadius
from levis_lab.studies.lab import CALIBRATED, Lab
from levis_lab.studies.results import (
    PER_EPISODE,
    Results,
    comparison,
    containment_note,
    make_row,
    radius_words,
    regret_per_episode,
)

LEARNERS = ("levis++", "levis")
Grid = dict[tuple[str, float], Job]  # by algorithm and cost


@dataclass(frozen=True)
class Settings:
    episodes: int
    costs: tuple[float, ...]  # falling from 1
    seeds: int
    calibration_seeds: int
    radii: tuple[JobRadius, ...] = (CALIBRATED,)


PRESETS = {"quick": Settings(100, (1, 0.1, 0), 3, 2), "full": Settings(4000, (1, 0.1, 0.01, 0.001, 0), 16, 8)}


def conduct(lab: Lab, settings: Settings) -> Results:
    rows, finding, least = [], [], min(cost for cost in settings.costs if cost)
    for panel, jobs in _panels(lab, settings).items():
        records = lab.repeat(jobs.values(), settings.seeds)
        found = {key: regret_per_episode(job, records[job]) for key, job in jobs.items()}
        rows += [
            make_row((panel, job.title), ("c_min", cost), PER_EPISODE, found[name, cost], records[job], job)
            for (name, cost), job in jobs.items()
        ]
        for name in LEARNERS:
            listed = "; ".join(f"{found[name, cost]} at {cost:g}" for cost in settings.costs)
            finding.append(f"With {panel}, {jobs[name, 1].title} has regret per episode {listed}.")
        ours, theirs = (jobs[name, least] for name in LEARNERS)
        finding.append(f"At c_min = {least:g}, {comparison(ours, theirs, records)}.")
        finding.append(f"There {containment_note([ours, theirs], records)}")
    return Results(rows=rows, finding=finding)


def _panels(lab: Lab, settings: Settings) -> dict[str, Grid]:
    plain = {
        (algorithm, cost): Job(
            instance=f"two-state:d=3,cost={cost}" if cost else "two-state:d=3,wait",
            episodes=settings.episodes,
            algorithm=algorithm,
        )
        for algorithm in (*LEARNERS, "random")
        for cost in settings.costs
    }
    panels: dict[str, Grid] = {}
    for radius in settings.radii:
        jobs = dict(zip(plain, lab.at(radius, list(plain.values()), settings.calibration_seeds), strict=True))
        if radius == CALIBRATED:
            fixed = {(name, cost): job.at(jobs[name, 1].radius) for (name, cost), job in plain.items()}
            panels |= {"scales calibrated at cost 1": fixed, "scales recalibrated for each cost": jobs}
        else:
            panels[f"the {radius_words(radius)}"] = jobs
    return panels
