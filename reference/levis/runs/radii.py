"""What `radius=` means, wherever it is taken.

`paper`, or a number that scales its noise terms, is the learner's own radius. Anything else is a schedule
that replaces it: a built-in one by name, a function of t and the regression, or a class, from which each run
makes its own with `Class(task, parameters)`. A schedule that has a method `learn` is shown every step.
"""

from numbers import Real
from typing import Any

import numpy as np

from levis.algorithm.parameters import Parameters
from levis.algorithm.radius import RadiusSchedule
from levis.algorithm.regression import Regression
from levis.errors import InputError
from levis.learners.catalogue import DEFAULT_ALGORITHM, Algorithm, class_of, is_built_in, name_of
from levis.learners.hooks import checked_schedule
from levis.learners.protocol import traits_of
from levis.models.instance import Instance
from levis.tolerances import TIGHT_MARGIN
from levis.user_code import load, names_code

Schedule = str | RadiusSchedule | type[Any]
Radius = Schedule | float

VALID_RADII = ("proved", "empirical")
SCHEDULES = ("tight", *VALID_RADII)
CALIBRATED = "calibrated"  # a radius that only a study has: a scale, chosen with the help of θ*


class TightRadius:
    """The schedule of `radius="tight"`: 1.001 times the largest ‖θ_l − θ*‖ in Σ_l so far, from t = 0.

    θ* is then in every ellipsoid by construction, with no room to spare. It needs θ*, so it is an instrument
    for tests and no algorithm. It has a memory, so use a new one for each run.

    Args:
        instance: the model, whose θ* it reads.
        algorithm: the learner, which says what levels a radius must cover.

    >>> instance = levis.load_instance("two-state:d=2")
    >>> levis.run(instance, 10, radius=levis_checks.TightRadius(instance)).finished
    True
    """

    def __init__(self, instance: Instance, algorithm: Algorithm = DEFAULT_ALGORITHM) -> None:
        self._theta, self._levels = instance.theta, traits_of(class_of(algorithm)).covered_levels
        self._largest = 0.0
        self._seen: Regression | None = None

    def __call__(self, t: int, regression: Regression) -> float:
        if regression is not self._seen:
            errors = regression.estimates - self._theta
            squares = np.vecdot(errors, (regression.grams @ errors[:, :, None])[:, :, 0])
            self._largest, self._seen = max(self._largest, float(squares[self._levels].max())), regression
        return float(TIGHT_MARGIN * self._largest**0.5)


def load_radius(radius: Radius) -> Radius:
    """`radius`, with FILE.py:NAME loaded. Refuses what is no radius."""
    found: Radius = load(str(radius)) if names_code(radius) else radius
    scale_of(found)
    return found


def scale_of(radius: Radius) -> float | None:
    """The scale on the learner's own radius that `radius` stands for, or None if it is a schedule."""
    if callable(radius) or (isinstance(radius, str) and radius in SCHEDULES):
        return None
    try:
        if isinstance(radius, str | Real) and not isinstance(radius, bool):
            return 1.0 if radius == "paper" else float(radius)
    except ValueError:
        pass
    raise InputError(f"radius = {radius!r} must be paper, {', '.join(SCHEDULES)}, a number or a schedule")


def is_tight(radius: object) -> bool:
    return radius == "tight" or isinstance(radius, TightRadius)


def schedule_name(schedule: Schedule) -> str:
    if is_tight(schedule):
        return "tight"
    if isinstance(schedule, str):
        return schedule
    name: str = getattr(schedule, "__name__", type(schedule).__name__)
    return f"{name} (yours)" if name in ("paper", CALIBRATED, *SCHEDULES) else name  # not to pass for ours


def takes_radius(algorithm: Algorithm, radius: object) -> bool:
    """False for a valid radius that nothing proves for this learner. One with no ellipsoid ignores it."""
    valid = traits_of(class_of(algorithm)).valid_radii
    return valid is None or not (isinstance(radius, str) and radius in VALID_RADII) or radius in valid


def require_radius(algorithm: Algorithm, radius: object) -> None:
    if not takes_radius(algorithm, radius):
        others = ", ".join(name for name in ("paper", *SCHEDULES) if takes_radius(algorithm, name))
        raise InputError(
            f"radius = {radius!r} has no valid meaning for {name_of(algorithm)}, "
            f"which takes {others}, a number or a schedule"
        )


def start_schedule(
    schedule: Radius | None, instance: Instance, parameters: Parameters, algorithm: Algorithm
) -> RadiusSchedule | None:
    """The schedule for one run, or None if the learner keeps its own radius."""
    valid = traits_of(class_of(algorithm)).valid_radii
    if valid is None or not (isinstance(schedule, str) or callable(schedule)):
        return None
    if schedule == "tight":
        return TightRadius(instance, algorithm)
    if isinstance(schedule, str):
        made = valid[schedule](instance.task, parameters)
        return made if is_built_in(algorithm) else checked_schedule(made)
    return checked_schedule(schedule(instance.task, parameters) if isinstance(schedule, type) else schedule)
