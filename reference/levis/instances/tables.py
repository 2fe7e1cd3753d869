"""Tables of chances and of costs, in the forms that people keep them in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from levis import limits, validation
from levis.arrays import Floats, Integers
from levis.errors import InputError

AXES = ("state", "action", "next state")
ORDERS = "the axes must be in the order [state][action][next state] or [action][state][next state]"


@dataclass(frozen=True, eq=False)
class Table:
    """The numbers of a table that are not 0."""

    shape: tuple[int, ...]
    indices: Integers  # [axis][number]
    numbers: Floats

    def swapped(self) -> "Table":
        """With the first two axes exchanged."""
        return Table((self.shape[1], self.shape[0], self.shape[2]), self.indices[[1, 0, 2]], self.numbers)


def read_table(field: str, given: Any) -> Table:
    """The table [s][a][s′]. If there are as many actions as states, its first two axes may yet be swapped."""
    if sparse.issparse(given):
        table = _from_array(field, given)
    elif isinstance(given, Mapping) or not _is_array(given):
        parts = [part for _, part in _items(field, given)]
        if not (parts and all(map(sparse.issparse, parts))):
            return _from_nested(field, given)
        table = _from_matrices(field, given).swapped()  # a matrix is an action's, unless its shape says not
    else:
        table = _from_array(field, validation.as_numbers(field, given, AXES))
    if len(table.shape) != len(AXES) or table.shape[2] not in table.shape[:2]:
        raise InputError(f"{field}: found the shape {table.shape}, but {ORDERS}")
    return table if table.shape[0] == table.shape[2] else table.swapped()


def read_costs(given: Any, states: int, actions: int) -> Floats:
    """c[s][a], with NaN where none is given."""
    if hasattr(given, "toarray") and np.prod(given.shape) == states * actions:
        given = given.toarray()
    if not isinstance(given, Mapping) and _is_array(given):
        costs = validation.as_numbers("costs", given, AXES[:2]).astype(np.float64)
        if costs.shape not in ((states, actions), (actions, states)):
            raise InputError(
                f"costs: expected shape {(states, actions)} to match the table, found {costs.shape}; "
                "the axes are [state][action], and both are numbered from 0"
            )
        return costs if costs.shape == (states, actions) else costs.T
    costs = np.full((states, actions), np.nan)
    for state, action, cost in _pairs("costs", given):
        if state >= states or action >= actions:
            raise InputError(
                f"costs[{state}][{action}]: the table has {states} states and {actions} actions, "
                "numbered from 0"
            )
        costs[state, action] = np.nan if cost is None else _number(f"costs[{state}][{action}]", cost)
    return costs


def _is_array(given: Any) -> bool:
    try:
        array = np.asarray(given)
    except ValueError:
        return False
    return array.dtype != object


def _from_array(field: str, array: Any) -> Table:
    """A sparse matrix has the row s·A + a for each pair."""
    shape = array.shape
    if len(shape) == 2 and shape[1] and shape[0] % shape[1] == 0:
        shape = shape[1], shape[0] // shape[1], shape[1]
    places, numbers = validation.nonzero_entries(field, array)
    return Table(shape, np.array(np.unravel_index(places, shape)), numbers)


def _from_matrices(field: str, given: Any) -> Table:
    matrices = dict(_items(field, given))
    shapes = {matrix.shape for matrix in matrices.values()}
    if len(shapes) > 1 or len(shape := shapes.pop()) != 2:
        raise InputError(f"{field}: the sparse matrices must have two axes, and the same shape")
    indices, numbers = [], []
    for index, matrix in matrices.items():
        places, found = validation.nonzero_entries(f"{field}[{index}]", matrix)
        indices.append(np.array([np.full(len(places), index), *np.unravel_index(places, shape)]))
        numbers.append(found)
    return Table((max(matrices) + 1, *shape), np.hstack(indices), np.concatenate(numbers))


def _from_nested(field: str, given: Any) -> Table:
    """Lists of unequal length, or dictionaries. A row that is missing, empty or None is an absent action."""
    indices, numbers, lengths, states, actions = [], [], {}, 1, 1
    for state, action, row in _pairs(field, given):
        place, states, actions = (
            f"{field}[{state}][{action}]",
            max(states, state + 1),
            max(actions, action + 1),
        )
        listed = list(_items(place, row))
        if listed and not isinstance(row, Mapping):
            lengths[len(listed)] = place
        for successor, chance in listed:
            states = max(states, successor + 1)
            if number := _number(f"{place}[{successor}]", chance):
                indices.append((state, action, successor))
                numbers.append(number)
    for length in lengths.keys() - {states}:
        raise InputError(
            f"{lengths[length]} has {length} chances, but there are {states} states, numbered from 0; "
            "lists of unequal length must be in the order [state][action][next state]"
        )
    return Table((states, actions, states), np.array(indices, np.int64).reshape(-1, 3).T, np.array(numbers))


def _pairs(field: str, given: Any) -> Iterator[tuple[int, int, Any]]:
    """s, a and what is given for them, from `given[s][a]` or `given[s, a]`."""
    if isinstance(given, Mapping) and all(isinstance(key, tuple) and len(key) == 2 for key in given):
        yield from ((_index(field, s), _index(field, a), value) for (s, a), value in given.items())
        return
    for state, actions in _items(field, given):
        yield from ((state, action, value) for action, value in _items(f"{field}[{state}]", actions))


def _items(field: str, given: Any) -> Iterator[tuple[int, Any]]:
    if isinstance(given, Mapping):
        return ((_index(field, key), value) for key, value in given.items())
    if given is None or isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim):
        return enumerate(() if given is None else given)
    raise InputError(f"{field}: expected a list or a dictionary, found {given!r:.60}")


def _index(field: str, key: Any) -> int:
    """A dictionary that has been through JSON has its numbers as text."""
    number = int(key) if isinstance(key, str) and key.isdecimal() and len(key) < 10 else key
    validation.require_integer(f"{field}: the key", number, 0, limits.PAIRS)
    return int(number)


def _number(field: str, given: Any) -> float:
    if not isinstance(given, Real):
        hint = "; a row is a list with a chance for every state, or a dictionary {next state: chance}"
        raise InputError(f"{field}: expected a number, found {given!r:.60}{'' if 'costs' in field else hint}")
    if not field.startswith("costs"):
        validation.require_range(field, float(given), -validation.LARGEST_NUMBER, validation.LARGEST_NUMBER)
    return float(given)
