"""A `Claim`, whose checks yield `Inequality`s. The paper's claims and a user's own are both of this kind."""

import math
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from levis.arrays import Floats
from levis_checks.monitor.columns import Over, Run
from levis_checks.monitor.facts import Planned, Steps, Sweeps, Truth
from levis_checks.monitor.totals import Totals

G = "confidence-containment"
F = "martingale-concentration"
ANY_LEARNER = "any"  # the group of claims that fit every learner,
PLANNING = "planning"  # of those about one that plans optimistically on an ellipsoid,
WEIGHTING = "weighting"  # and of those that also need HOME's levels and weights
BASELINES = "baselines"  # claims about the other learners of Table 1, each of which declares its own by id


Real = Any  # a float, an array, or a prover's term


@dataclass(frozen=True, kw_only=True)
class Arithmetic:
    """The operations that have no operator, so that one formula serves both arrays and z3's terms."""

    minimum: Callable[[Real, Real], Real]
    maximum: Callable[[Real, Real], Real]
    sqrt: Callable[[Real], Real]


FLOATS = Arithmetic(minimum=np.minimum, maximum=np.maximum, sqrt=np.sqrt)


@dataclass(frozen=True, eq=False)
class Inequality:
    """observed ≤ bound, entry by entry. All the arrays broadcast together."""

    form: str  # a claim may have several: the printed one, a sharper one
    observed: Floats | float
    bound: Floats | float
    _: KW_ONLY
    ceiling: Floats | float = math.inf  # what the observed side's range guarantees without the claim
    scale: Floats | float = 1.0  # the size of the terms, which sets the roundoff
    slack: float | None = None  # if it has its own, in place of the judge's
    roundoff_bound: float = 0.0  # the further relative roundoff of a side that comes from inverting Σ
    axes: tuple[str, ...] = ()  # the names of the last axes, to say where a violation is
    scored: bool = True  # False for a side condition, such as 0 ≤ Q, whose ratio means nothing
    t: Floats | float | None = None  # the step of each entry, if not that of the facts


Inequalities = Iterator[Inequality]
LEVEL = ("level",)


@dataclass(frozen=True, kw_only=True, repr=False)
class Claim:
    """A statement about a run, and how to check it."""

    id: str
    statement: str
    paper: tuple[str, ...] = ()  # the numbered results and equations that it covers
    needs: tuple[str, ...] = ()  # the random events, G and F, without which it promises nothing
    stands_for: str | None = None  # G, if this is the confidence event of a learner that declares it
    premises: str = ""  # any others, in words
    depends_on: tuple[str, ...] = ()  # the claims and auxiliary results that its proof uses
    group: str = WEIGHTING  # a learner declares the groups that apply to it
    records: Literal["transitions", "plans", "regressions"] = "regressions"  # what the run must have
    about: tuple[str, ...] = ()  # the learner's reports that it judges, which a trace may not contain
    code: tuple[str, ...] = ()  # where a violation would come from: a learner's method, or MODULE.FUNCTION
    by_chance: Callable[[Truth], bool] = lambda _: False  # whether failing is bad luck and not a violation
    source: str | None = None  # FILE.py:NAME, for a user's own
    on_steps: Callable[[Truth, Steps], Inequalities] | None = None
    on_sweeps: Callable[[Truth, Sweeps], Inequalities] | None = None
    on_plan: Callable[[Truth, Planned], Inequalities] | None = None
    on_totals: Callable[[Truth, Totals], Inequalities] | None = None
    on_run: Callable[[Truth, Run], Inequalities] | None = None  # this one holds the whole run in memory

    @property
    def over(self) -> Over:
        """What `on_run` counts."""
        return "plans" if self.records == "plans" else "steps"

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.statement}>"
