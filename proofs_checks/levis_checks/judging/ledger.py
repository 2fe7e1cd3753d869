"""Turns events into the facts that claims are checked on.

The truth is computed here from the model, by other formulas than the learner's and with none of its code.
"""

from collections.abc import Sequence

import numpy as np

from levis.arrays import Floats
from levis.events import Plan, Step, Sweep
from levis_checks.judging.facts import Planned, Steps, Sweeps, Totals
from levis_checks.judging.truth import Truth


class Ledger:
    """The checks' own record of a run, in constant memory."""

    def __init__(self, truth: Truth) -> None:
        self.truth, self.totals = truth, Totals(truth)
        goal_state, states = truth.instance.goal_state, len(truth.costs)
        self._grams = np.tile(truth.parameters.regularization * np.eye(truth.dimension), (truth.levels, 1, 1))
        self._estimates = np.zeros((truth.levels, truth.dimension))
        self._inverse_weight_sums = np.zeros(truth.levels)
        self._radius, self._next_state = 0.0, goal_state
        self._iterate: Floats  # the V of the last sweep
        self._put_in_force(0, np.asarray(np.arange(states) != goal_state, dtype=float))

    def steps(self, events: Sequence[Step]) -> Steps:
        """Enter consecutive steps, with no plan between them."""
        truth, instance = self.truth, self.truth.instance
        t, states, actions, next_states = np.array([(e.t, e.state, e.action, e.next_state) for e in events]).T
        radius, weights = np.array([e.radius for e in events]), np.array([e.weights for e in events])
        estimates = np.array([self._estimates, *(e.estimates for e in events)])
        chances = instance.transitions[states, actions]
        means = chances @ self._powers.T
        features = self._powers @ instance.features[states, actions]
        increments = features[..., :, None] * features[..., None, :] / weights[..., None, None]
        grams = np.concatenate([self._grams[None], increments]).cumsum(axis=0)
        misses = estimates - instance.theta
        inverse_weight_sums = self._inverse_weight_sums + (1 / weights).cumsum(axis=0)
        block = Steps(
            t=_column(t),
            plan_time=self._plan_time,
            previous_radius=_column(np.append(self._radius, radius[:-1])),
            home_radius=_column(np.array([e.home_radius for e in events])),
            radius=_column(radius),
            variances=np.array([e.variances for e in events]),
            errors=np.array([e.errors for e in events]),
            weights=weights,
            costs=_column(truth.costs[states, actions]),
            starts=_column(np.append(self._next_state, next_states[:-1]) == instance.goal_state),
            optimal_values=_column(truth.solution.values[states]),
            unperturbed_values=_column(truth.unperturbed.values[states]),
            values=_column(self._values[states]),
            next_values=_column(self._values[next_states]),
            expected_values=_column(chances @ self._values),
            ranges=np.broadcast_to(self._powers.max(axis=1), means.shape),
            noises=self._powers.T[next_states] - means,
            true_variances=np.einsum("ns,nls->nl", chances, (self._powers - means[:, :, None]) ** 2),
            uncertainties=_inverse_norms(grams[:-1], features),
            planned_uncertainties=_inverse_norms(self._planned_grams, features),
            misses=_norms(grams[1:], misses[1:]),
            planned_misses=_norms(self._planned_grams, misses[:-1]),
            inverse_weight_sums=inverse_weight_sums,
        )
        self._grams, self._estimates = grams[-1].copy(), estimates[-1].copy()
        self._inverse_weight_sums = inverse_weight_sums[-1].copy()
        self._radius, self._next_state = events[-1].radius, events[-1].next_state
        self.totals.add(block)
        return block

    def sweeps(self, events: Sequence[Sweep]) -> Sweeps:
        """Enter consecutive sweeps of the plan that is being made."""
        q_values = np.array([event.q_values for event in events])
        values = np.vstack([self._iterate, q_values.min(axis=2)])
        self._iterate = values[-1].copy()
        numbers = _column(np.array([event.number for event in events]))
        return Sweeps(t=events[0].t, numbers=numbers, q_values=q_values, changes=np.diff(values, axis=0))

    def plan(self, event: Plan) -> Planned:
        """Enter a plan."""
        self.totals.plans += 1
        self._put_in_force(event.t, event.q_values.min(axis=1))
        doublings = np.linalg.slogdet(self._grams / self.truth.parameters.regularization)[1] / np.log(2)
        return Planned(t=event.t, plans=self.totals.plans, q_values=event.q_values, doublings=doublings)

    def _put_in_force(self, t: int, values: Floats) -> None:
        self._plan_time, self._values, self._planned_grams = t, values, self._grams
        self._iterate = np.zeros_like(values)
        powers = [np.clip(values / self.truth.value_bound, 0.0, 1.0)]
        while len(powers) < self.truth.levels:
            powers.append(powers[-1] ** 2)
        self._powers = np.array(powers)


def _column(array: Floats) -> Floats:
    return array.astype(float)[:, None]


def _norms(grams: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.abs(np.vecdot(vectors, (grams @ vectors[..., None])[..., 0]))))


def _inverse_norms(grams: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.abs(np.vecdot(vectors, np.linalg.solve(grams, vectors[..., None])[..., 0]))))
