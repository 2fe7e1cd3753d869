"""PSRL-SSP (Jafarnia-Jahromi, Chen, Jain and Luo 2023, Algorithm 1), with the prior of their experiments.

It follows the optimal policy of a kernel drawn from the posterior. It draws again when some pair's count has
more than doubled, or when this epoch has reached the goal more often than the last one did. It is not
optimistic, and its theorem is about the mean over a prior, so no claim about one run applies to it.
Alone among the tabular learners, it needs memory for every (s, a, s′).
"""

import numpy as np

from levis import limits
from levis.algorithm.parameters import Parameters
from levis.arrays import Floats
from levis.learners.counts import Counts
from levis.learners.planning import Planner
from levis.models.instance import Task

PRIOR = 0.1  # Dirichlet(0.1, …, 0.1) for each pair


class PsrlSsp(Planner):
    title = "PSRL-SSP"
    perturbation_exponent = 2 / 3

    def __init__(self, task: Task, parameters: Parameters, generator: np.random.Generator) -> None:
        super().__init__(task, parameters, generator)
        size = task.costs.size * len(task.costs)
        limits.require_at_most("psrl-ssp: states × actions × states of a sample", size, limits.DENSE_ENTRIES)
        self.counts = Counts(*task.costs.shape)
        self.planned = self.counts.visits.copy()
        self.goals, self.last_goals = 0, 1  # reached in this epoch, and in the one before
        self.adopt(self.plan())

    def observe(self, state: int, action: int, next_state: int) -> None:
        pair = state * self.counts.actions + action
        self.goals += next_state == self.task.goal_state
        if self.counts.add(pair, next_state) > 2 * self.planned[pair] or self.goals > self.last_goals:
            self.planned, self.goals, self.last_goals = self.counts.visits.copy(), 0, self.goals
            self.adopt(self.plan())

    def plan(self) -> Floats:
        kernel = self.generator.standard_gamma(self.counts.table().toarray() + PRIOR)
        kernel /= kernel.sum(axis=1, keepdims=True)
        kernel[:, self.task.goal_state] = 0.0  # nothing is paid after the goal, whatever its row is
        return self.solve(kernel)
