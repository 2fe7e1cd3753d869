"""`levis verify` and `levis minimize`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from levis_lab.cli.options import Claims
from levis_lab.cli.output import ExitCode, Interruption, Json, own_prints_aside, print_json, progress_bar, say

app = typer.Typer()


@app.command()
def verify(
    trace: Annotated[Path, typer.Argument(help="A trace in JSON Lines; gzipped if it ends in .gz.")],
    relaxed: Annotated[bool, typer.Option("--relaxed", help="Ask of Q only what the proofs need.")] = False,
    float32: Annotated[bool, typer.Option("--float32", help="Use the tolerances for float32.")] = False,
    tolerance: Annotated[float | None, typer.Option(help="For weights, estimates and radii.")] = None,
    q_tolerance: Annotated[float | None, typer.Option(help="For Q, in units of B.")] = None,
    roundoff: Annotated[float | None, typer.Option(help="Added to both, times the condition of Σ.")] = None,
    claim: Claims = None,
    algorithm: Annotated[
        str | None, typer.Option(metavar="FILE.py:CLASS", help="Replay it as this variant.")
    ] = None,
    radius: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="Replay it under this schedule.")
    ] = None,
    json: Json = False,
) -> None:
    """Replay another implementation's trace, and report the first step at which it is wrong."""
    from levis_checks.oracle import verification
    from levis_checks.tolerances import Tolerances
    from levis_lab.cli import tables

    options = {"numbers": tolerance, "q": q_tolerance, "roundoff": roundoff}
    given = {name: value for name, value in options.items() if value is not None}
    preset = Tolerances.float32() if float32 else Tolerances()
    tolerances = replace(preset, **given) if given or float32 else None
    with (
        own_prints_aside(json),
        Interruption() as interruption,
        progress_bar("replaying", None, interruption) as proceed,
    ):
        result = verification.verify(
            trace,
            tolerances=tolerances,
            relaxed=relaxed,
            proceed=proceed,
            claims=claim or (),
            algorithm=algorithm,
            radius=radius,
        )
    command = f"levis verify {shlex.quote(str(trace))}{' --relaxed' * relaxed}"
    for option, value in (("algorithm", algorithm), ("radius", radius), *(("claim", c) for c in claim or ())):
        command += f" --{option} {shlex.quote(value)}" if value else ""
    if tolerances:
        command += " --tolerance {numbers} --q-tolerance {q} --roundoff {roundoff}".format(**vars(tolerances))
    result = replace(result, claims=[each.reproduced_by(command) for each in result.claims])
    if json:
        print_json(tables.claims_json(result))
    else:
        tables.show_claims({"on this trace": result.claims})
        for omission in result.not_checked:
            say(f"Not checked: {omission}.")
        if result.tolerances != (tolerances or preset):
            say(f"The instance is rounded, so Q's tolerance was widened to {result.tolerances.q:.1e}.")
        if found := result.divergence:
            say(f"diverges at {found}", style="bold red")
            say(f"  on line {found.line} of the trace; see {found.paper}")
        else:
            reason = f"; {result.reason}" if result.reason else ""
            say(
                f"{result.verdict}: {result.steps:,} steps and {result.plans:,} plans agree{reason}",
                style="bold",
            )
    if result.divergence or any(each.verdict == "violated" for each in result.claims):
        raise typer.Exit(ExitCode.WRONG)
    raise typer.Exit(ExitCode.INCONCLUSIVE if result.reason else ExitCode.FINE)


@app.command()
def minimize(
    file: Annotated[Path, typer.Argument(help="Inner minimization problems, in JSON Lines.")],
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,  # the output is always JSON Lines
) -> None:
    """Prove the minima over an ellipsoid cut by 𝓑, or that the set is empty. Prints JSON Lines."""
    from levis.formats.problems import read_problems
    from levis_checks.oracle.bracket import prove

    undecided = False
    for problem in read_problems(file):
        answer = prove(problem)
        print_json(answer)
        undecided |= answer["status"] == "undecided"
    raise typer.Exit(ExitCode.INCONCLUSIVE if undecided else ExitCode.FINE)
