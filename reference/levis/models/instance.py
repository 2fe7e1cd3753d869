"""The linear mixture stochastic shortest path of Section 3 (arXiv 2402.08998).

P(s′|s,a) = ⟨φ(s′|s,a), θ*⟩. Costs lie in [0, 1], the goal is absorbing and free, and every state can reach it
(Assumption 3.2). Every `Instance` has these properties: `normalize/` supplies those that a given model lacks.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from levis import limits, validation
from levis.arrays import Booleans, Floats, Integers, read_only
from levis.errors import InputError
from levis.models.labels import NO_LABELS, GridMap, Labels
from levis.models.normalize import reduction, rounding, well_formed
from levis.tolerances import SAME_VALUE


class _Immutable:
    """Attributes are set once, since solutions and polytopes are cached by identity."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            raise AttributeError(f"{type(self).__name__}.{name} cannot be changed")
        super().__setattr__(name, value)


class Task(_Immutable):
    """What the learner knows: everything but θ*."""

    def __init__(
        self,
        features: Any,
        costs: Floats,
        goal_state: int,
        available: Booleans | None = None,
        rounded: bool = False,
        dimension: int | None = None,
        defect: float | None = None,
    ) -> None:
        self._listed = well_formed.as_features(features, np.shape(costs))
        self._perturbed: dict[float, Task] = {}
        self.support = self._listed.support
        self.costs = costs  # c(s,a)
        self.goal_state = goal_state
        # [s][a]; any other action is a copy of one of these, and is not to be chosen
        self.available: Booleans = np.ones(np.shape(costs), bool) if available is None else available
        self.rounded = rounded  # whether 𝓑 must not rest on the last digits of the features
        self.defect = defect  # how far θ* misses the constraints of (4.1), if that was measured
        self.dimension: int = dimension or self._listed.vectors.shape[1]
        self.has_features = self.dimension <= limits.DIMENSION  # a larger table's one-hot φ is never built

    @cached_property
    def vectors(self) -> Floats:
        """φ(s′|s,a), as [entry of the support][d]."""
        if not self.has_features:
            raise InputError(
                f"transitions: one-hot features need d = {self.dimension:,}, over the limit of "
                f"{limits.DIMENSION}, so this table can be solved but not learned from features; "
                "give it as a mixture of a few kernels"
            )
        return read_only(self._listed.vectors)

    @cached_property
    def features(self) -> Floats:
        """φ(s′|s,a), as [s][a][s′][d]. Raises `InputError` if that would not fit."""
        return self.support.dense("features", self.vectors)

    def value_features(self, values: Floats) -> Floats:
        """φ_V(s,a) = Σ φ(s′|s,a)·V(s′), as [s][a][d]."""
        return np.asarray(self._kernels @ values).reshape(-1, *self.costs.shape).transpose(1, 2, 0)

    @cached_property
    def _kernels(self) -> "sparse.csr_array[np.float64]":
        """The features as one matrix, with a row for each coordinate and pair, and a column for each s′."""
        support, (entries, coordinates) = self.support, self.vectors.nonzero()
        places = coordinates * self.costs.size + support.pairs[entries], support.successors[entries]
        shape = self.dimension * self.costs.size, support.states
        return sparse.csr_array((self.vectors[entries, coordinates], places), shape)

    def pair_features(self, state: int, action: int, functions: Floats) -> Floats:
        """φ_V(s,a) at one pair, for each row V of `functions`."""
        entries = self.support.entries(state, action)
        return functions.take(self.support.successors[entries], axis=1) @ self.vectors[entries]

    def masked_q(self, q_values: Floats, state: int) -> Floats:
        """Q(s, ·), with infinity for an action that is not to be chosen."""
        return np.where(self.available[state], q_values[state], np.inf)

    def perturbed(self, perturbation: float) -> "Task":
        """The task that ρ-LEVIS++ learns, with ρ added to every cost off the goal. One ρ gives one object."""
        if perturbation and perturbation not in self._perturbed:
            costs = self.costs + perturbation
            costs[self.goal_state] = 0.0
            same = self.goal_state, self.available, self.rounded, self.dimension, self.defect
            self._perturbed[perturbation] = Task(self._listed, read_only(costs), *same)
        return self._perturbed.get(perturbation, self)

    def least_cost(self) -> float:
        """c_min, the least cost off the goal."""
        return float(np.delete(self.costs, self.goal_state, axis=0).min())

    def feature_bound(self) -> float:
        """L_φ, which bounds ‖φ_V(s,a)‖ for every V in [0, 1] that is 0 at the goal."""
        off_goal = self.support.successors != self.goal_state
        if not self.has_features:
            return math.sqrt(self.support.total(off_goal * 1.0).max())
        sums = self.support.total(np.abs(self.vectors) * off_goal[:, None])
        return float(np.linalg.norm(sums, axis=-1).max())


class Instance(_Immutable):
    """A task together with its true parameter. Raises `InputError` if they do not form a valid model.

    Args:
        features: φ as [S][A][S][d], dense or sparse, or a sparse matrix with the row (s·A + a)·S + s′.
        costs: [S][A], in any unit. An infinite cost marks an action that is not available.
        theta: θ*, of length d.
        initial_state: A state, or a probability for each state.
        goal_state: A state, or a list of states.
        name: For reports.
        exact: Whether a small probability whose terms cancel to their last digits is real (True) or a
            rounded 0 (False). It is needed only if V* depends on the answer.
        labels: Names for the states and actions.
        one_hot: Treat the model as a plain table, and give the learner one-hot features instead.

    >>> stay_or_leave = [[[[1, 0], [0, 1]]], [[[0, 0], [1, 1]]]]
    >>> Instance(features=stay_or_leave, theta=[0.75, 0.25], costs=[[1], [0]], initial_state=0, goal_state=1)
    <Instance 'instance': 2 states, 1 actions, d = 2>
    """

    grid: GridMap | None = None  # set by the builder of a grid or a racetrack, and not saved

    def __init__(
        self,
        *,
        features: Any,
        costs: ArrayLike,
        theta: ArrayLike,
        initial_state: int | ArrayLike,
        goal_state: int | ArrayLike,
        name: str = "instance",
        exact: bool | None = None,
        labels: Labels | None = None,
        one_hot: bool = False,
    ) -> None:
        self.name = str(name).encode(errors="replace").decode()  # half a surrogate pair cannot be written
        self.labels = labels or NO_LABELS
        given = well_formed.as_model(features, theta, costs, initial_state, goal_state, self.labels, exact)
        model = reduction.completed(given)
        doubtful = rounding.in_doubt(model.features, model.theta, model.costs)
        if exact is None and doubtful.any():
            ends: dict[str, Any] = {"initial_state": initial_state, "goal_state": goal_state}
            read = partial(Instance, features=given.features, costs=given.costs, theta=given.theta, **ends)
            _require_one_value(read, model, doubtful)
        model, change = reduction.without_rounding(model, doubtful, exact)
        model = reduction.without_dead_ends(model, given)
        model, theta = reduction.with_one_hot_features(model) if one_hot else (model, model.theta)
        unused = ~model.available.any(axis=1, keepdims=True)

        # What relates the paper's model to the one that was given:
        self.rounding = change  # the size of the correction that rounded input needed; 0 for exact input
        self.starts = read_only(model.starts)  # the probability that an episode starts in each state
        self.goal_states = model.goals  # `goal_state`, and those that were merged into it
        self.dead_ends = tuple(np.setdiff1d(np.flatnonzero(unused), model.goals).tolist())  # no proper policy
        self.given_costs = read_only(model.costs)  # `costs`, before they were divided by `cost_scale`
        self.cost_scale = max(1.0, float(model.costs.max()))

        self.costs = read_only(model.costs / self.cost_scale)  # c(s,a), in [0, 1]
        self.theta = read_only(theta)  # θ*
        self.probabilities = read_only(model.probabilities)  # P(s′|s,a), for each entry of the support
        self.initial_state = int(model.starts.argmax())  # the first of the likeliest starts
        self.goal_state = model.goals[0]
        rounded = (change > 0 or exact is False) and not one_hot
        defect = None if one_hot or rounded else rounding.defect(model.features, theta, self.goal_state)
        self.task = Task(
            model.features, self.costs, self.goal_state, model.available | unused, rounded, len(theta), defect
        )
        lost = (self.costs < np.finfo(float).tiny) & (self.costs < model.costs)
        validation.refuse_where(
            "costs", model.costs, lost, "is too small for a float beside the largest cost"
        )

    def __repr__(self) -> str:
        states, actions = self.costs.shape
        return f"<Instance {self.name!r}: {states} states, {actions} actions, d = {len(self.theta)}>"

    @property
    def features(self) -> Floats:
        """φ(s′|s,a), as [s][a][s′][d]. Raises `InputError` if that would not fit."""
        return self.task.features

    @cached_property
    def transitions(self) -> Floats:
        """P(s′|s,a), as [s][a][s′]. Raises `InputError` if that would not fit."""
        return self.task.support.dense("transitions", self.probabilities)

    @cached_property
    def action_aliases(self) -> Integers:
        """The available action that each [s][a] is, or is a copy of."""
        return reduction.action_aliases(self.task.available)

    def expectations(self, values: Floats) -> Floats:
        """PV(s,a), as [s][a]."""
        support = self.task.support
        return support.total(self.probabilities * values[support.successors])

    def outcomes(self, state: int, action: int) -> tuple[Integers, Floats]:
        """The listed s′ of one pair, and their probabilities."""
        entries = self.task.support.entries(state, action)
        return self.task.support.successors[entries], self.probabilities[entries]

    def draw_starts(self, generator: np.random.Generator, count: int) -> Integers:
        """Initial states, by one uniform number each. With a single start nothing is drawn."""
        if self.starts[self.initial_state] == 1:
            return np.full(count, self.initial_state)
        return self._start_sums.searchsorted(generator.random(count), "right")

    @cached_property
    def _start_sums(self) -> Floats:
        sums = self.starts.cumsum()
        return np.asarray(sums / sums[-1])

    def require_possible(self, state: int, action: int, next_state: int) -> None:
        """Refuse a step that the model rules out: nothing computed from the model would be about that run."""
        successors, probabilities = self.outcomes(state, action)
        if not probabilities[successors == next_state].any():
            raise InputError(
                f"{self.labels.transition(state, action, next_state)}: the environment made this step, which "
                f"has probability 0 in the instance {self.name}, so the two are not the same model"
            )


def _require_one_value(read: Callable[..., Instance], model: well_formed.Model, doubtful: Booleans) -> None:
    """Refuse a model whose solution depends on whether the `doubtful` probabilities are real or 0."""
    from levis.models.original_units import solve  # which imports this module

    def results(exact: bool) -> Floats:
        """V*, T*, and which actions a proper policy may take. All are infinite if the reading is no SSP."""
        try:
            solution = solve(read(exact=exact))
        except InputError:
            return np.full(len(model.costs) + 1 + model.costs.size, np.inf)
        return np.hstack([solution.values, solution.max_steps, np.isinf(solution.q_values).ravel()])

    real, zero = results(True), results(False)
    differs = ~np.isclose(real, zero, rtol=SAME_VALUE, atol=0)
    if differs.any():
        support, probabilities = model.features.support, model.features.vectors @ model.theta
        entry = int((doubtful * (probabilities + differs[support.origins])).argmax())
        state = support.origins[entry]
        raise InputError(
            f"{model.labels.transition(*support.index(entry))}: the probability {probabilities[entry]:.3g} "
            "is a difference of terms that cancel to their last digits, so it may be real or a 0 that was "
            f"rounded, and the solution depends on which: V* there is {real[state]:.6g} or "
            f"{zero[state]:.6g}. Give exact=True if it is real and exact=False if it is 0 (in a file, the "
            "key exact), or save more decimals"
        )
