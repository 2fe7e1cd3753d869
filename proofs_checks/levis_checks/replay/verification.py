"""`verify`: replay a trace, and judge the claims on it."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from levis.algorithm.parameters import require_value_bound
from levis.errors import InputError, UncertifiedError
from levis.files import CutOffError, convert, located, open_bytes
from levis.learners.catalogue import Algorithm, class_of, name_of
from levis.models.instance import Instance
from levis.models.optimal import solve_normalized
from levis.runs.loop import Proceed
from levis.runs.radii import Radius, load_radius
from levis.runs.trace import CheckpointRecord, Choices, PlanRecord, header_from_json, trace_lines
from levis.tolerances import VALUE_BOUND_SLACK
from levis_checks.auditing import Auditor, norms_for
from levis_checks.monitor.claim import Claim
from levis_checks.monitor.grams import GramNorms, NormFunction, WeightedSteps, gram_norms
from levis_checks.monitor.judge import NO_PLANS
from levis_checks.monitor.user_claim import load_claims
from levis_checks.monitor.verdicts import ClaimResult
from levis_checks.premises import unmet_premises
from levis_checks.replay.branches import Branch
from levis_checks.replay.diagnosis import Opening, diagnosed
from levis_checks.replay.divergence import DisagreementError, Divergence, DivergenceError
from levis_checks.replay.lines import Lines, StepLines, in_blocks, require_no_more
from levis_checks.replay.replay import Replay
from levis_checks.tolerances import CLAIM_SLACK, LARGEST_WIDENING, ROUNDED_INSTANCE_FACTOR, Tolerances

Verdict = Literal["conforms", "diverges", "inconclusive"]
STANDARD_INPUT = "-"
OTHER_TIES = "ties follow another rule"


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification:
    """What the replay of a trace found."""

    verdict: Verdict
    divergence: Divergence | None
    reason: str | None  # why it is inconclusive
    steps: int  # replayed
    plans: int
    not_checked: list[str]
    tolerances: Tolerances  # as used
    claims: list[ClaimResult]  # on the part that was replayed
    unjudged: dict[str, str] = field(default_factory=dict)  # claims that could not be judged, and why
    replayed: bool = True  # if not, only the path and the claims were checked
    told: tuple[str, ...] = ()  # what the header's parameters tell the learner of θ*
    episodes: int = 0  # that ended in the steps replayed
    screened_steps: int = 0  # those that the fast engine replayed
    skipped_steps: int = 0  # those that the trace leaves out before its checkpoints
    branches: list[Branch] = field(default_factory=list)
    unmet_premises: list[str] = field(default_factory=list)  # of the theorem, by the header
    caveats: list[str] = field(default_factory=list)  # what `conforms` does not say of this trace
    problem: dict[str, Any] | None = None  # the minima behind a wrong or undecided Q, for `levis minimize`

    @property
    def undecided(self) -> list[str]:
        """The ids of the branches that the trace does not cover."""
        return [branch.id for branch in self.branches if not branch.count]

    def __repr__(self) -> str:
        detail = f": {self.divergence or self.reason}" if self.divergence or self.reason else ""
        caveats = ", with caveats" if self.verdict == "conforms" and self.caveats else ""
        violated = "".join(
            f"; {claim.id} is violated" for claim in self.claims if claim.verdict == "violated"
        )
        unjudged = "".join(f"; {id} was not judged" for id in self.unjudged)
        return f"<Verification of {self.steps:,} steps: {self.verdict}{caveats}{detail}{violated}{unjudged}>"


def verify(
    trace: str | os.PathLike[str],
    *,
    tolerances: Tolerances | None = None,
    proceed: Proceed | None = None,
    claims: Iterable[Claim | str] = (),
    algorithm: Algorithm | None = None,
    radius: Radius | None = None,
    mistakes: Mapping[str, str] = {},
) -> Verification:
    """Compare a trace with the reference, line by line, and judge the claims on it.

    Args:
        trace: a file, or "-" for standard input. A malformed line raises `InputError`.
        tolerances: how far its numbers may be from the reference's.
        proceed: is called with the plans and steps so far. The replay stops if it returns False.
        claims: your own, as objects or as FILE.py:NAME.
        algorithm, radius: the code of your own, which a trace only names.
        mistakes: descriptions of known ones by id, to try as explanations of a divergence.

    >>> import pathlib, tempfile
    >>> from levis.runs.trace import TraceWriter
    >>> experiment = levis.Experiment.of("two-state:d=2", 5, radius="empirical")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with TraceWriter(path := pathlib.Path(folder, "run.jsonl"), experiment) as writer:
    ...         _ = levis.run("two-state:d=2", 5, radius="empirical", listener=writer)
    ...     levis_checks.verify(path).verdict
    'conforms'
    """
    own, algorithm = load_claims(claims), algorithm and class_of(algorithm)
    radius = None if radius is None else load_radius(radius)
    with opened(trace) as lines:
        return verify_lines(
            lines,
            tolerances,
            proceed=proceed,
            claims=own,
            algorithm=algorithm,
            radius=radius,
            mistakes=mistakes,
        )


@contextmanager
def opened(trace: str | os.PathLike[str]) -> Iterator[Lines]:
    """The lines of a file, or of standard input. An error in the block names it."""
    piped = trace == STANDARD_INPUT
    with (
        located("standard input" if piped else trace),
        nullcontext(sys.stdin.buffer) if piped else open_bytes(Path(trace)) as file,
    ):
        yield trace_lines(file)


def verify_lines(
    lines: Lines,
    tolerances: Tolerances | None,
    *,
    proceed: Proceed | None = None,
    claims: Sequence[Claim] = (),
    algorithm: Algorithm | None = None,
    radius: Radius | None = None,
    mistakes: Mapping[str, str] = {},
) -> Verification:
    """Replay numbered JSON values."""
    number, header = next(lines, (0, None))
    if not number:
        raise InputError("the file is empty")
    with located(f"line {number}"):
        experiment, choices = header_from_json(header, algorithm, radius), convert(header, Choices)
        tie_tolerance = (tolerances or Tolerances()).numbers  # ties are judged on the trace's own Q
        tolerances = tolerances or _default_tolerances(experiment.instance)
        given, slack = experiment.parameters, max(CLAIM_SLACK, tolerances.numbers, tolerances.q)
        if "value_bound" in experiment.traits.reads:
            max_value = solve_normalized(experiment.instance, given.perturbation).max_value
            require_value_bound(given.value_bound, max_value, max(slack, VALUE_BOUND_SLACK))
    named = str((header or {}).get("algorithm")).rpartition(":")[2]
    del header

    @cache
    def norms_on(engine: str) -> NormFunction:
        return norms_for(replace(experiment, engine=engine))

    def norms(steps: WeightedSteps) -> GramNorms:
        return (norms_on("fast") if replay.learning and replay.learning.compiled else gram_norms)(steps)

    auditor = Auditor(experiment, claims=claims, slack=slack, radius_is_known=True, norms=norms)
    replay = Replay(experiment, choices, tolerances, auditor, tie_tolerance=tie_tolerance)
    opening = Opening(lines)
    result = run_replay(replay, iter(opening), proceed)
    if result.divergence:
        result = replace(
            result, divergence=diagnosed(result.divergence, experiment, opening, tolerances, mistakes)
        )
    auditor.judge.is_partial = result.verdict != "conforms" or bool(result.skipped_steps)
    results, unjudged, notes = _on_the_trace(auditor, replay)
    if named != name_of(experiment.algorithm):
        notes.append(f"the claims of {named:.60}, which the header names: it was judged as another learner")
    own = {claim.id for claim in claims}  # of the others, a trace is only expected to have the plans
    unjudged = {
        id: why for id, why in unjudged.items() if id in own or (why == NO_PLANS and not result.replayed)
    }
    return replace(result, claims=results, unjudged=unjudged, not_checked=result.not_checked + notes)


def run_replay(replay: Replay, lines: Lines, proceed: Proceed | None = None) -> Verification:
    """Everything but the claims, for the lines after the header."""
    divergence, reason, problem, experiment = None, None, None, replay.experiment
    try:
        reason = _feed(replay, lines, proceed)
    except DivergenceError as error:
        divergence, problem = error.divergence, error.problem
    except UncertifiedError as error:
        reason = f"the reference has no certified answer at step {replay.path.t}: {error}"
        problem = error.problem
    except DisagreementError as error:
        reason = (
            f"the reference and the fast engine disagree {error}, which is a bug in levis. Please report it"
        )
    experiment = replace(experiment, episodes=max(1, replay.path.episodes))  # a header has no K
    result = Verification(
        verdict="diverges" if divergence else "inconclusive" if reason else "conforms",
        divergence=divergence,
        reason=reason,
        steps=replay.steps,
        plans=replay.plans,
        not_checked=_not_checked(replay),
        tolerances=replay.tolerances,
        claims=[],
        replayed=replay.is_replayed,
        told=experiment.told(),
        episodes=replay.path.episodes,
        screened_steps=replay.learning.compiled_steps if replay.learning else 0,
        skipped_steps=replay.skipped_steps,
        branches=replay.branches.results(),
        unmet_premises=unmet_premises(experiment),
        problem=problem,
    )
    return replace(result, caveats=_caveats(result, replay.choices))


def _feed(replay: Replay, lines: Lines, proceed: Proceed | None) -> str | None:
    """Replay to the end line, or say why that is no verdict."""
    number, reason = 0, None
    try:
        try:
            for number, record in in_blocks(lines):
                if isinstance(record, StepLines):
                    replay.follow(record)
                elif _ends(replay, number, record):
                    break
                if proceed and not proceed(replay.plans, replay.path.t):
                    return "the replay was interrupted"
            else:
                reason = "the trace is cut off: it has no end line"
        except CutOffError as error:
            reason = f"the trace is cut off: {error}"
        if rejection := replay.path.rejection(at_the_end=True):
            raise rejection
    except DivergenceError as error:
        error.divergence = replace(error.divergence, line=error.divergence.line or number)
        raise
    if not reason:
        require_no_more(lines)
    return reason or (None if replay.steps else "the trace has no steps")


def _ends(replay: Replay, number: int, record: Any) -> bool:
    """Replay a line that is no step."""
    with located(f"line {number}"):
        if isinstance(record, PlanRecord):
            replay.plan(record)
        elif isinstance(record, CheckpointRecord):
            replay.checkpoint(record)
        else:
            replay.end(record)
            return True
    return False


def _not_checked(replay: Replay) -> list[str]:
    notes = [
        f"the {field} of {replay.steps - count} steps, which the trace leaves out"
        for field, count in (replay.learning.given.items() if replay.learning else ())
        if count < replay.steps
    ]
    if not replay.is_replayed:
        notes.append(
            f"how {name_of(replay.experiment.algorithm)} acts, learns and plans, since levis cannot replay "
            "it. Only its path was checked, and the claims that need no more than its steps and plans"
        )
    notes += [text.format(count) for text, count in replay.unchecked.items()]
    if replay.skipped_steps:
        notes.append(
            f"{replay.skipped_steps:,} steps in {replay.gaps:,} gaps before checkpoints, whose sums are "
            "taken on trust; and the claims after the first gap"
        )
    if replay.choices.path == "chosen":
        notes.append(
            "the frequencies of successors and of tied actions: the header says that they were chosen"
        )
    elif replay.choices.ties != "uniform":
        notes.append(f"the choice among tied actions: they follow the rule {replay.choices.ties!r:.60}")
    return notes


def _caveats(result: Verification, choices: Choices) -> list[str]:
    caveats = {
        "the learner was not replayed": not result.replayed,
        f"{len(result.undecided)} of {len(result.branches)} branches were not covered": result.undecided,
        "the header does not meet the theorem's premises": result.replayed and result.unmet_premises,
        f"{result.skipped_steps:,} steps were skipped": result.skipped_steps,
        "the path was chosen": choices.path == "chosen",
        OTHER_TIES: choices.ties != "uniform",
    }
    return [caveat for caveat, applies in caveats.items() if applies]


def _on_the_trace(auditor: Auditor, replay: Replay) -> tuple[list[ClaimResult], dict[str, str], list[str]]:
    """The verdicts, less those about what only the reference computed; why each such is left out; notes."""
    results, notes, contained = [], [], set(+replay.learning.given) if replay.learning else set()
    judged, unjudged = auditor.results(), auditor.judge.unjudged()
    for result in judged:
        read = auditor.judge.columns_read.get(result.id, set())
        missing = {*auditor.judge.claims[result.id].about, *read & {"weights", "estimates"}} - contained
        if "sweeps" in read:
            notes.append(f"{result.id}, since a trace has no sweeps")
        if missing and not result.failure:
            unjudged[result.id] = f"the trace has no {' or '.join(sorted(missing))}"
        results.append(result.unexercised() if missing else result)
        if derived := sorted(read & {"estimated_variances", "errors"}):
            notes.append(
                f"the {' and '.join(derived)} that {result.id} reads: they are the reference's, on this path"
            )
    return results, unjudged, notes


def _default_tolerances(instance: Instance) -> Tolerances:
    usual, numbers = Tolerances(), ROUNDED_INSTANCE_FACTOR * instance.rounding
    q = min(numbers * solve_normalized(instance).max_steps, LARGEST_WIDENING)
    return Tolerances(numbers=max(usual.numbers, min(numbers, LARGEST_WIDENING)), q=max(usual.q, q))
