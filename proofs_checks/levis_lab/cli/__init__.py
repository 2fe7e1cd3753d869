"""The `levis` command. Commands import what they need when they run, so that `--help` answers at once."""

import os
import sys

import typer

from levis_lab.cli import claims, conformance, instances, oracle, proofs, runs, study
from levis_lab.cli.output import ExitCode, explain

app = typer.Typer(
    help="The checked reference implementation of LEVIS++ (arXiv 2402.08998).\n\n"
    "Exit codes: 0 fine, 1 a violation or divergence, 2 bad input, 3 inconclusive.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (runs, instances, oracle, conformance, claims, proofs, study):
    app.add_typer(commands.app)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and turn the package's errors into one message and an exit code."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")  # the matrices are small, and threads only slow them
    try:
        app(arguments, prog_name="levis")
    except (ValueError, ArithmeticError, OSError) as error:
        code: ExitCode | None = explain(error)
        if code is None:
            raise
        sys.exit(code)
