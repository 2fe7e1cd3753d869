"""For claims that are only meant to hold with high probability: how often they fail on fair paths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from numpy.random import Generator
from scipy.special import betaincinv

from levis_checks.search.archive import Call
from levis_checks.search.example import SHORTEST, Example
from levis_checks.search.strategies import Strategy
from levis_checks.search.trial import Trial

FINALISTS = 6
TAIL = 0.025  # on each side of the interval


def finalists(failed: Sequence[Trial], calls: Sequence[Call]) -> list[Example]:
    """The settings of the latest runs that failed, and of the closest calls. One run may be luck."""
    chosen = {id(trial): trial.example for trial in failed[-(FINALISTS - 1) :]}
    for call in sorted(calls, key=lambda call: -call.ratio):
        steps = min(call.trial.example.steps, max(SHORTEST, 2 * call.point.t))
        chosen.setdefault(id(call.trial), call.trial.example.lasting(steps))
    return list(chosen.values())[:FINALISTS]


def resampled(examples: Sequence[Example], generator: Generator) -> Iterator[Example]:
    """Each in turn on a new fair path, without end."""
    while examples:
        yield from (replace(example, strategy=Strategy.fair(generator)) for example in examples)


def hardness(trials: Sequence[Trial]) -> tuple[float, float]:
    """The share of the runs that failed, and then their mean closest call."""
    ratios = [
        max((p.observed / p.bound for points in trial.histories.values() for p in points), default=0.0)
        for trial in trials
    ]
    return (fmean(trial.violation is not None for trial in trials), fmean(ratios)) if trials else (-1, 0)


def exact_interval(failures: int, runs: int) -> tuple[float, float]:
    """Clopper and Pearson's."""
    low = betaincinv(failures, runs - failures + 1, TAIL) if failures else 0.0
    high = betaincinv(failures + 1, runs - failures, 1 - TAIL) if failures < runs else 1.0
    return float(low), float(high)
