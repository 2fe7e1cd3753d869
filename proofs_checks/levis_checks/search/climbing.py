"""Proposes examples: new ones, and mutations of those with the highest ratio of observed to bound.

A ratio that is high at step 1 says little about step 1,000, and one family's ceiling little about another's.
So the best example is kept for each form, each doubling of time and each family of models.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import Generator

from levis_checks.judging.verdicts import Point
from levis_checks.search.chance import happens, pick
from levis_checks.search.example import Example, Space
from levis_checks.search.trial import SETUP_WORK, Trial

FIRST_DRAWS = 30
DRAW_CHANCE = 0.3  # afterwards
PROGRESS = 1e-3  # a smaller gain does not count as one
PATIENCE = 15  # a doubling that has had this many turns without a gain gets half as many
Form = tuple[str, str]  # a claim's id, and the name of the form


class Call(NamedTuple):
    """How close a trial came, at one point."""

    point: Point
    trial: Trial

    @property
    def ratio(self) -> float:
        return self.point.observed / self.point.bound


class Climb:
    """Show it the trials in the order of their examples, and the same seed gives the same search."""

    def __init__(self, space: Space, generator: Generator) -> None:
        self._space, self._generator = space, generator
        self._best: dict[Form, dict[int, dict[str, Call]]] = {}  # by doubling, and then by family
        self._fruitless: Counter[tuple[Form, int]] = Counter()
        self._work: Counter[Form] = Counter()
        self.turns: Counter[Form] = Counter()

    def examples(self) -> Iterator[Example]:
        yield self._space.plainest(self._generator)
        yield from (self._space.draw(self._generator) for _ in range(FIRST_DRAWS))
        while True:
            drawing = not self._best or happens(self._generator, DRAW_CHANCE)
            yield self._space.draw(self._generator) if drawing else self._mutation()

    def learn(self, trial: Trial) -> None:
        for form, points in trial.histories.items():
            for point in points:
                doubling, call = point.t.bit_length(), Call(point, trial)
                families = self._best.setdefault(form, {}).setdefault(doubling, {})
                record = max((each.ratio for each in families.values()), default=None)
                if record is not None and call.ratio > record + PROGRESS * abs(record):
                    self._fruitless[form, doubling] = 0
                if call.ratio >= families.get(trial.example.family, call).ratio:  # a tie lets it drift
                    families[trial.example.family] = call

    def calls(self) -> dict[Form, list[Call]]:
        """All that are kept, the closest first."""
        return {
            form: _ranked([call for families in doublings.values() for call in families.values()])
            for form, doublings in self._best.items()
        }

    def _mutation(self) -> Example:
        """Forms take turns, so that each gets the same share of the work."""
        form = min(self._best, key=self._work.__getitem__)
        doubling = self._doubling(form)
        parents = _ranked(list(self._best[form][doubling].values()))
        parent = pick(self._generator, parents, [0.4**rank for rank in range(len(parents))])
        example = self._space.mutate(self._generator, parent.trial.example, parent.point.t)
        self._fruitless[form, doubling] += 1
        self._work[form] += _work(parent.trial, example.steps)
        self.turns[form] += 1
        return example

    def _doubling(self, form: Form) -> int:
        """Favor those that come closest, are cheap to run, and have gained of late."""
        leaders = _ranked([_ranked(list(families.values()))[0] for families in self._best[form].values()])
        doublings = [leader.point.t.bit_length() for leader in leaders]
        weights = [
            1
            / (1 + rank) ** 1.5
            / math.sqrt(_work(leader.trial, leader.point.t))
            / (1 + self._fruitless[form, doubling] / PATIENCE)
            for rank, (leader, doubling) in enumerate(zip(leaders, doublings, strict=True))
        ]
        return pick(self._generator, doublings, weights)


def _ranked(calls: list[Call]) -> list[Call]:
    return sorted(calls, key=lambda call: (-call.ratio, call.point.t))


def _work(trial: Trial, steps: int) -> int:
    """What a run like this one would take, if it had that many steps."""
    return SETUP_WORK + (trial.work - SETUP_WORK) * steps // max(1, trial.steps)
