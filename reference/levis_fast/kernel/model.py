"""A task as sparse arrays. The pair (s, a) has the number s·A + a."""

from typing import NamedTuple

import numpy as np

from levis.arrays import Booleans, Floats, Integers
from levis.model import Task


class Model(NamedTuple):
    """What the learner knows. The entries of a pair are those from starts[pair] up to starts[pair + 1]."""

    starts: Integers
    successors: Integers  # s′, for each entry
    features: Floats  # φ(s′|s,a), as [entry][d]
    costs: Floats  # as [s][a], with any perturbation
    available: Booleans  # as [s][a]
    goal_state: int


def entries_of(task: Task) -> tuple[Integers, Integers]:
    """The pairs and successors whose feature is not 0."""
    pairs, successors = np.nonzero(task.features.any(axis=3).reshape(task.costs.size, -1))
    return pairs, successors.copy()


def make_model(task: Task) -> Model:
    pairs, successors = entries_of(task)
    return Model(
        starts=np.searchsorted(pairs, np.arange(task.costs.size + 1)),
        successors=successors,
        features=task.features.reshape(task.costs.size, -1, task.dimension)[pairs, successors],
        costs=np.array(task.costs, order="C"),
        available=np.array(task.available, order="C"),
        goal_state=int(task.goal_state),
    )
