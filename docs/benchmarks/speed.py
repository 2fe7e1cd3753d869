"""The reference against the obvious program, the fast engine and `verify`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from docs.benchmarks.measuring import LEVIS, SCALE, process, table, timed_run

UNFINISHED = 3


def audit(quick):
    """`levis audit` with every check, against the obvious program with none, at radius 0.001.
    Times are the processor's, for the whole process."""
    source, episodes = ("two-state:d=2", 10) if quick else ("two-state", 2000)
    ours = process(*LEVIS, "audit", source, "--episodes", episodes, "--radius", SCALE).cpu_seconds
    theirs = process("-m", "docs.benchmarks.obvious", source, episodes, SCALE).cpu_seconds
    table(
        ("instance", "episodes", "audit, seconds", "obvious, seconds", "ratio"),
        [(f"`{source}`", episodes, ours, theirs, theirs / ours)],
    )


def engines(quick):
    """`two-state` at radius 0.001, without checks. Start-up and compilation are left out. The obvious
    program's solver noise breaks ties, so its path is its own."""
    source, episodes = ("two-state:d=2", 10) if quick else ("two-state", 2000)
    runs = {name: timed_run(name, source, episodes) for name in ("obvious", "reference", "fast")}
    table(
        ("program", "episodes", "steps", "plans", "seconds", "steps a second", "times as fast as obvious"),
        (
            (name, episodes, run.steps, run.plans, seconds, run.steps / seconds, runs["obvious"][0] / seconds)
            for name, (seconds, run) in runs.items()
        ),
    )


def verify(quick):
    """`levis verify` of a trace of `two-state` with all fields, against `levis run`, which writes nothing.
    Times are the processor's, for the whole process. The kernel and Python's bytecode are cached."""
    rows, steps = [], 200 if quick else 1_000_000
    for radius in ("empirical",) if quick else (SCALE, "paper", "proved", "empirical", "tight"):
        run = ("run", "two-state", "--radius", radius, "--episodes", steps, "--max-steps", steps)
        with TemporaryDirectory() as folder:
            trace = Path(folder, "trace.jsonl")
            process(*LEVIS, *run, "--engine", "fast", "--trace", trace, expected_code=UNFINISHED)
            replay = process(*LEVIS, "verify", trace)
        seconds = replay.cpu_seconds, process(*LEVIS, *run, expected_code=UNFINISHED).cpu_seconds
        rows.append(
            (str(radius), replay.megabytes, *(steps / each for each in seconds), seconds[1] / seconds[0])
        )
    columns = "radius", "verify, peak MB", "verify, steps a second", "run, steps a second"
    table((*columns, "ratio"), rows)
