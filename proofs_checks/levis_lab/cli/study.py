"""`levis study`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from levis_lab.cli.output import ExitCode, Json, print_json, progress_bar, say

app = typer.Typer()


@app.command()
def study(
    name: Annotated[Literal["figure-1", "coverage", "scaling", "small-costs", "onset"], typer.Argument()],
    preset: Annotated[
        Literal["quick", "full"], typer.Option(help="quick takes seconds, full minutes.")
    ] = "quick",
    output: Annotated[Path, typer.Option(help="The results, and every finished run, go here.")] = Path(
        "levis-studies"
    ),
    seed: Annotated[int, typer.Option(min=0, help="Every run's seed is spawned from this.")] = 0,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Local processes.", show_default="one a core")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster instead.")
    ] = None,
    json: Json = False,
) -> None:
    """Test one of the paper's promises by experiment. Run it again to resume."""
    from levis.errors import require_extra

    require_extra("study", "numba", "joblib", "matplotlib")
    from levis_lab.studies import lab, running

    try:
        with lab.workers(workers, scheduler), progress_bar(name, 100, unit="runs") as proceed:
            bench = lab.Lab(output, seed, lambda done, total: proceed(100 * done // total, bench.performed))
            summary, paths = running.run_study(name, preset, bench)
    except KeyboardInterrupt:
        say(
            f"The study is unfinished. Its runs are kept in {output}, and the same command resumes.",
            stderr=True,
        )
        raise typer.Exit(ExitCode.INCONCLUSIVE) from None
    if json:
        print_json(summary | {"files": list(map(str, paths)), "new_runs": bench.performed})
        return
    say("\n".join(summary["finding"]))
    say(
        f"Brackets are 95% intervals. Made {bench.performed:,} new runs, and wrote "
        f"{', '.join(map(str, paths))}."
    )
    if preset == "quick":
        say("The quick preset only shows that the study works. Use --preset full for conclusions.")
