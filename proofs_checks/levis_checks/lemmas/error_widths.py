"""HOME's error term, as the proof uses it: large enough for Lemma 6.1, and small enough for (D.5)."""

from levis_checks.judging.claim import LEVEL, Claim, Comparison, Comparisons
from levis_checks.judging.facts import Steps
from levis_checks.judging.truth import Truth
from levis_checks.lemmas.variance_error_split import bound


def check(truth: Truth, steps: Steps) -> Comparisons:
    widths = steps.home_radius * steps.planned_uncertainties
    stated = bound(widths[:, :-1], widths[:, 1:])
    yield Comparison("at least", stated, steps.errors, doubt=steps.doubt, axes=LEVEL)
    yield Comparison("at most", steps.errors, stated, doubt=steps.doubt, axes=LEVEL)


CLAIM = Claim(
    id="error-widths",
    paper=("Algorithm 3, line 3",),
    statement="E_l = min{1, 2β_t·û_l} + min{1, β_t·û_{l+1}}, for l ≤ L − 2",
    about=("errors",),
    on_steps=check,
)
