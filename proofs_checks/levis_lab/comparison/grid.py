"""Each learner at each radius on each case, under the same seeds. Comparisons and studies are such grids."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from levis.errors import InputError
from levis.learners.catalogue import Algorithm, is_built_in, name_of
from levis.models.catalogue import default_options, parse_options
from levis.models.families.two_state import regret_lower_bound
from levis.runs.experiment import step_cap
from levis.runs.radii import CALIBRATED, Radius, load_radius, scale_of, schedule_name, takes_radius
from levis.user_code import isolated, names_code, read_source
from levis_lab.comparison.entries import Entry, Label
from levis_lab.comparison.estimates import mean
from levis_lab.comparison.jobs import Job, RunResult
from levis_lab.comparison.runner import Runner

CURVE_POINTS = 20
SCALES = tuple(float(f"{2 ** (-step / 2):.2g}") for step in range(31, -1, -1))  # from 2e-5 to 1, √2 apart


class ComparisonCase(NamedTuple):
    instance: str  # its name in tables and plots
    at: Label | None  # the value of the variable that is swept
    arguments: Mapping[str, Any]  # of `Experiment.of`, but for the algorithm, the radius and the seed
    lower_bound: float | None = None  # on every learner's mean regret per episode


def case_of(instance: str, at: Label | None = None, **arguments: Any) -> ComparisonCase:
    """`hard` is made hard for the K of the runs, unless it names another. Then the lower bound applies."""
    source, episodes, bound = arguments.pop("source", instance), arguments["episodes"], None
    step_cap(episodes, None)
    if isinstance(source, str) and source.partition(":")[0] == "hard":
        given = parse_options("hard", source.partition(":")[2], default_options("hard"))
        options = default_options("hard") | {"episodes": episodes} | given
        source = source if "episodes" in given else with_option(source, "episodes", episodes)
        if options["episodes"] == episodes and "seed" not in given:  # it bounds the mean over the members
            bound = regret_lower_bound(d=options["d"], value=options["value"], episodes=episodes) / episodes
    return ComparisonCase(instance, at, {"source": source, **arguments}, bound)


def with_option(source: str, name: str, value: object) -> str:
    return f"{source}{',' if ':' in source else ':'}{name}={value}"


@dataclass(eq=False)
class Cell:
    """One algorithm at one radius, on one case."""

    case: ComparisonCase
    algorithm: str
    radius: Label
    job: Job
    effective_radius: Label | None = None

    def take(self, radius: Any, falls_back: bool) -> None:
        """A learner that has no use for `radius` keeps its own, and so shares its runs with other cells."""
        experiment = self.job.checked()
        on_ellipsoid = experiment.traits.takes_schedule
        if not (on_ellipsoid or "radius_scale" in experiment.traits.reads):
            return
        applies = on_ellipsoid and (takes_radius(experiment.algorithm, radius) or not falls_back)
        self.effective_radius = self.radius if applies or isinstance(radius, float) else "paper"
        if self.effective_radius not in ("paper", CALIBRATED):
            self.job = self.job.with_arguments(radius=radius)
            self.job.checked()

    def entry(self, runs: list[RunResult]) -> Entry:
        by_seed = [run.regret / (run.stopped_in or self.job.arguments["episodes"]) for run in runs]
        found, lost, told = mean(by_seed), [run.containment_failed for run in runs], list(runs[0].told)
        if len({run.told for run in runs}) > 1:  # each seed has its own instance, so leave out the numbers
            told = list(dict.fromkeys(item.partition(" = ")[0] for run in runs for item in run.told))
        if self.radius == CALIBRATED and isinstance(self.effective_radius, float):
            told.append("θ* itself, through the calibrated scale")
        reached = zip(self.job.checkpoints, *(run.regrets for run in runs), strict=False)  # by every run
        return Entry(
            algorithm=self.algorithm,
            radius=self.radius,
            effective_radius=self.effective_radius,
            instance=self.case.instance,
            at=self.case.at,
            regret_per_episode=found.value,
            interval=(found.low, found.high),
            lower_bound=self.case.lower_bound,
            containment_failures=None if set(lost) == {None} else lost.count(True),
            frozen=sum(run.frozen for run in runs),
            unfinished=sum(run.stopped_in is not None for run in runs),
            told=told,
            by_seed=by_seed,
            curve=[(episodes, *mean(np.divide(regrets, episodes))) for episodes, *regrets in reached],
            runs=runs,
        )


@dataclass(frozen=True)
class Grid:
    cases: Sequence[ComparisonCase]
    algorithms: Sequence[Algorithm]
    radii: Sequence[Radius]
    by_gaps: bool = False
    stop_at_separation: bool = False
    falls_back: bool = False  # whether a learner for which a valid radius is not proved runs at its own

    def run(self, runner: Runner, seeds: Sequence[int], calibration_seeds: Sequence[int] = ()) -> list[Entry]:
        """Bad input is refused before any run is made."""
        if CALIBRATED in self.radii and not calibration_seeds:
            raise InputError(f"radius = {CALIBRATED!r} is only for the studies that calibrate")
        references = map(str, filter(names_code, (*self.algorithms, *self.radii)))
        sources, cells = {reference: read_source(reference) for reference in references}, []
        algorithms = _labelled("algorithm", self.algorithms, _algorithm_and_label)
        radii = _labelled("radius", self.radii, _radius_and_label)
        for case, radius, algorithm in product(self.cases, radii, algorithms):
            arguments = dict(case.arguments, algorithm=algorithms[algorithm], radius=1.0, seed=seeds[0])
            checkpoints = _checkpoints(case.arguments["episodes"]) if case.at is None else ()
            job = Job(arguments, sources, checkpoints, self.by_gaps, self.stop_at_separation)
            cells.append(Cell(case, str(algorithm), radius, job))
            cells[-1].take(radii[radius], self.falls_back)
        pending = [cell for cell in cells if cell.effective_radius == CALIBRATED]
        scales = calibrate(runner, [cell.job for cell in pending], calibration_seeds)
        for cell, scale in zip(pending, scales, strict=True):
            cell.job, cell.effective_radius = cell.job.with_arguments(radius=scale), scale
        return list(map(Cell.entry, cells, runner.run([cell.job for cell in cells], seeds)))


def calibrate(runner: Runner, jobs: Sequence[Job], seeds: Sequence[int]) -> list[float]:
    """For each job the least of `SCALES`, by bisection, that kept θ* on every seed. Regret plays no part."""
    brackets = dict.fromkeys(jobs, (-1, len(SCALES) - 1))  # a scale that failed, and one that is kept
    while middles := {job: (low + high) // 2 for job, (low, high) in brackets.items() if high - low > 1}:
        trials = [job.with_arguments(radius=SCALES[middle]) for job, middle in middles.items()]
        for (job, middle), runs in zip(middles.items(), runner.run(trials, seeds), strict=True):
            kept = all(run.containment_failed is False for run in runs)
            brackets[job] = (brackets[job][0], middle) if kept else (middle, brackets[job][1])
    return [SCALES[high] for _, high in brackets.values()]


def _checkpoints(episodes: int) -> tuple[int, ...]:
    """Evenly spaced in √K."""
    counts = np.round(np.linspace(1 / CURVE_POINTS, 1, CURVE_POINTS) ** 2 * episodes)
    return tuple(sorted({int(count) for count in counts} - {0}))


def _labelled(option: str, given: Iterable[Any], read: Callable[[Any], Any]) -> dict[Label, Any]:
    """Each by its name, or as FILE.py:NAME where two share a name."""
    found = {}
    for each in given:
        with isolated({}) if names_code(each) else nullcontext():
            plain, name = read(each)
        found[id(plain) if callable(plain) else plain] = plain, name
    if not found:
        raise InputError(f"{option}: name at least one")
    counts = Counter(name for _, name in found.values())
    labels = [plain if counts[name] > 1 and names_code(plain) else name for plain, name in found.values()]
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(f"{option}: two are called {repeated[0]}; leave one out, or rename it")
    return {label: plain for label, (plain, _) in zip(labels, found.values(), strict=True)}


def _algorithm_and_label(algorithm: Algorithm) -> tuple[Algorithm, Label]:
    return name_of(algorithm) if is_built_in(algorithm) else algorithm, name_of(algorithm)


def _radius_and_label(radius: Radius) -> tuple[Radius, Label]:
    if radius == CALIBRATED:
        return radius, CALIBRATED
    loaded: Any = load_radius(radius)
    if (scale := scale_of(loaded)) is None:
        return radius, schedule_name(loaded)
    return scale, "paper" if scale == 1 else scale
