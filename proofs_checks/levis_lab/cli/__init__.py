"""The `levis` command. Commands import what they need when they run, so that `--help` answers at once."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from levis_lab.cli import (
    claims,
    conform,
    conformance,
    falsify,
    instances,
    oracle,
    proofs,
    review,
    runs,
    study,
)
from levis_lab.cli.failures import exit_code_for
from levis_lab.cli.options import UNTIL_COMMAND_ENDS, slips_in

BY_USER = {
    "For theorists: is a claim true?": ("audit", "falsify", "claims", "prove", "errata"),
    "For engineers: is a port right?": ("conform", "verify", "vectors", "minimize", "schema", "faults"),
    "For reviewers: what did a change do?": ("review",),
    "For everyone: models and experiments": ("run", "solve", "instances", "compare", "study"),
}
MODULES = (runs, falsify, instances, oracle, conform, conformance, claims, proofs, review, study)
COMMANDS = {
    command.name or command.callback.__name__: command
    for module in MODULES
    for command in module.app.registered_commands
    if command.callback
}


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            with UNTIL_COMMAND_ENDS:
                return super().invoke(ctx)
        except EOFError as error:  # typer would take it for the end of a prompt, and exit with 1
            sys.exit(exit_code_for(error))


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for slip in slips_in(given, values):
            ctx.fail(slip)
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, names in BY_USER.items():
    for name in names:
        COMMANDS[name].rich_help_panel, COMMANDS[name].cls = panel, _Command
        app.registered_commands.append(COMMANDS[name])


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"levis {version('levis-ssp')}")
        raise typer.Exit


@app.callback()
def _levis(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """The checked reference implementation of LEVIS++ (arXiv 2402.08998).

    Exit codes: 0 fine, 1 a violation or divergence, 2 bad input, 3 inconclusive, 70 a bug in levis.
    """


def _skip_last_collection() -> None:
    """Python's takes a tenth of a short command. Only a user's code can have left a file for it to close."""
    user_code = sys.modules.get("levis.user_code")
    if not (user_code and user_code.has_loaded()):
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and turn every way in which it can end into one message and an exit code."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")  # the matrices are small, and threads only slow them
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="levis")
    except (Exception, SystemExit) as error:
        sys.exit(exit_code_for(error))
