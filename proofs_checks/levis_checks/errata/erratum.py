"""An erratum, the evidence that it computes, and the judgment of that evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from levis_checks.errata.relation import Relation


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One example, with the printed form and the repair evaluated on it."""

    example: str
    premises: Sequence[Relation] = ()  # each must hold, or the example is beside the point
    printed: Sequence[Relation]  # each must fail
    repaired: Sequence[Relation]  # each must hold

    @property
    def confirms(self) -> bool:
        fails = all(relation.holds is False for relation in self.printed)
        holds = all(relation.holds for relation in (*self.premises, *self.repaired))
        return bool(self.printed and self.repaired) and fails and holds


@dataclass(frozen=True, kw_only=True)
class Description:
    """What an erratum says."""

    number: int
    where: str
    problem: str
    repair: str
    theorem: str  # what becomes of Theorems 5.1 and 5.3
    possibly_transcription: bool = False  # a lost sign or digit in our copy would explain it


@dataclass(frozen=True, kw_only=True)
class Erratum(Description):
    compute: Callable[[], Evidence]


@dataclass(frozen=True, kw_only=True)
class Finding(Description):
    """An erratum, recomputed."""

    evidence: Evidence
    confirmed: bool


def examine(erratum: Erratum) -> Finding:
    entry = dict(vars(erratum))
    evidence = entry.pop("compute")()
    return Finding(**entry, evidence=evidence, confirmed=evidence.confirms)
