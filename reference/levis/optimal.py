"""V*, Q*, B* and T* over proper policies (Section 3), by policy iteration in rational arithmetic.

Value iteration returns 0 on a loop that costs nothing, and float solves fail on chains that take 2⁶⁰
steps. Policy iteration that starts proper and switches only on a strict gain stays proper, and stops
at the best proper policy. A second pass over the optimal actions finds the fastest such policy.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from levis.arrays import Floats, frozen
from levis.errors import InputError
from levis.model import Instance, actions_toward_goal
from levis.tolerances import SIMPLE_FRACTION_ULPS, WARM_START_GAIN

SIMPLE_DENOMINATOR = 10**6


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimal values of an instance, exact but for the final rounding to floats."""

    values: Floats  # V*
    q_values: Floats  # Q*
    policy: tuple[int, ...]  # the fastest optimal policy
    initial_value: float  # V*(s_init)
    max_value: float  # B*
    max_steps: float  # T*


@dataclass(frozen=True)
class _Values:
    """Values over one denominator: reducing each long fraction would take most of the time."""

    numerators: list[fmpz]
    denominator: fmpz


@dataclass(frozen=True)
class _Choice:
    """One action in one state. The goal is left out of `chances`, since it is worth 0."""

    cost: fmpq
    chances: dict[int, fmpq]

    def worth(self, values: _Values) -> fmpq:
        """c + PV, times the denominator of the values."""
        terms = (chance * values.numerators[state] for state, chance in self.chances.items())
        return sum(terms, self.cost * values.denominator)


_Choices = list[dict[int, _Choice]]


def solve(instance: Instance, perturbation: float = 0.0) -> Solution:
    """Solve `instance`, with `perturbation` added to each cost off the goal."""
    return _solve(instance, perturbation)


@lru_cache(maxsize=4)
def _solve(instance: Instance, perturbation: float) -> Solution:
    costs = instance.task.perturbed(perturbation).costs
    choices = _exact_choices(instance, costs)
    policy, values = _policy_iteration(choices, _warm_start(instance, costs))
    worths = [[choice.worth(values) for choice in actions.values()] for actions in choices]
    optimal = [
        {action: _Choice(fmpq(1), choice.chances) for action, choice in actions.items() if q[action] == least}
        for actions, q, least in zip(choices, worths, map(min, worths), strict=True)
    ]
    optimal[instance.goal_state] = choices[instance.goal_state]
    policy, steps = _policy_iteration(optimal, policy)
    q_values = frozen(np.array([[_float(worth, values.denominator) for worth in row] for row in worths]))
    return Solution(
        values=frozen(q_values.min(axis=1)),
        q_values=q_values,
        policy=tuple(policy),
        initial_value=float(q_values[instance.initial_state].min()),
        max_value=float(q_values.min(axis=1).max()),
        max_steps=_float(fmpq(max(steps.numerators)), steps.denominator),
    )


def _policy_iteration(choices: _Choices, policy: list[int]) -> tuple[list[int], _Values]:
    while True:
        values = _evaluate([actions[action] for actions, action in zip(choices, policy, strict=True)])
        improved = [_best(actions, action, values) for actions, action in zip(choices, policy, strict=True)]
        if improved == policy:
            return policy, values
        policy = improved


def _best(actions: dict[int, _Choice], current: int, values: _Values) -> int:
    return min(actions, key=lambda action: (actions[action].worth(values), action != current))


def _evaluate(chosen: list[_Choice]) -> _Values:
    """Solve (I − P)V = c."""
    system = fmpq_mat(len(chosen), len(chosen))
    for state, choice in enumerate(chosen):
        system[state, state] = fmpq(1)
        for successor, chance in choice.chances.items():
            system[state, successor] -= chance
    costs = fmpq_mat([[choice.cost] for choice in chosen])
    numerators, denominator = system.solve(costs).numer_denom()
    return _Values(numerators.entries(), denominator)


def _exact_choices(instance: Instance, costs: Floats) -> _Choices:
    def choice(cost: float, row: Floats) -> _Choice:
        chances = {int(state): _rational(row[state]) for state in np.flatnonzero(row)}
        total = sum(chances.values(), fmpq(0))
        chances.pop(instance.goal_state, None)
        return _Choice(_rational(cost), {state: chance / total for state, chance in chances.items()})

    return [
        dict(enumerate(map(choice, state_costs, rows)))
        for state_costs, rows in zip(costs, instance.transitions, strict=True)
    ]


@lru_cache(maxsize=4096)
def _rational(number: float) -> fmpq:
    """The fraction that `number` stands for, so that 0.1 + 0.2 ties with 0.3."""
    simple = Fraction(number).limit_denominator(SIMPLE_DENOMINATOR)
    close = abs(float(simple) - number) <= SIMPLE_FRACTION_ULPS * math.ulp(number)
    return fmpq(*(simple if close and simple else number).as_integer_ratio())


def _float(numerator: fmpq, denominator: fmpz) -> float:
    try:
        return int(numerator.p) / int(numerator.q * denominator)
    except OverflowError:
        raise InputError("features: the expected time to the goal is too large for a float") from None


def _warm_start(instance: Instance, costs: Floats) -> list[int]:
    """A proper policy that float policy iteration likes. It only saves rational iterations."""
    chances, goal = instance.transitions, instance.goal_state
    states = np.arange(len(costs))
    policy = actions_toward_goal(chances > 0, goal)
    for _ in states:
        system = np.eye(len(states)) - chances[states, policy] * (states != goal)
        values = np.linalg.lstsq(system, costs[states, policy])[0]
        q_values = costs + chances @ values
        gains = q_values[states, policy] - q_values.min(axis=1) > WARM_START_GAIN * np.abs(values).max()
        improved = np.where(gains, q_values.argmin(axis=1), policy)
        if not gains.any() or actions_toward_goal(chances[states, improved, None] > 0, goal).min() < 0:
            break
        policy = improved
    return [int(action) for action in policy]
