"""`levis audit` and `levis run`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from levis_lab.cli.options import (
    INSTANCE_HELP,
    RADIUS_HELP,
    Claims,
    RunOptions,
    require_writable,
    with_run_options,
)
from levis_lab.cli.output import (
    EXIT_CODES,
    ExitCode,
    Interruption,
    Json,
    JUnit,
    Markdown,
    Verbose,
    counted,
    own_prints_aside,
    print_json,
    progress_bar,
    say,
    write_summary,
)
from levis_lab.report.summary import Status, Summary, claim_checks, could_not_judge

if TYPE_CHECKING:
    from levis.runs.experiment import Experiment
    from levis.runs.loop import Outcome
    from levis_checks.auditing import Audit
    from levis_checks.monitor.verdicts import Failure

app = typer.Typer()
CONTAINMENT = "θ* leaves a confidence ellipsoid (G fails)"
UNFINISHED = "the run reached --max-steps or --max-sweeps, or was interrupted"
FROZEN = (
    "The learner is frozen: at its last plan the ellipsoid held no valid model, so it had lost θ*. It acts "
    "at random and learns nothing more, unless its radius grows with time alone."
)
VERDICTS = {"passed": "holds", "failure": "violated", "error": "inconclusive"}


@app.command()
@with_run_options
def audit(
    options: RunOptions,
    instance: Annotated[str, typer.Argument(help=INSTANCE_HELP)] = "two-state",
    radius: Annotated[str | None, typer.Option(help=RADIUS_HELP, show_default="paper and tight")] = None,
    claim: Claims = None,
    html: Annotated[Path | None, typer.Option(help="Also write a self-contained report here.")] = None,
    markdown: Markdown = None,
    junit: JUnit = None,
    verbose: Verbose = False,
    json: Json = False,
) -> None:
    """Run a learner, and check the paper's lemmas and your own claims on the run."""
    from levis.errors import require_extra
    from levis.learners.catalogue import name_of
    from levis.models.assumptions import assumptions
    from levis.runs.versions import versions
    from levis_checks.auditing import audit_experiment
    from levis_checks.monitor.user_claim import load_claims
    from levis_lab.cli import tables

    if html:
        require_extra("report", "jinja2", "matplotlib")
    runs: list[Audit] = []
    with own_prints_aside(json or markdown == Path("-")):
        for output in (html, markdown, junit):
            require_writable(output, instance)
        own, first = load_claims(claim or ()), options.experiment(instance, radius or "paper")
        both = radius is None and first.traits.takes_schedule
        experiments = [first, replace(first, radius="tight")] if both else [first]
        with Interruption() as interruption:
            for experiment in experiments:
                if runs and interruption.requested:
                    break
                with progress_bar(
                    f"radius {experiment.radius_label}", options.episodes, interruption
                ) as proceed:
                    runs.append(audit_experiment(experiment, own, proceed=proceed))
    finished = len(runs) == len(experiments) and all(run.finished for run in runs)
    summary, algorithm = _summary(first, runs, finished), name_of(first.algorithm)
    if html:
        from levis_lab.report.page import write_report

        write_report(html, first.instance, algorithm, summary, runs, own)
    if write_summary(summary, markdown, junit):
        pass
    elif json:
        about = {
            "instance": first.instance.name,
            "algorithm": algorithm,
            "assumptions": assumptions(first.instance),
        }
        found = {"finished": finished, "runs": list(map(tables.claims_json, runs)), "versions": versions()}
        print_json({"verdict": VERDICTS[summary.status]} | about | found)
    else:
        say(summary.verdict, style="bold red" if summary.status == "failure" else "bold")
        tables.show_instance(first.instance, verbose)
        for note in summary.notes:
            say(note)
        tables.show_claims(
            {_name(first, run): run.claims for run in runs}, verbose, [each.id for each in own]
        )
        if verbose and runs[0].not_applicable:
            say(f"Not judged, as {algorithm} does not declare them: {', '.join(runs[0].not_applicable)}.")
    raise typer.Exit(EXIT_CODES[summary.status])


@app.command()
@with_run_options
def run(
    options: RunOptions,
    instance: Annotated[str, typer.Argument(help=INSTANCE_HELP)],
    radius: Annotated[str, typer.Option(help=RADIUS_HELP)] = "paper",
    trace: Annotated[
        Path | None, typer.Option(help="Stream a trace here; gzipped if it ends in .gz.")
    ] = None,
    verbose: Verbose = False,
    json: Json = False,
) -> None:
    """Run a learner without the checks, and report its regret."""
    from levis.algorithm.events import ignore
    from levis.models.assumptions import assumptions
    from levis.runs.trace import TraceWriter
    from levis_checks.auditing import play
    from levis_lab.cli import tables

    require_writable(trace, instance)
    with own_prints_aside(json):
        experiment = options.experiment(instance, radius)
    with (
        own_prints_aside(json),
        Interruption() as interruption,
        TraceWriter(trace, experiment) if trace else nullcontext(ignore) as listener,
        progress_bar(options.algorithm, options.episodes, interruption) as proceed,
    ):
        outcome = play(experiment, listener, proceed)
        if isinstance(listener, TraceWriter):
            listener.stop_at(outcome.steps)
    if json:
        about = {"radius": experiment.radius_label, "parameters": experiment.parameters}
        print_json(asdict(outcome) | about | {"assumptions": assumptions(experiment.instance)})
    else:
        say("\n".join(_outcome(experiment, experiment.radius_label, outcome)))
        if not outcome.finished:
            say(f"It is unfinished: {UNFINISHED}.")
        tables.show_instance(experiment.instance, verbose)
    raise typer.Exit(ExitCode.FINE if outcome.finished else ExitCode.INCONCLUSIVE)


def _summary(experiment: "Experiment", runs: Sequence["Audit"], finished: bool) -> Summary:
    status, verdict = _verdict(experiment, runs, finished)
    checks = [check for run in runs for check in claim_checks(run.claims, f"at {_name(experiment, run)}")]
    notes = []
    for run in runs:
        notes += _outcome(experiment, run.radius, run)
        notes += [f"  {note}" for note in _promise(experiment, run)]
    notes += _legend(experiment, [claim.failure for run in runs for claim in run.claims if claim.failure])
    return Summary("levis audit", f"{VERDICTS[status]}: {verdict}", status, checks, notes)


def _legend(experiment: "Experiment", failures: Sequence["Failure"]) -> list[str]:
    """The labels and the units of the numbers in `failures`."""
    labels, scale = experiment.instance.labels, experiment.instance.cost_scale
    notes = [f"Costs and values in a failure are divided by {scale:.6g}."] if failures and scale != 1 else []
    for where in (each.where for each in failures if labels.states and "state" in each.where):
        named = (
            labels.pair(where["state"], where["action"])
            if "action" in where
            else labels.state(where["state"])
        )
        notes.append(
            f"In the file, {', '.join(f'{axis} {index}' for axis, index in where.items())} is {named}."
        )
    return list(dict.fromkeys(notes))


def _verdict(experiment: "Experiment", runs: Sequence["Audit"], finished: bool) -> tuple[Status, str]:
    for run in runs:
        if run.first_broken:
            count = counted(len(run.violations), "claim")
            return "failure", f"{count} at {_name(experiment, run)}, beginning with {run.first_broken}"
    steps = counted(sum(run.steps for run in runs), "step")
    if not any(claim.checks for run in runs for claim in run.claims):
        return "error", "no claim was judged on this run"
    if not finished:
        return "error", f"no claim is violated in {steps}, but it is unfinished: {UNFINISHED}"
    if unjudged := {id: why for id, why in runs[-1].unjudged.items() if id in runs[0].unjudged}:
        return "error", f"no claim is violated in {steps}, but {could_not_judge(unjudged)}"
    counts: Counter[str] = Counter(claim.verdict for claim in runs[-1].claims)
    others = {
        "vacuous": "could not have failed",
        "premise-failed": "lost a premise on the way",
        "not-exercised": "did not arise",
    }
    parts = [
        f"{counts['holds']} held",
        *(f"{counts[key]} {text}" for key, text in others.items() if counts[key]),
    ]
    return "passed", f"no claim is violated in {steps}. At {_name(experiment, runs[-1])}, {', '.join(parts)}."


def _name(experiment: "Experiment", run: "Audit") -> str:
    return f"radius {run.radius}" if _has_radius(experiment, run.radius) else "this run"


def _has_radius(experiment: "Experiment", label: str | float) -> bool:
    """A learner with no ellipsoid may read a scale, and ignores a schedule."""
    traits = experiment.traits
    return traits.takes_schedule or ("radius_scale" in traits.reads and not isinstance(label, str))


def _outcome(experiment: "Experiment", radius: str | float, outcome: "Outcome") -> list[str]:
    from levis.learners.catalogue import name_of

    name = name_of(experiment.algorithm) + f" at radius {radius}" * _has_radius(experiment, radius)
    counts = {"episode": outcome.episodes, "step": outcome.steps, "plan": outcome.plans}
    counts |= {"solver call": calls} if (calls := getattr(outcome, "solver_calls", 0)) else {}
    return [
        f"{name}: regret {outcome.regret:,.2f} after {', '.join(map(counted, counts.values(), counts))}",
        f"  Of θ*, it was told {'; '.join(outcome.told) or 'nothing'}.",
        *[f"  {FROZEN}"] * outcome.frozen,
    ]


def _promise(experiment: "Experiment", run: "Audit") -> list[str]:
    """What the theorem says of this run. A radius is called valid only if the run showed it wide enough."""
    verdicts = {claim.id: claim.verdict for claim in run.claims}
    if not experiment.traits.takes_schedule or run.radius == "tight":
        return []
    if run.unmet_premises:
        return [f"The theorem does not cover this run: {'; '.join(run.unmet_premises)}."]
    if verdicts.get("sufficient-radius") != "holds" or run.violations:
        return []
    risk = run.containment_risk
    return [
        f"The radius was as wide as the proof needs, so {CONTAINMENT} with a chance of {risk:.3g} at most."
    ]
