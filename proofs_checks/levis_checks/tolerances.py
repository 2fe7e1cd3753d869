"""Every tolerance of the checks, with its reason. The algorithm keeps its own in `levis.tolerances`."""

from dataclasses import astuple, dataclass, fields
from typing import Self

from levis.validation import require_range

CLAIM_SLACK = 2e-9
"""A claim fails when observed > bound + this × (its scale + |bound|).

An action may be 1e-9 worse than the best one (`ACTION_TIE`), and as much again is left for roundoff.
"""

TIGHTNESS_FLOOR = 1e-6
"""Under this share of its scale, a bound is left out of the tightness: the ratio would be noise over noise."""

TIGHT_MARGIN = 1.001
"""The tight radius is this many times the largest error seen, so that roundoff cannot break containment."""

BRACKET_WIDTH = 2.0**-80
"""`levis minimize` closes its bracket to this, per unit of objective: far under one unit in the last place."""

MINIMUM_ERROR = 1e-10
"""How far an inner minimum may be from the truth, per unit of its objective's norm."""


@dataclass(frozen=True, kw_only=True)
class Tolerances:
    """How far another implementation's numbers may be from the reference's. The defaults suit float64."""

    numbers: float = 1e-7
    """Weights, estimates, radii, tied actions and log-determinants, relatively. Rank-one updates of an
    inverse drift by about 1e-9, and the smallest planted fault moves a number by more than 1e-5."""

    q: float = 1e-6
    """Q and DEVI's stop, in units of B. A conic solver is good to 1e-8 a sweep, and sweeps add up."""

    roundoff: float = 1e-14
    """Added to both, times the condition number of the Gram matrix, which amplifies roundoff that much."""

    def __post_init__(self) -> None:
        for field, value in zip(fields(self), astuple(self), strict=True):
            require_range(f"tolerance for {field.name}", value, 0, 1)

    @classmethod
    def float32(cls) -> Self:
        """For an implementation that computes in float32, whose sums lose 1e-7 a step."""
        return cls(numbers=1e-3, q=1e-3, roundoff=1e-6)


LARGEST_WIDENING = 1e-2
"""A Gram matrix's condition never widens a tolerance by more than this, or a check could not fail."""
