"""The tallies of several claims, and the rule that a claim is not judged once its premise has failed."""

import math
from collections.abc import Sequence
from typing import Literal

from levis.arrays import Floats
from levis_checks.judging.claim import Claim
from levis_checks.judging.facts import Planned, Steps, Sweeps, Totals
from levis_checks.judging.truth import Truth
from levis_checks.judging.verdicts import ClaimResult, Tally, ViolationError


class Panel:
    """Judges facts by the claims that apply to the algorithm. G and F must come before what needs them."""

    def __init__(self, truth: Truth, claims: Sequence[Claim], slack: float) -> None:
        self.truth = truth
        self.claims = [claim for claim in claims if truth.algorithm in claim.algorithms]
        self.tallies = {claim.id: Tally(slack) for claim in self.claims}

    def judge(
        self,
        hook: Literal["on_steps", "on_sweeps", "on_plan", "on_totals"],
        facts: Steps | Sweeps | Planned | Totals,
    ) -> None:
        t: Floats | float = facts.t
        for claim in self.claims:
            if check := getattr(claim, hook):
                for comparison in check(self.truth, facts):
                    self.tallies[claim.id].record(comparison, t, self.premise_fails_at(claim))

    def premise_fails_at(self, claim: Claim) -> float:
        failures = (self.tallies[event].failure for event in claim.needs)
        return min((failure.t for failure in failures if failure), default=math.inf)

    def raise_first_violation(self) -> None:
        violations = [
            ViolationError(claim.id, failure)
            for claim in self.claims
            if (failure := self.tallies[claim.id].failure) and not claim.by_chance(self.truth)
        ]
        if violations:
            raise min(violations, key=lambda violation: violation.failure.t)

    def results(self) -> list[ClaimResult]:
        return [
            self.tallies[claim.id].result(
                claim.id,
                by_chance=claim.by_chance(self.truth),
                premise_failed=self.premise_fails_at(claim) < math.inf,
            )
            for claim in self.claims
        ]
