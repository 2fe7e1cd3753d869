"""Grids: a windy one of our own, and Gymnasium's CliffWalking, FrozenLake and Taxi.

A slippery Gymnasium environment is the mixture of its three slip directions. One that does not slip is the
mixture of itself and its slippery variant with weights 1 and 0, so that there is still something to learn.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from levis import limits
from levis.arrays import Integers
from levis.errors import InputError, require_extra
from levis.models.instance import Instance
from levis.models.labels import GridMap
from levis.models.readers.toy_text import from_gymnasium
from levis.models.support import collect
from levis.validation import require_integer

MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # up, right, down and left, in rows and columns


def gridworld(*, size: int = 10, wind: float = 0.2, rows: int = 0) -> Instance:
    """A walk from one corner of a grid to the opposite one, at a cost of 1 a step.

    With probability `wind` a step goes in a random direction instead of the chosen one. A wall stops a move.
    The two kernels are the calm and the random step, so θ* = (1 − wind, wind). The grid is square unless
    `rows` is given: `size=4,rows=3` is the GridWorld of Jafarnia-Jahromi et al. (2023).
    """
    require_integer("gridworld: size", size, 2, math.isqrt(limits.STATES))
    require_integer("gridworld: rows", rows, 0, math.isqrt(limits.STATES))
    rows = rows or size
    if not 0 <= wind <= 1:
        raise InputError(f"gridworld: wind = {wind} must be from 0 to 1")
    states, actions = rows * size, len(MOVES)
    cells = np.column_stack(np.divmod(np.arange(states), size))
    landings = (cells[:, None] + MOVES).clip(0, (rows - 1, size - 1)) @ (size, 1)  # [s][direction]
    landings[-1] = states - 1
    state, action, direction = np.indices((states, actions, actions)).reshape(3, -1)
    vectors = np.column_stack([direction == action, np.full(len(state), 1 / actions)])
    instance = Instance(
        name="gridworld",
        features=collect(states, actions, state * actions + action, landings[state, direction], vectors),
        costs=np.vstack([np.ones((states - 1, actions)), np.zeros(actions)]),
        theta=[1 - wind, wind],
        initial_state=0,
        goal_state=states - 1,
    )
    return _on_map(instance, [" " * size] * (size - 1) + ["f".rjust(size)], range(states - 1), MOVES)


def cliff_walking(*, slippery: bool = False) -> Instance:
    """CliffWalking-v1. A step costs 0.01 and the cliff 1."""
    variants = _variants("CliffWalking-v1", "is_slippery", slippery)
    instance = from_gymnasium(*variants, cost=lambda reward: -reward / 100, name="cliff-walking")
    return _on_map(instance, [" " * 12] * 3 + [f" {'@' * 10}f"], instance.states, MOVES)


def frozen_lake(*, size: int = 4, slippery: bool = True) -> Instance:
    """FrozenLake-v1. A step costs 1, and a hole returns to the start."""
    if size not in (4, 8):
        raise InputError(f"frozen-lake: size = {size} must be 4 or 8")
    variants = _variants("FrozenLake-v1", "is_slippery", slippery, map_name=f"{size}x{size}")
    instance = from_gymnasium(
        *variants, cost=lambda _: 1.0, is_goal=lambda reward: reward > 0, name="frozen-lake"
    )
    from gymnasium.envs.toy_text.frozen_lake import MAPS

    rows = [row.replace("H", "@").replace("G", "f") for row in MAPS[f"{size}x{size}"]]
    return _on_map(instance, rows, instance.states, MOVES[::-1])  # left, down, right and up


def taxi(*, rainy: bool = False) -> Instance:
    """Taxi-v4. A step or the drop-off costs 0.1, and an illegal pick-up or drop-off 1."""
    variants = _variants("Taxi-v4", "is_rainy", rainy)
    return from_gymnasium(*variants, cost=lambda reward: max(0.1, -reward / 10), name="taxi")


def _on_map(instance: Instance, rows: list[str], places: Iterable[int], moves: Integers) -> Instance:
    """`places` numbers the cell of each state, row by row."""
    cells = np.column_stack(np.divmod(list(places), len(rows[0])))
    instance.grid = GridMap(tuple(rows), cells, moves, np.ones(len(cells), bool))
    return instance


def _variants(name: str, switch: str, slips: bool, **fixed: Any) -> tuple[Any, list[float] | None]:
    require_extra("gymnasium", "gymnasium")
    import gymnasium

    slipping, steady = (gymnasium.make(name, **(fixed | {switch: on})) for on in (True, False))
    return (slipping, None) if slips else ([steady, slipping], [1.0, 0.0])
