"""The linear mixture stochastic shortest path of Section 3 (arXiv 2402.08998).

P(s′|s,a) = ⟨φ(s′|s,a), θ*⟩. Costs lie in [0, 1], the goal is absorbing and free, and every state
can reach it (Assumption 3.2). An `Instance` that exists has all of these properties.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from levis import limits, validation
from levis.arrays import Booleans, Floats, Integers, frozen
from levis.errors import InputError
from levis.rounding import remove_rounding
from levis.support import Support
from levis.tolerances import INPUT_ROUNDING, ROUNDOFF


@dataclass(frozen=True, eq=False)
class Task:
    """What the learner knows: everything but θ*."""

    features: Floats  # φ(s′|s,a), as [s][a][s′][d]
    costs: Floats  # c(s,a)
    goal_state: int

    @property
    def dimension(self) -> int:
        return int(self.features.shape[-1])

    @cached_property
    def support(self) -> Support:
        listed = self.features.any(axis=3).reshape(self.costs.size, -1)
        starts = np.append(0, listed.sum(axis=1).cumsum())
        return Support(len(self.costs), self.costs.shape[1], starts, listed.nonzero()[1].copy())

    @cached_property
    def vectors(self) -> Floats:
        """φ(s′|s,a), as [entry][d]."""
        return np.asarray(self.features[self.features.any(axis=3)])

    def value_features(self, values: Floats) -> Floats:
        """φ_V(s,a) = Σ φ(s′|s,a)·V(s′), as [s][a][d]."""
        return self.support.total(self.vectors * values[self.support.successors, None])

    def pair_features(self, state: int, action: int, functions: Floats) -> Floats:
        """φ_V(s,a) at one pair, for each row V of `functions`."""
        entries = self.support.entries(state, action)
        return functions.take(self.support.successors[entries], axis=1) @ self.vectors[entries]

    def perturbed(self, perturbation: float) -> "Task":
        """The task that ρ-LEVIS++ learns: ρ is added to every cost off the goal."""
        costs = self.costs + perturbation
        costs[self.goal_state] = 0.0
        return Task(self.features, frozen(costs), self.goal_state)

    def least_cost(self) -> float:
        """c_min, the least cost off the goal."""
        return float(np.delete(self.costs, self.goal_state, axis=0).min())

    def feature_bound(self) -> float:
        """L_φ, which bounds ‖φ_V(s,a)‖ for every V in [0, 1] that is 0 at the goal."""
        sums = np.abs(np.delete(self.features, self.goal_state, axis=2)).sum(axis=2)
        return float(np.linalg.norm(sums, axis=-1).max())


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Instance:
    """A task together with its true parameter. Raises `InputError` if they do not form a valid model."""

    name: str
    features: Floats  # φ(s′|s,a), as [s][a][s′][d]
    costs: Floats  # c(s,a)
    theta: Floats  # θ*
    initial_state: int
    goal_state: int
    transitions: Floats  # P(s′|s,a), as [s][a][s′]
    rounding: float  # the size of the correction that rounded input needed; 0 for exact input

    def __init__(
        self,
        *,
        features: ArrayLike,
        costs: ArrayLike,
        theta: ArrayLike,
        initial_state: int,
        goal_state: int,
        name: str = "instance",
    ) -> None:
        features = validation.as_features(features)
        costs = validation.as_array("costs", costs, ("state", "action"))
        theta = validation.as_array("theta", theta, ("d",))
        _check_sizes(features, costs, theta, initial_state, goal_state)
        _check_costs(costs, goal_state)
        chances = features @ theta
        limits.require_at_most("features: possible transitions", int((chances > 0).sum()), limits.TRANSITIONS)
        _check_distributions(chances, goal_state)
        features, theta, rounding = remove_rounding(features, theta, goal_state)
        transitions = _transitions(features, theta)
        _check_goal_is_reachable(transitions, goal_state)
        vars(self).update(
            name=name,
            features=frozen(features),
            costs=frozen(costs),
            theta=frozen(theta),
            initial_state=int(initial_state),
            goal_state=int(goal_state),
            transitions=frozen(transitions),
            rounding=rounding,
        )

    def __repr__(self) -> str:
        states, actions = self.costs.shape
        return f"<Instance {self.name!r}: {states} states, {actions} actions, d = {len(self.theta)}>"

    @cached_property
    def task(self) -> Task:
        return Task(self.features, self.costs, self.goal_state)

    @cached_property
    def chances(self) -> Floats:
        """P(s′|s,a), for each entry of the task's support. It is 0 where θ* rules a listed s′ out."""
        return np.asarray(self.transitions[self.features.any(axis=3)])

    def expectations(self, values: Floats) -> Floats:
        """PV(s,a), as [s][a]."""
        support = self.task.support
        return support.total(self.chances * values[support.successors])

    def outcomes(self, state: int, action: int) -> tuple[Integers, Floats]:
        """The listed s′ of one pair, and their chances."""
        entries = self.task.support.entries(state, action)
        return self.task.support.successors[entries], self.chances[entries]


def actions_toward_goal(possible: Booleans, goal_state: int) -> Integers:
    """For each state, an action that may bring it nearer the goal, or −1. `possible` is [s][a][s′]."""
    actions = np.full(len(possible), -1)
    actions[goal_state] = 0
    frontier = np.array([goal_state])
    while frontier.size:
        leads_there = np.asarray(possible[:, :, frontier].any(axis=2))
        frontier = np.flatnonzero(leads_there.any(axis=1) & (actions < 0))
        actions[frontier] = leads_there[frontier].argmax(axis=1)
    return actions


def _check_sizes(features: Floats, costs: Floats, theta: Floats, initial_state: int, goal_state: int) -> None:
    states, actions, _, dimension = features.shape
    limits.require_model_fits(states, actions, dimension)
    validation.require_shape("costs", costs, (states, actions), "to match features")
    validation.require_shape("theta", theta, (dimension,), "to match features")
    validation.require_integer("initial_state", initial_state, 0, states - 1)
    validation.require_integer("goal_state", goal_state, 0, states - 1)
    if initial_state == goal_state:
        raise InputError(f"initial_state = {initial_state} is the goal, so an episode would have no steps")


def _check_costs(costs: Floats, goal_state: int) -> None:
    validation.refuse_where("costs", costs, (costs < 0) | (costs > 1), "is outside [0, 1]")
    at_goal = costs[goal_state]
    validation.refuse_where(f"costs[{goal_state}]", at_goal, at_goal != 0, "must be 0 at the goal")


def _check_distributions(chances: Floats, goal_state: int) -> None:
    negative = chances < -INPUT_ROUNDING
    validation.refuse_where("theta · features", chances, negative, "is a negative probability")
    sums = chances.sum(axis=2)
    off = np.abs(sums - 1) > INPUT_ROUNDING
    validation.refuse_where("the sum over next states of theta · features", sums, off, "is not 1")
    stays = chances[goal_state, :, goal_state]
    if (stays < 1 - INPUT_ROUNDING).any():
        raise InputError(
            f"features[{goal_state}][{stays.argmin()}]: the goal is not absorbing; "
            f"this action stays there with probability {stays.min():.9g}"
        )


def _transitions(features: Floats, theta: Floats) -> Floats:
    """P, in which a probability that cancels to roundoff is 0 and not a possible transition."""
    chances = features @ theta
    chances[chances <= ROUNDOFF * (np.abs(features) @ np.abs(theta))] = 0.0
    sums = chances.sum(axis=2)
    lost = np.abs(sums - 1) > INPUT_ROUNDING
    validation.refuse_where("the sum of theta · features", sums, lost, "is not 1 once roundoff is removed")
    return np.asarray(chances / sums[..., None])


def _check_goal_is_reachable(transitions: Floats, goal_state: int) -> None:
    stuck = np.flatnonzero(actions_toward_goal(transitions > 0, goal_state) < 0)
    if stuck.size:
        others = f" (nor from {stuck.size - 1} more)" if stuck.size > 1 else ""
        raise InputError(
            f"features[{stuck[0]}]: the goal cannot be reached from state {stuck[0]}{others}, so no policy "
            "is proper (Assumption 3.2); give that state a way out, or remove it"
        )
