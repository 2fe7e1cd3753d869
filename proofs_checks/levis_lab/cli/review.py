"""`levis review`."""

from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from levis_lab.cli.output import ExitCode, Json, JUnit, Markdown, print_json, say, show_summary, write_summary
from levis_lab.report.summary import Check, Status, Summary

if TYPE_CHECKING:
    from levis_lab.review.reviewing import BrokenClaim, MovedClaim, Review

app = typer.Typer()
ByCase = TypeVar("ByCase", "BrokenClaim", "MovedClaim")


@app.command()
def review(
    base: Annotated[str, typer.Argument(help="A commit, such as HEAD or origin/main.")],
    markdown: Markdown = None,
    junit: JUnit = None,
    json: Json = False,
) -> None:
    """In a checkout of levis, say what the working tree does differently from the commit BASE."""
    from levis_lab.cli.options import require_writable
    from levis_lab.review import reviewing

    for output in (markdown, junit):
        require_writable(output, "")
    found = reviewing.review(base)
    summary = _summary(found)
    if write_summary(summary, markdown, junit):
        pass
    elif json:
        print_json(found)
    else:
        show_summary(summary)
        for check in summary.checks:
            if check.status != "passed":
                say(f"  {check.name}: {check.verdict} {check.detail}")
    raise typer.Exit(ExitCode.FINE if found.verdict == "unchanged" else ExitCode.WRONG)


def _summary(found: "Review") -> Summary:
    from levis_checks.monitor.verdicts import Failure
    from levis_lab.review.reviewing import AUDITED

    checks = [
        Check(
            f"{each.id} in the case {each.case}",
            "failure",
            "violated",
            "; see ".join([str(Failure(**each.failure)), *each.failure.get("code", ())]),
            f"levis audit {AUDITED[each.case]}" if each.case in AUDITED else None,
        )
        for each in _first_of_each(found.violations)
    ]
    differences = {each.case: each for each in found.differences}
    for case in [*differences, *(case for case in found.cases if case not in differences)]:
        if each := differences.get(case):
            verdict = "fails" if each.t is None else "differs"
            checks.append(Check(f"case {case}", "failure", verdict, _step(each.t) + each.what))
        else:
            checks.append(Check(f"case {case}", "passed", "agrees"))
    checks += [
        Check(
            f"{each.id} in the case {each.case}",
            "failure",
            "moved",
            f"from {_reading(*each.before)} to {_reading(*each.after)}",
        )
        for each in _first_of_each(sorted(found.moved, key=lambda each: each.before[0] == each.after[0]))
    ]
    status: Status = "passed" if found.verdict == "unchanged" else "failure"
    return Summary("levis review", f"{found.verdict}: {_headline(found)}", status, checks, _notes(found))


def _headline(found: "Review") -> str:
    if found.violations:
        first = found.violations[0]
        where = f"at step {first.failure['t']} of the case {first.case}"
        return f"{first.id} is violated {where}, by the lemmas of {first.judge}"
    if found.differences:
        earliest = found.differences[0]
        return f"in the case {earliest.case}, {_step(earliest.t)}{earliest.what}"
    agreed = f"{found.steps:,} steps agree with {found.base[:12]}"
    if found.moved:
        return f"{agreed}, but the verdict or tightness of some claims moved"
    return f"{agreed}, and no claim moved" + (
        ", but what judges them was edited" * (found.verdict == "changed")
    )


def _notes(found: "Review") -> list[str]:
    notes = [
        f"It touches {judge.kind}{', in comments only' * judge.only_comments}: {judge.file}."
        for judge in found.touched
    ]
    notes += ["A change must not approve itself, so read those files by hand."] * bool(notes)
    if found.uncovered and not found.differences:
        notes.append(f"No case took these branches: {', '.join(found.uncovered)}.")
    return notes + [
        f"{'Removed' if each.removed else 'Changed'} {each.file}:{each.line} ({each.paper}): {each.text}"
        for each in found.lines
    ]


def _first_of_each(claims: list[ByCase]) -> list[ByCase]:
    """One case for each claim. `--json` has them all."""
    first: dict[str, ByCase] = {}
    for claim in claims:
        first.setdefault(claim.id, claim)
    return list(first.values())


def _step(t: int | None) -> str:
    return "" if t is None else f"at step {t}: "


def _reading(verdict: str, tightness: float | None) -> str:
    return verdict if tightness is None else f"{verdict} at {tightness:.7g}"
