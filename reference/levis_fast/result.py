"""What a run of the fast engine returns."""

from dataclasses import dataclass, field

from levis.simulation import Outcome
from levis_fast.readings import Reading

CONTAINMENT_GAUGES = ("containment", "start", "growing radius")


@dataclass(frozen=True, kw_only=True)
class Result:
    """Its size grows with the number of checkpoints and with log T. Unmonitored, G and F read None."""

    outcome: Outcome
    regrets: dict[int, float]  # at the end of each checkpoint's episode, for those that were reached
    separated_at: int | None  # the first plan under which the initial state's actions do not all tie
    sweeps: int
    fallbacks: int  # the sweeps, and the questions of emptiness, that the reference answered
    worst_gap: float | None  # the largest duality gap of an inner minimum, per unit of objective
    inverse_error: float  # of the maintained Σ_l⁻¹ against a fresh one, relatively, at the worst level
    readings: dict[str, Reading] = field(repr=False)
    regret_curve: list[tuple[int, float]] = field(repr=False)  # (step, regret)

    @property
    def containment_failed_at(self) -> int | None:
        """The first step at which the event G failed."""
        breaches = (self.readings[name].breach for name in CONTAINMENT_GAUGES)
        return min((breach.t for breach in breaches if breach), default=None)

    @property
    def containment_tightness(self) -> float | None:
        """The largest ‖θ_l − θ*‖ in Σ_l over β_t, with the prior's over β_1."""
        ratios = (self.readings[name].tightness for name in CONTAINMENT_GAUGES)
        return max((ratio for ratio in ratios if ratio is not None), default=None)

    @property
    def martingale_failed_at(self) -> int | None:
        """The first check at which the event F had failed."""
        breach = self.readings["martingale"].breach
        return breach.t if breach else None

    @property
    def martingale_tightness(self) -> float | None:
        """The largest |A_l| over √(2ζ·S_l) + ζ."""
        return self.readings["martingale"].tightness
