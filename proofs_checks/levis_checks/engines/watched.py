"""What either engine returns when the claims watch a run."""

from dataclasses import dataclass

from levis.simulation import Outcome
from levis_checks.judging.verdicts import ClaimResult


@dataclass(frozen=True, kw_only=True)
class Watched:
    """A run, and what the claims made of it."""

    outcome: Outcome
    claims: list[ClaimResult]
    worst_gap: float | None
    regret_curve: list[tuple[int, float]]
