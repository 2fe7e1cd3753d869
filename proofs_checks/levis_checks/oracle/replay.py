"""Takes the reference through the states and actions of a trace, and compares everything else.

The reference keeps its own weights and estimates. It adopts the trace's Q once that is accepted, and the
trace's side of any decision that rounding could tip, so small differences do not grow into large ones.
"""

import math
from collections import Counter

import numpy as np

from levis.agent import LevisPlusPlus
from levis.algorithms import make_agent
from levis.arrays import frozen
from levis.events import Listener, Step
from levis.experiment import Experiment
from levis.formats.trace import EndRecord, PlanRecord, StepRecord
from levis.optimal import solve
from levis.tolerances import ACTION_TIE
from levis_checks.oracle.comparing import are_close, as_shaped, require_close
from levis_checks.oracle.divergence import DivergenceError
from levis_checks.oracle.plans import Planning, require_devi, require_usable
from levis_checks.tight import schedule_for
from levis_checks.tolerances import Tolerances


class Replay:
    """Give it the records of a trace in order. It raises `DivergenceError` at the first wrong one."""

    def __init__(
        self,
        experiment: Experiment,
        tolerances: Tolerances,
        listener: Listener,
        *,
        relaxed: bool,
        tie_tolerance: float,
    ) -> None:
        self.instance, self.tolerances, self.relaxed = experiment.instance, tolerances, relaxed
        self.value_bound, self.tie_tolerance = experiment.parameters.value_bound, tie_tolerance
        unused = np.random.default_rng(0)  # the trace chooses the actions
        self.agent = make_agent(
            experiment.algorithm,
            self.instance,
            experiment.parameters,
            unused,
            schedule_for(experiment),
            listener,
        )
        self.state, self.plans = self.instance.initial_state, 0
        self.unchecked: Counter[str] = Counter()
        self._optimal = solve(self.instance, experiment.parameters.perturbation).q_values
        self._theta_size = float(np.abs(self.instance.theta).max())

    def step(self, record: StepRecord) -> None:
        self._require_no_plan_is_owed()
        self._check_transition(record)
        ended = record.next_state == self.instance.goal_state
        self.state = self.instance.initial_state if ended else record.next_state
        if isinstance(self.agent, LevisPlusPlus):
            step = self.agent.learn(record.state, record.action, record.next_state)
            self._check_learning(self.agent, step, record)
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
        planning = Planning(t, agent.task, agent.polytope, agent.ellipsoid(), agent.minimizer, agent.listener)
        if not self.relaxed:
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
        t, (states, actions) = self.agent.t + 1, self.instance.costs.shape
        if record.t != t:
            raise DivergenceError(t, "t", t, record.t)
        if record.state != self.state:
            raise DivergenceError(t, "state", self.state, record.state)
        q_values = self.agent.q_values[self.state]
        tie = ACTION_TIE + self.tie_tolerance * (self.value_bound if self.plans else 0.0)
        greedy = q_values <= q_values.min() + tie
        if not (0 <= record.action < actions and greedy[record.action]):
            raise DivergenceError(t, "action", np.flatnonzero(greedy).tolist(), record.action)
        chances = self.instance.transitions[self.state, record.action]
        if not (0 <= record.next_state < states and chances[record.next_state] > 0):
            raise DivergenceError(t, "next_state", np.flatnonzero(chances).tolist(), record.next_state)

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
            found, allowed = as_shaped(field, given, expected.shape), self.tolerances.numbers * sizes
            if not are_close(expected, found, allowed):  # condition numbers are costly, so they come second
                widening = self.tolerances.widening(agent.current.grams)
                require_close(step.t, field, expected, found, allowed + widening * np.maximum(sizes, 1.0))

    def _doubt(self, agent: LevisPlusPlus) -> float:
        return self.tolerances.numbers + self.tolerances.widening(agent.current.grams)

    def _may_plan(self, agent: LevisPlusPlus) -> bool:
        due = agent.time_has_doubled() or agent.determinant_growth() >= math.log(2) - self._doubt(agent)
        return due and agent.t > agent.plan_time

    def _require_no_plan_is_owed(self) -> None:
        agent = self.agent
        if not isinstance(agent, LevisPlusPlus) or agent.t == agent.plan_time:
            return
        if agent.time_has_doubled():
            raise DivergenceError(agent.t, "plan", "a plan, since the time has doubled", "no plan")
        excess = agent.determinant_growth() - math.log(2)
        if excess > 0 and excess > self._doubt(agent):
            raise DivergenceError(agent.t, "plan", "a plan, since a determinant has doubled", "no plan")
