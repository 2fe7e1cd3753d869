"""Plays a request, plainly or with the claims watching."""

from dataclasses import dataclass

from levis.algorithms import run
from levis.events import Listener, ignore
from levis.simulation import Outcome, Proceed
from levis_checks.judging.auditor import Auditor
from levis_checks.judging.verdicts import ClaimResult
from levis_checks.request import Request
from levis_checks.tight import schedule_for


@dataclass(frozen=True, kw_only=True)
class Watched:
    """A run, and what the claims made of it."""

    outcome: Outcome
    claims: list[ClaimResult]
    worst_gap: float | None
    regret_curve: list[tuple[int, float]]


def play(request: Request, listener: Listener = ignore, proceed: Proceed | None = None) -> Outcome:
    """Make the run."""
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
    auditor = Auditor(request.experiment, raise_on_violation=raise_on_violation)
    outcome = play(request, auditor, proceed)
    claims = auditor.results()
    return Watched(
        outcome=outcome, claims=claims, worst_gap=auditor.worst_gap, regret_curve=auditor.regret_curve
    )
