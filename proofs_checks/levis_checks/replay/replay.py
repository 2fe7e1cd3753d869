"""Follows the states and actions of a trace, and compares everything else with the reference.

The replay adopts the trace's Q once that is accepted, and the trace's side of any decision that rounding
could tip, so small differences do not grow into large ones. Of a learner that it cannot replay, it checks
the path against the model, and hands the trace's own steps and plans to the claims.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from levis.algorithm.agent import LevisPlusPlus
from levis.algorithm.episodes import tie_width
from levis.algorithm.events import Event, Plan
from levis.arrays import Floats, read_only
from levis.errors import InputError
from levis.learners.catalogue import is_built_in
from levis.learners.hooks import checked_array, overrides
from levis.models.optimal import solve_normalized
from levis.runs.experiment import Experiment
from levis.runs.records import transitions_block
from levis.runs.trace import CheckpointRecord, Choices, EndRecord, PlanRecord
from levis_checks.monitor.monitor import Monitor
from levis_checks.replay.branches import Branches, keeps
from levis_checks.replay.checkpoints import require_reachable, require_same, snapshot_in, snapshot_of
from levis_checks.replay.divergence import DivergenceError, as_shaped, require_close
from levis_checks.replay.learning import UpdateCheck
from levis_checks.replay.lines import StepLines
from levis_checks.replay.path import AllowedActions, PathCheck, allowed_actions
from levis_checks.replay.plans import (
    Backup,
    Planning,
    covered_branches,
    require_devi,
)
from levis_checks.tolerances import TIE_NOISE, Tolerances

FIXED_POLICIES = "random", "optimal"


class Replay:
    """Give it the lines of a trace in order. It raises `DivergenceError` at the first wrong one."""

    def __init__(
        self,
        experiment: Experiment,
        choices: Choices,
        tolerances: Tolerances,
        auditor: Monitor | None,
        *,
        tie_tolerance: float,
    ) -> None:
        self.experiment, self.choices, self.tolerances = experiment, choices, tolerances
        self._auditor, self._tie_tolerance = auditor, tie_tolerance
        self.steps, self.plans, self.skipped_steps, self.gaps = 0, 0, 0, 0
        self.unchecked: Counter[str] = Counter()
        self.learning: UpdateCheck | None = None
        self.is_replayed = is_replayable(experiment)
        self.branches, instance, given = (
            Branches(experiment, self.is_replayed),
            experiment.instance,
            experiment.parameters,
        )
        if not self.is_replayed:
            available = instance.task.available
            policy = AllowedActions(available, available, *[np.zeros_like(available)] * 2)
        elif experiment.algorithm in FIXED_POLICIES:
            policy = self._fixed_policy()
        else:
            # The seed does not matter, since the trace has the actions.
            agent = experiment.make_learner(np.random.default_rng(0), self._report)
            self.learning = UpdateCheck(experiment, agent, tolerances, self.branches, self._loosen)
            policy, given = (
                allowed_actions(instance, agent.q_values, agent.q_values, agent.tie),
                agent.parameters,
            )
        optimal = solve_normalized(instance, given.perturbation).q_values
        self.path = PathCheck(instance, choices, policy, optimal, max(tolerances.numbers, instance.rounding))

    def follow(self, steps: StepLines) -> None:
        while len(steps):
            count = 1
            try:
                count, error = self._follow_some(steps)
            except DivergenceError as raised:
                error = raised
            if error:
                error.divergence = replace(error.divergence, line=int(steps.numbers[count - 1]))
                raise error
            steps = steps[count:]

    def plan(self, record: PlanRecord) -> None:
        t, learning = self.path.t, self.learning
        if record.t != t:
            raise DivergenceError(t, "t", t, record.t)
        q_values = self._q_values(record.q)
        if not self.is_replayed:
            own = replace(self.experiment.parameters, **record.own_parameters())
            q_values = checked_array("q", q_values, q_values.shape)
            self._report(Plan(t=t, radius=record.radius, q_values=q_values, parameters=own))
        elif learning is None or not learning.may_plan():
            raise DivergenceError(t, "plan", "no plan, since nothing has doubled", "a plan")
        else:
            self._check_radius(learning, record.radius)
            self._check_q(learning.agent, q_values)
            self.branches.add_plan(learning.agent, q_values)
            learning.adopt(q_values)
            for name, found in record.own_parameters().items():
                expected = np.array(getattr(learning.agent.parameters, name))
                require_close(t, name, expected, np.array(found), self.tolerances.numbers * expected)
        self.plans += 1

    def checkpoint(self, record: CheckpointRecord) -> None:
        if (learning := self.learning) is None:
            raise InputError("only LEVIS++ and its variants have checkpoints")
        learning.require_no_plan_is_owed()
        agent, reached = learning.agent, snapshot_of(learning.agent)
        has_gap = record.t > self.path.t
        if has_gap and not (
            is_built_in(self.experiment.algorithm)
            and keeps(self.experiment, "begin_interval")
            and self.experiment.radius in (None, "proved")
        ):
            raise InputError(
                "steps cannot be left out: a checkpoint lacks what this radius or learner remembers"
            )
        found = snapshot_in(record, self._q_values(record.q), reached)
        if found.t < self.path.t:
            raise DivergenceError(self.path.t, "t", self.path.t, found.t)
        if not has_gap:
            if found.t and record.next_state != self.path.state:
                raise DivergenceError(found.t, "next_state", self.path.state, record.next_state)
            require_same(reached, found, learning.roundoff_bound(), self._allowed_q(agent))
            return
        widening = self.tolerances.widening(found.current.grams, found.t)
        require_reachable(reached, found, self.tolerances.numbers + widening)
        self._auditor = None  # the claims are about a run from its start
        self.skipped_steps, self.gaps = self.skipped_steps + found.t - self.path.t, self.gaps + 1
        learning.jump(found._replace(t=found.plan_time, current=found.planned))
        self._check_q(agent, found.q_values)
        learning.jump(found)
        self.path.t, self.path.state = found.t, record.next_state

    def end(self, record: EndRecord) -> None:
        if self.learning:
            self.learning.require_no_plan_is_owed()
        if record.steps != self.path.t:
            raise DivergenceError(self.path.t, "steps", self.path.t, record.steps)

    def _follow_some(self, steps: StepLines) -> tuple[int, DivergenceError | None]:
        """How many of `steps` were read, and what is wrong with the last of those."""
        learning = self.learning
        if learning:
            learning.require_no_plan_is_owed()
        count, error = self.path.first_wrong(steps)
        if not count:
            return 1, error
        steps = steps[:count]
        block, error = learning.learn(steps) if learning else (transitions_block(steps.t, *steps.path), None)
        steps = steps[: len(block.t)]
        if self._auditor:
            self._auditor.take_steps(block)
        self.steps += len(steps)
        if error is None:
            self.path.take(steps, self.branches)
            error = self.path.rejection()
        return len(steps), error

    def _fixed_policy(self) -> AllowedActions:
        instance = self.experiment.instance
        q_values, tie = (
            self.experiment.make_learner(np.random.default_rng(0)).q_values,
            tie_width(instance.costs),
        )
        policy, optimal = (
            allowed_actions(instance, q_values, q_values, tie),
            solve_normalized(instance).q_values,
        )
        if self.experiment.algorithm == "random":
            return policy
        greedy = policy.greedy | allowed_actions(instance, optimal, optimal, tie).greedy
        # A program may choose other optimal actions.
        return policy._replace(greedy=greedy, also_greedy=greedy)

    def _q_values(self, rows: list[list[float | None]]) -> Floats:
        """An action that is not available may have any Q. It gets that of the action which it stands for."""
        aliases = self.experiment.instance.action_aliases
        return read_only(np.take_along_axis(as_shaped("q", rows, aliases.shape), aliases, axis=1))

    def _check_radius(self, learning: UpdateCheck, found: float | None) -> None:
        experiment, expected = self.experiment, np.array(learning.agent.radius)
        if found is None:
            self.unchecked["the radius of {} plans, which the trace leaves out"] += 1
            return
        allowed, source = self.tolerances.numbers, "the learner's own radius"
        if experiment.radius is not None:  # a schedule may read the regression, and its roundoff with it
            allowed, source = learning.roundoff_bound(), f"the {experiment.radius_label} radius"
        elif keeps(experiment, "default_radius"):
            source = "equation (5.1)"
        require_close(self.path.t, "radius", expected, np.array(found), allowed * expected, paper=source)

    def _allowed_q(self, agent: LevisPlusPlus) -> float:
        widening = self.tolerances.widening(agent.current.grams[:1], agent.t)
        return (self.tolerances.q + widening) * agent.parameters.value_bound

    def _check_q(self, agent: LevisPlusPlus, q_values: Floats) -> None:
        """Diverge unless `agent` may plan this Q now, and then hold the actions to it."""
        instance, allowed = self.experiment.instance, self._allowed_q(agent)
        planning = Planning(
            agent.t, agent.task, agent.polytope, agent.ellipsoid(), agent.minimizer, agent.accuracy()
        )
        radius_tolerance = self.tolerances.numbers + self.tolerances.widening(
            agent.current.grams[:1], agent.t
        )
        if overrides(agent, "plan"):
            random_state, expected = agent.generator.bit_generator.state, agent.plan()
            if agent.generator.bit_generator.state != random_state:
                self.unchecked["the Q of {} plans, for which the variant draws random numbers"] += 1
                expected = checked_array("q", q_values, q_values.shape)
            require_close(agent.t, "q", expected, q_values, allowed)
            backup = Backup(expected, expected.min(axis=1), None)
        else:
            backup = require_devi(planning, q_values, allowed, radius_tolerance)
        if not overrides(agent, "plan"):
            for id, covered in covered_branches(planning, backup, allowed).items():
                self.branches.add(id, covered)
        size = max(1.0, float(backup.values.max())) if backup.values.any() else 0.0  # 0 is backed up exactly
        noise, width = (
            TIE_NOISE * self.tolerances.q * size,
            self._tie_tolerance * agent.parameters.value_bound,
        )
        self.path.policy = allowed_actions(instance, q_values, backup.q_values, agent.tie, width, noise)

    def _report(self, event: Event) -> None:
        """Steps are reported by the block, and the sweeps would be the reference's own."""
        if self._auditor and isinstance(event, Plan):
            self._auditor(event)

    def _loosen(self, slack: float) -> None:
        if self._auditor:
            self._auditor.judge.slack = max(self._auditor.judge.slack, slack)


def is_replayable(experiment: Experiment) -> bool:
    """Whether it is a fixed policy, or acts and observes as LEVIS++ does."""
    return experiment.algorithm in FIXED_POLICIES or (
        keeps(experiment, "act") and keeps(experiment, "observe")
    )
