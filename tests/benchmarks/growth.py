"""How the cost of a run grows."""

from tests.benchmarks.measuring import table, timed_run

MANY = 10**6  # episodes, so that the step cap ends the run


def growth(quick):
    """Runs at radius 0.001, with their plans. Except for K, all rows have the same number of steps."""
    steps, kept = (300, 2) if quick else (20_000, None)
    counts = (20, 200) if quick else (200, 2000, 20_000)
    families = {
        "K": [(count, "two-state", count, None, {}) for count in counts],
        "d": [(d, f"two-state:d={d}", MANY, steps, {}) for d in (2, 4, 6, 8)],
        "L": [(levels, "two-state", MANY, steps, {"levels": levels}) for levels in (2, 4, 8, 16)],
        "states": [(states, f"mixture:states={states}", MANY, steps, {}) for states in (4, 8, 16, 32)],
    }
    for name, family in families.items():
        columns = (name, "instance", "steps", "plans", "reference, seconds", "fast, seconds", "ratio")
        table(columns, (_row(*case) for case in family[:kept]))


def _row(size, source, episodes, steps, parameters):
    (slow, _), (fast, run) = (
        timed_run(e, source, episodes, steps, **parameters) for e in ("reference", "fast")
    )
    return size, f"`{source}`", run.steps, run.plans, slow, fast, slow / fast
