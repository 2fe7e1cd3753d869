"""`compare`: learners and radii against one another on one instance, under paired seeds."""

import os
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from levis.errors import InputError, require_extra
from levis.file_reads import watching_reads
from levis.files import convert, located, parse, read_bytes, require_format
from levis.learners.catalogue import Algorithm, is_built_in, name_of
from levis.models.catalogue import BUILT_IN, default_options, load_instance, parse_options
from levis.models.instance import Instance
from levis.runs.experiment import Source
from levis.runs.radii import Radius
from levis.runs.versions import versions
from levis.user_code import reference_to
from levis.validation import require_integer
from levis_lab.comparison.entries import Entry, Label, findings
from levis_lab.comparison.grid import ComparisonCase, Grid, case_of, with_option
from levis_lab.comparison.report import Report, Row, regret_report
from levis_lab.comparison.runner import OnProgress, Runner

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

DEFAULT_ALGORITHMS = ("levis++", "levis", "random")
MOST_SEEDS, LARGEST_SEED = 100_000, 2**62
FORMAT, STEM = "levis-comparison", "compare"

Sweep = str | Mapping[str, Iterable[Label]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The result of `compare`. Its fields are those of `compare.json`."""

    instance: str
    episodes: int  # the largest K, if that is swept
    seeds: list[int] = field(repr=False)
    parameters: dict[str, float]  # those that were given
    sweep: str | None = None  # the variable, whose value each entry has as `at`
    gaps: bool = False
    results: list[Entry]
    finding: list[str] = field(repr=False)  # the paired differences, in words
    command: str | None = field(default=None, repr=False)  # repeats the comparison
    files: list[str] = field(default_factory=list, repr=False)
    new_runs: int = field(default=0, repr=False)
    made_by: dict[str, str] = field(default_factory=versions, repr=False)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a `compare.json`, of this release or an earlier one."""
        with located(path):
            require_format(summary := parse(read_bytes(Path(path))), FORMAT)
            found = convert(summary, cls)
        results = [  # before 0.3.0, only a learner with an ellipsoid had a radius
            replace(
                e,
                instance=found.instance,
                effective_radius=None if e.containment_failures is None else e.radius,
            )
            for e in found.results
        ]
        return found if found.command else replace(found, results=results)

    def summary(self) -> dict[str, Any]:
        results = [{name: value for name, value in vars(e).items() if name != "runs"} for e in self.results]
        return {"format": FORMAT, "version": 1, **vars(self), "results": results}

    def report(self) -> Report:
        return regret_report(self.results, self.sweep, self.gaps)

    @property
    def frame(self) -> "DataFrame":
        """The rows of `compare.csv`, one for each point of the plot."""
        require_extra("frame", "pandas")
        from pandas import DataFrame

        return DataFrame(self.report().rows, columns=list(Row._fields)).fillna(np.nan).infer_objects()

    def plot(self) -> "Figure":
        """The figure of `compare.png`."""
        require_extra("study", "matplotlib")
        from levis_lab.comparison.plot import draw

        return draw(self.report())


def compare(
    instance: Source,
    algorithms: Iterable[Algorithm] | Algorithm = DEFAULT_ALGORITHMS,
    radii: Iterable[Radius] | Radius = "paper",
    *,
    seeds: int = 8,
    episodes: int = 2000,
    seed: int = 0,
    sweep: Sweep | None = None,
    gaps: bool = False,
    max_steps: int | None = None,
    engine: str | None = None,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    on_progress: OnProgress | None = None,
    **parameters: float | None,
) -> Comparison:
    """Run each algorithm at each radius, as `levis.run` does from `seed`, `seed` + 1 and so on.

    Args:
        instance: an `Instance`, its file, or a built-in name with options.
        algorithms: one or several: built-in names, FILE.py:CLASS, or classes.
        radii: one or several, as for `levis.run`.
        seeds: the number of runs of each, at least 2.
        episodes: K.
        seed: the first seed. Each also fixes the random parts of a built-in instance.
        sweep: the values of K or of one option of a built-in instance, as `{"d": [2, 3]}` or "d=2,3".
        gaps: whether to count regret as Σ Q*(s,a) − V*(s), which has the same mean and far less noise.
        max_steps: as for `levis.run`. A learner with an unfinished run is not ranked.
        engine: "reference" or "fast"; by default the fast one for each learner that is ported to it.
        output: a folder for the tables, the plots and each finished run. The same call then resumes.
        workers: the number of local processes, or None for one a core. 1 is this process.
        scheduler: the address of a Dask cluster to use instead.
        on_progress: is called after each new run, with the number that are done and the total.
        parameters: keywords of `levis.choose_parameters`, such as `levels=3`.

    >>> found = levis_lab.compare("two-state:d=2", ["optimal", "random"], seeds=4, episodes=50, gaps=True)
    >>> found.finding[0].partition(" (")[0]
    'At radius paper, optimal has less regret than random'
    >>> found.results[0].told
    ['the whole model']
    """
    require_integer("seeds", seeds, 2, MOST_SEEDS)
    require_integer("seed", seed, 0, LARGEST_SEED)
    given, limits = _given(**parameters), _given(episodes=episodes, max_steps=max_steps, engine=engine)
    name, folder = instance.name if isinstance(instance, Instance) else str(instance), Path(output or "")
    inputs: list[Path] = []
    with watching_reads(inputs.append):  # a file is read once, and its runs are stored under what it held
        source = instance if isinstance(instance, Instance) or _family(instance) else load_instance(instance)
    variable, values = _read_sweep(sweep)
    cases = [_case(name, {"source": source, **limits, **given}, variable, value) for value in values]
    grid = Grid(cases=cases, algorithms=_listed(algorithms), radii=_listed(radii), by_gaps=bool(gaps))
    if output is not None:
        require_extra("study", "matplotlib")
        from levis_lab.comparison import files

        files.paths_for(folder, STEM, inputs)
    with Runner(None if output is None else folder, workers, scheduler, on_progress) as runner:
        entries = grid.run(runner, chosen := list(range(seed, seed + seeds)))
    swept = variable and f"{variable}={','.join(map(str, values))}"
    options = _given(seeds=seeds, **limits, seed=seed or None, sweep=swept, **given)
    found = Comparison(
        instance=name,
        episodes=max(case.arguments["episodes"] for case in cases),
        seeds=chosen,
        parameters=given,
        sweep=variable,
        gaps=grid.by_gaps,
        results=entries,
        finding=list(findings(entries, variable)),
        command=_command("INSTANCE.json" if isinstance(instance, Instance) else name, grid, options),
        new_runs=runner.new_runs,
    )
    if output is not None:
        paths = files.paths_for(folder, STEM, runner.inputs)
        found = replace(found, files=list(map(str, paths)))
        files.write_report(paths, found.report(), found.summary())
    return found


def _given(**options: Any) -> dict[str, Any]:
    """Those that are not None, with numpy's numbers as Python's."""
    return {k: v.item() if isinstance(v, np.generic) else v for k, v in options.items() if v is not None}


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _family(source: object) -> str | None:
    """The name of the built-in instance that `source` stands for, if any."""
    return name if isinstance(source, str) and (name := source.partition(":")[0]) in BUILT_IN else None


def _read_sweep(sweep: Sweep | None) -> tuple[str | None, list[Label] | list[None]]:
    if sweep is None:
        return None, [None]
    if isinstance(sweep, str):
        sweep = {sweep.partition("=")[0].strip(): sweep.partition("=")[2].split(",")}
    if not isinstance(sweep, Mapping) or len(sweep) != 1:
        raise InputError("sweep: name one variable and its values, as in d=2,3,5")
    ((variable, given),) = sweep.items()
    texts = [str(value).strip() for value in _listed(given)]
    if not texts or not all(texts) or any(mark in text for text in texts for mark in ",="):
        raise InputError(f"sweep: name one variable and its values, as in {variable or 'd'}=2,3,5")
    return "K" if variable == "episodes" else variable, list(dict.fromkeys(map(_number_or_word, texts)))


def _number_or_word(text: str) -> Label:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return text


def _case(name: str, arguments: dict[str, Any], variable: str | None, value: Label | None) -> ComparisonCase:
    source, family = arguments["source"], _family(arguments["source"])
    if variable == "K":
        arguments["episodes"] = value
    elif variable:
        known = default_options(family) if family else {}
        if variable not in known:
            raise InputError(
                f"sweep: {name} has no option {variable!r}; vary one of {', '.join(['K', *known])}"
            )
        if variable in parse_options(str(family), source.partition(":")[2], known):
            raise InputError(f"sweep: {name} already sets {variable}; leave it out there")
        arguments["source"] = with_option(source, variable, value)
    return case_of(name, value, **arguments)


def _command(instance: str, grid: Grid, options: Mapping[str, Any]) -> str:
    """An instance that has no name or file, and code that has no file, must be saved first."""
    algorithms = [name_of(a) if callable(a) and is_built_in(a) else a for a in grid.algorithms]
    words = ["levis", "compare", f"./{instance}" if instance.startswith("-") else instance]
    listed = [*(("algorithm", each) for each in algorithms), *(("radius", each) for each in grid.radii)]
    for option, value in (*listed, *options.items()):
        words += [f"--{option.replace('_', '-')}", reference_to(value) if callable(value) else str(value)]
    return shlex.join(words + ["--gaps"] * grid.by_gaps)
