"""What a module of `lemmas` defines: a `Claim`, whose checks yield `Comparison`s."""

import math
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass

from levis.arrays import Floats
from levis_checks.judging.facts import Planned, Steps, Sweeps, Totals
from levis_checks.judging.truth import Truth

G = "confidence-containment"
F = "martingale-concentration"
EVERY_LEARNER = ("levis++", "levis", "levis+")


@dataclass(frozen=True, eq=False)
class Comparison:
    """observed ≤ bound, entry by entry. All the arrays broadcast together."""

    form: str  # a claim may have several: the printed one, a sharper one
    observed: Floats | float
    bound: Floats | float
    _: KW_ONLY
    ceiling: Floats | float = math.inf  # what the observed side's range guarantees without the claim
    scale: float = 1.0  # the size of the terms, which sets the roundoff
    axes: tuple[str, ...] = ()  # the names of the last axes, to say where a violation is
    scored: bool = True  # False for a side condition, such as 0 ≤ Q, whose ratio means nothing


Comparisons = Iterator[Comparison]
LEVEL = ("level",)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement of the paper, and how to check it on a run."""

    id: str
    paper: tuple[str, ...]  # the numbered results and equations that it covers
    statement: str
    needs: tuple[str, ...] = ()  # the random events, G and F, without which it promises nothing
    premises: str = ""  # any others, in words
    depends_on: tuple[str, ...] = ()  # the claims and auxiliary results that its proof uses
    algorithms: tuple[str, ...] = ("levis++",)
    by_chance: Callable[[Truth], bool] = lambda _: False  # whether failing is bad luck and not a violation
    on_steps: Callable[[Truth, Steps], Comparisons] | None = None
    on_sweeps: Callable[[Truth, Sweeps], Comparisons] | None = None
    on_plan: Callable[[Truth, Planned], Comparisons] | None = None
    on_totals: Callable[[Truth, Totals], Comparisons] | None = None
