"""The one notion of radius, which runs, audits, traces and studies all take.

`paper`, or a number that scales its noise terms, is the algorithm's own radius. Anything else is a schedule
that replaces it: a built-in one by name, a function of t and the regression, or a class, from which each run
makes its own with `Class(task, parameters)`.
"""

from collections.abc import Callable
from numbers import Real
from typing import Any

from levis.algorithms import Algorithm
from levis.errors import InputError
from levis.hooks import checked_schedule
from levis.model import Instance
from levis.parameters import Parameters
from levis.radius import RadiusSchedule
from levis.tight_radius import TightRadius

Schedule = str | RadiusSchedule | type[Any]
Radius = Schedule | float

SCHEDULES: dict[str, Callable[[Instance, Parameters, Algorithm], RadiusSchedule]] = {
    "tight": lambda instance, _, algorithm: TightRadius(instance, algorithm),
}


def scale_of(radius: Radius) -> float | None:
    """The scale on the algorithm's own radius that `radius` stands for, or None if it is a schedule."""
    if callable(radius) or (isinstance(radius, str) and radius in SCHEDULES):
        return None
    try:
        if isinstance(radius, str | Real) and not isinstance(radius, bool):
            return 1.0 if radius == "paper" else float(radius)
    except ValueError:
        pass
    raise InputError(f"radius = {radius!r} must be paper, {', '.join(SCHEDULES)}, a number or a schedule")


def schedule_name(schedule: Schedule) -> str:
    if isinstance(schedule, TightRadius):
        return "tight"
    return schedule if isinstance(schedule, str) else getattr(schedule, "__name__", type(schedule).__name__)


def start_schedule(
    schedule: Schedule, instance: Instance, parameters: Parameters, algorithm: Algorithm
) -> RadiusSchedule:
    """The schedule for one run."""
    if isinstance(schedule, str):
        return SCHEDULES[schedule](instance, parameters, algorithm)
    return checked_schedule(schedule(instance.task, parameters) if isinstance(schedule, type) else schedule)
