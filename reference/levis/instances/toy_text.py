"""Gymnasium's toy-text environments as linear mixtures, from their table `P`.

`P[s][a]` lists (probability, successor, reward, terminated). Terminal states are not absorbing there and a
successor may be listed twice, so the table is read outcome by outcome and repeated outcomes add up.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levis import limits
from levis.errors import InputError
from levis.model import Instance
from levis.tolerances import EXACT_INPUT
from levis.validation import as_array, require_shape

Outcomes = Sequence[tuple[float, int, float, bool]]
Table = dict[int, dict[int, Outcomes]]


class GymnasiumInstance(Instance):
    """An instance that remembers how it was read, so that a live environment can be read the same way."""

    states: dict[int, int]  # the state of each observation
    is_goal: Callable[[float], bool]


def from_gymnasium(
    environments: Any,
    weights: Sequence[float] | None = None,
    *,
    cost: Callable[[float], float],
    is_goal: Callable[[float], bool] = lambda reward: True,
    name: str = "gymnasium",
) -> GymnasiumInstance:
    """One environment as the mixture of its slip directions, or a list of variants mixed by `weights`.

    `cost` maps a reward into [0, 1], and c(s,a) is its mean. A terminating step whose reward satisfies
    `is_goal` leads to the one goal state; any other restarts the environment, within the same episode.
    The states are the observations that can occur before termination, in order, and then the goal.
    """
    variants = list(environments) if isinstance(environments, Sequence) else [environments]
    tables = [_table(variant) for variant in variants]
    if weights is None:
        if len(tables) != 1:
            raise InputError(f"weights: give one for each of the {len(tables)} variants")
        tables, weights = _slip_directions(tables[0])
    theta = as_array("weights", weights, ("variant",))
    require_shape("weights", theta, (len(tables),), "to match the variants")
    chances = np.asarray(variants[0].unwrapped.initial_state_distrib)
    starts = {int(start): float(chances[start]) for start in np.flatnonzero(chances)}
    states = {observation: state for state, observation in enumerate(_reachable(tables, set(starts)))}
    goal, actions = len(states), len(tables[0][min(starts)])
    limits.require_model_fits(goal + 1, actions, len(tables))
    features, costs = np.zeros((goal + 1, actions, goal + 1, len(tables))), np.zeros((goal + 1, actions))
    features[goal, :, goal] = 1.0
    for i, table in enumerate(tables):
        for observation, state in states.items():
            for action, outcomes in table[observation].items():
                for chance, successor, reward, terminated in outcomes:
                    costs[state, action] += theta[i] * chance * _checked_cost(cost, reward)
                    if terminated and is_goal(reward):
                        features[state, action, goal, i] += chance
                    else:
                        for landing, share in (starts if terminated else {successor: 1.0}).items():
                            features[state, action, states[landing], i] += chance * share
    costs[np.abs(costs - 1) <= EXACT_INPUT] = 1.0  # a mean of ones may round past 1
    initial_state = states[int(chances.argmax())]
    instance = GymnasiumInstance(
        name=name, features=features, costs=costs, theta=theta, initial_state=initial_state, goal_state=goal
    )
    vars(instance).update(states=states, is_goal=is_goal)
    return instance


class LiveEnvironment:
    """A running `gymnasium.Env`, for `simulate`. Time limits are ignored: an episode ends at the goal."""

    def __init__(self, environment: Any, instance: Instance, seed: int = 0) -> None:
        if not isinstance(instance, GymnasiumInstance):
            raise InputError("instance: a live environment needs one that was made from Gymnasium")
        self._environment, self._instance = environment, instance
        environment.reset(seed=seed)

    def reset(self) -> int:
        return self._state(self._environment.reset()[0])

    def step(self, action: int) -> int:
        observation, reward, terminated, _, _ = self._environment.step(action)
        if not terminated:
            return self._state(observation)
        return self._instance.goal_state if self._instance.is_goal(float(reward)) else self.reset()

    def _state(self, observation: int) -> int:
        if int(observation) not in self._instance.states:
            raise InputError(f"observation {observation} cannot occur in the instance {self._instance.name}")
        return self._instance.states[int(observation)]


def _table(environment: Any) -> Table:
    inner = getattr(environment, "unwrapped", None)
    if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise InputError(f"environments: {environment} has no table P and initial_state_distrib")
    table: Table = environment.unwrapped.P
    return table


def _checked_cost(cost: Callable[[float], float], reward: float) -> float:
    if not 0 <= (value := cost(reward)) <= 1:
        raise InputError(f"cost({reward}) = {value} is outside [0, 1]")
    return value


def _slip_directions(table: Table) -> tuple[list[Table], list[float]]:
    """Kernel i always takes the i-th listed outcome, or the only one."""
    listed = [(s, a, outcomes) for s, actions in table.items() for a, outcomes in actions.items()]
    weights = [outcome[0] for outcome in max((outcomes for _, _, outcomes in listed), key=len)]
    kernels: list[Table] = [{state: {} for state in table} for _ in weights]
    for state, action, outcomes in listed:
        chances = [outcome[0] for outcome in outcomes]
        if len(chances) != 1 and (
            len(chances) != len(weights) or np.abs(np.subtract(chances, weights)).max() > EXACT_INPUT
        ):
            raise InputError(
                f"P[{state}][{action}] has the probabilities {chances} and not {weights}, so the environment "
                "is no mixture of slip directions; give a list of variants and their weights"
            )
        for i, kernel in enumerate(kernels):
            kernel[state][action] = [(1.0, *outcomes[i % len(outcomes)][1:])]
    return kernels, weights


def _reachable(tables: list[Table], starts: set[int]) -> list[int]:
    seen, frontier = set(starts), starts
    while frontier:
        if any(observation not in table for table in tables for observation in frontier):
            raise InputError("environments: the variants do not have the same observations")
        rows = (outcomes for table in tables for state in frontier for outcomes in table[state].values())
        frontier = {int(successor) for row in rows for _, successor, _, ended in row if not ended} - seen
        seen |= frontier
    return sorted(seen)
