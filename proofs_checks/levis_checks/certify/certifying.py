"""A trace is `covered` if each constant stays under a ceiling that keeps the paper's rate."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from levis.algorithm.radius import paper_radius, proved_radius
from levis.arrays import Floats
from levis.errors import InputError, UncertifiedError
from levis.files import CutOffError, convert, located
from levis.learners.catalogue import DEFAULT_ALGORITHM
from levis.runs.experiment import Experiment
from levis.runs.loop import Proceed
from levis.runs.radii import SCHEDULES
from levis.runs.regret import RegretAccount
from levis.runs.trace import Choices, EndRecord, PlanRecord, StepRecord, header_from_json
from levis_checks.certify.conditions import Certifier, Constants, Readings
from levis_checks.monitor.facts import estimated_theta
from levis_checks.replay.divergence import as_shaped
from levis_checks.replay.lines import Lines, StepLines, in_blocks, require_no_more
from levis_checks.tolerances import CEILINGS, RADIUS_FACTORS, Tolerances

MEANINGS = {
    "weight-deficit": "a weight is under HOME's at the valid radius, so the program's radius is too narrow",
    "weight-excess": "a weight is far over HOME's",
    "staleness": "Σ has grown far since the last plan, so a plan is overdue",
    "greedy-gap": "the action is not greedy in the program's own Q",
    "optimism-gap": "Q is far under the least that the ellipsoid allows",
    "plan-slack": "Q is over its optimistic backup, so the plan is not optimistic",
    "overshoot": "the plans' slack is large beside the least cost, so the bound grows faster than √K",
    "plans": "it plans far more often than Lemma 6.4 allows",
}
UNSEEN = (
    "that the program chose each action and weight before it saw the successor, or what it does on other runs"
)


@dataclass(frozen=True)
class UnmetCondition:
    condition: str  # a key of `CEILINGS`, or "path" or "parameters"
    t: int
    detail: str


@dataclass(frozen=True, kw_only=True)
class Certification:
    """What `levis verify --certify` found. Bounds and regret are in the given units, on costs with ρ."""

    verdict: Literal["covered", "not-covered", "inconclusive"]
    failure: UnmetCondition | None  # the first
    reason: str | None  # why it is inconclusive
    steps: int
    plans: int
    episodes: int  # that ended
    regret: float  # it alone is computed from θ*, and the verdict does not read it
    probability: float  # with which the bound holds
    bound: float | None = None
    exact_bound: float | None = None  # the same with the constants that are proved of LEVIS++ itself
    constants: dict[str, float] = field(default_factory=dict)
    assumes: list[str] = field(default_factory=list)


class _NoVerdictError(Exception):
    """The trace lacks what the check needs."""


def certify_lines(
    lines: Lines, tolerances: Tolerances | None = None, proceed: Proceed | None = None
) -> Certification:
    """Follow numbered JSON values, the header first, to their end."""
    number, header = next(lines, (0, None))
    if not number:
        raise InputError("the file is empty")
    with located(f"line {number}"):
        scale = header.get("parameters") if isinstance(header, dict) else None
        scale = scale.get("radius_scale") if isinstance(scale, dict) else None
        is_own = isinstance(scale, str) and scale not in SCHEDULES  # it is then held to the valid one
        experiment = header_from_json(header, DEFAULT_ALGORITHM, "empirical" if is_own else None)
        choices = convert(header, Choices)
    return certify_run(experiment, choices, lines, tolerances or Tolerances(), proceed)


@np.errstate(over="ignore", invalid="ignore")  # a weight may be any number
def certify_run(
    experiment: Experiment,
    choices: Choices,
    lines: Lines,
    tolerances: Tolerances,
    proceed: Proceed | None = None,
) -> Certification:
    """For the lines after the header."""
    check, reason = _Check(experiment, tolerances), None
    try:
        check.follow(lines, proceed)
    except (_NoVerdictError, UncertifiedError, CutOffError) as error:
        reason = f"after step {check.certifier.t}, {error}"
    if choices.path == "chosen":
        return check.result("the path was chosen, and the theorem is about one that is drawn", applies=False)
    return check.result(reason, applies=check.meets_hypotheses)


class _Check:
    def __init__(self, experiment: Experiment, tolerances: Tolerances) -> None:
        self.instance, self.given, self.tolerances = experiment.instance, experiment.parameters, tolerances
        task, given, kappas = self.instance.task, self.given, np.array(RADIUS_FACTORS)
        by_time: dict[Any, Any] = {None: paper_radius, "proved": proved_radius}
        declared = by_time.get(experiment.radius, lambda *_: 0.0)
        self.certifier = Certifier(task, given, lambda t: declared(t, task.dimension, given), kappas)
        self.account, self.state = RegretAccount(self.instance), task.goal_state
        self.episodes_begun, self.overshoot = 0, 0.0
        self.largest = np.zeros((len(CEILINGS), len(kappas)))
        self.failures: list[UnmetCondition | None] = [None] * len(kappas)
        self.exact_plans, self._exact_plan = 0, (0, self.certifier.current.log_determinants)
        if max(1.0, given.feature_bound) < task.feature_bound() * (1 - tolerances.numbers):
            self._fail("parameters", f"feature_bound is under the features' own, {task.feature_bound():.6g}")
        if task.least_cost() + given.perturbation == 0:
            self._fail("parameters", "some cost is 0, so the rate needs a perturbation")
        if 3 * given.levels * given.failure_probability >= 1:
            self._fail("parameters", "3Lδ ≥ 1, so the theorem promises nothing")
        self.meets_hypotheses = not any(self.failures)  # a constant over its ceiling leaves the bound true

    def follow(self, lines: Lines, proceed: Proceed | None) -> None:
        certifier = self.certifier
        for number, record in in_blocks(lines):
            if isinstance(record, StepLines):
                if not self._steps(record):
                    return
            elif (record.steps if isinstance(record, EndRecord) else record.t) != certifier.t:
                raise _NoVerdictError(f"line {number} is for another step, so steps were left out")
            elif isinstance(record, EndRecord):
                require_no_more(lines)
                if certifier.t < 2:
                    raise _NoVerdictError("there is no step under a plan")
                return
            elif isinstance(record, PlanRecord) and certifier.t:
                with located(f"line {number}"):
                    self._plan(record)
            if proceed and not proceed(certifier.plans, certifier.t):
                raise _NoVerdictError("the check was interrupted")
        raise _NoVerdictError("the trace is cut off: it has no end line")

    def result(self, reason: str | None, *, applies: bool) -> Certification:
        """For the least κ₁ that passes, or else the one that lasts longest. A bound only if it `applies`."""
        certifier, given, scale = self.certifier, self.given, self.instance.cost_scale
        best = int(np.argmax([each.t if each else math.inf for each in self.failures]))
        failure, found, figures = self.failures[best], certifier.constants, dict[str, Any]()
        if applies and certifier.t > 1:
            exact = Constants(  # Lemmas D.1 and D.3 give what LEVIS++ loses
                found.widest[:1],
                math.sqrt(2),
                np.ones(1),
                found.charged,
                np.full(1, (given.value_bound + 1) * self.exact_plans),
            )
            figures = {
                "bound": scale * float(certifier.bound(found, certifier.plans)[best]),
                "exact_bound": scale * float(certifier.bound(exact, self.exact_plans)[0]),
                "constants": {"radius-factor": RADIUS_FACTORS[best]}
                | dict(zip(CEILINGS, self.largest[:, best].tolist(), strict=True)),
            }
        norm = float(np.linalg.norm(estimated_theta(self.instance, given.theta_bound)))
        is_false = norm > given.theta_bound * (1 + self.tolerances.numbers)
        return Certification(
            verdict="not-covered" if failure else "inconclusive" if reason else "covered",
            failure=failure,
            reason=None if failure else reason,
            steps=certifier.t,
            plans=certifier.plans,
            episodes=self.account.episodes,
            regret=self.account.regret - (self.account.pending or 0.0),
            probability=max(0.0, 1 - 3 * given.levels * given.failure_probability),
            assumes=[
                f"the successors were drawn from a θ* with ‖θ*‖ ≤ {given.theta_bound:.6g}"
                + ", which is false of the header's own θ*" * is_false,
                *["regret is counted in costs raised by ρ, so add at most ρ·K·T* for the original ones"]
                * (given.perturbation > 0),
                f"B* ≤ {scale * given.value_bound:.6g}, which the rate needs and the bound does not",
            ],
            **figures,
        )

    def _steps(self, steps: StepLines) -> bool:
        """False at a step that no model with these features could make. There is no going on from it."""
        first = self.certifier.t
        try:
            for number, record in map(steps.line, range(len(steps))):
                if cause := self._impossible(record):
                    self._fail("path", cause, self.certifier.t + 1)
                    self.meets_hypotheses = False
                    return False
                if record.weights is None or len(record.weights) != self.given.levels:
                    raise _NoVerdictError(f"line {number} lacks weights for the {self.given.levels} levels")
                self.episodes_begun += self.state == self.instance.goal_state
                weights, self.state = np.nan_to_num(record.weights, nan=0.0), record.next_state
                self._judge(self.certifier.step(record.state, record.action, record.next_state, weights))
        finally:
            if count := self.certifier.t - first:
                states, actions, next_states = steps[:count].path
                self.account.add(states, actions, next_states, self.given.perturbation)
        return True

    def _impossible(self, step: StepRecord) -> str | None:
        task, starts = self.instance.task, self.instance.starts
        if step.t != self.certifier.t + 1:
            return f"step {step.t} follows step {self.certifier.t}"
        may_start = self.state == task.goal_state and 0 <= step.state < len(starts) and starts[step.state] > 0
        if not (may_start or step.state == self.state != task.goal_state):
            return f"the run cannot be in state {step.state} here"
        if not (0 <= step.action < task.costs.shape[1] and task.available[step.state, step.action]):
            return f"state {step.state} has no action {step.action}"
        if step.next_state not in task.support.successors[task.support.entries(step.state, step.action)]:
            return f"the features rule out state {step.next_state} as the successor"
        return None

    def _plan(self, record: PlanRecord) -> None:
        if replace(self.given, **record.own_parameters()) != self.given:
            raise _NoVerdictError("a plan changes B, L or ρ, and this check reads them from the header alone")
        given = as_shaped("q", record.q, self.instance.costs.shape)
        q_values = np.take_along_axis(given, self.instance.action_aliases, axis=1)
        self.certifier.plan(np.nan_to_num(q_values, nan=math.inf))

    def _judge(self, step: Readings) -> None:
        certifier, t = self.certifier, self.certifier.t
        time, volumes = self._exact_plan  # when LEVIS++ would have planned, on this path and these weights
        if t >= 2 * time or (certifier.current.log_determinants - volumes).max() >= math.log(2):
            self.exact_plans, self._exact_plan = self.exact_plans + 1, (t, certifier.current.log_determinants)
        if t == 1:
            return
        self.overshoot += step.overshoot
        per_step = t / self.given.value_bound
        readings: dict[str, Floats | float] = {
            "weight-deficit": step.weight_deficit,
            "weight-excess": step.weight_excess,
            "staleness": step.staleness,
            "greedy-gap": per_step * step.greedy_gap,
            "optimism-gap": per_step * step.optimism_gap,
            "plan-slack": per_step * step.plan_slack,
            "overshoot": self.overshoot / (self.given.value_bound * math.sqrt(self.episodes_begun)),
            "plans": certifier.plans
            / (1 + (math.log(t) + self.given.levels * certifier.volume()) / math.log(2)),
        }
        for row, (name, ceiling) in zip(self.largest, CEILINGS.items(), strict=True):
            np.maximum(row, readings[name], out=row)
            if name == "weight-deficit" and step.weight_deficit > ceiling:  # a weight has the roundoff of Σ⁻¹
                ceiling += self.tolerances.widening(certifier.current.grams, t)
            if row.max() > ceiling and not all(self.failures):
                for index, value in enumerate(np.broadcast_to(readings[name], len(row))):
                    if value > ceiling and not self.failures[index]:
                        detail = f"{MEANINGS[name]}: {value:.3g}, where the ceiling is {ceiling:.3g}"
                        self.failures[index] = UnmetCondition(name, t, detail)

    def _fail(self, condition: str, detail: str, t: int = 0) -> None:
        self.failures = [each or UnmetCondition(condition, t, detail) for each in self.failures]
