"""An example, which fixes a run, and the space that examples are drawn from and varied in."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from levis_checks.search.chance import happens, pick
from levis_checks.search.families import draw_model
from levis_checks.search.models import Model, TwoState
from levis_checks.search.strategies import Strategy
from levis_checks.search.tuning import Tuning

SHORTEST = 16
FIRST_LENGTHS = (32, 64, 128, 256, 512, 1024, 2048)


@dataclass(frozen=True, kw_only=True)
class Example:
    model: Model | None  # None for the instance that the user has pinned
    tuning: Tuning
    strategy: Strategy
    steps: int
    fair: bool = False  # a sample for a failure rate, which is judged once, at its full length
    sweeps: int = 3000  # of DEVI, and a few more with each step; a run that needs more is cut short

    @property
    def family(self) -> str:
        return self.model.family if self.model else "pinned"

    @property
    def niche(self) -> str:
        """Examples compete only within one."""
        return self.model.family if self.model else self.strategy.stretches[0].rule

    def lasting(self, steps: int) -> "Example":
        return replace(self, steps=steps, strategy=self.strategy.until(steps))


@dataclass(frozen=True, kw_only=True)
class Space:
    """What the search may vary."""

    max_steps: int
    models: bool = True
    paths: bool = True  # if not, every path is a fair sample

    def plainest(self, generator: Generator) -> Example:
        """The paper's instance and parameters, on a fair path."""
        model, steps = TwoState() if self.models else None, min(self.max_steps, 128)
        strategy = Strategy.fair(generator)
        return Example(model=model, tuning=Tuning(), strategy=strategy, steps=steps, fair=not self.paths)

    def draw(self, generator: Generator) -> Example:
        """Longer runs are rarer, as they cost more."""
        steps = min(self.max_steps, pick(generator, FIRST_LENGTHS, [1 / each for each in FIRST_LENGTHS]))
        return Example(
            model=draw_model(generator) if self.models else None,
            tuning=Tuning.draw(generator),
            strategy=Strategy.draw(generator, steps) if self.paths else Strategy.fair(generator),
            steps=steps,
            fair=not self.paths,
        )

    def mutate(self, generator: Generator, example: Example, critical_step: int) -> Example:
        """One change or a few to an example that came closest at `critical_step`."""
        steps = pick(generator, [1.25, 2.0, 4.0], [7, 2, 1]) * critical_step
        example = example.lasting(min(self.max_steps, max(SHORTEST, round(steps))))
        for _ in range(pick(generator, [1, 2, 3, 5], [8, 5, 2, 1])):
            example = self._changed(generator, example, critical_step)
        return example if self.paths else replace(example, strategy=Strategy.fair(generator))

    def redirect(self, generator: Generator, example: Example) -> Example:
        """The same model and parameters on another path."""
        strategy = (
            example.strategy.nudged(generator, example.steps) if self.paths else Strategy.fair(generator)
        )
        return replace(example, strategy=strategy)

    def _changed(self, generator: Generator, example: Example, critical_step: int) -> Example:
        part = pick(generator, ["model", "tuning", "path", "length"], [5 * self.models, 3, 4 * self.paths, 1])
        if part == "model" and happens(generator, 0.08):
            return replace(example, model=draw_model(generator))
        if part == "model" and example.model:
            change = example.model.resized if happens(generator, 0.25) else example.model.nudged
            return replace(example, model=change(generator))
        if part == "tuning":
            return replace(example, tuning=example.tuning.nudged(generator))
        if part == "path":
            return replace(example, strategy=example.strategy.nudged(generator, critical_step))
        steps = min(self.max_steps, 2 * example.steps)
        return replace(example, steps=steps, strategy=example.strategy.stretched(steps / example.steps))
