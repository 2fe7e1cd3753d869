"""Every claim is deterministic given G and F, so no generated run may violate one."""

from collections import Counter
from dataclasses import replace

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from levis import Experiment
from levis_checks import Auditor
from levis_checks.conformance.strategies import experiments
from levis_checks.falsifying import subject_of
from levis_checks.lemmas import CLAIMS
from levis_checks.search import trial
from levis_checks.tolerances import CLAIM_SLACK
from tests.support import chosen_examples, play

seeds, lengths = st.integers(0, 2**32), st.sampled_from([120, 1, 2, 7, 40, 400])
long_lengths = st.sampled_from([30, 5, 100, 600, *[5000] * (settings().max_examples > 100)])  # when thorough


def audited(experiment, steps, seed):
    auditor = Auditor(experiment, raise_on_violation=True)
    play(experiment, steps, auditor, seed)
    return auditor.results()


def test_no_run_of_levis_plus_plus_violates_a_claim():
    """With -s, this prints each claim's largest tightness, and how many runs gave each verdict."""
    verdicts, tightest = {claim.id: Counter() for claim in CLAIMS}, Counter()

    @settings(max_examples=5 * settings().max_examples)
    @given(experiments(tight=None), st.sampled_from([None, None, "empirical"]), lengths, seeds)
    def run(drawn, radius, steps, seed):
        experiment = Experiment(drawn.instance, drawn.parameters, radius=radius or drawn.radius)
        for claim in audited(experiment, steps, seed):
            assert claim.verdict != "violated", claim
            verdicts[claim.id][claim.verdict] += 1
            if not claim.failure:
                tightest[claim.id] = max(tightest[claim.id], claim.tightness or 0.0)

    run()
    print(f"\n{verdicts['optimism'].total()} runs")
    for claim, seen in verdicts.items():
        counts = (str(seen[verdict]) for verdict in ("holds", "vacuous", "premise-failed"))
        print(f"| `{claim}` | {tightest[claim]:.3f} | {' | '.join(counts)} |")
    assert all(seen["holds"] + seen["vacuous"] for seen in verdicts.values())


@given(experiments(tight=None), st.sampled_from(["levis", "levis+"]), lengths, seeds)
def test_no_run_of_a_baseline_violates_the_claims_that_it_shares(given, algorithm, steps, seed):
    experiment = Experiment(given.instance, given.parameters, algorithm, given.tight)
    verdicts = {claim.id: claim.verdict for claim in audited(experiment, steps, seed)}
    assert "violated" not in verdicts.values()
    assert "optimism" in verdicts
    assert "variance-error-bound" not in verdicts


@given(
    chosen_examples(long_lengths),
    st.sampled_from(["tight", "tight", "empirical"]),
)
def test_no_chosen_path_violates_a_claim(example, radius):
    """Adversaries choose the ties and successors, on the search's models and over its range of parameters."""
    played = trial.play(replace(subject_of("all", radius=radius), slack=CLAIM_SLACK), example)
    assume(played.judged)
    assert not played.violation, played.violation[:2]
