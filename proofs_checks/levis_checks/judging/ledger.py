"""Turns events into the facts that claims are checked on.

The truth is computed here from the model, by other formulas than the learner's and with none of its code.
"""

from collections.abc import Sequence

import numpy as np

from levis.arrays import Booleans, Floats, Integers
from levis.events import Accuracy, Plan, Sweep, paper_accuracy
from levis.recording import StepBlock
from levis_checks.judging.facts import Planned, Steps, Sweeps, Totals
from levis_checks.judging.truth import Truth
from levis_checks.tolerances import GRAM_ROUNDOFF, LARGEST_WIDENING


class Ledger:
    """The checks' own record of a run, in constant memory."""

    def __init__(self, truth: Truth) -> None:
        self.truth, self.totals = truth, Totals(truth)
        goal_state, states = truth.instance.goal_state, len(truth.costs)
        self._grams = np.tile(truth.parameters.regularization * np.eye(truth.dimension), (truth.levels, 1, 1))
        self._estimates = np.zeros((truth.levels, truth.dimension))
        self._inverse_weight_sums, self._range_sums = np.zeros(truth.levels), np.zeros(truth.levels)
        self._radius, self._next_state = 0.0, goal_state
        self._doublings, self._doubt = np.zeros(truth.levels), 0.0
        self._iterate: Floats  # the V of the last sweep
        self._previous_iterate: Floats | None
        self._put_in_force(0, np.asarray(np.arange(states) != goal_state, dtype=float), paper_accuracy(1))

    def steps(self, block: StepBlock) -> Steps:
        """Enter consecutive steps, with no plan between them."""
        truth, instance, totals = self.truth, self.truth.instance, self.totals
        states, next_states, weights = block.states, block.next_states, block.squared_weights
        pairs, played = np.unique(states * truth.costs.shape[1] + block.actions, return_inverse=True)
        pair_features, *moments = self._moments(pairs)
        features, (expected_values, means, variances) = pair_features[played], (m[played] for m in moments)
        increments = features[..., :, None] * features[..., None, :] / weights[..., None, None]
        grams = np.concatenate([self._grams[None], increments]).cumsum(axis=0)
        misses = np.concatenate([self._estimates[None], block.estimates]) - instance.theta
        noises, ranges = self._powers[next_states] - means, np.broadcast_to(self._ranges, means.shape)
        summed = float(self._plan_time > 0)  # the sums leave out the first step, whose V is no plan
        doubt_before, self._doubt = self._doubt, _doubt(grams[-1])
        steps = Steps(
            t=_column(block.t),
            plan_time=self._plan_time,
            accuracy=self._accuracy,
            doubt=max(self._planned_doubt, doubt_before, self._doubt),
            previous_radius=_column(np.append(self._radius, block.radius[:-1])),
            home_radius=_column(block.home_radius),
            radius=_column(block.radius),
            estimated_variances=block.estimated_variances,
            errors=block.errors,
            squared_weights=weights,
            noise_proxies=block.noise_proxies,
            costs=_column(truth.costs[states, block.actions]),
            starts=_column(np.append(self._next_state, next_states[:-1]) == instance.goal_state),
            optimal_values=_column(truth.solution.values[states]),
            unperturbed_values=_column(truth.unperturbed.values[states]),
            values=_column(self._values[states]),
            next_values=_column(self._values[next_states]),
            expected_values=_column(expected_values),
            ranges=ranges,
            noises=noises,
            true_variances=variances,
            uncertainties=_inverse_norms(grams[:-1], features),
            planned_uncertainties=_inverse_norms(self._planned_grams, pair_features)[played],
            misses=_norms(grams[1:], misses[1:]),
            planned_misses=_norms(self._planned_grams, misses[:-1]),
            inverse_weight_sums=self._inverse_weight_sums + (1 / weights).cumsum(axis=0),
            martingales=totals.martingales - summed * noises.cumsum(axis=0),
            variance_sums=totals.true_variances + summed * variances.cumsum(axis=0),
            range_sums=self._range_sums + summed * ranges.cumsum(axis=0),
        )
        self._grams, self._estimates = grams[-1].copy(), block.estimates[-1].copy()
        self._inverse_weight_sums = steps.inverse_weight_sums[-1].copy()
        self._range_sums = steps.range_sums[-1].copy()
        self._radius, self._next_state = float(block.radius[-1]), int(next_states[-1])
        totals.add(steps)
        return steps

    def sweeps(self, events: Sequence[Sweep]) -> Sweeps:
        """Enter consecutive sweeps of the plan that is being made."""
        q_values, first = np.array([event.q_values for event in events]), events[0]
        values = np.vstack([self._iterate, q_values.min(axis=2)])
        self._previous_iterate, self._iterate = values[-2:].copy()
        return Sweeps(
            t=first.t,
            damping=(first.accuracy or paper_accuracy(first.t)).damping,
            numbers=_column(np.array([event.number for event in events])),
            q_values=q_values,
            changes=np.diff(values, axis=0),
        )

    def plan(self, event: Plan) -> Planned:
        """Enter a plan."""
        self.totals.plans += 1
        doublings = np.linalg.slogdet(self._grams / self.truth.parameters.regularization)[1] / np.log(2)
        planned = Planned(
            t=event.t,
            plans=self.totals.plans,
            q_values=event.q_values,
            accuracy=event.accuracy or paper_accuracy(event.t),
            previous_iterate=self._previous_iterate,
            previous_time=self._plan_time,
            doublings=doublings,
            new_doublings=doublings - self._doublings,
            doubt=max(self._planned_doubt, self._doubt),
        )
        self._doublings = doublings
        self._put_in_force(event.t, event.q_values.min(axis=1), planned.accuracy)
        return planned

    def _moments(self, pairs: Integers) -> tuple[Floats, Floats, Floats, Floats]:
        """For each of `pairs`: x_l, PV, and the mean and the variance of y_l."""
        instance, support = self.truth.instance, self.truth.instance.task.support
        lengths = support.lengths[pairs]
        firsts = lengths.cumsum() - lengths
        entries = np.arange(lengths.sum()) + np.repeat(support.starts[pairs] - firsts, lengths)
        successors, chances = support.successors[entries], instance.chances[entries]
        targets = self._powers[successors]
        means = np.add.reduceat(chances[:, None] * targets, firsts)
        deviations = targets - np.repeat(means, lengths, axis=0)
        return (
            np.add.reduceat(targets[:, :, None] * instance.task.vectors[entries, None], firsts),
            np.add.reduceat(chances * self._values[successors], firsts),
            means,
            np.add.reduceat(chances[:, None] * deviations**2, firsts),
        )

    def _put_in_force(self, t: int, values: Floats, accuracy: Accuracy) -> None:
        self._plan_time, self._values, self._accuracy = t, values, accuracy
        self._planned_grams, self._iterate, self._previous_iterate = self._grams, np.zeros_like(values), None
        self._planned_doubt = self._doubt
        powers = [np.clip(values / self.truth.value_bound, 0.0, 1.0)]
        while len(powers) < self.truth.levels:
            powers.append(powers[-1] ** 2)
        self._powers = np.column_stack(powers)  # [s][l]
        self._ranges = self._powers.max(axis=0)


def _doubt(grams: Floats) -> float:
    """Roundoff does not care about the features' units, so they are divided out of the condition number."""
    units = np.sqrt(grams.diagonal(axis1=1, axis2=2))
    if not np.isfinite(units).all():
        return 0.0
    spectra = np.linalg.eigvalsh(grams / units[:, :, None] / units[:, None, :])
    return GRAM_ROUNDOFF / max(
        float((spectra[:, 0] / spectra[:, -1]).min()), GRAM_ROUNDOFF / LARGEST_WIDENING
    )


def _column(array: Floats | Integers | Booleans) -> Floats:
    return array.astype(float)[:, None]


def _norms(grams: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.abs(np.vecdot(vectors, (grams @ vectors[..., None])[..., 0]))))


def _inverse_norms(grams: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.abs(np.vecdot(vectors, np.linalg.solve(grams, vectors[..., None])[..., 0]))))
