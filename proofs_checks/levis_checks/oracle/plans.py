"""Whether a trace's Q is one that DEVI may return, or, in relaxed mode, one that the proofs can use."""

import numpy as np

from levis.agent import LevisPlusPlus
from levis.arrays import Floats
from levis.devi import backup, sweeps
from levis.errors import UncertifiedError
from levis.events import Listener, ignore
from levis.model import Instance
from levis.optimal import solve
from levis_checks.oracle.comparing import are_close, require_close


def require_devi(agent: LevisPlusPlus, found: Floats, allowed: float, radius_tolerance: float) -> None:
    """Diverge unless `found` is DEVI's output, for some outcome of each decision that rounding could tip."""
    expected: Floats | None = None
    undecided: UncertifiedError | None = None
    # An ellipsoid that barely meets 𝓑 may be found empty, and its Q is very sensitive to the radius.
    for factor, listener in (
        (1.0, agent.listener),
        (1 + radius_tolerance, ignore),
        (1 - radius_tolerance, ignore),
    ):
        try:
            output, accepted = _replan(agent, factor * agent.radius, found, allowed, listener)
        except UncertifiedError as error:
            undecided = undecided or error
            continue
        if accepted:
            return
        expected = output if expected is None else expected
    if undecided:
        raise undecided
    if expected is not None:
        require_close(agent.t, "q", expected, found, allowed)


def _replan(
    agent: LevisPlusPlus, radius: float, found: Floats, allowed: float, listener: Listener
) -> tuple[Floats, bool]:
    """DEVI's output, and whether `found` is any iterate at which it could have stopped."""
    region, epsilon = agent.region(radius), 1 / agent.t
    if region is None:
        return np.zeros_like(found), are_close(np.zeros_like(found), found, allowed)
    doubt, output, accepted = min(allowed, epsilon / 2), None, False
    iterates = sweeps(agent.t, agent.task, region, agent.minimizer)
    while True:
        sweep = next(iterates)
        listener(sweep)
        accepted = accepted or (
            sweep.movement < epsilon + doubt and are_close(sweep.q_values, found, allowed)
        )
        if output is None and sweep.movement < epsilon:
            output = sweep.q_values
        if output is not None and (accepted or sweep.movement < epsilon - doubt):
            return output, accepted


def require_usable(agent: LevisPlusPlus, instance: Instance, found: Floats, allowed: float) -> bool:
    """Diverge unless Q ≥ 0, its Bellman residual is under ε, and it is optimistic while θ* is contained.

    Returns False if the region is empty: G has failed then, and the proofs ask nothing more.
    """
    t, goal_state = agent.t, instance.goal_state
    signed = np.where(np.isfinite(found), np.maximum(found, 0.0), 0.0)
    signed[goal_state] = 0.0
    require_close(t, "q", signed, found, allowed)
    region = agent.region(agent.radius)
    if region is None:
        return False
    backed_up, _ = backup(t, agent.task, region, agent.minimizer, signed.min(axis=1))
    require_close(t, "q", backed_up, found, 1 / t + allowed)
    miss = agent.current.estimates[0] - instance.theta
    if miss @ agent.current.grams[0] @ miss <= agent.radius**2:
        optimal = solve(instance, agent.parameters.perturbation).q_values
        require_close(t, "q", np.minimum(found, optimal), found, allowed)
    return True
