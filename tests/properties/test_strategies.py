"""A property test is only as good as what its strategy reaches."""

import numpy as np
import pytest
from hypothesis import Phase, find, settings

from levis_checks.conformance.strategies import grams, instances
from tests.support import is_proper

SEARCH = settings(max_examples=150, derandomize=True, database=None, phases=[Phase.generate])
HARD_INSTANCES = {
    "d = 1": lambda i: len(i.theta) == 1,
    "one action": lambda i: i.costs.shape[1] == 1,
    "a zero cost": lambda i: i.task.least_cost() == 0,
    "duplicate features": lambda i: (
        np.linalg.matrix_rank(i.features.reshape(-1, len(i.theta))) < len(i.theta)
    ),
    "a goal that is not last": lambda i: i.goal_state < len(i.costs) - 1,
    "negative features": lambda i: i.name == "generated" and i.features.min() < 0,
    "an improper policy": lambda i: not is_proper(i, [-1] * len(i.costs)),
}


@pytest.mark.parametrize("case", HARD_INSTANCES)
def test_instances_reach(case):
    assert HARD_INSTANCES[case](find(instances(), HARD_INSTANCES[case], settings=SEARCH))


def test_grams_reach_ill_conditioned_matrices_that_are_far_from_diagonal():
    gram = find(grams(3), lambda gram: np.linalg.cond(gram) > 1e11, settings=SEARCH)
    scales = np.sqrt(gram.diagonal())
    assert np.linalg.cond(gram / np.outer(scales, scales)) > 1e6
