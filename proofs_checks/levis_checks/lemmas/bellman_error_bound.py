"""Lemmas 6.3 and D.1: a plan's Bellman error is at most the ellipsoid's width, plus the damping."""

from levis.tolerances import ACTION_TIE
from levis_checks.monitor.claim import FLOATS, PLANNING, Arithmetic, Claim, G, Inequalities, Inequality, Real
from levis_checks.monitor.facts import Steps, Truth
from levis_checks.monitor.totals import Totals


def bound(max_value: Real, width: Real, damping: Real, tolerance: Real, using: Arithmetic = FLOATS) -> Real:
    """For `width` = β·B·u_0, and the q and ε of the plan."""
    return using.minimum(max_value, 2 * using.sqrt(2) * width) + damping * max_value + tolerance


def check_steps(truth: Truth, steps: Steps) -> Inequalities:
    if steps.plan_time == 0:
        return
    scale = truth.value_bound
    width = steps.home_radius * truth.value_bound * steps.uncertainties[:, :1]
    allowed = bound(truth.max_value, width, steps.accuracy.damping, steps.accuracy.tolerance) + ACTION_TIE
    yield Inequality(
        "each step",
        steps.bellman_errors,
        allowed,
        ceiling=truth.max_value,
        scale=scale,
        roundoff_bound=steps.roundoff_bound,
    )
    yield Inequality("−e_t ≤ 0", -steps.bellman_errors, 0.0, scale=scale, scored=False)


def check_totals(truth: Truth, totals: Totals) -> Inequalities:
    max_value, scale = truth.max_value, totals.t * truth.value_bound
    if max_value == 0:
        return
    cap = max_value if totals.steps == totals.t - 1 else truth.value_bound  # with b_t < 1, e_t ≤ b_t·B
    widths = cap * totals.potential.at_least(4 * totals.radius * truth.value_bound / cap)[0]
    allowed = widths + totals.planning_errors + ACTION_TIE * totals.t
    ceiling = (totals.t - 1) * max_value
    yield Inequality(
        "printed sum",
        totals.absolute_bellman_errors,
        allowed,
        ceiling=ceiling,
        scale=scale,
        roundoff_bound=totals.roundoff_bound,
    )


CLAIM = Claim(
    id="bellman-error-bound",
    paper=("Lemma 6.3", "Lemma D.1", "(D.1)", "(F.1)", "(F.2)", "(F.3)", "(F.4)"),
    statement="0 ≤ e_t ≤ min{B*, 2√2·β_t·B·u_0} + q·B* + ε + 10⁻⁹ at each t ≥ 2, where ε = q = 1/t_j; "
    "printed: the sum of |e_t|, with 4β for 2√2·β_t",
    needs=(G,),
    depends_on=(G, "optimism", "devi-convergence", "devi-stop", "frozen-uncertainty"),
    group=PLANNING,
    code=("act", "plan", "devi.backup"),
    on_steps=check_steps,
    on_totals=check_totals,
)
