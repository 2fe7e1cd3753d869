"""Each erratum comes out as stated, and one that does not is reported."""

import math
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import arb

import levis
from levis_checks import auxiliary, errata
from levis_checks.errata import ERRATA, examine, models
from levis_checks.errata.erratum import Evidence
from levis_checks.errata.relation import relate
from levis_checks.lemmas import error_sum

TRUE, FALSE = relate("true", 0, "≤", 1), relate("false", 1, "≤", 0)
UNDECIDED = relate("undecided", arb(2).sqrt() ** 2, "≤", 2)


def entry(number):
    return ERRATA[number - 1]


@pytest.mark.parametrize("erratum", ERRATA, ids=lambda erratum: str(erratum.number))
def test_the_printed_form_fails_and_the_repair_holds(erratum):
    evidence = examine(erratum).evidence
    assert {relation.holds for relation in evidence.printed} == {False}
    assert {relation.holds for relation in (*evidence.premises, *evidence.repaired)} == {True}


def test_the_numbers_have_no_gap():
    assert [erratum.number for erratum in ERRATA] == list(range(1, len(ERRATA) + 1))


def test_only_the_errata_about_a_runs_floats_are_inexact():
    inexact = {e.number for e in ERRATA if not all(relation.exact for relation in e.compute().printed)}
    assert inexact == {2, 6, 7, 13}


def test_the_perturbed_model_agrees_with_the_solver():
    rows = [[1 - float(action.exit_chance), float(action.exit_chance)] for action in models.ACTIONS]
    costs = [[float(action.cost) for action in models.ACTIONS], [0, 0]]
    instance = levis.from_table([rows, [[0, 1], [0, 1]]], costs, initial_state=0, goal_state=1)
    plain, perturbed = levis.solve(instance), levis.solve(instance, 0.1)
    (repair,) = entry(11).compute().repaired
    assert plain.policy[0] != perturbed.policy[0]
    assert repair.left == pytest.approx(perturbed.initial_value)
    assert repair.right == pytest.approx(plain.initial_value + 0.1 * plain.max_steps)


@pytest.mark.parametrize(
    ("left", "sign", "right", "holds", "exact"),
    [
        (1 + Fraction(1, 10**30), "≤", 1, False, True),
        (1, "<", 1, False, True),
        (arb(2).sqrt(), "<", Fraction(3, 2), True, True),
        (arb(2).sqrt() ** 2, "=", 2, None, True),
        (arb(-1).log(), "≤", 0, None, True),
        (0.1 + 0.2, "=", 0.3, True, False),
        (1.000001, "≤", 1, False, False),
        (math.inf, "≤", 1, False, False),
        (math.nan, "≤", 1, None, False),
    ],
)
def test_a_relation_is_decided_only_when_the_arithmetic_can_tell(left, sign, right, holds, exact):
    relation = relate("", left, sign, right)
    assert (relation.holds, relation.exact) == (holds, exact)


@pytest.mark.parametrize(
    "change",
    [
        {"premises": [FALSE]},
        {"printed": [FALSE, TRUE]},
        {"printed": [UNDECIDED]},
        {"printed": []},
        {"repaired": [TRUE, FALSE]},
        {"repaired": [UNDECIDED]},
        {"repaired": []},
    ],
)
def test_flawed_evidence_confirms_nothing(change):
    sound = Evidence(example="", premises=[TRUE], printed=[FALSE], repaired=[TRUE])
    assert sound.confirms
    assert not replace(sound, **change).confirms


def test_undoing_a_repair_exits_with_1(cli, monkeypatch):
    monkeypatch.setattr(error_sum, "bound", lambda widths, next_widths: 2 * widths + next_widths)
    finished = cli("errata", 6)
    assert finished.code == 1
    assert "did not come out as stated" in finished.out


def test_the_printed_probability_of_h3_does_not_pass_as_its_own_repair(monkeypatch):
    def printed(size, steps, epsilon, delta):
        return 2 * (math.log(size**2 * steps / epsilon**2) + 1) * delta

    monkeypatch.setattr(auxiliary, "bernstein_failure_chance", printed)
    assert not examine(entry(3)).confirmed


def test_one_entry_comes_with_the_caveat(cli):
    finished = cli("errata", 8, "--json")
    (finding,) = finished.json["errata"]
    assert (finished.code, finding["number"], finding["confirmed"]) == (0, 8, True)
    assert [finding["evidence"]["printed"][0][side] for side in ("left", "right")] == [-0.25, -1]
    assert finished.json["caveat"] == errata.CAVEAT


@pytest.mark.parametrize("number", [0, len(ERRATA) + 1])
def test_an_unknown_number_is_bad_input(cli, number):
    finished = cli("errata", number)
    assert finished.code == 2
    assert f"from 1 to {len(ERRATA)}" in finished.err


def test_the_command_needs_no_extra():
    extras = ["z3", "hypothesis", "numba", "matplotlib", "jinja2", "gymnasium", "joblib", "dask"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({extras}))\n"
        "from levis_lab.cli import main; main(['errata'])"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "OCR transcription" in finished.stdout
    assert f"{len(ERRATA)} of {len(ERRATA)} came out as stated" in finished.stdout
