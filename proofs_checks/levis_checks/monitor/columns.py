"""A whole run as arrays, by step or by plan: what a user's claim is a function of."""

from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from levis.algorithm.events import Plan
from levis.arrays import Floats, read_only
from levis.runs.records import Columns, StepBlock, columns_of, concatenated, frame_of
from levis_checks.monitor.facts import Steps, Truth

if TYPE_CHECKING:
    from pandas import DataFrame

Over = Literal["steps", "plans"]
OF_PLANS = ("bellman_errors", "values", "next_values")
OF_REGRESSIONS = ("uncertainties", "planned_uncertainties", "true_variances", "noises")
ONLY_OVER_PLANS = {"q_values", "sweeps", "grams"}
THROUGH_GRAMS = {"uncertainties", "planned_uncertainties", "misses"}  # these have the roundoff of Σ
COUNTS = {"t", "episodes", "plans", "plan_times", "sweeps"}  # a claim gets floats, whose powers cannot wrap


class Run:
    """Read-only columns, whose first axis is the step or the plan, and the constants of the model."""

    def __init__(self, columns: Columns, constants: dict[str, Any], roundoff_bound: float) -> None:
        self._columns, self._constants, self._roundoff_bound = columns, constants, roundoff_bound
        self.columns_read: set[str] = set()
        self.has_read_q = False

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self.has_read_q |= name.endswith("q_values")
        if name in self._constants:
            return self._constants[name]
        if name in self._columns:
            self.columns_read.add(name)
            return read_only(self._columns[name].astype(float) if name in COUNTS else self._columns[name])
        if name in ONLY_OVER_PLANS and "q_values" not in self._columns:
            raise AttributeError(f'{name!r} is a column of plans: write @claim(over="plans")')
        hint = get_close_matches(name, dir(self), 1)
        raise AttributeError(
            f"this run has no {name!r}; "
            + (f"did you mean {hint[0]!r}?" if hint else f"it has {', '.join(dir(self))}")
        )

    def __dir__(self) -> list[str]:
        return [*self._columns, *self._constants]

    def __len__(self) -> int:
        return len(self._columns["t"])

    def __repr__(self) -> str:
        return f"<Run of {len(self):,} rows>"

    @property
    def roundoff_bound(self) -> float:
        """Relative, of the columns that have been read."""
        return self._roundoff_bound if self.columns_read & THROUGH_GRAMS else 0.0

    def first(self, rows: int) -> "Run":
        """The run as it was after that many steps, or plans."""
        columns = {name: column[:rows] for name, column in self._columns.items()}
        return Run(columns, self._constants, self._roundoff_bound)

    def frame(self, cost_scale: float = 1.0) -> "DataFrame":
        return frame_of(self._columns, len(self), cost_scale)


class History:
    """Keeps a run in memory: its steps, its plans or both, as `kept` says."""

    def __init__(self, kept: set[Over]) -> None:
        self.kept, self._roundoff_bound = kept, 0.0
        self._blocks: list[StepBlock] = []
        self._true_columns: list[Columns] = []
        self._plans: list[Columns] = []
        self._plan_times: list[int] = []

    def add_steps(self, block: StepBlock, steps: Steps) -> None:
        self._roundoff_bound = max(self._roundoff_bound, steps.roundoff_bound)
        if "steps" in self.kept:
            true = {name: getattr(steps, name)[:, 0] for name in OF_PLANS}
            if steps.weights.size:
                true |= {name: getattr(steps, name) for name in OF_REGRESSIONS}
                true["misses"] = steps.estimation_errors
            self._blocks.append(block)
            self._true_columns.append(true | {"plan_times": np.full(len(steps.t), steps.plan_time)})

    def add_plan(self, plan: Plan, truth: Truth, sweeps: int, grams: Floats, estimates: Floats) -> None:
        self._plan_times.append(plan.t)
        if "plans" in self.kept:
            row = {
                "t": plan.t,
                "q_values": plan.q_values,
                "values": plan.q_values.min(axis=1),
                "sweeps": sweeps,
                "radius": plan.radius,
                "value_bound": truth.value_bound,
            } | ({"grams": grams, "estimates": estimates} if len(grams) else {})
            self._plans.append({name: np.array([value]) for name, value in row.items() if value is not None})

    def run(self, truth: Truth, over: Over) -> Run:
        """`truth` has the largest B, L and ρ so far."""
        given = truth.parameters
        constants = {
            "dimension": truth.dimension,
            "levels": given.levels,
            "value_bound": given.value_bound,
            "regularization": given.regularization,
            "failure_probability": given.failure_probability,
            "perturbation": given.perturbation,
            "max_value": truth.max_value,
            "least_cost": truth.least_cost,
            "feature_bound": truth.feature_bound,
            "theta": read_only(truth.instance.theta),
            "optimal_values": read_only(truth.solution.values),
            "optimal_q_values": read_only(truth.solution.q_values),
        }
        if over == "plans":
            del constants["value_bound"]
            columns = concatenated(self._plans or [{"t": np.zeros(0)}])
        else:
            columns = columns_of(truth.instance, self._blocks, self._plan_times)
            if self._true_columns and (self._plan_times or "weights" in columns):
                columns |= concatenated(self._true_columns)
        return Run(columns, constants, self._roundoff_bound)
