"""A run as a user asks for it, and the command that repeats it."""

import os
import shlex
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from levis.algorithms import LEARNERS
from levis.confidence.polytope import polytope_of
from levis.errors import InputError
from levis.experiment import Experiment
from levis.instances.catalogue import load_instance
from levis.model import Instance
from levis.parameters import choose_parameters

Source = Instance | str | os.PathLike[str]
ENGINES = ("reference", "fast")


@dataclass(frozen=True, eq=False, kw_only=True)
class Request:
    """The arguments of `levis run`, and of `levis audit` at one radius."""

    source: Source
    episodes: int
    seed: int
    radius: str | float  # "paper", "tight" or a scale
    algorithm: str = "levis++"
    engine: str = "reference"
    max_steps: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)  # the keywords of `choose_parameters`

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise InputError(f"engine = {self.engine!r} is not one of {', '.join(ENGINES)}")

    @cached_property
    def experiment(self) -> Experiment:
        source = self.source
        instance = source if isinstance(source, Instance) else load_instance(source, seed=self.seed)
        scale = _scale(self.radius)
        if self.algorithm in LEARNERS:  # refuse what is too large to plan before V* is paid for
            polytope_of(instance.task)
        parameters = choose_parameters(instance, self.episodes, radius_scale=scale, **self.parameters)
        return Experiment(instance, parameters, self.algorithm, tight=self.radius == "tight")

    def command(self, max_steps: int | None = None) -> str:
        """The `levis audit` that makes this run. An instance that has no name or file must be saved first."""
        options = {
            "episodes": self.episodes,
            "seed": self.seed,
            "radius": self.radius,
            "algorithm": None if self.algorithm == "levis++" else self.algorithm,
            "engine": None if self.engine == "reference" else self.engine,
            "max_steps": max_steps or self.max_steps,
        } | self.parameters
        words = ["levis", "audit", "INSTANCE.json" if isinstance(self.source, Instance) else str(self.source)]
        for name, value in options.items():
            if value is not None:
                words += [f"--{name.replace('_', '-')}", str(value)]
        return shlex.join(words)


def _scale(radius: str | float) -> float:
    try:
        return 1.0 if radius in ("paper", "tight") else float(radius)
    except ValueError:
        raise InputError(f"radius = {radius!r} must be paper, tight or a number") from None
