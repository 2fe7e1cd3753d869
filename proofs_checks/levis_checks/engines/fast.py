"""The fast engine, with verdicts on the four main lemmas.

The kernel's gauges tally the comparisons of every step and every sweep. Those of a plan are few, and are
made here by the lemmas' own modules.
"""

from levis.events import Listener
from levis.simulation import Outcome, Proceed
from levis_checks.engines.watched import Watched
from levis_checks.judging.claim import LEVEL, G
from levis_checks.judging.facts import Planned
from levis_checks.judging.panel import Panel
from levis_checks.judging.truth import truth_of
from levis_checks.judging.verdicts import Failure, Point
from levis_checks.lemmas import CLAIMS
from levis_checks.request import Request
from levis_checks.tolerances import CLAIM_SLACK, TIGHTNESS_FLOOR
from levis_fast import Engine, Reading, run
from levis_fast.readings import Breach, breaches

MAIN_LEMMAS = (G, "optimism", "variance-error-bound", "devi-call-bound")
PAIR = ("state", "action")
FORMS: dict[str, tuple[str, str, tuple[str, ...]]] = {  # each gauge's claim, form and axes
    "containment": (G, "every step", LEVEL),
    "start": (G, "the start", ()),
    "growing radius": (G, "the radius never shrinks", ()),
    "variance": ("variance-error-bound", "printed", LEVEL),
    "optimism": ("optimism", "iterates", PAIR),
    "sign": ("optimism", "−Q ≤ 0", PAIR),
}


def play_fast(request: Request, listener: Listener, proceed: Proceed | None) -> Outcome:
    return run(
        request.experiment,
        request.episodes,
        seed=request.seed,
        max_steps=request.max_steps,
        monitored=False,
        listener=listener,
        proceed=proceed,
    ).outcome


def watch_fast(request: Request, proceed: Proceed | None, *, raise_on_violation: bool) -> Watched:
    engine = Engine(
        request.experiment,
        request.episodes,
        seed=request.seed,
        max_steps=request.max_steps,
        slack=CLAIM_SLACK,
        floor=TIGHTNESS_FLOOR,
    )
    return watch_engine(engine, proceed, raise_on_violation=raise_on_violation)


def watch_engine(
    engine: Engine, proceed: Proceed | None = None, *, raise_on_violation: bool = False
) -> Watched:
    claims = [claim for claim in CLAIMS if claim.id in MAIN_LEMMAS]
    panel = Panel(truth_of(engine.experiment), claims, CLAIM_SLACK)
    for plan in engine.stretches(proceed):
        _enter_breaches(panel, breaches(engine.monitors.gauges))
        if plan:
            facts = Planned(t=plan.t, plans=engine.plans, q_values=plan.q_values, doublings=engine.doublings)
            panel.judge("on_plan", facts)
        if raise_on_violation:
            panel.raise_first_violation()
    result = engine.result()
    _enter_readings(panel, result.readings)
    return Watched(
        outcome=result.outcome,
        claims=panel.results(),
        worst_gap=result.worst_gap,
        regret_curve=result.regret_curve if panel.claims else [],
    )


def _enter_breaches(panel: Panel, found: dict[str, Breach]) -> None:
    for gauge, (claim, form, axes) in FORMS.items():
        if breach := found.get(gauge):
            tally, actions = panel.tallies[claim], panel.truth.costs.shape[1]
            if tally.failure is None or breach.t < tally.failure.t:
                place = divmod(breach.position, actions) if axes == PAIR else (breach.position,)
                where = dict(zip(axes, place, strict=False))
                tally.failure = Failure(
                    t=breach.t, form=form, where=where, observed=breach.observed, bound=breach.bound
                )


def _enter_readings(panel: Panel, readings: dict[str, Reading]) -> None:
    for gauge, (claim, form, _) in FORMS.items():
        if tally := panel.tallies.get(claim):
            tally.checks += readings[gauge].checks
            tally.informative |= readings[gauge].informative
            for point in readings[gauge].history:
                tally.note(form, Point(*point))
