"""Turns the steps that the kernel wrote down into events."""

from collections.abc import Iterator

import numpy as np

from levis.arrays import frozen
from levis.events import Step
from levis_fast.kernel.learner import Learner
from levis_fast.kernel.loop import Journal


def start_journal(rows: int, learner: Learner) -> Journal:
    return Journal(
        transitions=np.zeros((rows, 3), np.int64),
        radii=np.zeros((rows, 2)),
        variances=np.zeros((rows, len(learner.weighting.variances))),
        errors=np.zeros((rows, len(learner.weighting.errors))),
        weights=np.zeros((rows, len(learner.weighting.weights))),
        estimates=np.zeros((rows, *learner.regression.estimates.shape)),
    )


def steps_in(journal: Journal, start: int, times: range) -> Iterator[Step]:
    """The steps at `times`, in a block that follows step `start`. They share no memory with the journal."""
    rows = slice(times.start - start - 1, times.stop - start - 1)
    learned = (journal.variances, journal.errors, journal.weights, journal.estimates)
    variances, errors, weights, estimates = (frozen(array[rows].copy()) for array in learned)
    steps = zip(times, journal.transitions[rows].tolist(), journal.radii[rows].tolist(), strict=True)
    for row, (t, (state, action, next_state), (home_radius, radius)) in enumerate(steps):
        yield Step(
            t=t,
            state=state,
            action=action,
            next_state=next_state,
            home_radius=home_radius,
            radius=radius,
            variances=variances[row],
            errors=errors[row],
            weights=weights[row],
            estimates=estimates[row],
        )
