"""`levis audit` and `levis run`."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from levis_lab.cli.options import INSTANCE_HELP, RunOptions, require_other_file, with_run_options
from levis_lab.cli.output import ExitCode, Interruption, Json, print_json, progress_bar, say

app = typer.Typer()
RADIUS_HELP = "paper for (5.1), a number to scale its noise terms, or tight for the least that contains θ*."
UNFINISHED = (
    "The run is unfinished: it reached --max-steps or was interrupted. The above covers the steps made."
)


@app.command()
@with_run_options
def audit(
    options: RunOptions,
    instance: Annotated[str, typer.Argument(help=INSTANCE_HELP)] = "two-state",
    radius: Annotated[
        str | None,
        typer.Option("--radius", "--radius-scale", help=RADIUS_HELP, show_default="paper and tight"),
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Also write a self-contained report here.")] = None,
    json: Json = False,
) -> None:
    """Run the learner and check the paper's claims on the run."""
    from levis.errors import require_extra
    from levis.instances.assumptions import assumptions
    from levis.versions import versions
    from levis_checks.auditing import Audit, audit_request
    from levis_lab.cli import tables

    require_other_file(html, instance)
    if html:
        require_extra("report", "jinja2", "matplotlib")
    requests = [
        options.request(instance, each) for each in ([radius] if radius is not None else ["paper", "tight"])
    ]
    model = requests[0].experiment.instance
    runs: list[Audit] = []
    with Interruption() as interruption:
        for request in requests:
            if runs and interruption.requested:
                break
            with progress_bar(f"radius {request.radius}", options.episodes, interruption) as proceed:
                runs.append(audit_request(request, proceed))
    finished = len(runs) == len(requests) and all(run.finished for run in runs)
    if json:
        about = {"instance": model.name, "algorithm": options.algorithm, "assumptions": assumptions(model)}
        print_json(
            about
            | {"finished": finished, "runs": list(map(tables.claims_json, runs)), "versions": versions()}
        )
    else:
        tables.show_instance(model)
        for run in runs:
            say(f"{options.algorithm} at radius {run.radius}: {tables.summary(run)}")
        tables.show_claims({f"radius {run.radius}": run.claims for run in runs})
        if len(runs) == 2 and runs[0].claims:
            say(tables.contrast(*runs))
        if not finished:
            say(UNFINISHED)
    if html:
        from levis_lab.report.page import write_report

        write_report(html, model, options.algorithm, runs)
    if any(run.violations for run in runs):
        raise typer.Exit(ExitCode.WRONG)
    raise typer.Exit(ExitCode.FINE if finished else ExitCode.INCONCLUSIVE)


@app.command()
@with_run_options
def run(
    options: RunOptions,
    instance: Annotated[str, typer.Argument(help=INSTANCE_HELP)],
    radius: Annotated[str, typer.Option("--radius", "--radius-scale", help=RADIUS_HELP)] = "paper",
    trace: Annotated[
        Path | None, typer.Option(help="Stream a trace here; gzipped if it ends in .gz.")
    ] = None,
    json: Json = False,
) -> None:
    """Run an algorithm without the checks, and report its regret."""
    from levis.events import ignore
    from levis.formats.trace import TraceWriter
    from levis.instances.assumptions import assumptions
    from levis_checks.engines import play
    from levis_lab.cli import tables

    require_other_file(trace, instance)
    request = options.request(instance, radius)
    experiment = request.experiment
    with (
        Interruption() as interruption,
        TraceWriter(trace, experiment) if trace else nullcontext(ignore) as listener,
        progress_bar(options.algorithm, options.episodes, interruption) as proceed,
    ):
        outcome = play(request, listener, proceed)
    if json:
        about = {"radius": experiment.radius_label, "parameters": experiment.parameters}
        print_json(asdict(outcome) | about | {"assumptions": assumptions(experiment.instance)})
    else:
        tables.show_instance(experiment.instance)
        say(f"{options.algorithm} at radius {experiment.radius_label}: {tables.summary(outcome)}")
        if not outcome.finished:
            say(UNFINISHED)
    raise typer.Exit(ExitCode.FINE if outcome.finished else ExitCode.INCONCLUSIVE)
