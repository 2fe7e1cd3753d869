"""`levis verify` and `levis minimize`."""

import shlex
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from levis_lab.cli.options import Claims, require_writable
from levis_lab.cli.output import (
    EXIT_CODES,
    ExitCode,
    Interruption,
    JUnit,
    Markdown,
    Verbose,
    own_prints_aside,
    print_json,
    progress_bar,
    say,
    show_summary,
    write_summary,
)
from levis_lab.report.summary import Check, Summary

if TYPE_CHECKING:
    from levis_checks.tolerances import Tolerances

app = typer.Typer()

Certify = Annotated[
    bool,
    typer.Option("--certify", help="Ask only whether the regret theorem covers it, and print its bound."),
]
Float32 = Annotated[bool, typer.Option("--float32", help="Use the tolerances for float32.")]
Tolerance = Annotated[float | None, typer.Option(help="For weights, estimates and radii.")]
QTolerance = Annotated[float | None, typer.Option(help="For Q, in units of B.")]
Roundoff = Annotated[float | None, typer.Option(help="Added to both, times the condition of Σ.")]
WORST_FIRST = ExitCode.WRONG, ExitCode.BAD_INPUT, ExitCode.INCONCLUSIVE, ExitCode.FINE


def tolerances_of(float32: bool, **options: float | None) -> "Tolerances | None":
    """None if no option is given."""
    from levis_checks.tolerances import Tolerances

    given = {name: value for name, value in options.items() if value is not None}
    return replace(Tolerances.float32() if float32 else Tolerances(), **given) if given or float32 else None


def options_for(tolerances: "Tolerances | None") -> list[str]:
    """The words that ask for these again."""
    words = "--tolerance {numbers} --q-tolerance {q} --roundoff {roundoff}"
    return words.format(**vars(tolerances)).split() if tolerances else []


@app.command()
def verify(
    traces: Annotated[
        list[str],
        typer.Argument(
            metavar="TRACE...", help="JSON Lines; gzipped if the name ends in .gz; - for standard input."
        ),
    ],
    certify: Certify = False,
    float32: Float32 = False,
    tolerance: Tolerance = None,
    q_tolerance: QTolerance = None,
    roundoff: Roundoff = None,
    claim: Claims = None,
    algorithm: Annotated[
        str | None, typer.Option(metavar="FILE.py:CLASS", help="Replay it as this learner.")
    ] = None,
    radius: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="Replay it under this schedule.")
    ] = None,
    markdown: Markdown = None,
    junit: JUnit = None,
    verbose: Verbose = False,
    json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each trace instead.")
    ] = False,
) -> None:
    """Compare traces with the reference, and report the first step at which each is wrong."""
    from levis.errors import InputError
    from levis_checks.certify.certifying import certify_lines
    from levis_checks.faults.catalogue import MISTAKES
    from levis_checks.replay import verification
    from levis_lab.cli import replays

    if certify and (claim or algorithm or radius):
        raise InputError("--certify reads the trace alone, so it takes no --claim, --algorithm or --radius")
    for output, trace in product((markdown, junit), traces):
        require_writable(output, "/dev/stdin" if trace == verification.STANDARD_INPUT else trace)
    tolerances = tolerances_of(float32, numbers=tolerance, q=q_tolerance, roundoff=roundoff)
    options, printing = options_for(tolerances), Path("-") not in (markdown, junit)
    for option, value in (("algorithm", algorithm), ("radius", radius), *(("claim", c) for c in claim or ())):
        options += [f"--{option}", value] if value else []

    def check(trace: str, proceed: Callable[[int, int], bool]) -> tuple[Summary, dict[str, Any], Any]:
        """The summary, the JSON, and the replay's result if there is one."""
        if certify:
            with verification.opened(trace) as lines:
                found = certify_lines(lines, tolerances, proceed)
            return replays.certification_summary(trace, found), asdict(found), None
        own: dict[str, Any] = {"claims": claim or (), "algorithm": algorithm, "radius": radius}
        result = verification.verify(trace, tolerances=tolerances, proceed=proceed, mistakes=MISTAKES, **own)
        command = shlex.join(["levis", "verify", trace, *options])
        result = replace(result, claims=[each.with_command(command) for each in result.claims])
        fields = replays.with_saved_problem(result)
        return (
            replays.verification_summary(trace, result, fields["problem"], widened=not tolerances),
            fields,
            result,
        )

    summaries, codes = [], []
    for trace in traces:
        try:
            with (
                own_prints_aside(json or not printing),
                Interruption() as interruption,
                progress_bar("replaying", None, interruption) as proceed,
            ):
                summary, fields, result = check(trace, proceed)
        except InputError as error:
            if len(traces) == 1:
                raise
            say(f"levis: {error}", stderr=True)
            unread = Check(trace, "error", "unreadable", str(error))
            summaries.append(Summary("levis verify", f"unreadable: {error}", "error", [unread]))
            codes.append(ExitCode.BAD_INPUT)
            continue
        if printing and json:
            print_json({"trace": trace, **fields})
        elif printing:
            show_summary(summary, f"{trace}: " * (len(traces) > 1))
            if result:
                replays.show_details(result, verbose)
        summaries.append(summary)
        codes.append(EXIT_CODES[summary.status])
        if interruption.requested:
            codes.append(ExitCode.INCONCLUSIVE)
            break
    worst = min(zip(codes, summaries, strict=False), key=lambda each: WORST_FIRST.index(each[0]))[1]
    if len(summaries) > 1:
        among = f"for {worst.checks[0].name}; none of the {len(summaries)} traces has a worse verdict"
        worst = replace(worst, verdict=f"{worst.verdict} ({among})")
    for output in (markdown, junit):  # now that the user's code has been loaded
        require_writable(output, traces[0])
    write_summary(
        replace(worst, checks=[check for each in summaries for check in each.checks]), markdown, junit
    )
    raise typer.Exit(min(codes, key=WORST_FIRST.index))


@app.command()
def minimize(
    file: Annotated[Path, typer.Argument(help="Inner minimization problems, in JSON Lines.")],
) -> None:
    """Prove the minima over an ellipsoid cut by 𝓑, or that the set is empty. Prints JSON Lines."""
    from levis_checks.exact_minimum import prove, read_problems

    undecided = False
    for problem in read_problems(file):
        answer = prove(problem)
        print_json(answer)
        undecided |= answer["status"] == "undecided"
    raise typer.Exit(ExitCode.INCONCLUSIVE if undecided else ExitCode.FINE)
