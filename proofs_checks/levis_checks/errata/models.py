"""Errata about optimal values, shown exactly on one state with two ways to the goal."""

from fractions import Fraction
from typing import NamedTuple

from levis_checks.errata.erratum import Erratum, Evidence
from levis_checks.errata.relation import relate


class Action(NamedTuple):
    cost: Fraction
    exit_chance: Fraction

    def value(self, perturbation: Fraction = Fraction(0)) -> Fraction:
        """Of always taking this action: the solution of V = c + ρ + PV with V(g) = 0."""
        return (self.cost + perturbation) / self.exit_chance


ACTIONS = (Action(Fraction(1, 2), Fraction(1)), Action(Fraction(1, 25), Fraction(1, 10)))
OPTIMAL = min(ACTIONS, key=Action.value)
THE_MODEL = "one state, where " + " and ".join(
    f"paying {action.cost} exits with chance {action.exit_chance}" for action in ACTIONS
)


def _residual(value: Fraction, at_goal: Fraction) -> Fraction:
    """|LV − V| off the goal. At the goal, which is free and absorbing, LV = V for every V."""
    return abs(min(cost + chance * at_goal + (1 - chance) * value for cost, chance in ACTIONS) - value)


def perturbed_policy() -> Evidence:
    perturbation = Fraction(1, 10)
    perturbed = min(action.value(perturbation) for action in ACTIONS)
    shifted = OPTIMAL.value() + perturbation / OPTIMAL.exit_chance
    return Evidence(
        example=f"{THE_MODEL}; ρ = {perturbation}, which is 1/(T*·K) at K = 1",
        premises=[relate("ρ·T* = 1", perturbation / OPTIMAL.exit_chance, "=", 1)],
        printed=[
            relate(
                "π* is still optimal: its perturbed value ≤ V*_ρ", OPTIMAL.value(perturbation), "≤", perturbed
            ),
            relate("V*_ρ = V* + ρT*", perturbed, "=", shifted),
        ],
        repaired=[relate("V*_ρ ≤ V* + ρT*", perturbed, "≤", shifted)],
    )


def shifted_solution() -> Evidence:
    optimal, shift = OPTIMAL.value(), Fraction(5)
    # A solution with V(g) = 0 is the value of the action that attains its minimum, so these are all of them.
    solutions = [action.value() for action in ACTIONS if _residual(action.value(), Fraction(0)) == 0]
    furthest = max(solutions, key=lambda solution: abs(solution - optimal))
    return Evidence(
        example=f"{THE_MODEL}; V = V* + {shift}, at the goal too",
        premises=[relate("|LV − V| = 0", _residual(optimal + shift, shift), "=", 0)],
        printed=[relate("V = V*", optimal + shift, "=", optimal)],
        repaired=[relate("of the solutions with V(g) = 0, the furthest = V*", furthest, "=", optimal)],
    )


ERRATA = (
    Erratum(
        number=11,
        where="proof of Theorem 5.3",
        problem="The perturbation is said to keep the optimal policy, but a faster one can take over.",
        repair="V*_ρ ≤ V* + ρT*, since π* is still available.",
        theorem="Survives: the proof uses only this inequality.",
        compute=perturbed_policy,
    ),
    Erratum(
        number=12,
        where="Lemma 3.3",
        problem="V* is called the only solution of V = LV, but adding a constant gives another.",
        repair="Ask that V(g) = 0.",
        theorem="Survives: every V of the algorithm is 0 at the goal.",
        compute=shifted_solution,
    ),
)
