"""The settings of a run. Runs, audits, comparisons, searches and traces all use this one class."""

import inspect
import math
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np

from levis import limits
from levis.algorithm.events import Listener, ignore
from levis.algorithm.inner_minimum.minimize import Minimizer
from levis.algorithm.inner_minimum.polytope import polytope_of
from levis.algorithm.inner_minimum.reuse import MINIMIZERS
from levis.algorithm.parameters import SYMBOLS, HorizonParameters, Parameters, choose_parameters
from levis.errors import InputError
from levis.learners.catalogue import DEFAULT_ALGORITHM, Algorithm, class_of, is_built_in, name_of
from levis.learners.hooks import check_hooks
from levis.learners.protocol import LearnerClass, Traits, traits_of
from levis.models.catalogue import load_instance
from levis.models.instance import Instance
from levis.models.optimal import solve_normalized
from levis.runs.radii import (
    Radius,
    is_tight,
    load_radius,
    require_radius,
    scale_of,
    schedule_name,
    start_schedule,
)
from levis.runs.records import own_parameters
from levis.tolerances import VALUE_BOUND_SLACK
from levis.user_code import reference_to
from levis.validation import require_integer

Source = Instance | str | os.PathLike[str]
"""An instance, its file, or a built-in name with options."""

DEFAULT_MINIMIZER, DEFAULT_ENGINE = "reuse", "reference"
ENGINES = (DEFAULT_ENGINE, "fast")
SETTINGS = ("radius", "max_steps", "max_sweeps", "minimizer", "engine")
OVERRIDES = list(inspect.signature(choose_parameters).parameters)[2:-1]  # from B to ρ
SWEEPS_PER_STEP, LEAST_SWEEP_CAP = 10, 50_000


@dataclass(eq=False, repr=False)
class Experiment:
    """A learner with its parameters and its radius, on an instance.

    Args:
        instance: the model.
        parameters: what the learner is given, as from `choose_parameters`.
        algorithm: a built-in name, FILE.py:CLASS, or a class.
        radius: "paper", a scale, "proved", "empirical", "tight" or a schedule. By default it is the learner's
            own, at the scale in `parameters`.

    >>> instance = levis.load_instance("two-state:d=2")
    >>> levis.Experiment(instance, levis.choose_parameters(instance, 100), radius="empirical").radius_label
    'empirical'
    """

    instance: Instance
    parameters: Parameters
    algorithm: Algorithm = DEFAULT_ALGORITHM  # kept as the name of a built-in one, or else as its class
    _: KW_ONLY
    radius: Radius | None = None  # kept as a schedule, or as None with the scale in `parameters`
    episodes: int = 2000
    seed: int = 0
    max_steps: int | None = None
    max_sweeps: int | None = None
    minimizer: str = DEFAULT_MINIMIZER
    engine: str = DEFAULT_ENGINE
    # What `of` was given, for the command that repeats the run
    source: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.algorithm = (name_of if is_built_in(self.algorithm) else class_of)(self.algorithm)
        if self.radius is not None:
            self.radius = load_radius(self.radius)
            require_radius(self.algorithm, self.radius)
            scale = scale_of(self.radius)
            self.parameters = replace(self.parameters, radius_scale=1.0 if scale is None else scale)
            self.radius = self.radius if scale is None else None
        for name, chosen, known in (
            ("engine", self.engine, ENGINES),
            ("minimizer", self.minimizer, MINIMIZERS),
        ):
            if not isinstance(chosen, str) or chosen not in known:
                raise InputError(f"{name} = {chosen!r} is not one of {', '.join(known)}")
        if self.engine != DEFAULT_ENGINE and self.minimizer != DEFAULT_MINIMIZER:
            raise InputError(f"minimizer = {self.minimizer!r} needs the reference engine")
        step_cap(self.episodes, self.max_steps)
        require_integer("max_sweeps", self.sweep_cap, 1, SWEEPS_PER_STEP * limits.STEPS)

    @classmethod
    def of(
        cls,
        source: Source,
        episodes: int,
        *,
        seed: int = 0,
        algorithm: Algorithm = DEFAULT_ALGORITHM,
        parameters: Parameters | None = None,
        **options: Any,
    ) -> Self:
        """From what a user gave. `options` are `SETTINGS`, and keywords of `choose_parameters`."""
        settings = {name: options.pop(name) for name in SETTINGS if name in options}
        overrides = {name: value for name, value in options.items() if value is not None}
        if unknown := [name for name in options if name not in OVERRIDES]:
            raise InputError(
                f"{unknown[0]} is not an option; the learner's parameters are {', '.join(OVERRIDES)}"
            )
        if parameters and overrides:
            raise InputError(f"give parameters or {', '.join(overrides)}, and not both")
        traits = traits_of(class_of(algorithm))
        instance = source if isinstance(source, Instance) else load_instance(source, seed=seed)
        if traits.takes_schedule:  # refuse what is too large to plan on, before V* is paid for
            polytope_of(instance.task)
        return cls(
            instance,
            parameters or traits.choose_parameters(instance, episodes, **overrides),
            algorithm,
            episodes=episodes,
            seed=seed,
            source=os.fspath(source) if isinstance(source, str | os.PathLike) else None,
            overrides=_as_keywords(instance, parameters) if parameters else overrides,
            **settings,
        )

    def __repr__(self) -> str:
        return f"<Experiment: {name_of(self.algorithm)} at radius {self.radius_label} on {self.instance!r}>"

    @property
    def learner_class(self) -> LearnerClass:
        return class_of(self.algorithm)

    @property
    def traits(self) -> Traits:
        return traits_of(self.learner_class)

    @property
    def radius_label(self) -> str | float:
        """`paper`, the scale, or the name of the schedule."""
        if isinstance(self.radius, str) or callable(self.radius):
            return schedule_name(self.radius)
        return "paper" if self.parameters.radius_scale == 1 else self.parameters.radius_scale

    @property
    def tight(self) -> bool:
        """Whether the radius contains θ* by construction."""
        return is_tight(self.radius) and self.traits.takes_schedule

    @property
    def step_cap(self) -> int:
        return step_cap(self.episodes, self.max_steps)

    @property
    def sweep_cap(self) -> int:
        """The most sweeps of DEVI in the run. Where the goal is rare, one plan takes t·log t of them."""
        by_steps = max(LEAST_SWEEP_CAP, SWEEPS_PER_STEP * self.step_cap)
        return by_steps if self.max_sweeps is None else self.max_sweeps

    def make_learner(
        self, generator: np.random.Generator, listener: Listener = ignore, minimizer: Minimizer | None = None
    ) -> Any:
        """A new learner. Its radius is made for the parameters that it holds, which may be its own."""
        learner = self.learner_class(self.instance.task, self.parameters, generator)
        if hasattr(learner, "see_model"):
            learner.see_model(self.instance)
        if hasattr(learner, "attach"):
            held = own_parameters(learner) or self.parameters
            learner.attach(
                listener, minimizer, start_schedule(self.radius, self.instance, held, self.algorithm)
            )
        if not is_built_in(self.algorithm):
            check_hooks(learner)
        return learner

    def told(self) -> tuple[str, ...]:
        """What the learner is told that was computed from θ*."""
        instance, given, solution = self.instance, self.parameters, solve_normalized(self.instance)
        if hasattr(self.learner_class, "see_model"):
            return ("the whole model",)
        bound, size = max(1.0, solution.max_value), float(np.linalg.norm(instance.theta))
        price = solution.max_steps * given.perturbation
        carrier = self._carrier_of_bound()
        sources = {
            (carrier, "B*"): _is_near(given.value_bound - price, bound),
            (carrier, "T*"): price > 0,
            ("theta_bound", "‖θ*‖"): _is_near(given.theta_bound, size),
            ("perturbation", "T*"): _is_near(price * self.episodes, 1.0) and solution.max_steps > 1,
            ("horizon", "T*"): isinstance(given, HorizonParameters),
        }
        told = [
            f"{truth}, through {SYMBOLS[name]} = {getattr(given, name):.6g}"
            for (name, truth), is_source in sources.items()
            if is_source and name in self.traits.reads
        ]
        told += ["θ* itself, through the tight radius"] * self.tight
        return (*told, *["which actions risk a dead end"] * bool(instance.dead_ends))

    def _carrier_of_bound(self) -> str:
        """The parameter through which the learner sees B: itself, or a λ or an L that follows from it."""
        given = self.parameters
        least_cost = self.instance.task.least_cost() + given.perturbation
        follows = {
            "value_bound": True,
            "regularization": _is_near(given.regularization, given.value_bound**-2),
            "levels": 5 * given.value_bound <= least_cost * 2.0**given.levels < 10 * given.value_bound,
        }
        return next((name for name in follows if follows[name] and name in self.traits.reads), "value_bound")

    def command(self, claims: Iterable[str] = ()) -> str:
        """The `levis audit` that makes this run. An instance that has no name or file must be saved first."""
        own_radius = callable(self.radius) and not is_tight(self.radius)
        options = {
            "episodes": self.episodes,
            "seed": self.seed,
            "radius": reference_to(self.radius) if own_radius else self.radius_label,
            "algorithm": self.algorithm if isinstance(self.algorithm, str) else reference_to(self.algorithm),
            "engine": self.engine,
            "minimizer": self.minimizer,
            "max_steps": self.max_steps,
            "max_sweeps": self.max_sweeps,
        }
        source = self.source or "INSTANCE.json"
        words = ["levis", "audit", f"./{source}" if source.startswith("-") else source]
        for name, value in (*options.items(), *self.overrides.items(), *(("claim", each) for each in claims)):
            if value not in (None, DEFAULT_ALGORITHM, DEFAULT_ENGINE, DEFAULT_MINIMIZER):
                words += [f"--{name.replace('_', '-')}", str(value)]
        return shlex.join(words)


def _as_keywords(instance: Instance, given: Parameters) -> dict[str, Any]:
    """Those with which `choose_parameters` gives these."""
    price, scale = solve_normalized(instance).max_steps * given.perturbation, instance.cost_scale
    bound = max(1.0, given.value_bound - price)
    in_costs = {"value_bound": bound * scale, "perturbation": given.perturbation * scale}
    return {name: getattr(given, name) for name in OVERRIDES} | in_costs


def _is_near(given: float, true: float) -> bool:
    return math.isclose(given, true, rel_tol=VALUE_BOUND_SLACK)


def step_cap(episodes: int, max_steps: int | None) -> int:
    """The most steps that a run may take: by default a thousand an episode, and at least a million."""
    require_integer("episodes", episodes, 1, limits.STEPS)
    if max_steps is None:
        return min(max(1_000_000, 1_000 * episodes), limits.STEPS)
    require_integer("max_steps", max_steps, 1, limits.STEPS)
    return max_steps
