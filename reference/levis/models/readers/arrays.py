"""Instances from what researchers have: base kernels with weights, or a plain table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from levis import limits
from levis.arrays import Floats
from levis.errors import InputError
from levis.models.instance import Instance
from levis.models.normalize.well_formed import as_goals
from levis.models.readers.tables import Table, read_costs, read_table
from levis.models.readers.transition_list import COLUMNS, from_frame, is_frame
from levis.models.support import Features, scattered
from levis.tolerances import INPUT_ROUNDING
from levis.validation import as_array, nonzero_entries, refuse_where


def from_kernels(
    kernels: Any,
    weights: ArrayLike,
    costs: Any,
    *,
    initial_state: int | ArrayLike,
    goal_state: int | ArrayLike,
    name: str = "kernels",
    axes: str | None = None,
    exact: bool | None = None,
) -> Instance:
    """The mixture P = Σ_i weights[i]·kernels[i]. The learner knows all but the weights.

    Args:
        kernels: A list of tables, each in any form that `from_table` takes.
        weights: θ*, one number for each kernel.
        costs, initial_state, goal_state, name, axes: As for `from_table`.
        exact: As for `Instance`.

    >>> stay, leave = {0: {0: {0: 1, 1: 0}}}, {0: {0: {1: 1}}}
    >>> from_kernels([stay, leave], [0.75, 0.25], [1, 0], initial_state=0, goal_state=1).transitions[0, 0]
    array([0.75, 0.25])
    """
    weights, listed = as_array("weights", weights, ("kernel",)), _each_kernel(kernels)
    if len(listed) != len(weights):
        raise InputError(
            f"weights: expected shape ({len(listed)},) to match kernels, found {weights.shape}; "
            "the axes of kernels are in the order [kernel][state][action][next state]"
        )
    limits.require_at_most("kernels: dimension", len(listed), limits.DIMENSION)
    tables = {f"kernels[{i}]": kernel for i, kernel in enumerate(listed)}
    return _mixture(
        tables, weights, costs, axes, goal_state, initial_state=initial_state, name=name, exact=exact
    )


def from_table(
    transitions: Any,
    costs: Any = None,
    *,
    initial_state: Any,
    goal_state: Any,
    name: str = "table",
    axes: str | None = None,
    exact: bool | None = None,
) -> Instance:
    """A tabular model, which gets one-hot features.

    Args:
        transitions: P as [S][A][S] or [A][S][S], as an S·A × S matrix, or as dictionaries `P[s][a][s′]`.
            Or a pandas frame with the columns of a CSV table, and then states are given by their labels.
        costs: [S][A], [A][S], [S], one for each row of the matrix, or dictionaries `c[s][a]`.
        initial_state: A state, or a probability for each state.
        goal_state: A state, or a list of states.
        name: For reports.
        axes: The order of the table's axes, "SAS" or "ASS", and after a comma that of the costs, "SA" or
            "AS". It is needed only if two orders fit and give different models.
        exact: False says that rows which all sum to just under 1 were rounded, and not discounted.

    >>> from_table({0: {0: {0: 0.75, 1: 0.25}}}, {0: [2]}, initial_state=0, goal_state=1)
    <Instance 'table': 2 states, 1 actions, d = 3>
    """
    if is_frame(transitions) != (costs is None):
        raise InputError(f"costs: give them either as this argument or in a frame with the columns {COLUMNS}")
    if costs is None:
        return from_frame(transitions, initial_state, goal_state, name=name, exact=exact)
    options = {"initial_state": initial_state, "name": name, "exact": exact, "one_hot": True}
    return _mixture({"transitions": transitions}, np.ones(1), costs, axes, goal_state, **options)


@dataclass(frozen=True, eq=False)
class _Reading:
    """The model under one order of the axes."""

    axes: str
    features: Features
    costs: Floats  # NaN where none is given
    absorbs: bool  # whether no goal moves on


def _mixture(
    given: dict[str, Any], weights: Floats, costs: Any, axes: str | None, goal_state: Any, **options: Any
) -> Instance:
    """The instance, in the one order of its axes that makes it an SSP. Two that differ are refused."""
    readings = _readings(given, weights, costs, axes, goal_state)
    keyed = any(isinstance(table, Mapping) for table in given.values())  # a dictionary is never transposed
    first = next((reading for reading in readings if reading.absorbs or keyed), readings[0])
    at_goal = np.isin(np.arange(len(first.costs)), as_goals(goal_state, len(first.costs)))[:, None]
    if rivals := [other for other in readings if _is_rival(other, first, goal_state)]:
        choices = " or ".join(f'axes="{reading.axes}"' for reading in (first, *rivals))
        raise InputError(
            f"the order of the axes is ambiguous, and the models differ; give {choices} (in a file, the key "
            "axes). SAS is a table [state][action][next state] and ASS one [action][state][next state]; "
            "SA is costs [state][action] and AS costs [action][state]"
        )
    missing = np.isnan(first.costs)
    needed = first.features.listed_pairs & ~at_goal
    refuse_where("costs", first.costs, needed & missing, "is missing or not a finite number")
    costs = np.where(missing, 0.0, first.costs)
    return Instance(features=first.features, theta=weights, costs=costs, goal_state=goal_state, **options)


def _readings(
    given: dict[str, Any], weights: Floats, costs: Any, axes: str | None, goal_state: Any
) -> list[_Reading]:
    """A reading for each order that fits the shapes, those by state first."""
    if not (parsed := re.fullmatch(r"(SAS|ASS)(?:, ?(SA|AS))?|", "" if axes is None else str(axes).upper())):
        raise InputError(f'axes = {axes!r:.60} must be "SAS" or "ASS", and may go on with ",SA" or ",AS"')
    kernels = [read_table(field, table, parsed[1], goal_state) for field, table in given.items()]
    readings, errors = [], []
    for order in max(kernels, key=len):
        tables = [kernel.get(order) or next(iter(kernel.values())) for kernel in kernels]
        try:
            features = _features(tables)
            cost_readings = read_costs(costs, tables[0], order, parsed[2])
        except InputError as error:
            errors.append(error)
            continue
        goals = as_goals(goal_state, tables[0].states)
        leaving = np.isin(features.support.origins, goals) & ~np.isin(features.support.successors, goals)
        absorbs = bool((features.vectors[leaving] @ weights <= INPUT_ROUNDING).all())
        readings += [
            _Reading(f"{order},{key}", features, each, absorbs) for key, each in cost_readings.items()
        ]
    if not readings:
        raise errors[-1]
    return readings


def _is_rival(other: _Reading, first: _Reading, goal_state: Any) -> bool:
    """Whether `other` is another model than `first`, and an SSP with at least as good a claim."""
    goals = list(as_goals(goal_state, len(first.costs)))
    charged, first_charged = (
        (each.costs[goals] != 0) & np.isfinite(each.costs[goals]) for each in (other, first)
    )
    paid = other.features.listed_pairs.copy()
    if not other.absorbs or (charged & paid[goals]).any() or (charged.any() and not first_charged.any()):
        return False
    paid[goals] = False
    same = (
        np.array_equal(other.features.support.starts, first.features.support.starts)
        and np.array_equal(other.features.support.successors, first.features.support.successors)
        and np.array_equal(other.features.vectors, first.features.vectors)
        and np.array_equal(other.costs[paid], first.costs[paid])
    )
    return not (same or np.isnan(other.costs[paid]).any())


def _each_kernel(kernels: Any) -> Any:
    if isinstance(kernels, list | tuple) or (isinstance(kernels, np.ndarray) and kernels.ndim):
        return kernels
    if not sparse.issparse(kernels):
        return as_array("kernels", kernels, ("kernel", "state", "action", "next state"))
    shape = kernels.shape  # type: ignore[attr-defined]
    if len(shape) != 4 or shape[0] > limits.DIMENSION:
        raise InputError(f"kernels: expected the axes [kernel][state][action][next state], found {shape}")
    places, numbers = nonzero_entries("kernels", kernels)
    kernel, *rest = np.unravel_index(places, shape)
    owned = (kernel == i for i in range(shape[0]))
    return [sparse.coo_array((numbers[own], tuple(axis[own] for axis in rest)), shape[1:]) for own in owned]


def _features(tables: list[Table]) -> Features:
    states, actions = tables[0].states, tables[0].actions
    for i, table in enumerate(tables):
        if (table.states, table.actions) != (states, actions):
            raise InputError(
                f"kernels[{i}] has {table.states} states and {table.actions} actions, "
                f"where kernels[0] has {states} and {actions}"
            )
    limits.require_model_fits(states, actions, len(tables))
    state, action, successor = np.hstack([table.indices for table in tables])
    kernels = np.repeat(np.arange(len(tables)), [len(table.numbers) for table in tables])
    places = ((state * actions + action) * states + successor) * len(tables) + kernels
    return scattered((states, actions, len(tables)), places, np.concatenate([t.numbers for t in tables]))
