"""Whether regret grows like √K on a fixed family of instances, where a random policy's grows like K.

On one instance a learner finds the best actions, and its regret flattens. The promised rate is about the
worst instance for each K, so this takes the largest mean regret in the family. Regret is the sum of gaps.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from levis_lab.studies.estimates import exponent, mean
from levis_lab.studies.jobs import Job, JobRadius
from levis_lab.studies.lab import Lab
from levis_lab.studies.results import Results, make_row, radius_words

ALGORITHMS = ("levis++", "levis", "random")


@dataclass(frozen=True)
class Settings:
    families: dict[str, tuple[str, ...]]
    episodes: tuple[int, ...]  # rising
    seeds: int
    radii: tuple[JobRadius, ...] = ("empirical",)


PRESETS = {
    "quick": Settings({"two-state": ("two-state:d=2", "two-state:d=2,gap=0.1")}, (200, 400, 800), 3),
    "full": Settings(
        {
            "two-state": tuple(f"two-state:d=3,gap={0.4 / 2**halving}" for halving in range(7)),
            "garnet": tuple(f"garnet:states=20,seed={seed}" for seed in range(4)),
            "gridworld": tuple(f"gridworld:size=4,wind={wind}" for wind in (0.01, 0.05, 0.2, 0.5)),
        },
        tuple(1000 * 2**doubling for doubling in range(7)),
        8,
    ),
}


def conduct(lab: Lab, settings: Settings) -> Results:
    sizes, rows, finding = settings.episodes, [], []
    for radius, (family, instances) in product(settings.radii, settings.families.items()):
        panel, fits = f"{family}, {radius_words(radius)}", {}
        for algorithm in ALGORITHMS:
            jobs = [
                Job(
                    instance=name, episodes=sizes[-1], algorithm=algorithm, checkpoints=sizes, sums_gaps=True
                ).at(radius)
                for name in instances
            ]
            records, place = lab.repeat(jobs, settings.seeds), (panel, jobs[0].title)
            by_job = np.array([[run.regrets for run in records[job]] for job in jobs])
            regrets = np.moveaxis(by_job, 2, 0)  # [K][job][seed]
            for size, samples in zip(sizes, regrets, strict=True):
                worst = int(samples.mean(axis=1).argmax())
                job, found = jobs[worst], mean(samples[worst])
                rows.append(make_row(place, ("K", size), "worst regret", found, records[job], job))
            fits[place[1]], runs = exponent(sizes, regrets), [run for job in jobs for run in records[job]]
            rows.append(make_row(place, ("K", None), "exponent", fits[place[1]], runs, jobs[0]))
        listed = "; ".join(f"{title} {fit or 'not estimable'}" for title, fit in fits.items())
        finding.append(f"On {panel}, the exponent of K from {sizes[0]:,} to {sizes[-1]:,} is: {listed}.")
    return Results(rows=rows, finding=finding, y_scale="log")
