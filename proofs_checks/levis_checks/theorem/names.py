"""Where the Coq development states each result."""

THEOREMS = {
    "regret-bound": "regret_bound",
    "episodes-end": "episodes_end",
    "running-regret-bound": "running_regret_bound",
    "perturbed-regret-bound": "perturbed_regret_bound",
    "perturbed-episodes-end": "perturbed_episodes_end",
    "confidence-containment": "confidence_containment",
    "martingale-concentration": "martingale_concentration",
    "bellman-uniqueness": "bellman_uniqueness",
    "empirical-containment": "empirical_containment",
    "empirical-regret-bound": "empirical_regret_bound",
    "two-state-regret-bound": "two_state_regret_bound",
}
"""Those that `levis prove --theorem` prints, by id."""

NOT_IN_COQ = {
    "H.1": "bypassed: one supermartingale gives G, in confidence_containment",
    "H.2": "bypassed: elliptical_potential is proved directly",
    "H.3": "bypassed: it is for a fixed number of steps, and martingale_concentration holds at all times",
    "H.4": "bypassed: regret_on_good_events descends the levels by its own induction",
    "H.5": "bypassed, as H.4 is",
    "H.6": "only its use is proved, for rank-one updates: frozen_uncertainty",
    "assumptions": "they are the hypothesis valid_instance",
    "levis-plus-regret": "the baselines are not covered",
    "near-optimality": "the lower bound is not covered",
}


def lemma_name(claim: str) -> str:
    """A runtime claim is the lemma of the same name."""
    return claim.replace("-", "_")
