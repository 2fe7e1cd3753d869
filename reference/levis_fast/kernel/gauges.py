"""A gauge tallies one inequality, observed ≤ bound, in constant memory."""

import math
from typing import NamedTuple

import numpy as np

from levis.arrays import Floats
from levis_fast.kernel.compiling import Records, compiled, inlined

POINTS_PER_DOUBLING = 4  # of time, in a history
DOUBLINGS = 64
NEVER = 2**63 - 1
GAUGE = np.dtype(
    [(name, np.int64) for name in ("checks", "informative", "failed_at", "failed_index", "tightest_at")]
    + [(name, np.float64) for name in ("failed_observed", "failed_bound", "ratio", "observed", "bound")]
)


class Gauges(NamedTuple):
    tallies: Records  # each has its first failure, and its tightest comparison since `file_tightest`
    history: Floats  # [gauge][era], the tightest (t, observed, bound); t is 0 if there is none
    slack: float  # a comparison fails when observed > bound + slack·(scale + |bound|)
    floor: float  # a bound under floor·scale is left out of the tightness


def start_gauges(count: int, slack: float, floor: float) -> Gauges:
    tallies = np.zeros(count, GAUGE)
    tallies["failed_at"], tallies["ratio"] = NEVER, -math.inf
    return Gauges(tallies, np.zeros((count, POINTS_PER_DOUBLING * DOUBLINGS, 3)), float(slack), float(floor))


@inlined
def require(
    gauges: Gauges, gauge: int, t: int, index: int, observed: float, bound: float, scale: float
) -> float:
    """Count a comparison, and keep it if it is the first to fail. Returns the bound with its slack."""
    tally, allowed = gauges.tallies[gauge], bound + gauges.slack * (scale + abs(bound))
    tally["checks"] += 1
    if not observed <= allowed and tally["failed_at"] == NEVER:
        tally["failed_at"], tally["failed_index"] = t, index
        tally["failed_observed"], tally["failed_bound"] = observed, bound
    return allowed


@inlined
def score(
    gauges: Gauges,
    gauge: int,
    t: int,
    index: int,
    observed: float,
    bound: float,
    scale: float,
    ceiling: float,
) -> None:
    """`require`, and rate it too. `ceiling` is what the range of the observed side guarantees anyway."""
    tally = gauges.tallies[gauge]
    if require(gauges, gauge, t, index, observed, bound, scale) < ceiling:
        tally["informative"] = 1
    if bound > gauges.floor * scale and tally["ratio"] * bound < observed < math.inf:
        tally["ratio"], tally["tightest_at"] = observed / bound, t
        tally["observed"], tally["bound"] = observed, bound


@compiled
def file_tightest(gauges: Gauges) -> None:
    """Move each gauge's tightest comparison to the history, if it is the tightest near its time."""
    for gauge in range(len(gauges.tallies)):
        tally = gauges.tallies[gauge]
        if tally["tightest_at"]:
            point = gauges.history[gauge, int(POINTS_PER_DOUBLING * math.log2(tally["tightest_at"]))]
            if point[0] == 0 or tally["ratio"] >= point[1] / point[2]:
                point[0], point[1], point[2] = tally["tightest_at"], tally["observed"], tally["bound"]
            tally["ratio"], tally["tightest_at"] = -math.inf, 0
