"""`verify`: replay a trace, and check the paper's claims on it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from levis.algorithms import Algorithm
from levis.errors import InputError, UncertifiedError
from levis.formats.text import CutOffError, located, open_bytes, parse_lines
from levis.formats.trace import PlanRecord, StepRecord, event_from_json, header_from_json
from levis.model import Instance
from levis.optimal import solve
from levis.parameters import require_value_bound
from levis.schedules import Radius
from levis.simulation import Proceed
from levis.tolerances import VALUE_BOUND_SLACK
from levis_checks.auditor import Auditor
from levis_checks.judging.claim import Claim
from levis_checks.judging.verdicts import ClaimResult
from levis_checks.oracle.divergence import Divergence, DivergenceError
from levis_checks.oracle.replay import Replay
from levis_checks.own_code import load_algorithm, load_claims, load_radius
from levis_checks.tolerances import CLAIM_SLACK, LARGEST_WIDENING, ROUNDED_INSTANCE_FACTOR, Tolerances

Lines = Iterator[tuple[int, Any]]


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification:
    """What the replay of a trace found."""

    verdict: Literal["conforms", "diverges", "inconclusive"]
    divergence: Divergence | None
    reason: str | None  # why it is inconclusive
    steps: int  # replayed
    plans: int
    not_checked: list[str]
    tolerances: Tolerances  # as used
    claims: list[ClaimResult]  # on the part that was replayed

    def __repr__(self) -> str:
        detail = f": {self.divergence or self.reason}" if self.divergence or self.reason else ""
        violated = "".join(
            f"; {claim.id} is violated" for claim in self.claims if claim.verdict == "violated"
        )
        return f"<Verification of {self.steps:,} steps: {self.verdict}{detail}{violated}>"


def verify(
    trace: str | os.PathLike[str],
    *,
    tolerances: Tolerances | None = None,
    relaxed: bool = False,
    proceed: Proceed | None = None,
    claims: Iterable[Claim | str] = (),
    algorithm: Algorithm | None = None,
    radius: Radius | None = None,
) -> Verification:
    """Replay the trace file. Raises `InputError`, with the line's number, if it is malformed.

    `relaxed` is for planners that are not value iteration. `proceed` is told the plans and steps so far.
    `claims` are judged besides the paper's. `algorithm` and `radius` give the code of a user's own.
    """
    own, algorithm = load_claims(claims), algorithm and load_algorithm(algorithm)
    radius = None if radius is None else load_radius(radius)
    with located(trace), open_bytes(Path(trace)) as file:
        return verify_lines(
            parse_lines(file),
            tolerances,
            relaxed=relaxed,
            proceed=proceed,
            claims=own,
            algorithm=algorithm,
            radius=radius,
        )


def verify_lines(
    lines: Lines,
    tolerances: Tolerances | None,
    *,
    relaxed: bool = False,
    proceed: Proceed | None = None,
    claims: Sequence[Claim] = (),
    algorithm: Algorithm | None = None,
    radius: Radius | None = None,
) -> Verification:
    """Replay numbered JSON values."""
    number, header = next(lines, (0, None))
    if not number:
        raise InputError("the file is empty")
    with located(f"line {number}"):
        experiment = header_from_json(header, algorithm, radius)
        tie_tolerance = (tolerances or Tolerances()).numbers  # ties are judged on the trace's own Q
        tolerances = tolerances or _default_tolerances(experiment.instance)
        max_value = solve(experiment.instance, experiment.parameters.perturbation).max_value
        slack = max(CLAIM_SLACK, tolerances.numbers, tolerances.q)
        require_value_bound(experiment.parameters.value_bound, max_value, max(slack, VALUE_BOUND_SLACK))
    del header
    auditor = Auditor(experiment, claims=claims, relaxed=relaxed, slack=slack)
    replay = Replay(experiment, tolerances, auditor, relaxed=relaxed, tie_tolerance=tie_tolerance)
    divergence, reason = None, None
    try:
        reason = _feed(replay, lines, proceed)
    except DivergenceError as error:
        divergence = error.divergence
    except CutOffError as error:
        reason = f"the trace is cut off: {error}"
    except UncertifiedError as error:
        reason = f"the reference has no certified answer at step {replay.agent.t}: {error}"
    results, notes = _on_the_trace(auditor, replay.contained)
    return Verification(
        verdict="diverges" if divergence else "inconclusive" if reason else "conforms",
        divergence=divergence,
        reason=reason,
        steps=replay.agent.t,
        plans=replay.plans,
        not_checked=[text.format(count) for text, count in replay.unchecked.items()] + notes,
        tolerances=tolerances,
        claims=results,
    )


def _on_the_trace(auditor: Auditor, contained: set[str]) -> tuple[list[ClaimResult], list[str]]:
    """The verdicts, less those about what only the reference computed, and notes that say so."""
    results, notes = [], []
    for result in auditor.results():
        read = auditor.judge.columns_read.get(result.id, set())
        missing = {*auditor.judge.claims[result.id].about, *read & {"weights", "estimates"}} - contained
        results.append(result.unexercised() if missing else result)
        if derived := sorted(read & {"estimated_variances", "errors"}):
            notes.append(
                f"the {' and '.join(derived)} that {result.id} reads: they are the reference's, on this path"
            )
    return results, notes


def _feed(replay: Replay, lines: Lines, proceed: Proceed | None) -> str | None:
    """Replay to the end line, or say why not."""
    for number, value in lines:
        try:
            record = event_from_json(value)
            if isinstance(record, StepRecord):
                replay.step(record)
            elif isinstance(record, PlanRecord):
                replay.plan(record)
            else:
                replay.end(record)
                break
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        except DivergenceError as error:
            error.divergence = replace(error.divergence, line=number)
            raise
        if proceed and not proceed(replay.plans, replay.agent.t):
            return "the replay was interrupted"
    else:
        return "the trace is cut off: it has no end line"
    for number, _ in lines:
        raise InputError(f"line {number}: nothing may follow the end line")
    return None


def _default_tolerances(instance: Instance) -> Tolerances:
    usual, numbers = Tolerances(), ROUNDED_INSTANCE_FACTOR * instance.rounding
    q = min(numbers * solve(instance).max_steps, LARGEST_WIDENING)
    return Tolerances(numbers=max(usual.numbers, min(numbers, LARGEST_WIDENING)), q=max(usual.q, q))
