"""Random choices, and the ranges that numbers are drawn from, moved in and rounded in."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

Item = TypeVar("Item")
STRIDES = (0.05, 0.2, 0.6, 1.5, 4.0)  # of a nudge, in the logarithm: from fine tuning to a leap


def pick(generator: Generator, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
    chances = None if weights is None else np.array(weights) / sum(weights)
    return items[generator.choice(len(items), p=chances)]


def happens(generator: Generator, chance: float) -> bool:
    return generator.random() < chance


def factor(generator: Generator) -> float:
    """A number around 1, as likely to be above it as below."""
    return math.exp(generator.normal(scale=pick(generator, STRIDES)))


def to_digits(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


class Range(NamedTuple):
    """Positive numbers of three digits, on a logarithmic scale."""

    least: float
    most: float

    def draw(self, generator: Generator) -> float:
        return self.clip(self.least * (self.most / self.least) ** generator.random())

    def nudge(self, generator: Generator, number: float) -> float:
        return self.clip(number * factor(generator))

    def clip(self, number: float) -> float:
        return min(max(to_digits(number, 3), self.least), self.most)

    def rounder(self, number: float) -> Iterator[float]:
        """Numbers with fewer digits, the roundest first."""
        decade = 10.0 ** math.floor(math.log10(number))
        leading = decade * math.floor(number / decade)
        near = [1.0, decade, 10 * decade, leading, leading + decade, to_digits(number, 2)]
        for other in dict.fromkeys(map(self.clip, near)):
            if _awkwardness(other) < _awkwardness(number):
                yield other


def _awkwardness(number: float) -> tuple[int, bool, bool]:
    digits = f"{number:e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(digits), digits != "1", number != 1
