"""A request on the fast engine."""

from levis.events import Listener
from levis.simulation import Outcome, Proceed
from levis_checks.request import Request
from levis_fast import run


def play_fast(request: Request, listener: Listener, proceed: Proceed | None) -> Outcome:
    return run(
        request.experiment,
        request.episodes,
        seed=request.seed,
        max_steps=request.max_steps,
        monitored=False,
        listener=listener,
        proceed=proceed,
    ).outcome
