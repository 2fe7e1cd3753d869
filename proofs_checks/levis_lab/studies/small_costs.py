"""Whether regret is independent of c_min.

B* stays 3 while the cost falls, so an episode takes 3/c_min steps. That family has no limit at 0, so the
case c_min = 0 is the instance with cost 1 and one more action, which waits for free. There every learner
runs with the perturbation ρ = 1/(T*·K).
"""

from dataclasses import dataclass, replace

from levis.algorithms import title_of
from levis_lab.studies.jobs import Job
from levis_lab.studies.lab import Lab
from levis_lab.studies.results import (
    Results,
    calibration_note,
    comparison,
    make_row,
    regret_per_episode,
)

LEARNERS = ("levis++", "levis")


@dataclass(frozen=True)
class Settings:
    episodes: int
    costs: tuple[float, ...]  # falling from 1
    seeds: int
    calibration_seeds: int


PRESETS = {"quick": Settings(100, (1, 0.1, 0), 3, 2), "full": Settings(4000, (1, 0.1, 0.01, 0.001, 0), 16, 8)}


def conduct(lab: Lab, settings: Settings) -> Results:
    jobs = {
        (algorithm, cost): Job(
            instance=f"two-state:d=3,cost={cost}" if cost else "two-state:d=3,wait",
            episodes=settings.episodes,
            algorithm=algorithm,
        )
        for algorithm in (*LEARNERS, "random")
        for cost in settings.costs
    }
    tuned = lab.calibrate(
        [job for job in jobs.values() if job.algorithm in LEARNERS], settings.calibration_seeds
    )
    recalibrated = {key: tuned.get(job, job) for key, job in jobs.items()}
    fixed = {(a, cost): replace(job, scale=recalibrated[a, 1].scale) for (a, cost), job in jobs.items()}
    records = lab.repeat([*fixed.values(), *recalibrated.values()], settings.seeds)
    rows, finding, least = [], [], min(cost for cost in settings.costs if cost)
    for panel, chosen in (
        ("scales calibrated at cost 1", fixed),
        ("scales recalibrated for each cost", recalibrated),
    ):
        found = {key: regret_per_episode(job, records[job]) for key, job in chosen.items()}
        for (algorithm, cost), job in chosen.items():
            rows.append(
                make_row(
                    (panel, title_of(algorithm)),
                    ("c_min", cost),
                    "regret per episode",
                    found[algorithm, cost],
                    records[job],
                    job,
                )
            )
        for algorithm in LEARNERS:
            listed = "; ".join(f"{found[algorithm, cost]} at {cost:g}" for cost in settings.costs)
            finding.append(f"With {panel}, {title_of(algorithm)} has regret per episode {listed}.")
        finding.append(
            f"At c_min = {least:g} with these scales, "
            f"{comparison(chosen['levis++', least], chosen['levis', least], records)}."
        )
    last = [recalibrated[algorithm, least] for algorithm in LEARNERS]
    finding.append(f"At that cost {calibration_note(last, records)}")
    return Results(rows=rows, finding=finding, x_scale="symlog")
