"""Runs one example, and judges the claims on it."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from levis.algorithm.events import Event, Sweep, both
from levis.algorithm.parameters import SYMBOLS, Parameters
from levis.errors import InputError, UncertifiedError
from levis.learners.catalogue import Algorithm
from levis.models.catalogue import load_instance
from levis.models.instance import Instance
from levis.models.optimal import solve_normalized
from levis.runs.experiment import Experiment
from levis.runs.loop import play
from levis.runs.radii import Radius
from levis_checks.monitor.claim import Claim, Inequalities, Inequality
from levis_checks.monitor.columns import OF_PLANS, Run
from levis_checks.monitor.facts import Truth, truth_of
from levis_checks.monitor.monitor import Monitor
from levis_checks.monitor.verdicts import ClaimResult, Failure, Point
from levis_checks.premises import radius_is_promised
from levis_checks.search.adversary import Adversary, SteeredGenerator
from levis_checks.search.examples import PARAMETERS, SHORTEST, Example
from levis_checks.tolerances import TIGHTNESS_FLOOR

FIRST_SWEEPS, SWEEPS_PER_STEP = 3000, 10  # a run that needs more of DEVI's is cut short
SETUP_WORK, PLAN_WORK, SWEEP_WORK = 250, 30, 2  # in steps: a measure of time that is the same everywhere
LONGEST_HORIZON = 1000  # on a generated model: a plan takes a backup for each stage, and reports no sweeps
DEFAULT_EPISODES = 100  # the K that the learner's parameters are chosen for
OUT_OF_TIME, TOO_FEW_LEVELS = "the clock", "too few levels for the claim"
NOTHING_TOLD = "nothing that comes from θ*"
NEARNESS = "nearness"  # the form that stands in for the ratio where the bound is not positive
Form = tuple[str, str]  # a claim's id, and the name of the form


@dataclass(frozen=True)
class Question:
    """What a search asks: whether the targets hold for this learner. Each example supplies the rest."""

    targets: tuple[Claim, ...]
    events: tuple[Claim, ...]  # those that the targets need
    algorithm: Algorithm
    radius: Radius
    instance: Instance | None = None
    pinned: Mapping[str, Any] = field(default_factory=dict)  # keywords of `choose_parameters`
    fair: bool = False  # a run is then a sample, which is judged once, at its full length

    def experiment(self, example: Example) -> Experiment:
        """Raises `InputError` if the example is no valid model, or does not suit the pinned parameters."""
        model, given = example.model or "", dict[str, Any](example.parameters)
        instance = self.instance or (load_instance(model) if isinstance(model, str) else model.instance())
        episodes = round(given.pop("perturbation", DEFAULT_EPISODES))
        if "levels" in given:
            given["levels"] = round(given["levels"])
        if "value_bound" in given:
            given["value_bound"] *= max(1.0, solve_normalized(instance).max_value) * instance.cost_scale
        given |= {"algorithm": self.algorithm, "radius": self.radius, **self.pinned}
        return Experiment.of(instance, episodes, **given)

    def describe(self, example: Example) -> str:
        experiment = self.experiment(example)
        given, varied = experiment.parameters, [n for n in PARAMETERS if n in experiment.traits.reads]
        parts = {
            "model": str(example.model or f"the pinned instance, {experiment.instance.name}"),
            "learner": ", ".join(f"{SYMBOLS[n]} = {getattr(given, n):.4g}" for n in varied),
            "told": "; ".join(experiment.told()) or NOTHING_TOLD,
            "path": "\n".join(str(phase) for phase in example.phases if phase.start <= example.steps),
        }
        return labelled(parts)


def labelled(parts: Mapping[str, str]) -> str:
    return "\n".join(
        f"  {name:9}" + text.replace("\n", "\n" + " " * 11) for name, text in parts.items() if text
    )


class Violation(NamedTuple):
    claim: str
    failure: Failure
    series: list[Point]  # both sides over time
    events: list[Event]  # the steps and plans of the run


@dataclass(kw_only=True)
class Evaluation:
    """What came of an example."""

    example: Example
    parameters: Parameters | None = None  # with the largest B, L and ρ; None if it could not be run
    reads: tuple[str, ...] = ()  # those of them that the learner uses, and a search may vary
    told: tuple[str, ...] = ()
    steps: int = 0
    work: int = SETUP_WORK
    log10_probability: float = 0.0
    results: list[ClaimResult] = field(default_factory=list)  # of the targets
    histories: dict[Form, list[Point]] = field(default_factory=dict)
    judged: set[str] = field(default_factory=set)  # the claims whose premises were met at some step
    lacking: dict[str, str] = field(default_factory=dict)  # the claims whose records the run lacks, and which
    violation: Violation | None = None
    cut_by: str | None = None  # why it ended early, if no verdict ended it
    prolonged: bool = False  # whether the search has since run it for longer

    @property
    def tightness(self) -> float | None:
        points = (p for (_, form), history in self.histories.items() if form != NEARNESS for p in history)
        return max((point.observed / point.bound for point in points), default=None)


def evaluate(question: Question, example: Example, deadline: float = math.inf) -> Evaluation:
    """The run ends at a violation, when the premises have failed, or at the `time.time()` of `deadline`."""
    try:
        experiment = question.experiment(example)
    except InputError:
        return Evaluation(example=example, cut_by="no valid model with these parameters")
    if example.model and getattr(experiment.parameters, "horizon", 0) > LONGEST_HORIZON:
        return Evaluation(example=example, cut_by=f"a horizon over {LONGEST_HORIZON:,}")
    try:
        return _JudgedRun(question, example, experiment, deadline).evaluate()
    except (IndexError, ValueError):  # a claim that reads level 2 says nothing of a run with L = 1
        deeper = replace(example, parameters={**example.parameters, "levels": PARAMETERS["levels"].most})
        with suppress(IndexError, ValueError):
            if (other := question.experiment(deeper)).parameters.levels > experiment.parameters.levels:
                _JudgedRun(question, deeper, other, deadline).evaluate()
                return Evaluation(example=example, cut_by=TOO_FEW_LEVELS)
        raise


class _JudgedRun:
    """The monitor hears of a step only when its plan is done, so a run that is cut short is still valid."""

    def __init__(self, question: Question, example: Example, experiment: Experiment, deadline: float) -> None:
        steps, self.deadline, self.target_ids = example.steps, deadline, {c.id for c in question.targets}
        sweeps = FIRST_SWEEPS + SWEEPS_PER_STEP * steps
        self.experiment = replace(experiment, episodes=steps, max_steps=steps, max_sweeps=sweeps)
        reads = tuple(name for name in PARAMETERS if name in experiment.traits.reads)
        self.found = Evaluation(example=example, reads=reads, told=experiment.told())
        self.sides: dict[str, Inequality] = {}  # of a claim about the whole run, by form
        claims = {claim.id: self._with_nearness(claim) for claim in (*question.events, *question.targets)}
        truth = replace(truth_of(experiment), radius_is_promised=radius_is_promised(experiment))
        self.monitor = Monitor(truth, list(claims.values()))
        self.adversary = Adversary(experiment, example.phases)
        self.held, self.events = list[Event](), list[Event]()
        self.next_judgment, self.is_settled = math.inf if question.fair else SHORTEST, False

    def evaluate(self) -> Evaluation:
        found, adversary = self.found, self.adversary
        generator = SteeredGenerator(np.random.PCG64([adversary.phase.seed, 1]), adversary.steer)
        try:
            listener = both(self.held.append, adversary)
            outcome = play(
                self.experiment, listener, self._proceed, environment=adversary, generator=generator
            )
            self._release(outcome.steps)
            if outcome.steps < found.example.steps and not self.is_settled:
                found.cut_by = OUT_OF_TIME if time.time() > self.deadline else "slow planning"
        except UncertifiedError:
            found.cut_by = "an inner minimum with no certificate"
        if not self.is_settled:
            self._judge()
        found.work += found.steps + PLAN_WORK * adversary.plans
        found.work += SWEEP_WORK * (self.monitor.sweeps + len(self.held))
        judge = self.monitor.judge
        found.lacking = {id: why for id in self.target_ids if (why := judge.why_unjudged(judge.claims[id]))}
        found.parameters = self.monitor.ledger.totals.largest_parameters
        return found

    def _proceed(self, episodes: int, steps: int) -> bool:
        """The claims are judged at each doubling of time, as a claim may speak only of a run's last step."""
        self._release(steps)
        if steps >= self.next_judgment:
            self.next_judgment *= 2
            self._judge()
        return not self.is_settled and time.time() <= self.deadline

    def _release(self, steps: int) -> None:
        if steps > self.found.steps:
            self.found.steps, self.found.log10_probability = steps, self.adversary.log10_probability
            for event in self.held:
                self.monitor(event)
            self.events += (event for event in self.held if not isinstance(event, Sweep))
            self.held.clear()

    def _judge(self) -> None:
        found = self.found
        try:
            found.results = [result for result in self.monitor.results() if result.id in self.target_ids]
        except AttributeError as error:  # a learner has no V until its first plan
            if error.name not in OF_PLANS or self.adversary.plans:
                raise
            return
        for result in found.results:
            if result.forms or result.verdict in ("holds", "violated"):
                found.judged.add(result.id)
            for form, points in result.history.items():
                found.histories[result.id, form] = sorted(
                    {*points, *found.histories.get((result.id, form), ())}
                )
        failed = [(result.failure, result) for result in found.results if result.failure]
        if failed:  # within one step, a premise comes before what rests on it
            failure, result = min(failed, key=lambda each: (each[0].t, len(each[1].rests_on)))
            found.violation = Violation(result.id, failure, self._series(result, failure), self.events)
        self.is_settled = bool(failed) or all(result.verdict == "premise-failed" for result in found.results)

    def _with_nearness(self, claim: Claim) -> Claim:
        """A user's claim, with a slope to climb even where its bound is not positive."""

        def compare(truth: Truth, run: Run) -> Inequalities:
            for sides in claim.on_run(truth, run) if claim.on_run else ():
                self.sides[sides.form] = sides
                yield sides
                gaps = np.subtract(sides.bound, sides.observed)
                unrated = np.less_equal(sides.bound, TIGHTNESS_FLOOR) & (gaps > TIGHTNESS_FLOOR)
                if unrated.any():
                    nearness, bound = 1 / (1 + np.where(unrated, gaps, np.inf)), np.where(unrated, 1, np.inf)
                    yield replace(sides, form=NEARNESS, observed=nearness, bound=bound)

        return replace(claim, on_run=compare) if claim.on_run else claim

    def _series(self, result: ClaimResult, failure: Failure) -> list[Point]:
        """Both sides at the level that failed: at every step, unless the claim is judged in blocks."""
        if sides := self.sides.get(failure.form):
            where: Any = (slice(None), *failure.where.values())
            columns = (
                np.asarray(sides.t).flat,
                np.asarray(sides.observed)[where],
                np.asarray(sides.bound)[where],
            )
            return [
                Point(int(t), float(observed), float(bound))
                for t, observed, bound in zip(*columns, strict=True)
            ]
        earlier = [point for point in result.history.get(failure.form, []) if point.t < failure.t]
        return [*earlier, Point(failure.t, failure.observed, failure.bound)]
