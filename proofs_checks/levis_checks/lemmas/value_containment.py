"""EB-SSP's confidence event: the empirical Bernstein inequality for V*, whenever an estimate is refreshed.

It gives optimism. The backup is monotone, so it is enough that the bonus at V* covers this error. Skewing P̂
moves the variance by at most 2B²S′/(n + 1), which the bonus's last term pays for, and 2/6 + (14/3)/36 < 1.
"""

import numpy as np

from levis.arrays import Floats
from levis_checks.monitor.claim import BASELINES, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Planned, Truth


def sample_errors(truth: Truth, counts: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """|(P̂ − P)V|, Var(P̂,V) and n, as [pair that was played][column of `values`]."""
    support, targets = truth.instance.task.support, values[truth.instance.task.support.successors]
    visits = support.total(counts)
    estimates = (counts / support.spread(np.maximum(visits, 1.0)))[:, None]
    errors = support.total((estimates - truth.instance.probabilities[:, None]) * targets)
    deviations = targets - support.spread(support.total(estimates * targets))
    seen = visits > 0
    return np.abs(errors[seen]), support.total(estimates * deviations**2)[seen], visits[seen, None]


def check(truth: Truth, plan: Planned) -> Inequalities:
    errors, variances, n = sample_errors(truth, plan.counts, truth.solution.values[:, None])
    given, refreshed = truth.parameters, np.log2(n) % 1 == 0
    rate = np.log(12 * truth.pairs * len(truth.costs) * n**2 / given.failure_probability) / n
    widths = given.radius_scale * (2 * np.sqrt(variances * rate) + 14 / 3 * truth.value_bound * rate)
    yield Inequality("each plan", errors[refreshed], widths[refreshed], ceiling=truth.max_value, scale=0.0)


CLAIM = Claim(
    id="value-containment",
    statement="EB-SSP: |(P̂ − P)V*| ≤ 2√(Var(P̂,V*)·ι/n) + 14Bι/(3n) whenever n is a power of 2, "
    "where ι = log(12·SAS′·n²/δ)",
    premises="it may fail by chance, and more often at a scale under 1",
    group=BASELINES,
    records="plans",
    stands_for=G,
    by_chance=lambda _: True,
    on_plan=check,
)
