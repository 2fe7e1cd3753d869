"""Plays a request on either engine, plainly or with the claims watching."""

from levis.algorithms import run
from levis.errors import require_extra
from levis.events import Listener, ignore
from levis.simulation import Outcome, Proceed
from levis_checks.engines.watched import Watched
from levis_checks.judging.auditor import Auditor
from levis_checks.request import Request
from levis_checks.tight import schedule_for

__all__ = ["Watched", "play", "watch"]


def play(request: Request, listener: Listener = ignore, proceed: Proceed | None = None) -> Outcome:
    """Make the run."""
    if request.engine == "fast":
        require_extra("fast", "numba")
        from levis_checks.engines.fast import play_fast

        return play_fast(request, listener, proceed)
    experiment = request.experiment
    return run(
        experiment.instance,
        request.episodes,
        seed=request.seed,
        algorithm=experiment.algorithm,
        parameters=experiment.parameters,
        radius=schedule_for(experiment),
        max_steps=request.max_steps,
        listener=listener,
        proceed=proceed,
    )


def watch(request: Request, proceed: Proceed | None = None, *, raise_on_violation: bool = False) -> Watched:
    """Make the run and check the claims on it."""
    if request.engine == "fast":
        require_extra("fast", "numba")
        from levis_checks.engines.fast import watch_fast

        return watch_fast(request, proceed, raise_on_violation=raise_on_violation)
    auditor = Auditor(request.experiment, raise_on_violation=raise_on_violation)
    outcome = play(request, auditor, proceed)
    claims = auditor.results()
    return Watched(
        outcome=outcome, claims=claims, worst_gap=auditor.worst_gap, regret_curve=auditor.regret_curve
    )
