"""The learner's parameters, and their defaults from Theorems 5.1 and 5.3."""

import math
from dataclasses import dataclass

import numpy as np

from levis import limits
from levis.errors import InputError
from levis.models.instance import Instance
from levis.models.optimal import solve_normalized
from levis.tolerances import VALUE_BOUND_SLACK
from levis.validation import require_integer, require_range

SMALLEST, LARGEST = 1e-60, 1e60  # B⁴ and 1/λ² must fit a float
DEFAULT_DELTA = 0.01
SYMBOLS = {
    "value_bound": "B",
    "regularization": "λ",
    "failure_probability": "δ",
    "levels": "L",
    "theta_bound": "S_θ",
    "perturbation": "ρ",
    "horizon": "H",
}


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """Everything that a learner is told besides its task. Costs are in its units, in which none is over 1."""

    value_bound: float  # B, as used: under a perturbation it includes T*·ρ
    regularization: float  # λ
    failure_probability: float  # δ
    levels: int  # L
    theta_bound: float  # S_θ ≥ ‖θ*‖
    feature_bound: float  # L_φ
    perturbation: float = 0.0  # ρ
    radius_scale: float = 1.0

    def __post_init__(self) -> None:
        require_range("value_bound", self.value_bound, 1, LARGEST, ": the first V is 1, and B must cover it")
        require_range("regularization", self.regularization, SMALLEST**2, LARGEST)
        require_range("failure_probability", self.failure_probability, SMALLEST, 1 / math.e)
        require_integer("levels", self.levels, 1, limits.LEVELS)
        require_range("theta_bound", self.theta_bound, 0, LARGEST)
        require_range("feature_bound", self.feature_bound, 0, LARGEST)
        require_range("perturbation", self.perturbation, 0, LARGEST)
        require_range("radius_scale", self.radius_scale, 0, LARGEST)


@dataclass(frozen=True, kw_only=True)
class HorizonParameters(Parameters):
    """Those of a learner that plans for a finite horizon. Its plans are compared with that problem's Q*."""

    horizon: int  # H
    terminal_cost: float  # of being off the goal after H steps

    def __post_init__(self) -> None:
        super().__post_init__()
        require_integer("horizon", self.horizon, 1, limits.STEPS)
        require_range("terminal_cost", self.terminal_cost, 0, LARGEST)


def choose_parameters(
    instance: Instance,
    episodes: int,
    *,
    value_bound: float | None = None,
    regularization: float | None = None,
    failure_probability: float | None = None,
    levels: int | None = None,
    theta_bound: float | None = None,
    feature_bound: float | None = None,
    perturbation: float | None = None,
    radius_scale: float = 1.0,
) -> Parameters:
    """The parameters of Theorems 5.1 and 5.3, apart from those that are given.

    The defaults of B, S_θ and ρ are computed from θ*, and those of λ and L from B. They are written
    here for costs of at most 1. Larger costs are first divided by the largest, as is a given B or ρ.

    Args:
        instance: the model.
        episodes: K, which only the default ρ depends on.
        value_bound: B ≥ B*, in the units of your costs; by default max(1, B*). ρ-LEVIS++ adds T*·ρ to it.
        regularization: λ; by default 1/B².
        failure_probability: δ ≤ 1/e; by default 0.01.
        levels: L; by default ⌈log₂(5B/c_min)⌉.
        theta_bound: S_θ; by default ‖θ*‖.
        feature_bound: L_φ; by default computed from the features.
        perturbation: ρ, in the units of your costs; by default 0, or 1/(T*·K) if some cost is 0.
        radius_scale: multiplies the noise terms of (5.1).

    >>> parameters = levis.choose_parameters(levis.load_instance("two-state:d=2"), episodes=100)
    >>> round(parameters.value_bound, 6), parameters.levels
    (3.0, 4)
    """
    require_integer("episodes", episodes, 1, limits.STEPS)
    solution, least_cost = solve_normalized(instance), instance.task.least_cost()
    if perturbation is None:
        perturbation = 0.0 if least_cost > 0 else 1 / (solution.max_steps * episodes)
    else:
        require_range("perturbation", perturbation, 0, LARGEST)
        perturbation /= instance.cost_scale
    if value_bound is None:
        value_bound = max(1.0, solution.max_value)
    else:
        require_value_bound(value_bound, solution.max_value * instance.cost_scale)
        value_bound = max(1.0, value_bound / instance.cost_scale)
    value_bound += solution.max_steps * perturbation
    require_range("value_bound", value_bound, 1, LARGEST)
    return Parameters(
        value_bound=value_bound,
        regularization=value_bound**-2 if regularization is None else regularization,
        failure_probability=DEFAULT_DELTA if failure_probability is None else failure_probability,
        levels=enough_levels(value_bound, least_cost + perturbation) if levels is None else levels,
        theta_bound=float(np.linalg.norm(instance.theta)) if theta_bound is None else theta_bound,
        feature_bound=instance.task.feature_bound() if feature_bound is None else feature_bound,
        perturbation=perturbation,
        radius_scale=radius_scale,
    )


def parameters_without_theta(
    instance: Instance,
    episodes: int,
    *,
    failure_probability: float | None = None,
    perturbation: float | None = None,
    radius_scale: float = 1.0,
    **unread: float | None,
) -> Parameters:
    """δ and ρ for a learner that is told nothing of θ*: ρ = 1/K if some cost is 0. The other fields are 1."""
    require_integer("episodes", episodes, 1, limits.STEPS)
    if perturbation is None:
        perturbation = 0.0 if instance.task.least_cost() > 0 else instance.cost_scale / episodes
    require_range("perturbation", perturbation, 0, LARGEST)
    return Parameters(
        value_bound=1.0,
        regularization=1.0,
        failure_probability=DEFAULT_DELTA if failure_probability is None else failure_probability,
        levels=1,
        theta_bound=1.0,
        feature_bound=1.0,
        perturbation=perturbation / instance.cost_scale,
        radius_scale=radius_scale,
    )


def require_value_bound(value_bound: float, max_value: float, slack: float = VALUE_BOUND_SLACK) -> None:
    """Refuse a B under 1 or under B*: no claim of the paper covers such a run."""
    if not value_bound >= max(1.0, max_value * (1 - slack)):
        raise InputError(
            f"value_bound = {value_bound:.9g} must be at least 1 and at least B* = {max_value:.10g}"
        )


def enough_levels(value_bound: float, least_cost: float) -> int:
    """L = ⌈log₂(5B/c_min)⌉."""
    if 5 * value_bound > least_cost * 2.0**limits.LEVELS:
        raise InputError(
            f"levels: the least cost {least_cost:.3g} needs more than the limit of {limits.LEVELS}; "
            "set a larger perturbation, or the levels of a learner that is told them"
        )
    return max(1, math.ceil(math.log2(5 * value_bound / least_cost)))
