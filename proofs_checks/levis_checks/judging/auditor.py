"""The listener that checks every claim on a run, live or replayed."""

import math

from levis.events import Event, Step, Sweep
from levis.experiment import Experiment
from levis_checks.judging.ledger import Ledger
from levis_checks.judging.panel import Panel
from levis_checks.judging.truth import truth_of
from levis_checks.judging.verdicts import POINTS_PER_DOUBLING, ClaimResult
from levis_checks.lemmas import CLAIMS
from levis_checks.tolerances import CLAIM_SLACK

LONGEST_BLOCK = 512
BLOCK_FLOATS = 2**18  # the size of a block's largest array


class Auditor:
    """Pass it as a run's `listener`, then ask for `results()`.

    Events are checked in blocks, which end at every plan. With `raise_on_violation`, the end of a block
    raises `ViolationError` for the earliest violation in it. `relaxed` is for planners that are not value
    iteration, and `slack` for numbers that are less exact than the reference's.
    """

    def __init__(
        self,
        experiment: Experiment,
        *,
        raise_on_violation: bool = False,
        relaxed: bool = False,
        slack: float = CLAIM_SLACK,
    ) -> None:
        truth = truth_of(experiment, rising=not relaxed)
        self._panel, self._raising = Panel(truth, CLAIMS, slack), raise_on_violation
        self._ledger = Ledger(truth) if truth.levels else None
        self._steps: list[Step] = []
        self._sweeps: list[Sweep] = []
        self._regrets: dict[int, tuple[int, float]] = {}
        self._worst_gap: float | None = None
        widest = max(len(truth.costs), truth.dimension) * max(truth.levels, truth.dimension)
        widest = max(widest, truth.levels * truth.dimension**2, truth.costs.size)
        self._block = max(1, min(LONGEST_BLOCK, BLOCK_FLOATS // widest))

    def __call__(self, event: Event) -> None:
        if self._ledger is None:  # no claim is about a fixed policy
            return
        if isinstance(event, Step):
            self._steps.append(event)
        elif isinstance(event, Sweep):
            self._sweeps.append(event)
            self._worst_gap = max(event.gap, self._worst_gap or 0.0)
        else:
            self._check_waiting(self._ledger)
            self._panel.judge("on_plan", self._ledger.plan(event))
            self._check_totals(self._ledger)
        if max(len(self._steps), len(self._sweeps)) >= self._block:
            self._check_waiting(self._ledger)
            self._check_totals(self._ledger)

    def results(self) -> list[ClaimResult]:
        """The verdict on each claim that applies to the algorithm, for the run so far."""
        if self._ledger and (self._steps or self._sweeps):
            self._check_waiting(self._ledger)
            self._check_totals(self._ledger)
        return self._panel.results()

    @property
    def worst_gap(self) -> float | None:
        """The largest duality gap of any inner minimum, per unit of objective."""
        return self._worst_gap

    @property
    def regret_curve(self) -> list[tuple[int, float]]:
        """(step, regret) at a few times in each doubling of time, as far as the run has been checked."""
        return list(self._regrets.values())

    def _check_waiting(self, ledger: Ledger) -> None:
        steps, sweeps, self._steps, self._sweeps = self._steps, self._sweeps, [], []
        if steps:
            self._panel.judge("on_steps", ledger.steps(steps))
        if sweeps:
            self._panel.judge("on_sweeps", ledger.sweeps(sweeps))

    def _check_totals(self, ledger: Ledger) -> None:
        totals = ledger.totals
        self._panel.judge("on_totals", totals)
        self._regrets[int(4 * POINTS_PER_DOUBLING * math.log2(totals.t))] = (
            totals.t,
            totals.unperturbed_regret,
        )
        if self._raising:
            self._panel.raise_first_violation()
