"""A task as sparse arrays. The pair (s, a) has the number s·A + a."""

from typing import NamedTuple

import numpy as np

from levis.arrays import Booleans, Floats, Integers
from levis.models.instance import Task


class TaskArrays(NamedTuple):
    """What the learner knows. The entries of a pair are those from starts[pair] up to starts[pair + 1]."""

    starts: Integers
    successors: Integers  # s′, for each entry
    features: Floats  # φ(s′|s,a), as [entry][d]
    costs: Floats  # as [s][a], with any perturbation
    available: Booleans  # as [s][a]
    goal_state: int


def make_model(task: Task) -> TaskArrays:
    """The arrays are copies, since numba compiles anew for one that is read-only."""
    return TaskArrays(
        starts=np.array(task.support.starts, np.int64),
        successors=np.array(task.support.successors, np.int64),
        features=np.array(task.vectors, order="C"),
        costs=np.array(task.costs, order="C"),
        available=np.array(task.available, order="C"),
        goal_state=int(task.goal_state),
    )
