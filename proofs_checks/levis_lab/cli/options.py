"""The options that commands share, and the checks on them that come before any work."""

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from levis_lab.cli.output import ExitCode, say

if TYPE_CHECKING:
    from levis.runs.experiment import Experiment

UNTIL_COMMAND_ENDS = ExitStack()
INSTANCE_HELP = "A file, FILE.csv:start=NAME,goal=NAME, or a built-in name such as two-state:d=8,cost=0.1."
ALGORITHM_NAMES = (
    "levis++, parameter-free, levis, levis+, ucrl-vtr-ssp, bernstein-ssp, eb-ssp, ulcvi, psrl-ssp, thompson, "
    "greedy, random, optimal"
)
RADIUS_HELP = (
    "The confidence radius: paper for (5.1), a number to scale its noise terms, proved for a smaller valid "
    "one, empirical for a valid one from the data, which learns soonest, tight for the least that contains "
    "θ*, or FILE.py:NAME."
)
Claims = Annotated[
    list[str] | None,
    Option("--claim", metavar="FILE.py:NAME", help="Also judge this claim of your own. May be repeated."),
]
NOT_OVERRIDDEN = "algorithm", "radius", "sweep"  # the last would win, where a user expects both to be run
REPORTS, FILES_ONLY = ("html", "markdown", "junit"), ("html", "trace", "save")
DATA = ".jsonl", ".json", ".gz", ".npz", ".csv", ".tsv", ".racetrack"


def slips_in(given: list[Any], values: Mapping[str, Any]) -> Iterator[str]:
    """Options that would be taken for something else than was meant. `values` are still the user's words."""
    for option in (each for each in given if each.opts[0].startswith("-")):
        name, flag, value = option.name, option.opts[0], values.get(option.name)
        if name in NOT_OVERRIDDEN and not option.multiple and given.count(option) > 1:
            yield f"this command takes one {flag}; run it once for each"
        if value == "":  # as a shell variable that is not set gives
            yield f"{flag} is empty"
        if name in FILES_ONLY and value == "-":
            yield f"{flag} cannot write to standard output; name a file"
        if name in REPORTS and value and value.lower().endswith(DATA) and os.path.lexists(value):
            yield f"{flag} would write over {value}; give the report a name of its own"
    outputs = [os.path.realpath(values[name]) for name in (*REPORTS, "save", "plot") if values.get(name)]
    if len(set(outputs)) < len(outputs):
        yield "two outputs go to one file; give each its own"


def require_writable(output: Path | None, *inputs: str) -> None:
    """Refuse, before the work is done, an output that could not be written or that would replace an input.

    `inputs` are those that the command names. Any other, such as a helper module or the data of the user's
    code, ends the command when it is about to be read. So call this before loading anything.
    """
    from levis.errors import InputError
    from levis.file_reads import is_same_file, watching_reads
    from levis.models.catalogue import split_source

    if output is None:
        return
    refusal = f"{output} is an input, and would be written over; choose another name for the output"
    if any(is_same_file(output, split_source(name)[0]) for name in inputs):
        raise InputError(refusal)
    if os.path.isfile(output):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        if output.resolve().suffix == ".py":  # which perhaps only a worker or a later step would import
            raise InputError(f"{output} is Python code, and would be written over; choose another name")
        written_at = output.stat().st_mtime_ns

        def on_read(path: Path) -> None:
            if is_same_file(output, path) and path.stat().st_mtime_ns == written_at:
                say(f"levis: {refusal}", stderr=True)
                sys.exit(ExitCode.BAD_INPUT)  # the user's code might catch an error, and carry on

        UNTIL_COMMAND_ENDS.enter_context(watching_reads(on_read))
    if output.is_dir():
        raise InputError(f"{output} is a folder; name a file")
    if not output.parent.is_dir():
        raise InputError(f"{output}: {output.parent} is not a folder")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InputError(f"{output}: permission denied")


def _parameter(text: str, default: str) -> Any:
    return Option(help=text, show_default=default, rich_help_panel="The learner's parameters")


@dataclass(frozen=True, kw_only=True)
class LearnerOptions:
    value_bound: Annotated[float | None, _parameter("B, a bound on the optimal values.", "max(1, B*)")] = None
    regularization: Annotated[float | None, _parameter("λ, of the ridge regressions.", "1/B²")] = None
    failure_probability: Annotated[float | None, _parameter("δ, for each level; at most 1/e.", "0.01")] = None
    levels: Annotated[int | None, _parameter("L, the moments that are regressed.", "⌈log₂(5B/c_min)⌉")] = None
    theta_bound: Annotated[float | None, _parameter("S_θ, a bound on ‖θ*‖.", "‖θ*‖")] = None
    feature_bound: Annotated[float | None, _parameter("L_φ, a bound on ‖φ_V‖.", "from the features")] = None
    perturbation: Annotated[
        float | None, _parameter("ρ, which is added to each cost.", "0, or 1/(T*·K) if a cost is 0")
    ] = None


@dataclass(frozen=True, kw_only=True)
class RunOptions(LearnerOptions):
    episodes: Annotated[int, Option(help="K, the number of episodes.")] = 2000
    seed: Annotated[int, Option(help="Fixes the run, and a built-in instance's random parts.")] = 0
    max_steps: Annotated[
        int | None, Option(help="Stop unfinished here.", show_default="1000 an episode, at least a million")
    ] = None
    max_sweeps: Annotated[
        int | None,
        Option(help="Or after this many sweeps of DEVI.", show_default="10 a step, at least 50,000"),
    ] = None
    algorithm: Annotated[str, Option(help=f"{ALGORITHM_NAMES}, or FILE.py:CLASS.")] = "levis++"
    engine: Annotated[str, Option(help="reference, or fast, which needs the fast extra.")] = "reference"
    minimizer: Annotated[
        str, Option(help="reuse to call cvxpy only for a new face, or cvxpy to call it for every minimum.")
    ] = "reuse"

    def experiment(self, instance: str, radius: str) -> "Experiment":
        from levis.runs.experiment import Experiment

        return Experiment.of(instance, radius=radius, **asdict(self))


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of the command's first parameter in its place."""
    first, *others = inspect.signature(command).parameters.values()
    shared = inspect.signature(first.annotation).parameters
    parameters = [*others, *shared.values()]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        command(first.annotation(**{name: given.pop(name) for name in shared}), **given)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
