"""Which claims are judged on a run, and the rules between them.

A claim is judged only on the records that it needs, and not once an event that it needs has failed. When a
claim is violated, those whose proofs use it are said to rest on it.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

import numpy as np

from levis.errors import InputError
from levis.learners.catalogue import name_of
from levis.learners.protocol import LearnerClass, traits_of
from levis_checks.monitor.claim import ANY_LEARNER, Claim
from levis_checks.monitor.columns import Over, Run
from levis_checks.monitor.facts import Planned, Steps, Sweeps, Truth
from levis_checks.monitor.totals import Totals
from levis_checks.monitor.verdicts import ClaimResult, Tally, ViolationError

Hook = Literal["on_steps", "on_sweeps", "on_plan", "on_totals"]
NO_EVENT = "it needs an event, G or F, that this learner does not have; leave out `needs`"
NO_ENTRY = "no step or plan of the run met its premises, `needs` among them, and had a finite bound"
NO_PLANS = "the run has no plans. A plan is a new array in q_values, and not a change in place"


def select(known: Sequence[Claim], learner: LearnerClass, own: Sequence[Claim] = ()) -> list[Claim]:
    """Those of `known` that fit every learner or that this one declares, the events they need, and `own`.

    If the learner declares a confidence event of its own, a claim that needs G needs that one instead.
    """
    names, traits = {name for claim in known for name in (claim.id, claim.group)}, traits_of(learner)
    for attribute, declared in (("claims", traits.claims), ("waived", traits.waived)):
        if not isinstance(declared, tuple | list | set | frozenset) or not names.issuperset(declared):
            raise InputError(
                f"{name_of(learner)}.{attribute} = {declared!r} must be a tuple of claims' ids or groups; "
                "`levis claims` lists them"
            )
    own_events = {
        claim.stands_for: claim.id for claim in known if claim.stands_for and claim.id in traits.claims
    }
    known, own = ([_needing(claim, own_events) for claim in claims] for claims in (known, own))
    chosen = [
        claim
        for claim in known
        if {claim.id, claim.group} & {*traits.claims, ANY_LEARNER}
        and not {claim.id, claim.group} & set(traits.waived)
    ]
    needed = {event for claim in (*chosen, *own) for event in claim.needs}
    events = needed if traits.takes_schedule else needed & set(own_events.values())
    claims = [claim for claim in known if claim in chosen or claim.id in events]
    claims += dict.fromkeys(claim for claim in own if claim not in claims)
    if repeated := [id for id, count in Counter(claim.id for claim in claims).items() if count > 1]:
        raise InputError(f"claims: two are called {repeated[0]}; rename one")
    return claims


def _needing(claim: Claim, own_events: Mapping[str, str]) -> Claim:
    if own_events.keys().isdisjoint(claim.needs):
        return claim
    needs, uses = (tuple(own_events.get(id, id) for id in ids) for ids in (claim.needs, claim.depends_on))
    return replace(claim, needs=needs, depends_on=uses)


class Judge:
    """Judges facts by `claims`. G and F must come before what needs them."""

    def __init__(self, truth: Truth, claims: Sequence[Claim], slack: float) -> None:
        self.truth, self.claims, self.slack = truth, {claim.id: claim for claim in claims}, slack
        self.tallies = {claim.id: Tally() for claim in claims}
        self.columns_read: dict[str, set[str]] = {}  # by each claim about the whole run
        self.has_plans, self.has_sweeps = False, False
        self.is_partial = False  # whether the rest of the run is lost, so that a user's claim may well raise
        self._errors: dict[str, str] = {}  # which it then did
        self.has_regressions: bool | None = None  # at every step so far

    def note_regressions(self, reported: bool) -> None:
        self.has_regressions = reported and self.has_regressions is not False

    def why_unjudged(self, claim: Claim) -> str | None:
        """What the run lacks of the records that `claim` reads, or that the events which it needs read."""
        events = [self.claims[event] for event in claim.needs if event in self.claims]
        if claim.on_run and len(events) < len(claim.needs):
            return NO_EVENT
        if any(event.stands_for and not self.tallies[event.id].checks for event in events):
            return "the run has no confidence sets"  # as a trace has none
        if "sweeps" in self.columns_read.get(claim.id, ()) and not self.has_sweeps:
            return "the run has no sweeps"
        if self.has_regressions:  # its plans are then sure to come, though the first step is before any
            return None
        needed = {each.records for each in (claim, *events)}
        if "regressions" in needed:
            return "the run has no regressions"
        return NO_PLANS if "plans" in needed and not self.has_plans else None

    def unjudged(self) -> dict[str, str]:
        """The claims that lack their records, and the user's that had nothing to check, with the reasons."""
        idle = {
            id: NO_ENTRY for id, claim in self.claims.items() if claim.on_run and not self.tallies[id].checks
        }
        lacking = {id: reason for id, claim in self.claims.items() if (reason := self.why_unjudged(claim))}
        return idle | self._errors | lacking

    def judge(self, hook: Hook, truth: Truth, facts: Steps | Sweeps | Planned | Totals) -> None:
        for claim in self.claims.values():
            if (check := getattr(claim, hook)) and not self.why_unjudged(claim):
                until = self.premise_fails_at(claim)
                for inequality in check(truth, facts):
                    self.tallies[claim.id].record(inequality, facts.t, self.slack, until)

    def judge_run(self, truth: Truth, run: Run, over: Over) -> None:
        """Judge the claims about the whole run afresh."""
        for claim in self.claims.values():
            if claim.on_run and claim.over == over and len(run):
                tally = self.tallies[claim.id] = Tally()
                view = run.first(len(run))
                self.columns_read[claim.id] = view.columns_read  # which fills as the claim reads
                if not self.why_unjudged(claim):
                    with np.errstate(invalid="ignore"), self._forgiving(claim):  # a bound may be infinite
                        for inequality in claim.on_run(truth, view):
                            tally.record_run(inequality, self.slack, self.premise_fails_at(claim))
                if self.why_unjudged(claim):  # it read the sweeps
                    self.tallies[claim.id] = Tally()

    @contextmanager
    def _forgiving(self, claim: Claim) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self.is_partial:
                raise
            self._errors[claim.id] = f"on the part of the run that was read, it raises {error!r:.200}"

    def premise_fails_at(self, claim: Claim) -> float:
        failures = (self.tallies[event].failure for event in claim.needs if event in self.claims)
        return min((failure.t for failure in failures if failure), default=math.inf)

    def violations(self) -> list[ViolationError]:
        """In the order in which they broke. Within one step, a premise comes before what uses it."""
        found = [
            ViolationError(claim.id, failure)
            for claim in self.claims.values()
            if (failure := self.tallies[claim.id].failure) and not claim.by_chance(self.truth)
        ]
        return sorted(found, key=lambda error: (error.failure.t, len(self._ancestors(error.claim))))

    def raise_first_violation(self) -> None:
        if violations := self.violations():
            raise violations[0]

    def results(self) -> list[ClaimResult]:
        broken = [violation.claim for violation in self.violations()]
        results = []
        for id, claim in self.claims.items():
            result = self.tallies[id].result(
                id,
                by_chance=claim.by_chance(self.truth),
                premise_failed=self.premise_fails_at(claim) < math.inf,
            )
            result = replace(result, rests_on=[other for other in broken if other in self._ancestors(id)])
            results.append(result.unexercised() if self.why_unjudged(claim) else result)
        return results

    def _ancestors(self, id: str) -> set[str]:
        """The claims that the proof of `id` uses. G and F are observed, so their own proofs do not count."""
        found: set[str] = set()
        for used in self.claims[id].depends_on:
            if used in self.claims:
                found |= {used} if used in self.claims[id].needs else {used, *self._ancestors(used)}
        return found
