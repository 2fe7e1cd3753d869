"""The inner inequality of the empirical radius, which is not the paper's: see `empirical_radius.py`.

q_l is what the schedule reported of the step. ε and v come from the model, which the schedule never sees.
"""

from levis_checks.monitor.claim import LEVEL, Claim, G, Inequalities, Inequality
from levis_checks.monitor.facts import Steps, Truth


def check(truth: Truth, steps: Steps) -> Inequalities:
    if steps.noise_proxies is not None:
        needed = (steps.noises**2 + 2 * steps.true_variances) / 3
        ceiling = steps.ranges**2 / 3  # the most that any distribution on that range needs
        yield Inequality("each step", needed, steps.noise_proxies, ceiling=ceiling, axes=LEVEL)


CLAIM = Claim(
    id="noise-proxy",
    statement="(ε_l² + 2v_l)/3 ≤ q_l, for ε_l = y_l − E[y_l]",
    needs=(G,),
    premises="the empirical radius, or another schedule that reports a q_l; not in the paper",
    about=("noise_proxies",),
    code=("empirical_radius.EmpiricalRadius.noise_proxies",),
    on_steps=check,
)
