"""(E.4) and (E.6): the weights bound the variances, so the weighted noise has variance at most 1."""

from levis_checks.monitor.claim import LEVEL, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def check(truth: Truth, steps: Steps) -> Inequalities:
    ceiling = steps.ranges**2 / 4  # the largest variance on that range
    yield Inequality("printed", steps.true_variances, steps.weights, ceiling=ceiling, axes=LEVEL)


CLAIM = Claim(
    id="noise-variance",
    paper=("(E.4)", "(E.6)"),
    statement="v_l ≤ w²_l",
    needs=(G,),
    premises="the proof of G uses this for the next step, by induction on t",
    depends_on=("variance-error-split", "error-widths", "weight-range"),
    about=("weights",),
    code=("weigh", "home.home"),
    on_steps=check,
)
