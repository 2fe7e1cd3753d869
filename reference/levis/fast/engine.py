"""A run on the fast engine. The kernel plays from plan to plan, and this module draws its numbers."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from levis import limits
from levis.algorithm.events import Listener, Plan, both, ignore
from levis.algorithm.inner_minimum.polytope import polytope_of
from levis.algorithm.parameters import require_value_bound
from levis.arrays import Floats, read_only
from levis.fast.kernel.events import F, G
from levis.fast.kernel.loop import Sampler
from levis.fast.learner import CompiledLearner
from levis.fast.planner import CompiledPlanner
from levis.models.instance import Instance
from levis.models.optimal import solve_normalized
from levis.runs.environment import generators
from levis.runs.experiment import Experiment
from levis.runs.loop import Outcome, PlanAbandonedError, PlanBudget, Proceed
from levis.runs.records import StepBlock, steps_of
from levis.runs.regret import RegretAccount
from levis.validation import require_integer

LONGEST_BLOCK = 8192  # steps
BLOCK_WORK = 2**22  # a block's steps times L·d², which bounds its time and its log


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a run of the fast engine found. The figures of G and F are None if they were not measured."""

    outcome: Outcome
    regrets: dict[int, float]  # at the end of each checkpoint's episode, for those that were reached
    containment_failed_at: int | None  # the first step at which G failed: θ* was outside an ellipsoid
    containment_tightness: float | None  # the largest ‖θ_l − θ*‖ in Σ_l over β_t
    martingale_failed_at: int | None  # the first step at which F failed: some |A_l| was over its bound
    martingale_tightness: float | None  # the largest |A_l| over that bound
    separated_at: int | None  # the first plan under which the initial state's actions do not all tie
    sweeps: int
    fallbacks: int  # the sweeps, and the questions of emptiness, that the reference answered
    worst_gap: float | None  # the largest duality gap of an inner minimum, per unit of objective
    inverse_error: float  # of the maintained Σ_l⁻¹ against a fresh one, relatively, at the worst level


def run(
    experiment: Experiment,
    episodes: int | None = None,
    *,
    seed: int | None = None,
    max_steps: int | None = None,
    checkpoints: Iterable[int] = (),
    stop_at_separation: bool = False,
    monitored: bool = True,
    listener: Listener = ignore,
    proceed: Proceed | None = None,
) -> Result:
    """Make a run on the compiled engine, on the path that `levis.run` takes from the same seed.

    Args:
        experiment: the instance, and a built-in learner with its parameters and radius.
        episodes, seed, max_steps: as for `levis.run`; by default those of `experiment`.
        checkpoints: the numbers of episodes after which to keep the regret.
        stop_at_separation: whether to end at the first plan that tells the initial state's actions apart.
        monitored: whether to measure the events G and F at every step.
        listener: is called with each `Step`, `Sweep` and `Plan`, which costs far more than the step.
        proceed: as for `levis.run`, but asked only between blocks of steps and during a long plan.

    >>> import levis.fast
    >>> experiment = levis.Experiment.of("two-state:d=2", 100, radius="empirical")
    >>> result = levis.fast.run(experiment, checkpoints=[10])
    >>> result.outcome.episodes, list(result.regrets), result.containment_failed_at
    (100, [10], None)
    """
    counts = list(checkpoints)
    for count in counts:
        require_integer("checkpoints", count, 1, limits.STEPS)
    experiment = replace(
        experiment,
        episodes=experiment.episodes if episodes is None else episodes,
        seed=experiment.seed if seed is None else seed,
        max_steps=experiment.max_steps if max_steps is None else max_steps,
    )
    account = RegretAccount(experiment.instance, map(int, counts))
    return play(
        experiment, listener, proceed, account, monitored=monitored, stop_at_separation=stop_at_separation
    )


def play(
    experiment: Experiment,
    listener: Listener = ignore,
    proceed: Proceed | None = None,
    account: RegretAccount | None = None,
    *,
    monitored: bool = True,
    stop_at_separation: bool = False,
    on_steps: Callable[[StepBlock], None] | None = None,
    on_planning: Listener = ignore,
) -> Result:
    """`levis.runs.loop.play` on the fast engine. Pass an `account` to keep checkpoints, or to count by gaps.

    `on_steps` is given the steps in blocks and `on_planning` each `Sweep` and `Plan`. Together they say what
    `listener` hears, far more cheaply.
    """
    engine = Engine(
        experiment, account or RegretAccount(experiment.instance), listener, monitored, on_steps, on_planning
    )
    budget = PlanBudget(proceed, experiment.sweep_cap)
    with suppress(PlanAbandonedError):
        while (
            engine.episodes < experiment.episodes
            and engine.steps < experiment.step_cap
            and not (stop_at_separation and engine.separated_at)
            and budget.proceed(engine.episodes, engine.steps)
        ):
            engine.advance(budget.pause)
    return engine.result()


class Engine:
    """A run in progress. A step that triggers a plan counts only once that plan is made."""

    def __init__(
        self,
        experiment: Experiment,
        account: RegretAccount,
        listener: Listener,
        monitored: bool,
        on_steps: Callable[[StepBlock], None] | None,
        on_planning: Listener,
    ) -> None:
        instance, given = experiment.instance, experiment.parameters
        if "value_bound" in experiment.traits.reads:
            require_value_bound(given.value_bound, solve_normalized(instance, given.perturbation).max_value)
        self.experiment, self.account = experiment, account
        self.learner = CompiledLearner(experiment, monitored=monitored)
        self._listener, self._on_steps, self._on_planning = listener, on_steps, both(listener, on_planning)
        self.steps, self.episodes, self.plans, self.frozen = 0, 0, 0, False
        self.separated_at: int | None = None
        self.planner: CompiledPlanner | None = None
        if self.learner.state.rules.levels:
            polytope = polytope_of(instance.task)
            self.planner = CompiledPlanner(
                self.learner.model, polytope, self._on_planning, experiment.sweep_cap
            )
        self._generators = generators(experiment.seed)
        self._start_generator = self._generators[0].spawn(1)[0]  # as in `starts_by_step`
        self._position = np.array([instance.goal_state, experiment.episodes], np.int64)
        self._cumulative = cumulative_probabilities(instance)
        self._start_block()

    def advance(self, pause: Callable[[], None]) -> None:
        """Play to the end of the block, or through the next plan."""
        learner = self.learner
        if self.steps == learner.block.start + len(learner.block.radii):
            self._account_for_block()
            self._start_block()
        plan_is_due = learner.advance(self._sampler)
        if len(learner.log.radius):
            block = learner.steps_after(self.steps)
            for step in () if self._listener is ignore else steps_of(block):
                self._listener(step)
            if self._on_steps:
                self._on_steps(block)
        episodes = self.experiment.episodes - int(self._position[1])
        if plan_is_due and self.planner:
            at_goal = bool(self._position[0] == learner.model.goal_state)
            self.steps, self.episodes = learner.t - 1, episodes - at_goal
            self._plan(self.planner, pause)
        self.steps, self.episodes = learner.t, episodes

    def result(self) -> Result:
        """Ends the run."""
        self._account_for_block()
        account, planner, figures = self.account, self.planner, self.learner.events.figures
        measured = self.learner.events.martingales.size and self.learner.t
        return Result(
            outcome=Outcome(
                episodes=self.episodes,
                steps=self.steps,
                plans=self.plans,
                cost=account.cost,
                regret=account.regret,
                finished=self.episodes == self.experiment.episodes,
                frozen=self.frozen,
                told=self.experiment.told(),
            ),
            regrets=dict(account.regrets),
            containment_failed_at=int(figures[G]["failed_at"]) or None,
            containment_tightness=float(figures[G]["tightness"]) if measured else None,
            martingale_failed_at=int(figures[F]["failed_at"]) or None,
            martingale_tightness=float(figures[F]["tightness"]) if measured else None,
            separated_at=self.separated_at,
            sweeps=planner.sweeps if planner else 0,
            fallbacks=planner.fallbacks if planner else 0,
            worst_gap=planner.worst_gap if planner else None,
            inverse_error=self.learner.inverse_error(),
        )

    def _start_block(self) -> None:
        longest = max(1, BLOCK_WORK // max(1, self.learner.state.regression.grams.size))
        length = min(LONGEST_BLOCK, longest, self.experiment.step_cap - self.steps)
        environment, agent = (generator.random(length) for generator in self._generators)
        starts = self.experiment.instance.draw_starts(self._start_generator, length)
        self._sampler = Sampler(self._position, self._cumulative, environment, agent, starts)
        logged = bool(self._on_steps) or self._listener is not ignore
        self.learner.start_block(np.empty((3, length), np.int64), logged=logged)

    def _account_for_block(self) -> None:
        if played := self.steps - self.learner.block.start:
            self.account.add(*self.learner.block.path[:, :played])

    def _plan(self, planner: CompiledPlanner, pause: Callable[[], None]) -> None:
        learner, ellipsoid, start = (
            self.learner,
            self.learner.ellipsoid(),
            self.experiment.instance.initial_state,
        )
        q_values = read_only(planner.plan(learner.t, ellipsoid, pause))
        learner.adopt(q_values)
        self.plans, self.frozen = self.plans + 1, bool(learner.model.costs.any() and not q_values.any())
        if learner.state.policy.tie_counts[start] < learner.model.available[start].sum():
            self.separated_at = self.separated_at or learner.t
        self._on_planning(
            Plan(t=learner.t, radius=ellipsoid.radius, q_values=q_values, parameters=learner.parameters)
        )


def cumulative_probabilities(instance: Instance) -> Floats:
    """The running sum of P within each pair. Each pair's ends at exactly 1."""
    support, sums = instance.task.support, np.array(instance.probabilities)
    firsts, lengths = support.starts[:-1], np.diff(support.starts)
    for place in range(1, lengths.max()):
        entries = firsts[lengths > place] + place
        sums[entries] += sums[entries - 1]
    return np.asarray(sums / support.spread(sums[support.starts[1:] - 1].reshape(instance.costs.shape)))
