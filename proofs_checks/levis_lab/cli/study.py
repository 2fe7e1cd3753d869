"""`levis compare` and `levis study`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from levis_lab.cli.options import INSTANCE_HELP, RADIUS_HELP, LearnerOptions, with_run_options
from levis_lab.cli.output import (
    ExitCode,
    Json,
    console,
    own_prints_aside,
    print_json,
    printable,
    progress_bar,
    say,
    table,
)

if TYPE_CHECKING:
    from levis_lab.comparing import Comparison
    from levis_lab.studies.lab import OnProgress

app = typer.Typer()
FOLDER = Path("levis-studies")
Study = Literal["containment", "crossover", "rate", "figure-1", "coverage", "scaling", "small-costs", "onset"]
Output = Annotated[Path, Option(help="The results, and every finished run, go here.")]
Workers = Annotated[int | None, Option(min=1, help="Local processes.", show_default="one a core")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask cluster instead.")]


@app.command()
@with_run_options
def compare(
    parameters: LearnerOptions,
    instance: Annotated[str, Argument(help=INSTANCE_HELP)],
    algorithm: Annotated[
        list[str] | None,
        Option(
            help="levis++, levis, levis+, random, optimal or FILE.py:CLASS. May be repeated.",
            show_default="levis++, levis and random",
        ),
    ] = None,
    radius: Annotated[
        list[str] | None, Option(help=f"{RADIUS_HELP} May be repeated.", show_default="paper")
    ] = None,
    seeds: Annotated[int, Option(help="The number of runs of each, at least 2.")] = 8,
    episodes: Annotated[int, Option(help="K.")] = 2000,
    seed: Annotated[
        int, Option(help="The first seed. Each also fixes a built-in instance's random parts.")
    ] = 0,
    max_steps: Annotated[
        int | None,
        Option(help="Stop a run unfinished here.", show_default="1000 an episode, at least a million"),
    ] = None,
    engine: Annotated[
        str | None, Option(help="reference or fast.", show_default="fast, but for code of your own")
    ] = None,
    output: Output = FOLDER,
    workers: Workers = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Compare algorithms and radii on one instance, under paired seeds. Run it again to resume."""
    with _resumable("comparison", output, json) as on_progress:
        from levis_lab import comparing

        found = comparing.compare(
            instance,
            algorithm or comparing.DEFAULT_ALGORITHMS,
            radius or "paper",
            seeds=seeds,
            episodes=episodes,
            seed=seed,
            max_steps=max_steps,
            engine=engine,
            output=output,
            workers=workers,
            scheduler=scheduler,
            on_progress=on_progress,
            **asdict(parameters),
        )
    if json:
        print_json(found.summary())
    else:
        _show(found)
    raise typer.Exit(
        ExitCode.INCONCLUSIVE if any(each.unfinished for each in found.results) else ExitCode.FINE
    )


@app.command()
def study(
    name: Annotated[Study, Argument()],
    preset: Annotated[Literal["quick", "full"], Option(help="quick takes seconds, full minutes.")] = "quick",
    radius: Annotated[
        list[str] | None,
        Option(
            help="In place of the study's own: any that `levis run` takes, or calibrated. May be repeated."
        ),
    ] = None,
    output: Output = FOLDER,
    seed: Annotated[int, Option(min=0, help="Every run's seed is spawned from this.")] = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Test one of the paper's promises by experiment. Run it again to resume."""
    with _resumable("study", output, json) as on_progress:
        from levis_lab.studies import lab, running

        settings = running.settings_of(name, preset, radius or ())
        with lab.workers(workers, scheduler):
            bench = lab.Lab(output, seed, on_progress)
            summary, paths = running.run_study(name, preset, settings, bench, output)
    if json:
        print_json(summary | {"files": list(map(str, paths)), "new_runs": bench.performed})
        return
    say("\n".join(summary["finding"]))
    _say_what_was_made(bench.performed, list(map(str, paths)))
    if preset == "quick":
        say("The quick preset only shows that the study works. Use --preset full for conclusions.")


@contextmanager
def _resumable(what: str, output: Path, json: bool) -> Iterator["OnProgress"]:
    from levis.errors import require_extra

    require_extra("study", "numba", "joblib", "matplotlib")
    try:
        with own_prints_aside(json), progress_bar(what, 100, unit="runs") as proceed:
            yield lambda done, total: proceed(100 * done // total, done)
    except KeyboardInterrupt:
        say(
            f"The {what} is unfinished. Its runs are kept in {output}, and the same command resumes.",
            stderr=True,
        )
        raise typer.Exit(ExitCode.INCONCLUSIVE) from None


def _show(found: "Comparison") -> None:
    runs = len(found.seeds)
    say(f"{found.instance}: {runs:,} paired seeds, {found.episodes:,} episodes", style="bold")
    numbers = ("regret per episode", "interval", "lost θ*")
    shown = table("algorithm", "radius", *numbers, right=numbers)
    for each in found.results:
        shown.add_row(
            printable(each.algorithm),
            printable(str(each.radius)),
            f"{each.regret_per_episode:.3g}",
            "[{:.3g}, {:.3g}]".format(*each.interval),
            "" if each.containment_failures is None else f"{each.containment_failures} of {runs}",
        )
    console().print(shown)
    for sentence in found.finding:
        say(sentence)
    for each in found.results:
        who = f"of the runs of {each.algorithm} at radius {each.radius}"
        if each.frozen:
            say(f"An empty set had frozen {each.frozen} {who} at the end.")
        if each.unfinished:
            say(f"--max-steps left {each.unfinished} {who} unfinished. Their regret is per episode begun.")
    _say_what_was_made(found.new_runs, found.files)


def _say_what_was_made(runs: int, files: list[str]) -> None:
    say(f"Brackets are 95% intervals. Made {runs:,} new runs, and wrote {', '.join(files)}.")
