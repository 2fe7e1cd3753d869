"""`audit`: one run, on either engine, with a verdict on each claim."""

import pkgutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from levis.algorithm.events import Listener, both, ignore
from levis.algorithm.parameters import Parameters
from levis.errors import require_extra
from levis.learners.catalogue import DEFAULT_ALGORITHM, Algorithm, is_built_in
from levis.learners.hooks import defined_at
from levis.learners.protocol import LearnerClass
from levis.runs import loop
from levis.runs.experiment import DEFAULT_ENGINE, DEFAULT_MINIMIZER, Experiment, Source
from levis.runs.loop import Outcome, Proceed
from levis.runs.radii import Radius
from levis_checks.lemmas import ALL_CLAIMS, CLAIMS
from levis_checks.monitor.claim import Claim
from levis_checks.monitor.facts import truth_of
from levis_checks.monitor.grams import NormFunction, gram_norms
from levis_checks.monitor.judge import select
from levis_checks.monitor.monitor import Monitor
from levis_checks.monitor.user_claim import load_claims
from levis_checks.monitor.verdicts import ClaimResult, Failure, ViolationError, first_broken
from levis_checks.premises import containment_risk, radius_is_promised, unmet_premises


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Outcome):
    """How a run went, and what it showed."""

    radius: str | float  # "paper", the scale, or the name of the schedule
    parameters: Parameters  # the learner's own, with the largest B, L and ρ of its plans
    claims: list[ClaimResult]
    worst_gap: float | None  # the largest duality gap of an inner minimum, per unit of objective
    solver_calls: int  # the programs that cvxpy solved
    regret_curve: list[tuple[int, float]]  # (step, regret)
    command: str  # repeats the audit
    first_broken: str | None = None  # the claim that was violated first
    not_applicable: list[str] = field(default_factory=list)  # those that the learner does not declare
    unjudged: dict[str, str] = field(default_factory=dict)  # the claims that could not be judged, and why
    unmet_premises: list[str] = field(default_factory=list)  # why the theorem does not cover this run
    containment_risk: float | None = None  # the proved bound on the chance that G fails, if it does cover it

    def __repr__(self) -> str:
        verdicts = Counter(claim.verdict for claim in self.claims)
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) or "no claims"
        broken = f"; {self.first_broken} broke first" if self.first_broken else ""
        return (
            f"<Audit at radius {self.radius}: {self.episodes:,} episodes, {self.steps:,} steps, "
            f"regret {self.regret:,.2f}; {counts}{broken}{'; frozen' * self.frozen}>"
        )

    @property
    def violations(self) -> list[ClaimResult]:
        return [claim for claim in self.claims if claim.verdict == "violated"]

    def claim(self, id: str) -> ClaimResult:
        """The result for the claim `id`. Raises `KeyError` if it was not part of this audit."""
        return {claim.id: claim for claim in self.claims}[id]


class Auditor(Monitor):
    """The checks as a listener, for a run that you drive yourself. Afterwards, call `results()`.

    Args:
        experiment: the settings of that run.
        claims: your own, beside those that the learner declares.
        raise_on_violation: whether to raise `ViolationError` at the end of the block of steps that holds one.

    >>> instance = levis.load_instance("two-state:d=2")
    >>> auditor = levis_checks.Auditor(levis.Experiment(instance, levis.choose_parameters(instance, 20)))
    >>> _ = levis.run(instance, 20, listener=auditor)
    >>> {result.id: result.verdict for result in auditor.results()}["optimism"]
    'holds'
    """

    def __init__(
        self,
        experiment: Experiment,
        *,
        claims: Iterable[Claim | str] = (),
        raise_on_violation: bool = False,
        radius_is_known: bool = False,  # whether the run surely has the radius of `experiment`
        **options: Any,
    ) -> None:
        promised = radius_is_known and radius_is_promised(experiment)
        truth = replace(truth_of(experiment), radius_is_promised=promised)
        selected = select(ALL_CLAIMS, experiment.learner_class, load_claims(claims))
        super().__init__(truth, selected, raise_on_violation=raise_on_violation, **options)
        self.not_applicable = [claim.id for claim in CLAIMS if claim.id not in self.judge.claims]


def audit(
    instance: Source = "two-state",
    episodes: int = 2000,
    *,
    seed: int = 0,
    radius: Radius = "tight",
    algorithm: Algorithm = DEFAULT_ALGORITHM,
    claims: Iterable[Claim | str] = (),
    engine: str = DEFAULT_ENGINE,
    minimizer: str = DEFAULT_MINIMIZER,
    max_steps: int | None = None,
    raise_on_violation: bool = False,
    listener: Listener = ignore,
    proceed: Proceed | None = None,
    frame: bool = False,
    **parameters: Any,
) -> Audit:
    """Run a learner, and judge the claims that it declares on that run.

    Args:
        instance, episodes, seed, algorithm, minimizer, max_steps, listener, proceed: as for `levis.run`.
        radius: as for `levis.run`, but by default "tight", at which the lemmas are hardest to meet.
        claims: your own, as objects or as FILE.py:NAME.
        engine: "reference", or "fast" for the compiled one.
        raise_on_violation: whether to stop with `ViolationError` at the first one.
        frame: whether the result has a pandas `frame`, with all that a claim can read of each step.
        parameters: keywords of `levis.choose_parameters`, such as `levels=3`.

    >>> result = levis_checks.audit("two-state:d=2", 20)
    >>> result.claim("optimism").verdict, result.violations
    ('holds', [])
    """
    own = load_claims(claims)
    settings: dict[str, Any] = {
        "radius": radius,
        "engine": engine,
        "minimizer": minimizer,
        "max_steps": max_steps,
    }
    experiment = Experiment.of(instance, episodes, seed=seed, algorithm=algorithm, **settings, **parameters)
    return audit_experiment(
        experiment, own, listener, proceed, raise_on_violation=raise_on_violation, frame=frame
    )


def audit_experiment(
    experiment: Experiment,
    own: Iterable[Claim] = (),
    listener: Listener = ignore,
    proceed: Proceed | None = None,
    *,
    raise_on_violation: bool = False,
    frame: bool = False,
) -> Audit:
    if frame:
        require_extra("frame", "pandas")
    auditor = Auditor(
        experiment,
        claims=own,
        raise_on_violation=raise_on_violation,
        radius_is_known=True,
        keep_steps=frame,
        norms=norms_for(experiment),
    )
    try:
        outcome = play(experiment, listener, proceed, auditor)
        results = auditor.results()
    except ViolationError as error:
        error.failure = _explained(experiment, auditor, error.claim, error.failure)
        raise
    kept = auditor.run().first(outcome.steps).frame(experiment.instance.cost_scale) if frame else None
    unmet = unmet_premises(experiment)
    return Audit(
        **vars(replace(outcome, frame=kept)),
        radius=experiment.radius_label,
        parameters=auditor.ledger.totals.largest_parameters,
        claims=[
            replace(each, failure=each.failure and _explained(experiment, auditor, each.id, each.failure))
            for each in results
        ],
        worst_gap=auditor.worst_gap,
        solver_calls=auditor.solver_calls,
        regret_curve=auditor.ledger.totals.account.curve,
        command=experiment.command(_sources(auditor)),
        first_broken=first_broken(results),
        not_applicable=auditor.not_applicable,
        unjudged=auditor.judge.unjudged(),
        unmet_premises=unmet,
        containment_risk=None if unmet else containment_risk(experiment),
    )


def play(
    experiment: Experiment,
    listener: Listener = ignore,
    proceed: Proceed | None = None,
    monitor: Monitor | None = None,
) -> Outcome:
    """Make the run on its engine. The fast one hands `monitor` the steps in blocks, which is far cheaper."""
    if experiment.engine == DEFAULT_ENGINE:
        return loop.play(experiment, both(listener, monitor or ignore), proceed)
    require_extra("fast", "numba")
    from levis import fast

    on_steps, on_planning = (monitor.take_steps, monitor) if monitor else (None, ignore)
    result = fast.play(
        experiment, listener, proceed, monitored=False, on_steps=on_steps, on_planning=on_planning
    )
    return result.outcome


def norms_for(experiment: Experiment) -> NormFunction:
    if experiment.engine == DEFAULT_ENGINE:
        return gram_norms
    require_extra("fast", "numba")
    from levis_checks.monitor.compiled_grams import CompiledNorms

    return CompiledNorms()


def _explained(experiment: Experiment, auditor: Auditor, id: str, failure: Failure) -> Failure:
    """With its code, and a command that stops at it, or, for a claim on the whole run, where this did."""
    totals = auditor.ledger.totals
    if not auditor.judge.claims[id].on_run:
        may_plan_in_act = not is_built_in(experiment.algorithm) and not experiment.traits.takes_schedule
        experiment = replace(experiment, max_steps=max(1, failure.t + may_plan_in_act))
    elif totals.account.episodes < experiment.episodes:
        experiment = replace(experiment, max_steps=totals.t)
    if auditor.sweeps > experiment.sweep_cap:
        experiment = replace(experiment, max_sweeps=auditor.sweeps)
    code = _places(auditor.judge.claims[id], experiment.learner_class)
    return replace(failure, command=experiment.command(_sources(auditor)), code=code)


def _places(claim: Claim, learner: LearnerClass) -> tuple[str, ...]:
    """The code that `claim` is about. A learner with no `plan` does it all in `observe`."""
    methods = [getattr(learner, name) for name in claim.code if hasattr(learner, name)]
    if claim.code and not hasattr(learner, "plan"):
        return (defined_at(learner.observe),)
    functions = [pkgutil.resolve_name(f"levis.algorithm.{name}") for name in claim.code if "." in name]
    return tuple(map(defined_at, (*methods, *functions)))


def _sources(auditor: Auditor) -> list[str]:
    return [claim.source for claim in auditor.judge.claims.values() if claim.source]
