"""Named choices, from which an example is built. Changing one of them mutates it, or shrinks it.

A builder gets each number from a `Choose` function: `RecordedChoices` in a search, Hypothesis in a test.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator

Item = TypeVar("Item")
Name = tuple[str, *tuple[int, ...]]  # the kind of choice, and its indices: ("cost", state, action)
STEP_SIZES = (0.05, 0.2, 0.6, 1.5, 4.0)  # of a mutation, in the logarithm


def pick(generator: Generator, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
    return items[generator.choice(len(items), p=weights and np.divide(weights, sum(weights)))]


@dataclass(frozen=True)
class Options:
    """The simplest comes first. One that is repeated is drawn more often."""

    values: Sequence[Any]

    def draw(self, generator: Generator) -> Any:
        return pick(generator, self.values)

    def fit(self, value: Any) -> Any:
        return value if value in self.values else self.values[0]

    def mutate(self, generator: Generator, value: Any) -> Any:
        return pick(generator, [other for other in self.values if other != value] or [value])

    def simpler(self, value: Any) -> list[Any]:
        return list(dict.fromkeys(self.values[: self.values.index(value)]))[:2]


@dataclass(frozen=True)
class LogRange:
    """Positive numbers of three digits, on a logarithmic scale. The nearest to 1 is the simplest."""

    least: float
    most: float
    usual: tuple[float, float] | None = None  # where draws fall, if only mutations are to go further

    def draw(self, generator: Generator) -> float:
        least, most = self.usual or (self.least, self.most)
        return self.fit(least * (most / least) ** generator.random())

    def fit(self, value: float | None) -> float:
        return min(max(float(f"{value or 1:.3g}"), self.least), self.most)

    def mutate(self, generator: Generator, value: float) -> float:
        return self.fit(value * math.exp(generator.normal(scale=pick(generator, STEP_SIZES))))

    def simpler(self, value: float) -> list[float]:
        """Numbers with fewer digits, the roundest first."""
        decade = 10.0 ** math.floor(math.log10(value))
        leading = decade * math.floor(value / decade)
        near = map(self.fit, [1.0, decade, 10 * decade, leading, leading + decade, float(f"{value:.2g}")])
        return [other for other in dict.fromkeys(near) if _complexity(other) < _complexity(value)]


def _complexity(number: float) -> tuple[int, bool, bool]:
    digits = f"{number:e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(digits), digits != "1", number != 1


Domain = Options | LogRange
Choose = Callable[[Name, Domain], Any]


def one_in(count: int) -> Options:
    return Options([False] * (count - 1) + [True])


def subset(choose: Choose, kind: str, most: int, rarity: int) -> list[int]:
    """Some labels under `most`, and at least one. What is chosen under one label outlives any other label."""
    return [label for label in range(most) if choose((kind, label), one_in(rarity))] or [0]


class RecordedChoices:
    """A `Choose` that repeats `known` choices, and draws the rest, or else takes the simplest."""

    def __init__(self, known: Mapping[Name, Any], generator: Generator | None = None) -> None:
        self.values: dict[Name, Any] = {}
        self.domains: dict[Name, Domain] = {}
        self._known, self._generator = known, generator

    def __call__(self, name: Name, domain: Domain) -> Any:
        if name not in self.values:
            generator = None if name in self._known else self._generator
            self.values[name] = domain.draw(generator) if generator else domain.fit(self._known.get(name))
            self.domains[name] = domain
        return self.values[name]

    def mutated(self, generator: Generator, kind: str) -> dict[Name, Any]:
        """The values with one of that kind changed, or with all its numbers scaled alike."""
        names, seed = [name for name in self.values if name[0] == kind], generator.integers(2**32)
        if generator.random() < 0.6 or isinstance(self.domains[names[0]], Options):
            names = [pick(generator, names)]
        changes = {n: self.domains[n].mutate(np.random.default_rng(seed), self.values[n]) for n in names}
        return self.values | changes

    def simplifications(self, domains: type[Domain]) -> Iterator[dict[Name, Any]]:
        """Changes to the choices of that type: all of a kind at once, and then one at a time."""
        simpler = {n: d.simpler(self.values[n]) for n, d in self.domains.items() if isinstance(d, domains)}
        for kind in dict.fromkeys(name[0] for name in simpler):
            alike = {name: values for name, values in simpler.items() if name[0] == kind and values}
            if len(alike) > 1:
                yield {name: values[0] for name, values in alike.items()}
            yield from ({name: value} for name, values in alike.items() for value in values)
