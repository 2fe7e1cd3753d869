"""Takes the reference through the states and actions of a trace, and compares everything else.

The reference keeps its own weights and estimates. It adopts the trace's Q once that is accepted, and the
trace's side of any decision that rounding could tip, so small differences do not grow into large ones.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from levis.agent import LevisPlusPlus
from levis.arrays import frozen
from levis.events import Event, Step, Sweep
from levis.experiment import Experiment
from levis.formats.trace import EndRecord, PlanRecord, StepRecord
from levis.hooks import overrides
from levis.optimal import solve
from levis.tolerances import ACTION_TIE
from levis_checks.judging.checker import Checker
from levis_checks.oracle.comparing import are_close, as_shaped, require_close
from levis_checks.oracle.divergence import DivergenceError
from levis_checks.oracle.plans import Planning, require_devi, require_usable
from levis_checks.tolerances import Tolerances


class Replay:
    """Give it the records of a trace in order. It raises `DivergenceError` at the first wrong one."""

    def __init__(
        self,
        experiment: Experiment,
        tolerances: Tolerances,
        auditor: Checker,
        *,
        relaxed: bool,
        tie_tolerance: float,
    ) -> None:
        self.instance, self.tolerances, self.relaxed = experiment.instance, tolerances, relaxed
        self.value_bound, self.tie_tolerance = experiment.parameters.value_bound, tie_tolerance
        unused = np.random.default_rng(0)  # the trace chooses the actions
        self.agent, self._auditor = experiment.make_agent(unused, self._report), auditor
        self.state, self.plans = self.instance.goal_state, 0
        self.unchecked: Counter[str] = Counter()
        self.contained: set[str] = set()  # the optional fields that some step had
        self._starts = set(np.flatnonzero(self.instance.starts).tolist())
        self._plan_is_due = False
        self._optimal = solve(self.instance, experiment.parameters.perturbation).q_values
        self._theta_size = float(np.abs(self.instance.theta).max())

    def step(self, record: StepRecord) -> None:
        self._require_no_plan_is_owed()
        self._check_transition(record)
        self.state = record.next_state
        if isinstance(self.agent, LevisPlusPlus):
            step = self.agent.learn(record.state, record.action, record.next_state)
            self._check_learning(self.agent, step, record)
            self._plan_is_due = self.agent.should_plan()
        else:
            self.agent.observe(record.state, record.action, record.next_state)

    def plan(self, record: PlanRecord) -> None:
        agent, t = self.agent, self.agent.t
        if record.t != t:
            raise DivergenceError(t, "t", t, record.t)
        if not isinstance(agent, LevisPlusPlus) or not self._may_plan(agent):
            raise DivergenceError(t, "plan", "no plan, since nothing has doubled", "a plan")
        widening = self.tolerances.widening(agent.current.grams)
        numbers, allowed = (
            self.tolerances.numbers + widening,
            (self.tolerances.q + widening) * self.value_bound,
        )
        if record.radius is None:
            self.unchecked["the radius of {} plans, which the trace leaves out"] += 1
        else:
            require_close(
                t, "radius", np.array(agent.radius), np.array(record.radius), numbers * agent.radius
            )
        q_values = frozen(as_shaped("q", record.q, self.instance.costs.shape))
        planning = Planning(
            t, agent.task, agent.polytope, agent.ellipsoid(), agent.minimizer, agent.accuracy()
        )
        if not self.relaxed and overrides(agent, "plan"):
            require_close(t, "q", agent.plan(), q_values, allowed)
        elif not self.relaxed:
            require_devi(planning, q_values, allowed, numbers)
        elif require_usable(planning, self.instance.theta, self._optimal, q_values, allowed):
            self.unchecked[
                "that the Q of {} plans is DEVI's: relaxed mode asks for a small residual and optimism"
            ] += 1
        else:
            self.unchecked["the Q of {} plans on an empty set, of which relaxed mode asks only Q ≥ 0"] += 1
        agent.adopt(q_values)
        self.plans += 1

    def end(self, record: EndRecord) -> None:
        self._require_no_plan_is_owed()
        if record.steps != self.agent.t:
            raise DivergenceError(self.agent.t, "steps", self.agent.t, record.steps)

    def _check_transition(self, record: StepRecord) -> None:
        t, actions = self.agent.t + 1, self.instance.costs.shape[1]
        if record.t != t:
            raise DivergenceError(t, "t", t, record.t)
        allowed = self._starts if self.state == self.instance.goal_state else {self.state}
        if record.state not in allowed:
            raise DivergenceError(
                t, "state", sorted(allowed) if len(allowed) > 1 else min(allowed), record.state
            )
        self.state = record.state
        q_values = self.instance.task.offers(self.agent.q_values, self.state)
        tie = ACTION_TIE + self.tie_tolerance * (self.value_bound if self.plans else 0.0)
        greedy = q_values <= q_values.min() + tie
        if not (0 <= record.action < actions and greedy[record.action]):
            raise DivergenceError(t, "action", np.flatnonzero(greedy).tolist(), record.action)
        successors, chances = self.instance.outcomes(self.state, record.action)
        if record.next_state not in (possible := successors[chances > 0].tolist()):
            raise DivergenceError(t, "next_state", possible, record.next_state)

    def _check_learning(self, agent: LevisPlusPlus, step: Step, record: StepRecord) -> None:
        # Estimates at high levels are nearly 0, so they are compared at the size of θ*.
        estimate_sizes = np.maximum(np.abs(step.estimates), self._theta_size)
        for field, expected, given, sizes in (
            ("weights", step.weights, record.weights, step.weights),
            ("estimates", step.estimates, record.estimates, estimate_sizes),
        ):
            if given is None:
                self.unchecked[f"the {field} of {{}} steps, which the trace leaves out"] += 1
                continue
            self.contained.add(field)
            found, allowed = as_shaped(field, given, expected.shape), self.tolerances.numbers * sizes
            if not are_close(expected, found, allowed):  # condition numbers are costly, so they come second
                widening = self.tolerances.widening(agent.current.grams)
                require_close(step.t, field, expected, found, allowed + widening * np.maximum(sizes, 1.0))

    def _report(self, event: Event) -> None:
        if not isinstance(event, Sweep):  # a trace has no sweeps, so these would be the reference's own
            self._auditor(event)

    def _rounding_could_tip(self, agent: LevisPlusPlus) -> bool:
        """Whether the decision to plan changes when the determinants move within the tolerance."""
        exact, doubt = agent.current, self.tolerances.numbers + self.tolerances.widening(agent.current.grams)
        for shift in (doubt, -doubt):
            agent.current = replace(exact, log_determinants=exact.log_determinants + shift)
            tipped, agent.current = agent.should_plan() != self._plan_is_due, exact
            if tipped:  # the claims about the triggers must then allow the trace's side, in bits
                self._auditor.judge.slack = max(self._auditor.judge.slack, doubt / np.log(2))
                return True
        return False

    def _may_plan(self, agent: LevisPlusPlus) -> bool:
        return agent.t > agent.plan_time and (self._plan_is_due or self._rounding_could_tip(agent))

    def _require_no_plan_is_owed(self) -> None:
        agent = self.agent
        if not isinstance(agent, LevisPlusPlus) or agent.t == agent.plan_time:
            return
        if self._plan_is_due and not self._rounding_could_tip(agent):
            cause = "the time has doubled" if agent.time_has_doubled() else "a determinant has doubled"
            cause = "the variant says so" if overrides(agent, "should_plan") else cause
            raise DivergenceError(agent.t, "plan", f"a plan, since {cause}", "no plan")
