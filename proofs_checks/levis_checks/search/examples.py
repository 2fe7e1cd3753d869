"""An example, which fixes a run, and the space of examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.random import Generator

from levis_checks.search.adversary import FAIR, LISTED, SUCCESSORS, SWITCHES, TIES, Phase
from levis_checks.search.choices import Choose, LogRange, Name, Options, RecordedChoices, one_in, pick
from levis_checks.search.models import FAMILIES, TWO_STATE, Limits, Mixture, choose_mixture, choose_two_state

PARAMETERS = {
    "regularization": LogRange(1e-6, 1e3),
    "levels": LogRange(1, 24),
    "failure_probability": LogRange(1e-9, 0.36),
    "value_bound": LogRange(1, 1000),  # as a multiple of max(1, B*)
    "perturbation": LogRange(10, 1e5),  # as the K of ρ = 1/(T*·K), which is used only if a cost is 0
}
SHORTEST, FIRST_LENGTHS = 16, (32, 64, 128, 256, 512, 1024, 2048)
MOST_PHASES, SEEDS = 5, 2**32
SUCCESSOR_RULES = Options([FAIR, "rarest", "worst", "best", *(rule for rule in SUCCESSORS if rule != LISTED)])
TIE_RULES = Options([FAIR, FAIR, *(rule for rule in TIES if rule != LISTED)])
NUMBER_WEIGHT = 3  # a kind of number is mutated this many times as often as another kind of choice
SIZE_KINDS = ("family", "state", "action", "kernel", "d", "wait", "phase", "switch", "departs")


@dataclass(frozen=True, kw_only=True)
class Example:
    model: Mixture | str | None = None  # None for the instance that the user has pinned
    parameters: Mapping[str, float] = field(default_factory=dict)  # those that are not at their defaults
    phases: Sequence[Phase] = (Phase(),)
    steps: int
    choices: RecordedChoices = field(default_factory=lambda: RecordedChoices({}), repr=False)  # that built it

    @property
    def family(self) -> str:
        return str(self.choices.values.get(("family",), "pinned"))

    def on_fair_path(self, generator: Generator) -> "Example":
        return replace(self, phases=[Phase(seed=int(generator.integers(SEEDS)))])


@dataclass(frozen=True)
class PhaseStart(LogRange):
    """A step, which is most often drawn shortly before the one in `usual`."""

    def draw(self, generator: Generator) -> float:
        return self.fit(sum(self.usual or ()) - super().draw(generator))


@dataclass(frozen=True, kw_only=True)
class Space:
    """What the search may vary."""

    max_steps: int
    limits: Limits | None  # None if the model is pinned
    parameters: Sequence[str]  # those that the learner reads, and that are not pinned
    fair: bool  # whether every path is sampled

    def build(
        self, known: Mapping[Name, Any], steps: int, generator: Generator | None = None, focus: int = 0
    ) -> Example:
        """With the `known` choices, and any others drawn. A new phase begins a little before step `focus`."""
        choose, steps, model = RecordedChoices(known, generator), min(steps, self.max_steps), None
        parameters = choose_departures(choose, self.parameters)
        if self.limits:
            family = choose(("family",), Options([*FAMILIES, TWO_STATE]))
            is_mixture = family in FAMILIES
            model = choose_mixture(choose, family, self.limits) if is_mixture else choose_two_state(choose)
        if self.fair:
            phases = [Phase(seed=int(generator.integers(SEEDS)) if generator else 0)]
        else:
            later = [label for label in range(1, MOST_PHASES) if choose(("phase", label), one_in(10))]
            starts = PhaseStart(2, self.max_steps + 1, usual=(1, focus or steps))
            phases = sorted(_choose_phase(choose, label, starts) for label in (0, *later))
        return Example(model=model, parameters=parameters, phases=phases, steps=steps, choices=choose)

    def first(self) -> Example:
        """The paper's instance and parameters, on a fair path."""
        return self.build({("family",): TWO_STATE, ("d",): 3, ("episode length",): 3, ("gap",): 0.4}, 128)

    def draw(self, generator: Generator) -> Example:
        """Longer runs are rarer, as they cost more."""
        return self.build({}, pick(generator, FIRST_LENGTHS, [1 / each for each in FIRST_LENGTHS]), generator)

    def mutate(self, generator: Generator, example: Example, steps: int, focus: int, resize: bool) -> Example:
        """One change or a few. Unless `resize`, none makes the example larger."""
        for _ in range(pick(generator, [1, 2, 3, 5], [8, 5, 2, 1])):
            weights = {
                kind: NUMBER_WEIGHT if isinstance(domain, LogRange) or kind == "departs" else 1
                for (kind, *_), domain in example.choices.domains.items()
                if resize or kind not in SIZE_KINDS
            }
            kind = pick(generator, list(weights), list(weights.values())) if weights else None
            known = example.choices.mutated(generator, kind) if kind else example.choices.values
            example = self.build(known, steps, generator, focus)
        return example


def choose_departures(choose: Choose, names: Sequence[str]) -> dict[str, float]:
    """The parameters among `names` that depart from their defaults."""
    departing = [name for index, name in enumerate(names) if choose(("departs", index), one_in(3))]
    return {name: choose((name,), PARAMETERS[name]) for name in departing}


def _choose_phase(choose: Choose, label: int, starts: LogRange) -> Phase:
    phase = Phase(
        start=round(choose(("start", label), starts)) if label else 1,
        successors=choose(("successors", label), SUCCESSOR_RULES),
        ties=choose(("ties", label), TIE_RULES),
        switch=choose(("switch", label), Options(["", "", "", *SWITCHES])),
        seed=choose(("seed", label), Options(range(256))),
    )
    if not phase.switch:
        return phase
    period = round(choose(("period", label), LogRange(2, 1000, usual=(2, 64))))
    return phase._replace(
        other_successors=choose(("other successors", label), SUCCESSOR_RULES), period=period
    )
