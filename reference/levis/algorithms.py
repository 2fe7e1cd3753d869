"""The algorithms by name, and `run`, which plays one of them on an instance."""

import numpy as np

from levis.agent import LevisPlusPlus
from levis.baselines.fixed import FixedPolicy, optimal_preferences
from levis.baselines.levis import Levis
from levis.baselines.levis_plus import LevisPlus
from levis.errors import InputError
from levis.events import Listener, ignore
from levis.model import Instance
from levis.optimal import solve
from levis.parameters import Parameters, choose_parameters, require_value_bound
from levis.radius import RadiusSchedule
from levis.simulation import ModelEnvironment, Outcome, Proceed, generators, simulate

LEARNERS: dict[str, type[LevisPlusPlus]] = {"levis++": LevisPlusPlus, "levis": Levis, "levis+": LevisPlus}
ALGORITHMS = (*LEARNERS, "random", "optimal")


def require_algorithm(algorithm: str) -> None:
    if algorithm not in ALGORITHMS:
        raise InputError(f"algorithm = {algorithm!r} is not one of {', '.join(ALGORITHMS)}")


def make_agent(
    algorithm: str,
    instance: Instance,
    parameters: Parameters,
    generator: np.random.Generator,
    radius: RadiusSchedule | None = None,
    listener: Listener = ignore,
) -> LevisPlusPlus | FixedPolicy:
    """The agent called `algorithm`. Only `optimal` is shown more than the task."""
    require_algorithm(algorithm)
    if algorithm in LEARNERS:
        return LEARNERS[algorithm](instance.task, parameters, generator, radius=radius, listener=listener)
    preferences = optimal_preferences(instance) if algorithm == "optimal" else np.zeros_like(instance.costs)
    return FixedPolicy(preferences, generator, listener)


def run(
    instance: Instance,
    episodes: int,
    *,
    seed: int = 0,
    algorithm: str = "levis++",
    parameters: Parameters | None = None,
    radius: RadiusSchedule | None = None,
    max_steps: int | None = None,
    listener: Listener = ignore,
    proceed: Proceed | None = None,
) -> Outcome:
    """Play `algorithm` on `instance`. The same arguments give the same run."""
    parameters = parameters or choose_parameters(instance, episodes)
    require_value_bound(parameters.value_bound, solve(instance, parameters.perturbation).max_value)
    environment_generator, agent_generator = generators(seed)
    agent = make_agent(algorithm, instance, parameters, agent_generator, radius, listener)
    environment = ModelEnvironment(instance, environment_generator)
    return simulate(instance, agent, environment, episodes, max_steps=max_steps, proceed=proceed)
