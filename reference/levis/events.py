"""What an agent reports, in order: a `Step`, then, if it plans, each `Sweep` and the `Plan`."""

from collections.abc import Callable
from dataclasses import dataclass

from levis.arrays import Floats


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Step:
    """One transition and what was learned from it. A fixed policy reports arrays with no levels."""

    t: int
    state: int
    action: int
    next_state: int
    home_radius: float  # β_t, as HOME read it before the update
    radius: float  # β_t after the update; the two differ only for a schedule that looks at the regression
    variances: Floats  # v̄_l
    errors: Floats  # E_l
    weights: Floats  # w²_l
    estimates: Floats  # θ_l after the update


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Sweep:
    """One iterate of DEVI."""

    t: int
    number: int  # i, from 1
    q_values: Floats
    movement: float  # ‖V⁽ⁱ⁾ − V⁽ⁱ⁻¹⁾‖∞
    gap: float  # the largest duality gap of this sweep's minima, per unit of objective


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Plan:
    """The Q that is in force after step t."""

    t: int
    radius: float
    q_values: Floats


Event = Step | Sweep | Plan
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener that does nothing."""
