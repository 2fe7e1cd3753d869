"""What `verify` found, with or without `--certify`: as a summary, in a terminal and as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from levis_checks.certify.certifying import UNSEEN, Certification
from levis_checks.lemmas import CLAIMS
from levis_checks.replay.branches import Branch
from levis_checks.replay.divergence import Divergence
from levis_checks.replay.verification import Verification
from levis_checks.tolerances import CEILINGS, Tolerances
from levis_lab.cli.failures import saved_problem
from levis_lab.cli.output import counted, say
from levis_lab.cli.tables import claims_json, show_claims
from levis_lab.report.summary import Check, Status, Summary, claim_checks, could_not_judge

STATUS: dict[str, Status] = {
    "conforms": "passed",
    "covered": "passed",
    "diverges": "failure",
    "not-covered": "failure",
    "inconclusive": "error",
}
MAY_BE_COVERED = "If it differs on purpose, the theorem may still cover it: try --certify, at a valid radius."


def with_saved_problem(result: Verification) -> dict[str, Any]:
    """As JSON. A problem may be large, so it is named by its file."""
    fields = claims_json(replace(result, problem=None))
    return {
        **fields,
        "undecided": result.undecided,
        "problem": result.problem and saved_problem(result.problem),
    }


def verification_summary(trace: str, result: Verification, problem: str | None, *, widened: bool) -> Summary:
    """`widened` says that tolerances other than the defaults were not asked for."""
    verdict, status = _verdict(result), STATUS[result.verdict]
    word, _, detail = verdict.partition(" ")
    checks = [
        Check(trace, status, word.removesuffix(":"), detail),
        *claim_checks(result.claims, f"on {trace}"),
    ]
    notes = causes(result.divergence) if result.divergence else []
    violated = [claim.id for claim in result.claims if claim.verdict == "violated"]
    if violated and not result.divergence:
        verdict, status, notes = f"violated on this trace: {', '.join(violated)}", "failure", [verdict]
    elif result.unjudged and result.verdict == "conforms":
        verdict, status, notes = f"inconclusive: {could_not_judge(result.unjudged)}", "error", [verdict]
    elif result.unjudged:
        notes.append(could_not_judge(result.unjudged))
    notes += [f"For the exact minima of that plan: levis minimize {problem}"] * bool(problem)
    notes += [f"Not checked: {omission}." for omission in result.not_checked]
    if result.unmet_premises:
        notes.append(f"The theorem does not cover this run: {'; '.join(result.unmet_premises)}.")
    notes.append(f"Of θ*, the learner was told {'; '.join(result.told) or 'nothing'}.")
    if widened and result.tolerances != Tolerances():
        notes.append(f"The instance is rounded, so Q's tolerance was widened to {result.tolerances.q:.1e}.")
    return Summary("levis verify", verdict, status, checks, notes)


def certification_summary(trace: str, result: Certification) -> Summary:
    length = f"{counted(result.steps, 'step')} and {counted(result.plans, 'plan')}"
    if failure := result.failure:
        detail = f"{failure.condition} at step {failure.t}: {failure.detail}"
    else:
        detail = result.reason or f"{length} meet the theorem's conditions"
    notes = []
    if result.bound and result.exact_bound:
        notes.append(
            f"Regret {result.regret:,.2f}. Under the assumptions below it is at most {result.bound:.4g} with "
            f"probability {result.probability:.3g}, against {result.exact_bound:.4g} for exact LEVIS++."
        )
        ceilings = {name: f" (ceiling {ceiling:g})" for name, ceiling in CEILINGS.items()}
        notes += [
            f"  {name}: {value:.3g}{ceilings.get(name, '')}" for name, value in result.constants.items()
        ]
    notes += [f"It assumes that {'; '.join(result.assumes)}.", f"One trace cannot show {UNSEEN}."]
    status = STATUS[result.verdict]
    return Summary(
        "levis verify",
        f"{result.verdict}: {detail}",
        status,
        [Check(trace, status, result.verdict, detail)],
        notes,
    )


def show_details(result: Verification, verbose: bool) -> None:
    built_in = {claim.id for claim in CLAIMS}
    show_claims({"on this trace": result.claims}, verbose, {each.id for each in result.claims} - built_in)
    if verbose and result.branches:
        show_branches(result.branches)


def show_branches(branches: Sequence[Branch]) -> None:
    covered = ", ".join(f"{branch.id} {branch.count:,}" for branch in branches if branch.count)
    missed = ", ".join(branch.id for branch in branches if not branch.count)
    say(f"Branches covered, and how often: {covered or 'none'}.")
    say(f"Branches not covered: {missed or 'none'}.", style="yellow" if missed else None)


def causes(found: Divergence) -> list[str]:
    return [
        f"That is line {found.line} of the trace; see {found.paper}.",
        *(f"A known mistake gives the same: {mistake} ({id})." for id, mistake in found.mistakes.items()),
        *[MAY_BE_COVERED] * (found.field in ("action", "weights", "estimates", "plan", "radius", "q")),
    ]


def _verdict(result: Verification) -> str:
    if result.divergence:
        return f"diverges at {result.divergence}"
    steps, plans = counted(result.steps, "step"), counted(result.plans, "plan")
    checked = f"{steps} and {plans} agree" if result.replayed else f"the path of {steps} fits the model"
    if result.reason:
        return f"inconclusive: {checked}; {result.reason}"
    return f"conforms: {checked}" + (f", with caveats: {'; '.join(result.caveats)}" if result.caveats else "")
