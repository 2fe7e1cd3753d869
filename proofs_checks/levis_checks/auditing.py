"""`audit`: one run, with a verdict on each of the paper's claims."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from levis.parameters import Parameters
from levis.simulation import Outcome, Proceed
from levis_checks.engines import watch
from levis_checks.judging.verdicts import ClaimResult, ViolationError
from levis_checks.request import Request, Source


@dataclass(frozen=True, kw_only=True)
class Audit(Outcome):
    """How a run went, and what it showed."""

    radius: str | float  # "paper", "tight" or the scale
    parameters: Parameters
    claims: list[ClaimResult]
    worst_gap: float | None  # the largest duality gap of an inner minimum, per unit of objective
    regret_curve: list[tuple[int, float]] = field(repr=False)  # (step, regret)
    command: str

    @property
    def violations(self) -> list[ClaimResult]:
        return [claim for claim in self.claims if claim.verdict == "violated"]

    def claim(self, id: str) -> ClaimResult:
        """The result for the claim `id`. Raises `KeyError` if it was not part of this audit."""
        return {claim.id: claim for claim in self.claims}[id]


def audit(
    instance: Source = "two-state",
    episodes: int = 2000,
    *,
    seed: int = 0,
    radius: str | float = "tight",
    algorithm: str = "levis++",
    engine: str = "reference",
    max_steps: int | None = None,
    raise_on_violation: bool = False,
    **parameters: Any,
) -> Audit:
    """Run `algorithm` on an instance, a file or a built-in name, and check every claim that applies.

    `radius` is "paper", "tight" or a scale. Further keywords are those of `levis.choose_parameters`.
    """
    request = Request(
        source=instance,
        episodes=episodes,
        seed=seed,
        radius=radius,
        algorithm=algorithm,
        engine=engine,
        max_steps=max_steps,
        parameters=parameters,
    )
    return audit_request(request, raise_on_violation=raise_on_violation)


def audit_request(
    request: Request, proceed: Proceed | None = None, *, raise_on_violation: bool = False
) -> Audit:
    try:
        watched = watch(request, proceed, raise_on_violation=raise_on_violation)
    except ViolationError as error:
        error.failure = replace(error.failure, command=request.command(error.failure.t))
        raise
    return Audit(
        **asdict(watched.outcome),
        radius=request.experiment.radius_label,
        parameters=request.experiment.parameters,
        claims=[c.reproduced_by(request.command(c.failure.t)) if c.failure else c for c in watched.claims],
        worst_gap=watched.worst_gap,
        regret_curve=watched.regret_curve,
        command=request.command(),
    )
