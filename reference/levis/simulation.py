"""Lines 2 to 5 of Algorithm 1: the loop over episodes and steps, for any agent and any environment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from levis import limits
from levis.model import Instance
from levis.optimal import solve
from levis.validation import require_integer


class Agent(Protocol):
    """Anything that chooses actions and is told what happened."""

    def act(self, state: int) -> int: ...

    def observe(self, state: int, action: int, next_state: int) -> None: ...


class Environment(Protocol):
    """Anything that starts episodes and answers actions, in the instance's numbering of states."""

    def reset(self) -> int: ...

    def step(self, action: int) -> int: ...


Proceed = Callable[[int, int], bool]
"""Called between steps with the episodes and steps done so far. The run stops if it returns False."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a run went. Costs are the original ones, without any perturbation."""

    episodes: int  # those that reached the goal
    steps: int
    plans: int
    cost: float
    regret: float  # (3.1): the cost, less V* of the first state of each episode begun
    finished: bool


class ModelEnvironment:
    """Samples the instance's transitions, with one uniform number a step."""

    def __init__(self, instance: Instance, generator: np.random.Generator) -> None:
        cumulative = instance.transitions.cumsum(axis=2)
        self.cumulative = cumulative / cumulative[:, :, -1:]  # ends at exactly 1
        self.generator, self.initial_state = generator, instance.initial_state
        self.state = instance.initial_state

    def reset(self) -> int:
        self.state = self.initial_state
        return self.state

    def step(self, action: int) -> int:
        self.state = int(self.cumulative[self.state, action].searchsorted(self.generator.random(), "right"))
        return self.state


def generators(seed: int) -> tuple[np.random.Generator, np.random.Generator]:
    """The environment's and the agent's random numbers, independent and both fixed by `seed`."""
    require_integer("seed", seed, 0, 2**128)
    environment, agent = np.random.default_rng(seed).spawn(2)
    return environment, agent


def step_cap(episodes: int, max_steps: int | None) -> int:
    """The most steps that a run may take: by default a thousand an episode, and at least a million."""
    require_integer("episodes", episodes, 1, limits.STEPS)
    if max_steps is None:
        return min(max(1_000_000, 1_000 * episodes), limits.STEPS)
    require_integer("max_steps", max_steps, 1, limits.STEPS)
    return max_steps


def simulate(
    instance: Instance,
    agent: Agent,
    environment: Environment,
    episodes: int,
    *,
    max_steps: int | None = None,
    proceed: Proceed | None = None,
) -> Outcome:
    """Let `agent` play `episodes` episodes, or as much of them as `max_steps` and `proceed` allow."""
    cap, optimal_values = step_cap(episodes, max_steps), solve(instance).values
    completed, steps, cost, optimal_cost = 0, 0, 0.0, 0.0
    state = instance.goal_state
    while completed < episodes and steps < cap and (proceed is None or proceed(completed, steps)):
        if state == instance.goal_state:
            state = environment.reset()  # line 3
            optimal_cost += float(optimal_values[state])
        action = agent.act(state)  # line 5
        next_state = environment.step(action)
        agent.observe(state, action, next_state)
        cost += float(instance.costs[state, action])
        steps += 1
        completed += next_state == instance.goal_state
        state = next_state
    return Outcome(
        episodes=completed,
        steps=steps,
        plans=getattr(agent, "plans", 0),
        cost=cost,
        regret=cost - optimal_cost,
        finished=completed == episodes,
    )
