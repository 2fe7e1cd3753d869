"""Makes a counterexample simpler, one accepted change at a time. The same claim must fail each time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product

from numpy.random import Generator

from levis_checks.search.chance import pick
from levis_checks.search.example import Example
from levis_checks.search.families import coin
from levis_checks.search.rules import FAIR
from levis_checks.search.strategies import Strategy, Stretch
from levis_checks.search.trial import Trial
from levis_checks.search.workers import Workers

MOST_WORK = 100_000  # for each kind of change, in the units of `Trial.work`
HASTENING_TRIES = 60  # in a row, with no success


class Shrinker:
    """`best` is always a violation. It is the one that was found, until `shrink` has done better."""

    def __init__(self, found: Trial, workers: Workers, generator: Generator) -> None:
        if not found.violation:
            raise ValueError("only a violation can be shrunk")
        self.best, self.violation = found, found.violation
        self._workers, self._generator = workers, generator
        self._most_steps = found.example.steps
        workers.forgiving = True  # a claim that cannot be computed on one step must not lose what was found

    def cut(self) -> None:
        """End the run at the step that fails, unless the claim needs the later ones."""
        if self.violation.failure.t < self.best.steps:
            self._accept_first([self.best.example.lasting(self.violation.failure.t)])

    def shrink(self) -> None:
        """A smaller model is worth a longer run, and rounder numbers are worth a slightly longer one."""
        self.cut()
        self._repeat(lambda example: _simpler(example, min(self._most_steps, 2 * example.steps + 8)))
        if self.best.example.model and self._accept_first(_tiny(self.best.example, self.best.steps - 1)):
            self.cut()
        self._repeat(self._hastened)
        most_steps = min(self._most_steps, self.best.steps * 5 // 4)
        self._repeat(lambda example: _simpler(example, most_steps))
        self._repeat(lambda example: _rounder(replace(example, steps=most_steps)))

    def _repeat(self, changes: Callable[[Example], Iterable[Example]]) -> None:
        limit = self._workers.work + MOST_WORK
        while self._accept_first(changes(self.best.example.lasting(self.best.steps)), limit):
            self.cut()

    def _accept_first(self, examples: Iterable[Example], limit: float = float("inf")) -> bool:
        for trial in self._workers.trials(examples):
            if trial.violation and trial.violation.claim == self.violation.claim:
                self.best, self.violation = trial, trial.violation
                return True
            if self._workers.work > limit:
                break
        return False

    def _hastened(self, example: Example) -> Iterator[Example]:
        """Shorter runs: as they are, and then with other numbers and paths, but on no larger a model."""
        lengths = {example.steps * eighths // 8 for eighths in (1, 2, 4, 6, 7)} - {0}
        yield from map(example.lasting, sorted(lengths))
        generator, steps = self._generator, example.steps - max(1, example.steps // 20)
        strategy, departures = example.strategy, tuple(example.tuning.departures)
        for _ in range(HASTENING_TRIES if steps else 0):
            options = [replace(example, strategy=strategy.nudged(generator, steps))]
            if len(strategy.stretches) > 1:
                options.append(replace(example, strategy=strategy.stretched(generator.random())))
            if example.model:
                options += [replace(example, model=example.model.nudged(generator))] * 2
            if departures:
                options.append(replace(example, tuning=example.tuning.nudged(generator, departures)))
            yield pick(generator, options).lasting(steps)


def _simpler(example: Example, steps: int) -> Iterator[Example]:
    example = replace(example, steps=steps)
    yield from (replace(example, tuning=tuning) for tuning in example.tuning.plainer())
    yield from (replace(example, model=model) for model in (example.model.smaller() if example.model else ()))
    yield from (replace(example, strategy=strategy) for strategy in example.strategy.plainer())


def _tiny(example: Example, steps: int) -> Iterator[Example]:
    """The smallest models of all, which no chain of small changes may lead to."""
    for rule, chance in product((FAIR, "rarest"), (0.01, 0.99, 0.1, 0.9, 0.5) if steps else ()):
        yield replace(example, model=coin(chance), strategy=Strategy((Stretch(rule=rule),)), steps=steps)


def _rounder(example: Example) -> Iterator[Example]:
    yield from (replace(example, tuning=tuning) for tuning in example.tuning.rounder())
    yield from (replace(example, model=model) for model in (example.model.rounder() if example.model else ()))
