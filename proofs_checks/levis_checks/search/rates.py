"""For claims that are only meant to hold with high probability: how often they fail on fair paths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from numpy.random import Generator
from scipy.special import betaincinv

from levis_checks.search.archive import Call, calls_of, ranked
from levis_checks.search.example import Example
from levis_checks.search.results import FailureRate
from levis_checks.search.strategies import Strategy
from levis_checks.search.trial import Trial

FINALISTS = 6
TAIL = 0.025  # on each side of the interval


def finalists(failed: Sequence[Example], calls: Sequence[Call]) -> list[Example]:
    """The latest examples that failed, and those of the closest calls. One run may have been luck."""
    closest = [call.trial.example for call in ranked(calls)]
    distinct = {_setting(example): example for example in (*failed[-(FINALISTS - 1) :], *closest)}
    return list(distinct.values())[:FINALISTS]


def resampled(examples: Sequence[Example], generator: Generator) -> Iterator[Example]:
    """Each in turn on a new fair path, without end."""
    while examples:
        yield from (replace(example, strategy=Strategy.fair(generator)) for example in examples)


def hardest(settings: Sequence[Example], raced: Sequence[Trial]) -> tuple[Example, list[Trial]]:
    """The setting that failed most often, or else came closest on average, and its trials."""
    heats = [[trial for trial in raced if _setting(trial.example) == _setting(each)] for each in settings]
    return max(zip(settings, heats, strict=True), key=lambda each: _hardness(each[1]))


def _setting(example: Example) -> tuple[object, ...]:
    return example.model, frozenset(example.tuning.departures.items()), example.steps


def _hardness(trials: Sequence[Trial]) -> tuple[float, float]:
    if not trials:
        return -1.0, 0.0
    return fmean(bool(trial.violation) for trial in trials), fmean(map(_closest, trials))


def _closest(trial: Trial) -> float:
    return max((call.ratio for form in trial.histories for call in calls_of(trial, form)), default=0.0)


def rate_of(failed: Sequence[bool], allowed: float, steps: int, example: str) -> FailureRate:
    """With Clopper and Pearson's interval."""
    failures, runs = sum(failed), len(failed)
    return FailureRate(
        failures=failures,
        runs=runs,
        rate=failures / runs,
        low=float(betaincinv(failures, runs - failures + 1, TAIL)) if failures else 0.0,
        high=float(betaincinv(failures + 1, runs - failures, 1 - TAIL)) if failures < runs else 1.0,
        allowed=allowed,
        steps=steps,
        example=example,
    )
