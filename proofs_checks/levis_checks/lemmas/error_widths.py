"""HOME's error term, as the proof uses it: large enough for Lemma 6.1, and small enough for (D.5)."""

from levis.tolerances import NEGLIGIBLE_POWER
from levis_checks.lemmas.variance_error_split import bound
from levis_checks.monitor.claim import LEVEL, Claim, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth
from levis_checks.tolerances import CLAIM_SLACK


def check(truth: Truth, steps: Steps) -> Inequalities:
    widths = steps.home_radius * steps.planned_uncertainties
    stated = bound(widths[:, :-1], widths[:, 1:])
    # An engine may read a negligible power as 0, and a huge β magnifies what that takes off û.
    flushed = 3 * float(steps.home_radius.max()) * truth.feature_bound * NEGLIGIBLE_POWER
    scale = 1 + flushed / CLAIM_SLACK
    yield Inequality(
        "at least", stated, steps.errors, scale=scale, roundoff_bound=steps.roundoff_bound, axes=LEVEL
    )
    yield Inequality(
        "at most", steps.errors, stated, scale=scale, roundoff_bound=steps.roundoff_bound, axes=LEVEL
    )


CLAIM = Claim(
    id="error-widths",
    paper=("Algorithm 3, line 3",),
    statement="E_l = min{1, 2β_t·û_l} + min{1, β_t·û_{l+1}}, for l ≤ L − 2",
    about=("errors",),
    code=("weigh", "home.home"),
    on_steps=check,
)
