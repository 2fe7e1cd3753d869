"""A built-in learner in the kernel, as Python drives it: in a run, or along the path of a trace."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from levis.algorithm.inner_minimum.region import Ellipsoid
from levis.algorithm.parameters import Parameters
from levis.arrays import Floats, Integers, read_only
from levis.errors import UncertifiedError
from levis.fast.kernel.compiling import FINGERPRINT
from levis.fast.kernel.events import FIGURES, Events
from levis.fast.kernel.learner import PLAN_DUE, SINGULAR, TIGHT, LearnerState, adopt, start_learner
from levis.fast.kernel.loop import Block, Sampler, StepLog, advance
from levis.fast.kernel.matrices import symmetric
from levis.fast.kernel.model import make_model
from levis.fast.kernel.regression import refactor
from levis.fast.ports import radii_at, require_ported, rules_for
from levis.models.optimal import solve_normalized
from levis.runs.experiment import Experiment
from levis.runs.records import StepBlock, own_parameters

GIVEN_PATH = Sampler(np.ones(2, np.int64), np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0, np.int64))


def is_compiled() -> bool:
    """Whether the loop over steps is in numba's cache, or already loaded."""
    kernel: Any = advance
    folder = getattr(kernel, "stats", None) and kernel.stats.cache_path
    return bool(
        getattr(kernel, "signatures", None)
        or (folder and any(Path(folder).glob(f"*advance_{FINGERPRINT}*.nbc")))
    )


class CompiledLearner:
    """Call `start_block`, then `advance` through the block, and `adopt` a Q whenever a plan is due."""

    def __init__(self, experiment: Experiment, *, monitored: bool = False) -> None:
        require_ported(experiment)
        self.experiment, self._monitored = experiment, monitored
        # The reference gives the first Q, and B and L.
        self.reference = experiment.make_learner(np.random.default_rng(0))
        self.parameters = own_parameters(self.reference) or experiment.parameters
        self.model = make_model(experiment.instance.task.perturbed(self.parameters.perturbation))
        self.state = self._start_state()
        self.events, self._is_factored = self._start_events(), True
        max_value = solve_normalized(experiment.instance, self.parameters.perturbation).max_value
        self._largest_bound = max(self.parameters.value_bound, max_value)  # B̄, of which a step's share is B/B̄
        adopt(self.state, np.array(self.reference.q_values, dtype=float, order="C"))
        self.start_block(np.zeros((3, 0), np.int64), logged=False)

    @property
    def t(self) -> int:
        return int(self.state.clock[0]["t"])

    def start_block(self, path: Integers, *, logged: bool, with_terms: bool = False) -> None:
        """Make room for the next steps. Each row of the log is written once, so a reader may keep it."""
        times = np.arange(self.t + 1, self.t + path.shape[1] + 1, dtype=float)
        self.block = Block(self.t, radii_at(self.experiment, self.parameters, times), path)
        self._logged, self._with_terms = logged, with_terms
        self._start_log()

    def advance(self, sampler: Sampler = GIVEN_PATH) -> bool:
        """Learn from one or more steps of the block. True if it stopped because a plan is due."""
        status = advance(self.model, self.state, self.block, sampler, self.events, self.log)
        if status == SINGULAR:
            raise UncertifiedError(
                f"a Gram matrix is singular in float64 at step {self.t}; raise the regularization"
            )
        self._is_factored = status == PLAN_DUE
        return status == PLAN_DUE

    def steps_after(self, t: int) -> StepBlock:
        """The logged steps from t + 1 until now."""
        rows, log = slice(t - self.block.start, self.t - self.block.start), self.log._asdict()
        del log["terms"]
        columns = dict(zip(("states", "actions", "next_states"), self.block.path, strict=True)) | log
        shown: dict[str, Any] = {name: read_only(column[rows]) for name, column in columns.items()}
        block = StepBlock(t=np.arange(t + 1, self.t + 1), parameters=own_parameters(self.reference), **shown)
        return block if self.log.noise_proxies.size else replace(block, noise_proxies=None)

    def ellipsoid(self) -> Ellipsoid:
        """Line 16."""
        regression, radius = self.state.regression, float(self.state.clock[0]["radius"])
        return Ellipsoid(regression.estimates[0].copy(), symmetric(regression.grams[0]), radius)

    def adopt(self, q_values: Floats) -> None:
        """Put a plan in force, with the B and L that the reference would choose for it."""
        if not self._is_factored:
            self._refactor()
        self.reference.begin_interval(q_values)
        self._set_parameters(self.reference.parameters)
        adopt(self.state, np.array(q_values, order="C"))

    def jump(self, t: int, grams: Floats, responses: Floats) -> None:
        """Go to step t, with these sums. The radius must depend on the time alone."""
        regression, self.state.clock["t"] = self.state.regression, t
        regression.grams[:], regression.responses[:] = np.tril(grams), responses
        regression.gram_excesses[:], regression.response_excesses[:] = 0.0, 0.0
        self._refactor()
        self.state.growth_limits[:] = 0.0  # the next step factors Σ, and sets them

    def inverse_error(self) -> float:
        fresh = np.linalg.inv(symmetric(self.state.regression.grams))
        errors = np.linalg.norm(self.state.regression.inverses - fresh, axis=(1, 2))
        return float((errors / np.linalg.norm(fresh, axis=(1, 2))).max(initial=0.0))

    def _refactor(self) -> None:
        for level in range(self.state.rules.levels):
            refactor(self.state.regression, level)
        self._is_factored = True

    def _set_parameters(self, parameters: Parameters) -> None:
        self.parameters, bound = parameters, float(parameters.value_bound)
        if parameters.levels > self.state.rules.levels:
            self._add_levels()
        for sums in self.events.martingales, self.events.variance_sums:
            sums *= min(1.0, self._largest_bound / bound)
        self._largest_bound = max(self._largest_bound, bound)
        self.state = self.state._replace(value_bound=bound)
        self.events = self.events._replace(share=bound / self._largest_bound)

    def _add_levels(self) -> None:
        """The new ones start as in line 1. What belongs to a plan is filled in again."""
        old, old_events = self.state, self.events
        self.state = new = self._start_state()._replace(clock=old.clock)
        self.events = self._start_events()._replace(figures=old_events.figures)
        for source, target in (
            *zip((*old.regression, *old.noise), (*new.regression, *new.noise), strict=True),
            (old_events.martingales, self.events.martingales),
            (old_events.variance_sums, self.events.variance_sums),
        ):
            target[tuple(map(slice, source.shape))] = source
        self._start_log()

    def _start_log(self) -> None:
        rows, (levels, dimension) = (
            len(self.block.radii) * self._logged,
            self.state.regression.estimates.shape,
        )
        self.log = StepLog(
            home_radius=np.empty(rows),
            radius=np.empty(rows),
            estimated_variances=np.empty((rows, max(0, levels - 1))),
            errors=np.empty((rows, max(0, levels - 1))),
            weights=np.empty((rows, levels)),
            estimates=np.empty((rows, levels, dimension)),
            noise_proxies=np.empty((rows, len(self.state.noise.proxies))),
            terms=np.empty((3, levels * self._with_terms, rows)),
        )

    def _start_state(self) -> LearnerState:
        rules = rules_for(self.experiment, self.parameters.levels)
        theta = self.experiment.instance.theta if rules.radius == TIGHT else np.empty(0)
        return start_learner(self.model, self.parameters, rules, theta, getattr(self.reference, "tie", 0.0))

    def _start_events(self) -> Events:
        instance, given = self.experiment.instance, self.parameters
        pairs, levels = instance.costs.size, self.state.rules.levels * self._monitored
        return Events(
            figures=np.zeros(2, FIGURES),
            squared_errors=np.full(levels, math.inf),
            martingales=np.zeros(levels),
            variance_sums=np.zeros(levels),
            filled=np.full(pairs, -1),
            means=np.zeros((pairs, levels)),
            variances=np.zeros((pairs, levels)),
            theta=np.array(instance.theta),
            probabilities=np.array(instance.probabilities),
            initial_error=math.sqrt(given.regularization) * float(np.linalg.norm(instance.theta)),
            failure_probability=float(given.failure_probability),
            share=1.0,
        )
