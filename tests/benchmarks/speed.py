"""The obvious program, the reference and the fast engine on the same run."""

from tests.benchmarks.measuring import table, timed_run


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


def targets(quick):
    """The fast engine on `two-state` at radius 0.001. Its third target is in the section `billion`."""
    source, episodes = ("two-state:d=2", 200) if quick else ("two-state", 80_000)
    (fast, ours), (reference, theirs), (obvious, _) = (
        timed_run(name, source, episodes) for name in ("fast", "reference", "obvious")
    )
    rates = ours.steps / fast, theirs.steps / reference
    table(
        (f"{episodes:,} episodes", "fast", "other", "ratio", "target"),
        [
            ("steps a second, against the reference", *rates, rates[0] / rates[1], "≥ 100, aiming for 300"),
            ("seconds, against the obvious program", fast, obvious, obvious / fast, "≥ 200"),
        ],
    )
