"""The studies. Each is a grid of runs at two sizes: `quick` shows that it works, and `full` takes minutes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, Self

import numpy as np

from levis.learners.catalogue import ALGORITHMS
from levis.models.catalogue import load_instance
from levis.runs.radii import CALIBRATED
from levis_lab.comparison.entries import Entry, Label
from levis_lab.comparison.grid import ComparisonCase, Grid, case_of
from levis_lab.comparison.report import Report, regret_report
from levis_lab.comparison.runner import Runner
from levis_lab.studies import reports
from levis_lab.studies.models import coin, slowed, trap

LEVIS_AND_RANDOM = "levis++", "levis", "random"
SLOW_EPISODE = 100_000  # the steps that are allowed for an episode at a small cost


@dataclass(frozen=True)
class Study:
    grid: Grid
    seeds: int
    report: Callable[[Sequence[Entry]], Report]
    calibration_seeds: int = 0
    hard_seeds: int = 0  # if the hard family needs more, since each seed draws one member

    def with_contenders(self, algorithms: Sequence[str] | None, radii: Sequence[str] | None) -> Self:
        given = {"algorithms": algorithms or self.grid.algorithms, "radii": radii or self.grid.radii}
        return replace(self, grid=replace(self.grid, **dict[str, Any](given)))

    def run(self, runner: Runner, seed: int) -> Report:
        entries, calibrating = [], spawned_seeds(seed, 1, self.calibration_seeds)
        for is_hard, cases in groupby(self.grid.cases, lambda case: bool(case.lower_bound)):
            seeds = spawned_seeds(seed, 0, max(self.seeds, is_hard * self.hard_seeds))
            entries += replace(self.grid, cases=list(cases), falls_back=True).run(runner, seeds, calibrating)
        return self.report(entries)

    def settings(self) -> dict[str, Any]:
        cases = [
            {"instance": case.instance, "at": case.at}
            | {name: value for name, value in case.arguments.items() if isinstance(value, Label)}
            for case in self.grid.cases
        ]
        counts = {name: count for name, count in vars(self).items() if name.endswith("seeds")}
        return {"cases": cases, "algorithms": self.grid.algorithms, "radii": self.grid.radii, **counts}


def containment(full: bool) -> Study:
    """Whether a radius keeps θ* where it has the least slack: rare large jumps, a small λ and few levels.

    The hand-set scale is the control, which shows that these runs can lose θ*.
    """
    models: dict[str, tuple[Any, int, float]] = {  # the instance, L and λ
        "coin": (coin(), 1, 0.01),
        "jump at 0.003": (trap(0.003), 2, 1e-6),
        "jump at 0.03": (trap(0.03), 2, 0.01),
        "exit at 0.01": ("two-state:d=2,cost=0.01,value=1", 2, 1e-6),
        "wind of 0.001": ("gridworld:size=3,wind=0.001", 3, 1e-4),
        "two-state": ("two-state:d=5", 4, 0.1),
        "mixture": ("mixture", 3, 0.01),
        "garnet": ("garnet:states=10", 3, 0.01),
    }
    steps = 2000 if full else 50
    shared = {"episodes": steps, "max_steps": steps, "failure_probability": 0.1}
    cases = [
        case_of(name, source=source, levels=levels, regularization=regularization, **shared)
        for name, (source, levels, regularization) in models.items()
    ]
    return Study(Grid(cases, ["levis++"], ["empirical", 1e-4]), 250 if full else 2, reports.failures)


def coverage(full: bool) -> Study:
    """How often the events G and F fail as the radius shrinks."""
    case = case_of("two-state", episodes=2000) if full else case_of("two-state:d=2", episodes=50)
    scales = (1e-4, 3e-4, 4e-4, 5e-4, 6e-4, 8e-4, 1e-3, 1e-2, 1.0) if full else (1e-4, 1.0)
    return Study(Grid([case], ["levis++"], scales), 1000 if full else 10, reports.failures)


def crossover(full: bool) -> Study:
    """From which c_min on LEVIS++ beats LEVIS. Each instance is slowed, so c_min falls while V* stays."""
    paces = dict.fromkeys(("two-state:d=3", "garnet:states=20", "gridworld:size=4"), (1, 0.5, 0.2, 0.1, 0.01))
    chosen = {**paces, "frozen-lake": (1, 0.5, 0.2)} if full else {"two-state:d=2": (1, 0.1)}
    episodes = 2000 if full else 300
    models = [(name, slowed(load_instance(name), pace)) for name in chosen for pace in chosen[name]]
    size = {"episodes": episodes, "max_steps": SLOW_EPISODE * episodes}
    cases = [case_of(name, float(f"{m.task.least_cost():.3g}"), source=m, **size) for name, m in models]
    grid = Grid(cases, LEVIS_AND_RANDOM, ["empirical"], by_gaps=True)
    return Study(grid, 12 if full else 2, partial(regret_report, variable="c_min", by_gaps=True))


def figure_1(full: bool) -> Study:
    """Figure 1 of the paper: regret per episode on the two-state instance, with λ = 1."""
    case = case_of("two-state", episodes=80_000 if full else 200, regularization=1.0)
    grid = Grid([case], ["levis++", "levis", "levis+", "random", "optimal"], ["paper", CALIBRATED])
    report = partial(regret_report, variable=None, by_gaps=False)
    return Study(grid, 40 if full else 2, report, calibration_seeds=20 if full else 1)


def learners(full: bool) -> Study:
    """Every learner at its valid widths: on the hard family, a Garnet and the published 3 × 4 GridWorld."""
    names = "garnet:states=20,seed=0", "gridworld:size=4,rows=3"
    others = [case_of(name, episodes=1000 if full else 4) for name in names]
    cases = [*_hard_cases((2, 3, 5), (25, 100)), *others] if full else [*_hard_cases((2,), (4,)), others[1]]
    grid = Grid(cases, list(ALGORITHMS), ["empirical"], by_gaps=True)
    return Study(grid, 5 if full else 2, reports.learners, hard_seeds=24 * full)


def lower_bound(full: bool) -> Study:
    """Whether mean regret on the hard family is over the lower bound. `optimal` is the control."""
    cases = _hard_cases((2, 3, 5), (1000, 10_000, 100_000)) if full else _hard_cases((2,), (25, 100))
    grid = Grid(cases, [*LEVIS_AND_RANDOM, "optimal"], ["empirical"], by_gaps=True)
    return Study(grid, 32 if full else 4, reports.learners)


def onset(full: bool) -> Study:
    """For how many steps every action ties, so that LEVIS++ is the random policy."""
    steps, scales = (4 * 10**9, (1e-3, 1e-2, 0.1, 1.0)) if full else (200_000, (1e-3, 1e-2, 1.0))
    case = case_of("two-state:d=2", episodes=steps, max_steps=steps)
    return Study(Grid([case], ["levis++"], scales, stop_at_separation=True), 4 if full else 3, reports.onset)


def rate(full: bool) -> Study:
    """Whether the worst regret in a fixed family grows like √K, where a random policy's grows like K."""
    names = [
        *(f"two-state:d=3,gap={0.4 / 2**halving}" for halving in range(7)),
        *(f"garnet:states=20,seed={seed}" for seed in range(4)),
        *(f"gridworld:size=4,wind={wind}" for wind in (0.01, 0.05, 0.2, 0.5)),
    ]
    sizes = [1000 * 2**doubling for doubling in range(7)] if full else [200, 800]
    cases = [case_of(name, size, episodes=size) for name in (names if full else names[:2]) for size in sizes]
    return Study(Grid(cases, LEVIS_AND_RANDOM, ["empirical"], by_gaps=True), 8 if full else 2, reports.rate)


def small_costs(full: bool) -> Study:
    """Whether regret depends on c_min. B* stays 3, and c_min = 0 adds to cost 1 a wait that is free."""
    episodes, costs = (4000, (1, 0.1, 0.01, 0.001, 0)) if full else (50, (1, 0))
    size = {"episodes": episodes, "max_steps": SLOW_EPISODE * episodes}
    sources = {cost: f"two-state:d=3,{f'cost={cost}' if cost else 'wait'}" for cost in costs}
    cases = [case_of("two-state:d=3", cost, source=source, **size) for cost, source in sources.items()]
    report = partial(regret_report, variable="c_min", by_gaps=False)
    return Study(Grid(cases, LEVIS_AND_RANDOM, [CALIBRATED]), 16 if full else 2, report, 8 if full else 1)


STUDIES: dict[str, Callable[[bool], Study]] = {
    make.__name__.replace("_", "-"): make
    for make in (containment, coverage, crossover, figure_1, learners, lower_bound, onset, rate, small_costs)
}


def spawned_seeds(seed: int, stream: int, count: int) -> list[int]:
    """Two streams never share a seed."""
    children = np.random.SeedSequence(seed, spawn_key=(stream,)).spawn(count)
    return [int(child.generate_state(1, np.uint64)[0]) for child in children]


def _hard_cases(dimensions: Sequence[int], sizes: Sequence[int]) -> list[ComparisonCase]:
    return [case_of(f"hard:d={d}", size, episodes=size) for d in dimensions for size in sizes]
