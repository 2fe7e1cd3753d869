"""A strategy says which rules choose the path, and when. It suits any model.

Each stretch has its own random numbers, so a change leaves the path before it as it was.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from numpy.random import Generator

from levis_checks.search.chance import Range, happens, pick
from levis_checks.search.rules import FAIR, SUCCESSORS, TIES

MOST_STRETCHES = 8
PERIODS = Range(1, 1000)
SEEDS = 2**32
RHYTHMS: dict[str, Callable[[int, int, int, Generator], bool]] = {
    "never": lambda t, plans, period, generator: False,
    "under every other plan": lambda t, plans, period, generator: plans % 2 == 1,
    "in every other block of {} steps": lambda t, plans, period, generator: t // period % 2 == 1,
    "once in {} steps": lambda t, plans, period, generator: t % period == 0,
    "with chance 1/{}": lambda t, plans, period, generator: generator.random() * period < 1,
}
"""Whether a step is one for the other rule."""


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """The rules from step `start` until the next stretch."""

    start: int = 1
    rule: str = FAIR
    other_rule: str = FAIR
    rhythm: str = "never"
    period: int = 1
    ties: str = FAIR
    seed: int = 0

    @classmethod
    def draw(cls, generator: Generator, start: int) -> Self:
        return cls(
            start=start,
            rule=pick(generator, [FAIR, "worst", "best", "rarest", *SUCCESSORS]),
            other_rule=pick(generator, list(SUCCESSORS)),
            rhythm=pick(generator, ["never", "never", "never", *RHYTHMS]),
            period=round(Range(2, 64).draw(generator)),
            ties=pick(generator, [FAIR, FAIR, *TIES]),
            seed=int(generator.integers(SEEDS)),
        )

    def __str__(self) -> str:
        other = "" if self.rhythm == "never" else f", but {self.other_rule} {self.rhythm.format(self.period)}"
        return f"from step {self.start}: {self.rule} successors{other}; {self.ties} ties"

    def rule_at(self, t: int, plans: int, generator: Generator) -> str:
        return self.other_rule if RHYTHMS[self.rhythm](t, plans, self.period, generator) else self.rule

    def nudged(self, generator: Generator) -> Self:
        drawn = self.draw(generator, self.start)
        options = [
            replace(self, rule=drawn.rule),
            replace(self, ties=drawn.ties),
            replace(self, seed=drawn.seed),
            replace(drawn, rule=self.rule, ties=self.ties, seed=self.seed),
        ]
        if "{}" in self.rhythm:
            options.append(replace(self, period=round(PERIODS.nudge(generator, self.period))))
        if self.start > 1:
            options.append(replace(self, start=round(Range(2, SEEDS).nudge(generator, self.start))))
        return pick(generator, options)

    def plainer(self) -> Iterator[Self]:
        if self.rhythm != "never":
            yield from (replace(self, rhythm="never", rule=rule) for rule in (self.rule, self.other_rule))
        if self.ties != FAIR:
            yield replace(self, ties=FAIR)
        if self.rule != FAIR:
            yield replace(self, rule=FAIR)


@dataclass(frozen=True)
class Strategy:
    """Stretches in the order of their starts. The first starts at step 1."""

    stretches: tuple[Stretch, ...] = (Stretch(),)

    @classmethod
    def fair(cls, generator: Generator) -> Self:
        return cls((Stretch(seed=int(generator.integers(SEEDS))),))

    @classmethod
    def draw(cls, generator: Generator, steps: int) -> Self:
        """Sometimes with a change of rules late in the run, when the learner has settled."""
        first, start = Stretch.draw(generator, 1), int(generator.integers(steps // 4, steps + 1))
        return (
            cls._of(first, Stretch.draw(generator, max(2, start)))
            if happens(generator, 0.35)
            else cls((first,))
        )

    @classmethod
    def _of(cls, *stretches: Stretch) -> Self:
        """A later one replaces an earlier one with the same start."""
        by_start = {stretch.start: stretch for stretch in stretches}
        return cls(tuple(by_start[start] for start in sorted(by_start)))

    def __str__(self) -> str:
        return "\n".join(map(str, self.stretches))

    def until(self, steps: int) -> Self:
        return self._of(*(stretch for stretch in self.stretches if stretch.start <= steps))

    def stretched(self, scale: float) -> Self:
        """With each change of rules that many times as late."""
        later = (replace(each, start=max(2, round(each.start * scale))) for each in self.stretches[1:])
        return self._of(self.stretches[0], *later)

    def nudged(self, generator: Generator, critical_step: int) -> Self:
        """Change a stretch, drop one, or break in with new rules, most often just before `critical_step`."""
        others = list(self.stretches)
        if len(others) < MOST_STRETCHES and happens(generator, 0.45):
            lead = round(Range(1, critical_step + 1).draw(generator)) - 1
            new = Stretch.draw(generator, max(1, critical_step - lead))
            if happens(generator, 0.25):  # only for a while
                interrupted = self.until(new.start).stretches[-1]
                others.append(replace(interrupted, start=new.start + 1 + int(generator.integers(lead + 1))))
            return self._of(*others, new)
        chosen = others.pop(generator.integers(len(others)))
        dropped = chosen.start > 1 and happens(generator, 0.2)
        return self._of(*others) if dropped else self._of(*others, chosen.nudged(generator))

    def plainer(self) -> Iterator[Self]:
        for index, stretch in enumerate(self.stretches):
            others = self.stretches[:index] + self.stretches[index + 1 :]
            if index:
                yield self._of(*others)
                yield self._of(*others, replace(stretch, start=self.stretches[index - 1].start))
            yield from (self._of(*others, plainer) for plainer in stretch.plainer())
