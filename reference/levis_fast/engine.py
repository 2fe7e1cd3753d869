"""A run: the kernel plays from one plan to the next, and this module draws its numbers and plans."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from levis.algorithms import is_variant, name_of
from levis.arrays import Floats, frozen
from levis.confidence.polytope import polytope_of
from levis.confidence.region import Ellipsoid
from levis.errors import InputError, UncertifiedError
from levis.events import Listener, Plan, ignore
from levis.experiment import Experiment
from levis.optimal import solve
from levis.parameters import require_value_bound
from levis.simulation import Outcome, Proceed, generators, is_empty_plan, step_cap
from levis.tolerances import ROUNDOFF
from levis_fast.journal import start_journal, steps_in
from levis_fast.kernel.gauges import start_gauges
from levis_fast.kernel.learner import PLAN_DUE, SINGULAR, adopt, start_learner
from levis_fast.kernel.loop import Block, advance, take_stock
from levis_fast.kernel.model import make_model
from levis_fast.kernel.monitors import GAUGE_NAMES, start_monitors
from levis_fast.kernel.regression import whole_grams
from levis_fast.planner import Planner
from levis_fast.radius import radii
from levis_fast.readings import read
from levis_fast.result import Result
from levis_fast.world import start_world

LONGEST_BLOCK = 8192  # steps
BLOCK_WORK = 2**22  # a block's steps times L·d², which bounds its time and its journal


def run(
    experiment: Experiment,
    episodes: int,
    *,
    seed: int = 0,
    max_steps: int | None = None,
    checkpoints: Iterable[int] = (),
    stop_at_separation: bool = False,
    monitored: bool = True,
    listener: Listener = ignore,
    proceed: Proceed | None = None,
) -> Result:
    """Play `experiment`, on the path that `levis.run` takes from the same seed.

    `checkpoints` are the episode counts at which to keep the regret. `stop_at_separation` ends the run at
    the first plan that tells the initial state's actions apart. `proceed` is asked between blocks of steps.
    """
    engine = Engine(
        experiment,
        episodes,
        seed=seed,
        max_steps=max_steps,
        checkpoints=checkpoints,
        monitored=monitored,
        listener=listener,
    )
    for _ in engine.stretches(proceed):
        if stop_at_separation and engine.separated_at:
            break
    return engine.result()


class Engine:
    """A run that its caller steps through. `slack` and `floor` are those of the monitors' gauges."""

    def __init__(
        self,
        experiment: Experiment,
        episodes: int,
        *,
        seed: int = 0,
        max_steps: int | None = None,
        checkpoints: Iterable[int] = (),
        monitored: bool = True,
        listener: Listener = ignore,
        slack: float = ROUNDOFF,
        floor: float = 0.0,
    ) -> None:
        if is_variant(experiment.algorithm) or experiment.radius not in (None, "tight"):
            raise InputError("a variant, or a radius schedule of your own, needs the reference engine")
        instance, parameters, tight = experiment.instance, experiment.parameters, experiment.tight
        solution = solve(instance, parameters.perturbation)
        require_value_bound(parameters.value_bound, solution.max_value)
        self.experiment, self.listener = experiment, listener
        self.separated_at: int | None = None
        self._frozen = False
        self._cap, self._generators = step_cap(episodes, max_steps), generators(seed)
        self._start_generator = self._generators[0].spawn(1)[0]  # as in `starts_by_step`
        self.model = make_model(instance.task.perturbed(parameters.perturbation))
        self.world = start_world(instance, episodes, checkpoints)
        theta = instance.theta if tight or monitored else np.empty(0)
        self.learner = start_learner(
            self.model, parameters, name_of(experiment.algorithm), theta, tight=tight
        )
        self.monitors = start_monitors(
            self.model,
            self.learner,
            start_gauges(len(GAUGE_NAMES), slack, floor),
            np.array(instance.chances),
            solution.q_values,
            parameters.failure_probability,
            enabled=monitored,
        )
        if experiment.algorithm == "optimal":
            adopt(self.learner, 1 - np.eye(instance.costs.shape[1])[list(solve(instance).policy)])
        grams = self.learner.regression.grams
        self._planner = (
            Planner(self.model, polytope_of(instance.task), self.monitors, listener) if len(grams) else None
        )
        self._block_length = max(1, min(LONGEST_BLOCK, BLOCK_WORK // max(1, grams.size)))
        self._journal = start_journal(0 if listener is ignore else self._block_length, self.learner)
        self._block = self._draw_block()

    @property
    def steps(self) -> int:
        return int(self.learner.clock[0]["t"])

    @property
    def episodes(self) -> int:
        return int(self.world.progress[0]["episodes"])

    @property
    def plans(self) -> int:
        return int(self.learner.clock[0]["plans"])

    @property
    def doublings(self) -> Floats:
        """log₂(det Σ_l/λ^d) at the last plan."""
        prior = self.experiment.instance.task.dimension * math.log(self.experiment.parameters.regularization)
        return (self.learner.policy.log_determinants - prior) / math.log(2)

    def stretches(self, proceed: Proceed | None = None) -> Iterator[Plan | None]:
        """Play to the end. Pauses with each plan, and with None at the end of each block of steps."""
        while self.episodes < self.world.episodes and (done := self.steps) < self._cap:
            if proceed and not proceed(self.episodes, done):
                return
            if done == self._block.start + len(self._block.radii):
                self._block = self._draw_block()
            status = advance(self.model, self.world, self.learner, self.monitors, self._block, self._journal)
            if status == SINGULAR:
                raise UncertifiedError(
                    f"a Gram matrix is singular in float64 at step {self.steps}; raise the regularization"
                )
            if self.listener is not ignore:
                for step in steps_in(self._journal, self._block.start, range(done + 1, self.steps + 1)):
                    self.listener(step)
            yield self._plan(self._planner) if self._planner and status == PLAN_DUE else None

    def result(self) -> Result:
        """The run so far."""
        world, progress, planner = self.world, self.world.progress[0], self._planner
        if self.steps:
            take_stock(world, self.monitors, self.steps)
        reached = progress["checkpoints"]
        return Result(
            outcome=Outcome(
                episodes=self.episodes,
                steps=self.steps,
                plans=self.plans,
                cost=float(progress["cost"]),
                regret=float(progress["cost"] - progress["optimal_cost"]),
                finished=self.episodes == world.episodes,
                frozen=self._frozen,
            ),
            regrets=dict(zip(world.checkpoints[:reached].tolist(), world.regrets.tolist(), strict=False)),
            separated_at=self.separated_at,
            sweeps=planner.sweeps if planner else 0,
            fallbacks=planner.fallbacks if planner else 0,
            worst_gap=planner.worst_gap if planner else None,
            inverse_error=self._inverse_error(),
            readings=read(self.monitors.gauges),
            regret_curve=[(int(t), regret) for t, regret in world.curve[world.curve[:, 0] > 0].tolist()],
        )

    def _draw_block(self) -> Block:
        experiment, start = self.experiment, self.steps
        length = min(self._block_length, self._cap - start)
        times = np.arange(start + 1, start + length + 1, dtype=float)
        environment, agent = (generator.random(length) for generator in self._generators)
        initial_states = experiment.instance.draw_starts(self._start_generator, length)
        if experiment.tight and experiment.algorithm != "levis+":  # nothing reads the radii
            return Block(start, environment, agent, initial_states, np.zeros((length, 1)))
        # "tight" stands in the place of the scale, as it does in a trace's header.
        parameters = (
            replace(experiment.parameters, radius_scale=1.0) if experiment.tight else experiment.parameters
        )
        schedule = radii(name_of(experiment.algorithm), times, len(experiment.instance.theta), parameters)
        return Block(start, environment, agent, initial_states, schedule)

    def _plan(self, planner: Planner) -> Plan:
        learner, t, radius = self.learner, self.steps, float(self.learner.clock[0]["radius"])
        ellipsoid = Ellipsoid(
            learner.regression.estimates[0].copy(), whole_grams(learner.regression)[0].copy(), radius
        )
        q_values = planner.plan(t, ellipsoid)
        adopt(learner, q_values)
        self._frozen = is_empty_plan(
            q_values, self.experiment.instance.costs + self.experiment.parameters.perturbation
        )
        start = self.experiment.instance.initial_state
        if not self.separated_at and learner.policy.tie_counts[start] < self.model.available[start].sum():
            self.separated_at = t
        plan = Plan(t=t, radius=radius, q_values=frozen(q_values))
        self.listener(plan)
        return plan

    def _inverse_error(self) -> float:
        fresh = np.linalg.inv(whole_grams(self.learner.regression))
        errors = np.linalg.norm(self.learner.regression.inverses - fresh, axis=(1, 2))
        return float((errors / np.linalg.norm(fresh, axis=(1, 2))).max(initial=0.0))
