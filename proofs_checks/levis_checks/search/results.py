"""What a search found, as data and as text."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import MIN_EMIN, Context, Decimal
from pathlib import Path
from typing import Literal, Self

from scipy.special import betaincinv

from levis.algorithm.events import Event
from levis.algorithm.parameters import SYMBOLS
from levis.runs.experiment import Experiment
from levis.runs.trace import TraceWriter
from levis_checks.monitor.verdicts import Failure, Point
from levis_checks.search.evaluation import NOTHING_TOLD, Evaluation, labelled

ALL = "all"  # in place of a claim: all the built-in ones at once
TAIL = 0.025  # on each side of the interval for a rate


@dataclass(frozen=True, kw_only=True)
class ClosestCall:
    """The highest ratio of observed to bound that one form reached."""

    claim: str
    form: str
    tightness: float
    t: int
    observed: float
    bound: float
    late_tightness: float | None  # the highest from step 128 on
    family: str
    example: str  # the model, the parameters and the path, in words
    series: list[Point] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """A run on which a claim is false although its premises hold."""

    claim: str
    failure: Failure
    steps: int
    log10_probability: float  # of its starts, ties and successors
    example: str
    series: list[Point] = field(repr=False)
    experiment: Experiment = field(repr=False)
    events: list[Event] = field(repr=False)

    def save(self, trace: str | os.PathLike[str]) -> None:
        """Write it as a trace, on which `verify` finds the violation again."""
        with TraceWriter(Path(trace), self.experiment, header={"path": "chosen"}) as writer:
            for event in self.events:
                writer(event)

    def __str__(self) -> str:
        probability = f"{Context(2, Emin=MIN_EMIN).power(10, Decimal(self.log10_probability)):g}"
        text = f"{self.example}\n  The path has {_counted(self.steps, 'step')} and probability {probability}."
        return text + (f"\n  reproduce with: {self.failure.command}" if self.failure.command else "")


@dataclass(frozen=True)
class FailureRate:
    """On fresh fair runs of one setting. The interval is Clopper and Pearson's, at 95%."""

    failures: int
    runs: int
    rate: float
    low: float
    high: float
    allowed: float
    steps: int  # of each run
    example: str

    @classmethod
    def of(cls, failed: Sequence[bool], allowed: float, steps: int, example: str) -> Self:
        failures, runs = sum(failed), len(failed)
        low = float(betaincinv(failures, runs - failures + 1, TAIL)) if failures else 0.0
        high = float(betaincinv(failures + 1, runs - failures, 1 - TAIL)) if failures < runs else 1.0
        return cls(failures, runs, failures / runs, low, high, allowed, steps, example)

    def __str__(self) -> str:
        return (
            f"It failed on {self.failures:,} of {_counted(self.runs, 'fresh fair run')} of "
            f"{_counted(self.steps, 'step')} in the hardest setting found.\nThat rate is {self.rate:.3g}, "
            f"with the exact 95% interval [{self.low:.3g}, {self.high:.3g}]; {self.allowed:.3g} is allowed."
        )


@dataclass(kw_only=True)
class Searched:
    """What the examples covered."""

    judged: int = 0  # those on which the premises were met
    steps: int = 0
    longest: int = 0
    families: dict[str, int] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)  # of the parameters that are read
    told: list[str] = field(default_factory=list)  # what the learner was given from θ*, in some example
    cut_short: dict[str, int] = field(default_factory=dict)  # by cause

    def add(self, found: Evaluation) -> None:
        self.judged += bool(found.judged)
        self.steps, self.longest = self.steps + found.steps, max(self.longest, found.steps)
        self.families[found.example.family] = self.families.get(found.example.family, 0) + 1
        self.told = sorted({*self.told, *(told.partition(" = ")[0] for told in found.told)})
        if found.cut_by:
            self.cut_short[found.cut_by] = self.cut_short.get(found.cut_by, 0) + 1
        for name in found.reads:
            seen = getattr(found.parameters, name), *self.ranges.get(SYMBOLS[name], ())
            self.ranges[SYMBOLS[name]] = min(seen), max(seen)

    def __str__(self) -> str:
        parts = {
            "runs": f"{self.steps:,} steps in all and up to {self.longest:,} in one; "
            f"the premises were met on {self.judged:,}",
            "models": ", ".join(f"{count:,} {family}" for family, count in self.families.items()),
            "learner": ", ".join(f"{name} from {a:.3g} to {b:.3g}" for name, (a, b) in self.ranges.items()),
            "told": "; ".join(self.told) or NOTHING_TOLD,
            "cut by": ", ".join(f"{cause} ({count:,})" for cause, count in self.cut_short.items()),
        }
        return labelled(parts)


@dataclass(frozen=True, kw_only=True, repr=False)
class Falsification:
    """The result of a search. `survived` means that no counterexample was found, and no more."""

    claim: str
    verdict: Literal["refuted", "survived", "inconclusive"]
    reason: str | None  # why it is inconclusive
    tightness: float | None  # of the counterexample or the closest call; None if its bound is not positive
    examples: int
    seconds: float
    seed: int
    paths: str
    events: list[str]  # the random events that the claim needs, in words
    counterexample: Counterexample | None
    failure_rate: FailureRate | None
    closest: list[ClosestCall]  # for each form
    never_judged: list[str]
    searched: Searched

    def __repr__(self) -> str:
        tightness = "" if self.tightness is None else f", tightness {self.tightness:.4g}"
        return f"<Falsification of {self.claim}: {self.verdict} in {self.examples:,} examples{tightness}>"

    def __str__(self) -> str:
        effort = f"{_counted(self.examples, 'example')} on {self.paths} paths"
        effort += f" ({self.seconds:.0f} s, seed {self.seed})"
        rate = [str(self.failure_rate)] if self.failure_rate else []
        events = [f"Steps were judged only while {event}." for event in self.events]
        if found := self.counterexample:
            headline = f"{found.claim} is refuted {found.failure}"
            return "\n".join([headline, str(found), *rate, *events, f"Found in {effort}."])
        if self.reason:
            lines = [f"{self.claim}: inconclusive after {effort}: {self.reason}."]
        else:
            name = "The built-in claims" if self.claim == ALL else self.claim
            lines = [f"{name} survived {effort}. That is no proof."]
        lines += events
        if self.failure_rate:
            lines += [*rate, self.failure_rate.example]
        if call := max(self.closest, key=lambda call: call.tightness, default=None):
            lines.append(
                f"The closest call is {call.tightness:.6g}, by {call.claim} at step {call.t} ({call.form}): "
                f"observed {call.observed:.9g}, bound {call.bound:.9g}\n{call.example}"
            )
        if self.never_judged and not self.reason:
            lines.append(f"The premises of these were never met: {', '.join(self.never_judged)}.")
        return "\n".join([*lines, f"Searched:\n{self.searched}"] if self.searched.steps else lines)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
