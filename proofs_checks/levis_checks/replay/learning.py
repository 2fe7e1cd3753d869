"""Takes LEVIS++ or a variant along a trace's path, and checks the weights, the estimates and the triggers.

The reference replays step by step. On a long trace of a built-in learner the fast engine takes over, and the
reference repeats each step that it finds suspect. Only the reference reports a divergence.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from levis.algorithm.agent import LevisPlusPlus
from levis.algorithm.events import Step
from levis.algorithm.regression import uncertainties
from levis.arrays import Floats, Integers
from levis.files import located
from levis.learners.hooks import overrides
from levis.runs.experiment import Experiment
from levis.runs.records import StepBlock, block_of
from levis.runs.trace import StepRecord
from levis_checks.replay.branches import Branches, WeightTerms, keeps
from levis_checks.replay.checkpoints import Snapshot, restore, snapshot_of
from levis_checks.replay.divergence import (
    DisagreementError,
    DivergenceError,
    are_apart,
    are_close,
    as_shaped,
    require_close,
)
from levis_checks.replay.lines import StepLines
from levis_checks.tolerances import COMPARABLE_CONDITION, Tolerances

if TYPE_CHECKING:
    from levis_checks.replay.compiled import CompiledUpdates, Input

# The reference replays so many steps in about the time that it takes to load the kernel, and to compile it.
STEPS_BEFORE_LOADING, STEPS_BEFORE_COMPILING = 2048, 100_000
OPTIONAL_FIELDS = "weights", "estimates"


class UpdateCheck:
    """`learn` steps for as long as there are any, and `adopt` each plan that is accepted."""

    def __init__(
        self,
        experiment: Experiment,
        agent: LevisPlusPlus,
        tolerances: Tolerances,
        branches: Branches,
        loosen: Callable[[float], None],
    ) -> None:
        self.experiment, self.agent, self.tolerances = experiment, agent, tolerances
        self._branches, self._loosen = branches, loosen
        self.given = Counter[str]()  # the steps that had each optional field
        self.compiled: CompiledUpdates | None = None
        self._inputs: list[Input] | None = []  # so far, while the fast engine may still take over
        self._reference_steps, self.compiled_steps = 0, 0
        self._plan_is_due, self._theta_size = False, float(np.abs(experiment.instance.theta).max())

    def learn(self, steps: StepLines) -> tuple[StepBlock, DivergenceError | None]:
        """Learn from one or more of `steps`. The last of those may be wrong, and then the error says how."""
        self._consider_compiling()
        block, error = self._by_block(self.compiled, steps) if self.compiled else self._by_step(steps)
        for field in OPTIONAL_FIELDS:
            self.given[field] += int(getattr(steps, f"has_{field}")[: len(block.t)].sum())
        return block, error

    def adopt(self, q_values: Floats) -> None:
        self.agent.adopt(q_values)
        self._pass_on(q_values)

    def jump(self, snapshot: Snapshot) -> None:
        self._plan_is_due = False
        restore(self.agent, snapshot)
        self._pass_on(snapshot)

    def roundoff_bound(self) -> float:
        """How far a right program's log-determinant may be off."""
        return self.tolerances.numbers + self.tolerances.widening(self.agent.current.grams, self.agent.t)

    def may_plan(self) -> bool:
        return self.agent.t > self.agent.plan_time and (self._plan_is_due or self._rounding_could_tip())

    def require_no_plan_is_owed(self) -> None:
        agent = self.agent
        if agent.t > agent.plan_time and self._plan_is_due and not self._rounding_could_tip():
            cause = "the time has doubled" if agent.time_has_doubled() else "a determinant has doubled"
            cause = "the variant says so" if overrides(agent, "should_plan") else cause
            raise DivergenceError(agent.t, "plan", f"a plan, since {cause}", "no plan")

    def _pass_on(self, given: "Input") -> None:
        if self.compiled:
            self.compiled.take(given)
        elif self._inputs is not None:
            self._inputs.append(given)

    def _consider_compiling(self) -> None:
        """Under a very weak prior, Σ starts so ill-conditioned that only the same arithmetic agrees."""
        if self._inputs is None or self._reference_steps < STEPS_BEFORE_LOADING:
            return
        task, regularization = self.agent.task, self.agent.parameters.regularization
        if find_spec("numba") and task.feature_bound() ** 2 < COMPARABLE_CONDITION * regularization:
            from levis.fast.learner import is_compiled
            from levis.fast.ports import is_ported
            from levis_checks.replay.compiled import CompiledUpdates

            if is_ported(self.experiment):
                if self._reference_steps < STEPS_BEFORE_COMPILING and not is_compiled():
                    return
                self.compiled = CompiledUpdates(self.experiment, self._inputs)
        self._inputs = None

    def _by_step(self, steps: StepLines) -> tuple[StepBlock, DivergenceError | None]:
        agent, learned, parts, error = self.agent, [], [], None
        for number, record in map(steps.line, range(len(steps))):
            regressions = agent.current, agent.planned
            learned.append(agent.learn(record.state, record.action, record.next_state))
            features = agent.task.pair_features(record.state, record.action, agent.powers)
            norms = (uncertainties(each, features) for each in regressions)
            parts.append((np.vecdot(features, regressions[0].estimates), *norms))
            self._plan_is_due, error = agent.should_plan(), self._wrong_in(learned[-1], number, record)
            if error or self._plan_is_due:
                break
        block = block_of(learned)
        self._reference_steps += len(learned)
        self._pass_on(steps[: len(learned)].path)
        if keeps(self.experiment, "weigh"):
            means, norms_now, norms_then = np.transpose(parts, (1, 2, 0))
            floors = norms_now / agent.task.dimension**0.5
            self._branches.add_weights(WeightTerms(block.t, means, block.home_radius * norms_then, floors))
        return block, error

    def _by_block(
        self, compiled: "CompiledUpdates", steps: StepLines
    ) -> tuple[StepBlock, DivergenceError | None]:
        """The reference also repeats the last step, which leaves it ready to check a plan."""
        block, terms, plan_is_due = compiled.follow(steps.path)
        last = len(block.t) - 1
        for row in np.append(self._suspects(block, steps[:last]), last).tolist():
            if error := self._wrong_in(self._repeat(compiled, block, row), *steps.line(row)):
                return block[: row + 1], error
        self._plan_is_due = self.agent.should_plan()
        if plan_is_due != self._plan_is_due and not self._rounding_could_tip():
            raise DisagreementError(f"on whether to plan after step {self.agent.t}")
        if keeps(self.experiment, "weigh"):
            self._branches.add_weights(terms)
        self.compiled_steps += len(block.t)
        return block, None

    def _suspects(self, block: StepBlock, steps: StepLines) -> Integers:
        """The rows at which the trace is not close to `block`."""
        suspect, widening = np.zeros(len(steps), bool), self.roundoff_bound() - self.tolerances.numbers
        for field in OPTIONAL_FIELDS:
            found, expected = getattr(steps, field), getattr(block, field)[: len(steps)]
            is_given = getattr(steps, f"has_{field}")
            if found.shape != expected.shape:
                suspect |= is_given
            elif is_given.any():
                # The smallest entry has the least tolerance, which settles most blocks at once.
                smallest = np.array(expected.min() if field == "weights" else 0.0)
                if not np.abs(found - expected).max() <= self._allowed(field, smallest, widening):
                    apart = are_apart(expected, found, self._allowed(field, expected, widening))
                    suspect |= apart.reshape(len(found), -1).any(axis=1) & is_given
        return np.flatnonzero(suspect)

    def _repeat(self, compiled: "CompiledUpdates", block: StepBlock, row: int) -> Step:
        """One step by the reference, from the fast engine's sums, and its radius if that has a memory."""
        agent, t = self.agent, int(block.t[row])
        before = snapshot_of(agent)._replace(t=t - 1, current=compiled.sums_after(t - 1))
        if self.experiment.radius not in (None, "proved"):
            agent.schedule = lambda _, regression: float(block.home_radius[row])
        restore(agent, before)
        step = agent.learn(int(block.states[row]), int(block.actions[row]), int(block.next_states[row]))
        for field, ours in (
            ("home_radius", step.home_radius),
            *((f, getattr(step, f)) for f in OPTIONAL_FIELDS),
        ):
            allowed = Tolerances().numbers * np.maximum(np.abs(ours), self._theta_size)
            agrees = are_close(np.asarray(ours), getattr(block, field)[row], allowed)
            if not agrees and np.linalg.cond(agent.current.grams).max() < COMPARABLE_CONDITION:
                raise DisagreementError(f"on the {field} of step {t}")
        agent.radius = float(block.radius[row])
        return step

    def _wrong_in(self, step: Step, line: int, record: StepRecord) -> DivergenceError | None:
        for field in OPTIONAL_FIELDS:
            if (given := getattr(record, field)) is None:
                continue
            expected = getattr(step, field)
            with located(f"line {line}"):
                found = as_shaped(field, given, expected.shape)
            if not are_close(expected, found, self._allowed(field, expected, 0.0)):
                widening = self.tolerances.widening(self.agent.current.grams, step.t)  # costly, so second
                try:
                    require_close(step.t, field, expected, found, self._allowed(field, expected, widening))
                except DivergenceError as error:
                    return error
        return None

    def _allowed(self, field: str, expected: Floats, widening: float) -> Floats:
        # Estimates at high levels are nearly 0, so they are compared at the size of θ*.
        sizes = expected if field == "weights" else np.maximum(np.abs(expected), self._theta_size)
        return np.asarray(self.tolerances.numbers * sizes + widening * np.maximum(sizes, 1.0))

    def _rounding_could_tip(self) -> bool:
        """Whether the decision to plan changes when the determinants move within the tolerance."""
        agent, exact, bound = self.agent, self.agent.current, self.roundoff_bound()
        for shift in (bound, -bound):
            agent.current = replace(exact, log_determinants=exact.log_determinants + shift)
            tipped, agent.current = agent.should_plan() != self._plan_is_due, exact
            if tipped:  # the claims about the triggers must then allow the trace's side, in bits
                self._loosen(bound / math.log(2))
                return True
        return False
