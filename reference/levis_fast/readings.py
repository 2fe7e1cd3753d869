"""What the kernel's monitors found, as plain values."""

from dataclasses import dataclass, field
from typing import NamedTuple

from levis_fast.kernel.gauges import NEVER, Gauges, file_tightest
from levis_fast.kernel.monitors import GAUGE_NAMES


class Breach(NamedTuple):
    t: int
    position: int  # the level, or for a Q the pair s·A + a
    observed: float
    bound: float


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One inequality, observed ≤ bound, over a run."""

    checks: int
    informative: bool  # the bound was at some time under what the range of the observed side guarantees
    breach: Breach | None  # the first
    history: list[tuple[int, float, float]] = field(
        repr=False
    )  # the tightest (t, observed, bound) of each era

    @property
    def tightness(self) -> float | None:
        """The largest observed side over its bound."""
        return max((observed / bound for _, observed, bound in self.history), default=None)


def breaches(gauges: Gauges) -> dict[str, Breach]:
    """The first breach of each gauge that has one."""
    failures = gauges.tallies[["failed_at", "failed_index", "failed_observed", "failed_bound"]].tolist()
    return {
        name: Breach(*first) for name, first in zip(GAUGE_NAMES, failures, strict=True) if first[0] != NEVER
    }


def read(gauges: Gauges) -> dict[str, Reading]:
    file_tightest(gauges)
    failed = breaches(gauges)
    return {
        name: Reading(
            checks=int(tally["checks"]),
            informative=bool(tally["informative"]),
            breach=failed.get(name),
            history=[(int(t), observed, bound) for t, observed, bound in points[points[:, 0] > 0].tolist()],
        )
        for name, tally, points in zip(GAUGE_NAMES, gauges.tallies, gauges.history, strict=True)
    }
