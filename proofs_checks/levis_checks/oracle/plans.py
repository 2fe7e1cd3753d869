"""Whether a trace's Q is one that DEVI may return, or, in relaxed mode, one that the proofs can use."""

from dataclasses import dataclass, replace

import numpy as np

from levis.arrays import Floats
from levis.confidence.minimize import Minimizer
from levis.confidence.polytope import Polytope
from levis.confidence.region import Ellipsoid, intersect
from levis.devi import backup, sweeps
from levis.errors import UncertifiedError
from levis.events import Accuracy
from levis.model import Task
from levis_checks.oracle.comparing import are_close, require_close


@dataclass(frozen=True, eq=False)
class Planning:
    """The arguments of one call to DEVI."""

    t: int
    task: Task
    polytope: Polytope
    ellipsoid: Ellipsoid
    minimizer: Minimizer
    accuracy: Accuracy

    def stretched(self, factor: float) -> "Planning":
        ellipsoid = replace(self.ellipsoid, radius=factor * self.ellipsoid.radius)
        return replace(self, ellipsoid=ellipsoid)


def require_devi(planning: Planning, found: Floats, allowed: float, radius_tolerance: float) -> None:
    """Diverge unless `found` is DEVI's output, for some outcome of each decision that rounding could tip."""
    outputs: list[Floats] = []
    undecided: list[UncertifiedError] = []
    # An ellipsoid that barely meets 𝓑 may be found empty, and its Q is very sensitive to the radius.
    for variant in (
        planning,
        planning.stretched(1 + radius_tolerance),
        planning.stretched(1 - radius_tolerance),
    ):
        try:
            output, accepted = _replan(variant, found, allowed)
        except UncertifiedError as error:
            undecided.append(error)
            continue
        if accepted:
            return
        outputs.append(output)
    if undecided:
        raise undecided[0]
    require_close(planning.t, "q", outputs[0], found, allowed)


def _replan(planning: Planning, found: Floats, allowed: float) -> tuple[Floats, bool]:
    """DEVI's output, and whether `found` is any iterate at which it could have stopped."""
    region, epsilon = intersect(planning.polytope, planning.ellipsoid), planning.accuracy.tolerance
    if region is None:
        return np.zeros_like(found), are_close(np.zeros_like(found), found, allowed)
    doubt, output, accepted = min(allowed, epsilon / 2), None, False
    iterates = sweeps(planning.t, planning.accuracy, planning.task, region, planning.minimizer)
    while True:
        sweep = next(iterates)
        accepted = accepted or (
            sweep.movement < epsilon + doubt and are_close(sweep.q_values, found, allowed)
        )
        if output is None and sweep.movement < epsilon:
            output = sweep.q_values
        if output is not None and (accepted or sweep.movement < epsilon - doubt):
            return output, accepted


def require_usable(planning: Planning, theta: Floats, optimal: Floats, found: Floats, allowed: float) -> bool:
    """Diverge unless Q ≥ 0, its Bellman residual is under ε, and Q ≤ Q* while θ* is contained.

    Returns False if the region is empty: G has failed then, and the proofs ask nothing more.
    """
    t, ellipsoid = planning.t, planning.ellipsoid
    signed = np.where(np.isfinite(found), np.maximum(found, 0.0), 0.0)
    signed[planning.task.goal_state] = 0.0
    require_close(t, "q", signed, found, allowed)
    region = intersect(planning.polytope, ellipsoid)
    if region is None:
        return False
    backed_up, _ = backup(planning.accuracy, planning.task, region, planning.minimizer, signed.min(axis=1))
    require_close(t, "q", backed_up, found, planning.accuracy.tolerance + allowed)
    miss = ellipsoid.center - theta
    if miss @ ellipsoid.gram @ miss <= ellipsoid.radius**2:
        require_close(t, "q", np.minimum(found, optimal), found, allowed)
    return True
