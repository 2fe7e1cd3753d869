"""Algorithm 1, LEVIS++, and with a perturbation ρ-LEVIS++ (arXiv 2402.08998).

The learner regresses the powers of its value function on their features, with HOME's weights. Whenever a
determinant or the time has doubled, it plans with DEVI. The loop over episodes is in `episodes.py`.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from levis.algorithm import regression
from levis.algorithm.devi import devi
from levis.algorithm.empirical_radius import EmpiricalRadius
from levis.algorithm.episodes import greedy_action, tie_width
from levis.algorithm.events import Accuracy, Event, Listener, Plan, Step, ignore, paper_accuracy
from levis.algorithm.home import Moments, home, value_powers
from levis.algorithm.inner_minimum.minimize import Minimizer
from levis.algorithm.inner_minimum.polytope import polytope_of
from levis.algorithm.inner_minimum.region import Ellipsoid, intersect
from levis.algorithm.inner_minimum.reuse import FaceReuse
from levis.algorithm.parameters import Parameters
from levis.algorithm.radius import (
    MakeSchedule,
    Observation,
    RadiusSchedule,
    paper_radius,
    proved_schedule,
    update_schedule,
)
from levis.arrays import Floats
from levis.models.instance import Task


class LevisPlusPlus:
    """The learner of Algorithm 1: call `act`, then `observe`, at every step.

    Args:
        task: the features and costs. It has no θ*.
        parameters: B, λ, L, δ, ρ and the norm bounds, as from `choose_parameters`.
        generator: breaks ties between actions.
        radius: a function of t and the regression, in place of (5.1).
        minimizer: solves DEVI's inner minima.
        listener: is called with each `Step`, `Sweep` and `Plan`.

    >>> instance = levis.load_instance("two-state:d=2")
    >>> parameters = levis.choose_parameters(instance, episodes=10)
    >>> learner = levis.LevisPlusPlus(instance.task, parameters, np.random.default_rng(0))
    >>> learner.observe(0, learner.act(0), 1)
    >>> learner.t, learner.plans
    (1, 1)
    """

    title = "LEVIS++"
    claims: tuple[str, ...] = ("planning", "weighting")  # the groups of lemmas that apply to it
    valid_radii: Mapping[str, MakeSchedule] = {"proved": proved_schedule, "empirical": EmpiricalRadius}
    covered_levels = slice(None)  # those whose determinants trigger a plan, and which the radius must cover

    def __init__(
        self,
        task: Task,
        parameters: Parameters,
        generator: np.random.Generator,
        *,
        radius: RadiusSchedule | None = None,
        minimizer: Minimizer | None = None,
        listener: Listener = ignore,
    ) -> None:
        self.given_task, self.parameters, self.generator = task, parameters, generator
        self.schedule, self.minimizer = radius or self.default_radius, minimizer or FaceReuse()
        self.listener, self.tie = listener, tie_width(task.costs)
        self.polytope = polytope_of(task)  # 𝓑 of (4.1)
        # Line 1. `current` is the regression, with Σ_l and θ_l, and `planned` its copy at the last plan, Σ̂_l.
        self.t, self.plans, self.radius = 0, 0, 0.0
        self.current = regression.start(self.levels, task.dimension, parameters.regularization)
        q_values = np.ones_like(task.costs)
        q_values[task.goal_state] = 0.0
        self.begin_interval(q_values)

    def act(self, state: int) -> int:
        """Line 5."""
        return greedy_action(self.task.masked_q(self.q_values, state), self.tie, self.generator)

    def observe(self, state: int, action: int, next_state: int) -> None:
        """Lines 6 to 20. The end of an episode changes nothing."""
        self.learn(state, action, next_state)
        if self.should_plan():
            self.adopt(self.plan())

    def learn(self, state: int, action: int, next_state: int) -> Step:
        """Lines 6 to 9. HOME reads the regression as it was before this step."""
        self.t += 1  # line 20, done first
        features = self.task.pair_features(state, action, self.powers)  # x_l
        targets = self.powers[:, next_state]  # y_l
        home_radius = self.schedule(self.t, self.current)  # β_t before the update, for HOME
        moments = self.weigh(features, home_radius)
        seen = Observation(features, targets, moments.squared_weights, self.powers, self.current)
        noise_proxies = update_schedule(self.schedule, seen)
        self.current = regression.update(self.current, features, targets, moments.squared_weights)
        self.radius = self.schedule(self.t, self.current)  # β_t after it, for a plan; the same under (5.1)
        step = Step(
            t=self.t,
            state=state,
            action=action,
            next_state=next_state,
            home_radius=home_radius,
            radius=self.radius,
            variances=moments.estimated_variances,
            errors=moments.errors,
            weights=moments.squared_weights,
            estimates=self.current.estimates,
            noise_proxies=noise_proxies,
            parameters=self.parameters,
        )
        self.listener(step)
        return step

    # The hooks, which a variant may override

    def default_radius(self, t: int, current: regression.Regression) -> float:
        """β_t of (5.1), unless the run is given another radius."""
        return paper_radius(t, self.task.dimension, self.parameters)

    def weigh(self, features: Floats, radius: float) -> Moments:
        """Line 6."""
        return home(self.t, features, self.current, self.planned, radius)

    def should_plan(self) -> bool:
        """Line 10."""
        return self.determinant_growth() >= math.log(2) or self.time_has_doubled()

    def accuracy(self) -> Accuracy:
        """ε = q = 1/t, of line 17."""
        return paper_accuracy(self.t)

    def plan(self) -> Floats:
        """Line 17."""
        region = intersect(self.polytope, self.ellipsoid())
        return devi(self.t, self.task, region, self.minimizer, self.report, self.accuracy())

    # What the hooks are made of

    @property
    def task(self) -> Task:
        """With ρ added to each cost off the goal."""
        return self.given_task.perturbed(self.parameters.perturbation)

    @property
    def levels(self) -> int:
        return self.parameters.levels

    def determinant_growth(self) -> float:
        """For line 10: the largest log(det Σ_l / det Σ̂_l)."""
        growths = self.current.log_determinants - self.planned.log_determinants
        return float(growths[self.covered_levels].max())

    def time_has_doubled(self) -> bool:
        """For line 10."""
        return self.t >= 2 * self.plan_time

    def ellipsoid(self) -> Ellipsoid:
        """Line 16: only level 0 plans."""
        return Ellipsoid(self.current.estimates[0], self.current.grams[0], self.radius)

    def adopt(self, q_values: Floats) -> None:
        """Lines 11 to 15 and 18, once `plan` has done 16 and 17: put it in force."""
        accuracy = self.accuracy()
        self.plans += 1  # line 11
        self.begin_interval(q_values)
        self.report(Plan(t=self.t, radius=self.radius, q_values=q_values, accuracy=accuracy))

    def begin_interval(self, q_values: Floats) -> None:
        """Lines 12 to 15 and 18. A variant may have changed its B, or raised its L, since the last plan."""
        self.plan_time = self.t  # line 12
        self.current = regression.extend(self.current, self.levels, self.parameters.regularization)
        self.planned = self.current  # lines 13 to 15
        self.q_values = q_values
        values = q_values.min(axis=1)  # line 18; an unavailable action is a copy of an available one
        self.powers = value_powers(values, self.parameters.value_bound, self.levels)

    # For the run and its checks: no part of the algorithm

    def attach(self, listener: Listener, minimizer: Minimizer | None, radius: RadiusSchedule | None) -> None:
        """Take the settings of a run, before its first step."""
        self.listener, self.minimizer = listener, minimizer or self.minimizer
        self.schedule = radius or self.schedule

    def report(self, event: Event) -> None:
        self.listener(replace(event, parameters=self.parameters))

    @property
    def found_empty_set(self) -> bool:
        """Whether the ellipsoid ∩ 𝓑 was empty at the last plan. Then Q = 0, and otherwise Q ≥ c."""
        return bool(self.task.costs.any() and not self.q_values.any())
