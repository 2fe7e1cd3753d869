"""From a nearly optimal point to the optimal face, by the primal active-set method."""

from collections.abc import Sequence

import numpy as np

from levis.arrays import Floats
from levis.confidence.certificate import CutBall, certify, row_allowances
from levis.confidence.face import Faces, face_minima, factor

STEPS_PER_DIMENSION = 50  # far more than a walk takes, unless roundoff makes it cycle


def polish(ball: CutBall, slope: Floats, point: Floats, rows: Sequence[int]) -> Faces | None:
    """A face whose closed form is certified, or None. The walk starts at `point`, on the face `rows`."""
    active, slopes = list(rows), slope[None]
    for _ in range(STEPS_PER_DIMENSION * (len(slope) + 1)):
        if len(active) > len(slope):
            return None
        face = factor(ball, active)
        targets, multipliers = face_minima(ball, face, slopes)
        if certify(ball, slopes, targets, multipliers)[0][0]:
            return face
        excess = ball.rows @ targets[0] - ball.bounds
        excess[active] = 0.0
        blocking = np.flatnonzero(excess > row_allowances(ball, targets))
        if blocking.size:  # walk toward the target until a row is in the way
            slack = np.maximum(ball.bounds - ball.rows @ point, 0.0)[blocking]
            fractions = slack / (slack + excess[blocking])
            point = point + fractions.min() * (targets[0] - point)
            active.append(int(blocking[fractions.argmin()]))
        elif (multipliers < 0).any():  # at the target, let go of a row that is not in the way
            point = targets[0]
            active.remove(int(multipliers[0].argmin()))
        else:
            return None
    return None
