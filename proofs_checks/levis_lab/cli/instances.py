"""`levis solve` and `levis instances`."""

import inspect
from pathlib import Path
from typing import Annotated

import typer

from levis_lab.cli.options import INSTANCE_HELP, require_writable
from levis_lab.cli.output import Json, console, print_json, printable, say, table

app = typer.Typer()
Seed = Annotated[int, typer.Option(help="Fixes a built-in instance's random parts.")]
STATES_SHOWN = 20


@app.command("solve")
def solve_command(
    instance: Annotated[str, typer.Argument(help=INSTANCE_HELP)],
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw V* and the policy of a grid or a racetrack.")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Compute V*, B*, T* and an optimal policy, exactly or with a proved error."""
    import levis
    from levis.errors import require_extra
    from levis.models.assumptions import assumptions
    from levis_lab.cli.tables import show_instance

    if plot:
        require_extra("report", "matplotlib")
        require_writable(plot, instance)
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise levis.InputError(f"--plot: {plot} must end in .png, .svg or .pdf")
    model = levis.load_instance(instance, seed=seed)
    if plot and not model.grid:
        raise levis.InputError(
            "--plot needs a map: a .racetrack file, racetrack, gridworld, frozen-lake or cliff-walking"
        )
    solution, labels = levis.solve(model), model.labels
    if plot and model.grid:
        from levis_lab.report.grid import draw_solution

        draw_solution(model, model.grid, solution, plot)
    ends = dict.fromkeys(model.goal_states, "goal") | dict.fromkeys(model.dead_ends, "dead end")
    policy = [
        (None if state in ends else labels.actions[state][action]) if labels.states else action
        for state, action in enumerate(solution.policy)
    ]
    if json:
        arrays = {
            "values": solution.values.tolist(),
            "q_values": solution.q_values.tolist(),
            "policy": policy,
        }
        print_json(
            vars(solution)
            | arrays
            | (vars(labels) if labels.states else {})
            | {"assumptions": assumptions(model)}
        )
        return
    say(
        f"V*(start) = {solution.initial_value:.12g}, B* = {solution.max_value:.12g}, "
        f"T* = {solution.max_steps:.12g}"
    )
    show_instance(model)
    states = table("state", "V*", "action", right=("state", "V*", "action"))
    for state, value in enumerate(solution.values[:STATES_SHOWN]):
        row = (
            labels.states[state] if labels.states else state,
            f"{value:.10g}",
            ends.get(state, policy[state]),
        )
        states.add_row(*(printable(str(cell)) for cell in row))
    console().print(states)
    if len(solution.values) > STATES_SHOWN:
        say(f"--json gives all {len(solution.values)} states.")


@app.command()
def instances(
    instance: Annotated[str | None, typer.Argument(help=INSTANCE_HELP)] = None,
    export: Annotated[Path | None, typer.Option(help="Write it as .json, .json.gz or .npz.")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """List the built-in instances, or describe or export one."""
    import levis
    from levis.models.assumptions import assumptions
    from levis.models.catalogue import BUILT_IN, default_options
    from levis.models.readers.instance_file import require_suffix
    from levis_lab.cli.tables import show_instance

    if instance is not None:
        require_writable(export, instance)
        if export:
            require_suffix(export)
        model = levis.load_instance(instance, seed=seed)
        judged = assumptions(model)
        if export:
            levis.save_instance(model, export)
            if not export.name.lower().endswith((".json", ".json.gz", ".npz")):
                typer.echo(f"levis: wrote {export} as JSON", err=True)
        if json:
            print_json(
                {
                    "name": model.name,
                    "shape": (*model.costs.shape, len(model.costs), len(model.theta)),
                    "assumptions": judged,
                }
            )
        else:
            show_instance(model)
        return
    if export:
        raise levis.InputError(
            "--export: name the instance to write, as in: levis instances taxi --export taxi.npz"
        )
    about = {name: (inspect.getdoc(make) or "").splitlines()[0] for name, make in BUILT_IN.items()}
    if json:
        print_json(
            {"instances": [{"name": n, "options": default_options(n), "about": about[n]} for n in about]}
        )
        return
    listing = table("name", "options, with their defaults", "what it is")
    for name, text in about.items():
        listing.add_row(name, ",".join(f"{k}={v}".lower() for k, v in default_options(name).items()), text)
    console().print(listing)
