"""How regret grows with K, d and B*, against the promised d·B*·√K.

On a fixed instance a learner finds the best action and its regret flattens. The rate is about the hardest
instance for each K, so the gap here is 6(d − 1)/√K: each coordinate of θ* stays a few standard errors from 0.
A random policy's regret on that family is about 6(d − 1)·B*·√K too, which is why it is shown beside.
"""

from dataclasses import dataclass, replace

from levis_lab.studies.estimates import exponent, mean
from levis_lab.studies.jobs import Job, JobRadius, Record
from levis_lab.studies.lab import CALIBRATED, Lab
from levis_lab.studies.results import Results, make_row, radius_words

STANDARD_ERRORS = 6
PROMISED = {"K": 0.5, "d": 1.0, "B*": 1.0}


@dataclass(frozen=True)
class Settings:
    center: dict[str, int]  # where each variable stays while another moves
    sizes: dict[str, tuple[int, ...]]
    seeds: int
    calibration_seeds: int
    radii: tuple[JobRadius, ...] = (CALIBRATED, 1.0)  # the first also runs with a fixed gap


PRESETS = {
    "quick": Settings({"K": 600, "d": 2, "B*": 3}, {"K": (150, 600), "d": (2, 3), "B*": (3, 6)}, 4, 2),
    "full": Settings(
        {"K": 10_000, "d": 3, "B*": 3},
        {"K": (2500, 10_000, 40_000, 160_000), "d": (3, 4, 5, 7), "B*": (3, 6, 12, 24)},
        40,
        10,
    ),
}


def hard(point: dict[str, int], hard_for: int | None = None) -> Job:
    """The instance that is hard for `hard_for` episodes, which by default is the number that are run."""
    gap = STANDARD_ERRORS * (point["d"] - 1) / (hard_for or point["K"]) ** 0.5
    return Job(instance=f"two-state:d={point['d']},value={point['B*']},gap={gap}", episodes=point["K"])


def conduct(lab: Lab, settings: Settings) -> Results:
    sizes = settings.sizes
    families = {name: [hard(settings.center | {name: size}) for size in sizes[name]] for name in sizes}
    fixed_gap = [hard(settings.center | {"K": size}, hard_for=sizes["K"][0]) for size in sizes["K"]]
    curves: dict[tuple[str, str], list[Job]] = {}
    for name, jobs in families.items():
        for radius in settings.radii:
            curves[name, radius_words(radius)] = lab.at(radius, jobs, settings.calibration_seeds)
        curves[name, "random policy"] = [replace(job, algorithm="random") for job in jobs]
    first = radius_words(settings.radii[0])
    curves["K", f"{first}, fixed gap"] = lab.at(settings.radii[0], fixed_gap, settings.calibration_seeds)
    records = lab.repeat([job for jobs in curves.values() for job in jobs], settings.seeds)
    rows, fits = [], {}
    for (name, series), jobs in curves.items():
        place, regrets = (f"against {name}", series), [_regrets(records[job]) for job in jobs]
        for size, job, sample in zip(sizes[name], jobs, regrets, strict=True):
            rows.append(make_row(place, (name, size), "regret", mean(sample), records[job], job))
        fits[name, series] = exponent(sizes[name], regrets)
        rows.append(make_row(place, (name, None), "exponent", fits[name, series], records[jobs[0]]))
    finding = [
        f"The exponent of {name}, promised to be {promised:g} up to logarithms, is: "
        + "; ".join(f"{series} {fit or 'not estimable'}" for (of, series), fit in fits.items() if of == name)
        + "."
        for name, promised in PROMISED.items()
    ]
    learner, control = (sum(_regrets(records[curves["K", each][-1]])) for each in (first, "random policy"))
    finding.append(
        f"At K = {sizes['K'][-1]:,} and the {first}, the learner has {learner / control:.0%} of the random "
        "policy's regret."
    )
    return Results(rows=rows, finding=finding, y_scale="log")


def _regrets(records: list[Record]) -> list[float]:
    return [record.regret for record in records]
