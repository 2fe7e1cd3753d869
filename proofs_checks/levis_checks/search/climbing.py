"""Proposes examples, so as to climb on the ratio of observed to bound.

The work is shared between new draws, mutations of the closest calls, and ever longer runs of those. Forms
take turns as the target. A mutation that gains on its parent is at once made again, on the child.
"""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from levis_checks.search.archive import Archive, Call, Form, calls_of
from levis_checks.search.chance import pick
from levis_checks.search.example import Example, Space
from levis_checks.search.strategies import SEEDS
from levis_checks.search.trial import Trial, expected_work

DRAW, MUTATE, PROLONG = "draw", "mutate", "prolong"
SHARES = {DRAW: 0.3, MUTATE: 0.5, PROLONG: 0.2}  # of the work
FIRST_DRAWS = 20
DRAW_WORK = 1000  # what a draw is expected to take
PROLONGATION = 4
FIRST_MAX_STEPS, LONGEST_SHARE = 1250, 0.1  # no run may be longer than this share of all the work so far
PATIENCE = 15  # a doubling that has had this many turns without a gain gets half as many
SWEEP_ROOM, MOST_SWEEPS = 3, 100_000  # a child may plan this many times as long as its parent


class Proposal(NamedTuple):
    """What is to be remembered of an example until its trial is known."""

    kind: str
    work: int  # as expected
    form: Form | None = None
    parent: Call | None = None
    mutation: int = 0  # its seed


class Climb:
    """Show it the trials in the order of their examples, and the same seed gives the same search."""

    def __init__(self, space: Space, generator: Generator) -> None:
        self.archive, self.turns = Archive(), Counter[Form]()
        self._max_steps, self._generator = space.max_steps, generator
        self._space = replace(space, max_steps=min(space.max_steps, FIRST_MAX_STEPS))
        self._awaited, self._to_repeat = deque[Proposal](), deque[tuple[Form, Call, int]](maxlen=4)
        self._prolonged: list[Example] = []
        self._work = Counter[str | Form | None]()  # by kind, and by form
        self._fruitless = Counter[tuple[Form, int]]()

    def examples(self) -> Iterator[Example]:
        yield self._proposed(self._space.plainest(self._generator), Proposal(DRAW, 0))
        yield from (self._draw() for _ in range(FIRST_DRAWS))
        while True:
            longer = min(self._max_steps, PROLONGATION * self._space.max_steps)
            if longer <= LONGEST_SHARE * sum(self._work[kind] for kind in SHARES):
                self._space = replace(self._space, max_steps=longer)
            kind = min(SHARES, key=lambda kind: self._work[kind] / SHARES[kind])
            if kind == DRAW or not self.archive.forms:
                yield self._draw()
            elif kind == MUTATE and self._to_repeat:
                yield self._mutation(*self._to_repeat.pop())
            else:
                form = min(self.archive.forms, key=self._work.__getitem__)
                if kind == PROLONG:
                    yield self._prolongation(form)
                else:
                    yield self._mutation(form, self._parent(form), int(self._generator.integers(SEEDS)))

    def learn(self, trial: Trial) -> None:
        for record in self.archive.add(trial):
            self._fruitless[record] = 0
        if not self._awaited:
            return
        kind, work, form, parent, mutation = self._awaited.popleft()
        self._work.update(dict.fromkeys((kind, form), trial.work - work))
        if kind == MUTATE and form and parent:
            calls = calls_of(trial, form)
            best = next((call for call in calls if call.doubling >= parent.doubling), parent)
            if best.gains_on(parent):
                self._to_repeat.append((form, best, mutation))

    def _proposed(self, example: Example, proposal: Proposal) -> Example:
        self._awaited.append(proposal)
        self._work.update(dict.fromkeys((proposal.kind, proposal.form), proposal.work))
        if proposal.form:
            self.turns[proposal.form] += 1
        return example

    def _draw(self) -> Example:
        return self._proposed(self._space.draw(self._generator), Proposal(DRAW, DRAW_WORK))

    def _mutation(self, form: Form, parent: Call, seed: int) -> Example:
        self._fruitless[form, parent.doubling] += 1
        example = self._space.mutate(np.random.default_rng(seed), parent.trial.example, parent.point.t)
        work = expected_work(parent.trial, example.steps)
        return self._proposed(_with_room(example, parent), Proposal(MUTATE, work, form, parent, seed))

    def _prolongation(self, form: Form) -> Example:
        """The shortest run that ended in the lead. If there is none, a late leader under other rules."""
        leaders = sorted(self.archive.leaders(form), key=lambda leader: leader.doubling)
        parent = next((leader for leader in leaders if self._is_open(leader)), None)
        if parent:
            example = parent.trial.example
            self._prolonged.append(example)
            example = example.lasting(min(self._space.max_steps, PROLONGATION * example.steps))
        else:
            parent = pick(
                self._generator, self.archive.rivals(form, self._favoring_first(leaders[::-1]).doubling)
            )
            steps = min(self._space.max_steps, PROLONGATION * parent.point.t)
            example = self._space.redirect(self._generator, parent.trial.example.lasting(steps))
        work = expected_work(parent.trial, example.steps)
        return self._proposed(_with_room(example, parent), Proposal(PROLONG, work, form))

    def _is_open(self, leader: Call) -> bool:
        """Whether its run was stopped by its length alone, soon after this point, and was never continued."""
        trial = leader.trial
        stopped = trial.steps == trial.example.steps < min(self._space.max_steps, 4 * leader.point.t)
        return stopped and not any(trial.example is other for other in self._prolonged)

    def _parent(self, form: Form) -> Call:
        """Favor the doublings that come closest, are cheap to run, and have gained of late."""
        leaders = self.archive.leaders(form)
        weights = [
            (1 + rank) ** -1
            / expected_work(leader.trial, leader.point.t)
            / (1 + self._fruitless[form, leader.doubling] / PATIENCE)
            for rank, leader in enumerate(leaders)
        ]
        return self._favoring_first(
            self.archive.rivals(form, pick(self._generator, leaders, weights).doubling)
        )

    def _favoring_first(self, calls: list[Call]) -> Call:
        return pick(self._generator, calls, [0.55**rank for rank in range(len(calls))])


def _with_room(child: Example, parent: Call) -> Example:
    return replace(child, sweeps=min(MOST_SWEEPS, max(Example.sweeps, SWEEP_ROOM * parent.trial.sweeps)))
