"""Every numbered result of the paper, with its check or the reason why it has none.

`levis claims`, the HTML report and the table in `docs/claims.md` all come from here.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from levis_checks.lemmas import BASELINE_CLAIMS, BASELINE_MODULES, CLAIMS, MODULES
from levis_checks.monitor.claim import Claim, F, G
from levis_checks.smt import PROOFS
from levis_checks.theorem.names import NOT_IN_COQ, lemma_name

CODE = "proofs_checks/levis_checks"
ON_EVERY_RUN = "checked on every audited run"


@dataclass(frozen=True, kw_only=True)
class PaperResult:
    id: str
    paper: tuple[str, ...]
    statement: str
    premises: str = ""
    depends_on: tuple[str, ...] = ()
    group: str = ""  # which an algorithm declares, if the claim is judged on runs
    status: str  # how it is checked, or why it is not
    proofs: tuple[str, ...] = ()  # those of `levis prove` that cover its scalar steps
    coq: str | None = None  # the name of its lemma in `proofs_checks/theorem`
    why_not_in_coq: str | None = None
    code: str | None = None
    tests: tuple[str, ...] = ()


def _proofs(id: str) -> tuple[str, ...]:
    return tuple(proof.id for proof in PROOFS if id in proof.supports)


def _at_run_time(claim: Claim, module: str) -> PaperResult:
    events = " and ".join({G: "G", F: "F"}[event] for event in claim.needs)
    return PaperResult(
        id=claim.id,
        paper=claim.paper,
        statement=claim.statement,
        premises="; ".join(filter(None, (events, claim.premises))),
        depends_on=claim.depends_on,
        group=claim.group,
        status=ON_EVERY_RUN,
        proofs=_proofs(claim.id),
        coq=None if claim.id in NOT_IN_COQ else lemma_name(claim.id),
        code=f"{CODE}/lemmas/{module}.py",
        tests=("tests/properties/test_claims.py", "tests/levis_checks/lemmas/test_boundaries.py"),
    )


def _auxiliary(name: str, source: str, method: str, statement: str, *depends_on: str) -> PaperResult:
    return PaperResult(
        id=name.split()[1],
        paper=(name,),
        statement=statement,
        depends_on=depends_on,
        status=f"from {source}; tested by {method}",
        proofs=_proofs(name.split()[1]),
        code=f"{CODE}/auxiliary.py",
        tests=("tests/properties/test_auxiliary.py",),
    )


AUXILIARY = (
    _auxiliary(
        "Theorem H.1",
        "Zhou and Gu 2022",
        "simulation",
        "With probability 1 − δ, for all k: ‖Σxη‖ in Z_k⁻¹ ≤ 12√(σ²d·log(1 + kM²/(dλ))·ℓ) + 6ℓε "
        "+ 24ℓ·max_i |η_i|·min{1, ‖x_i‖ in Z_{i−1}⁻¹}, where ℓ = log(32(log⁺(R/ε) + 1)k²/δ), for "
        "martingale noise η of variance at most σ² and size at most R, and ‖x‖ ≤ M",
    ),
    _auxiliary(
        "Lemma H.2",
        "Zhou and Gu 2022",
        "targeted search",
        "With weights max{σ_t, α_t, γ√u_t}: "
        "Σ min{1, β_t·u_t} ≤ 2dι + 2·max β·γ²dι + 2√(dι·Σβ_t²(σ_t² + α_t²))",
    ),
    _auxiliary(
        "Lemma H.3",
        "Zhang et al. 2021",
        "simulation",
        "For martingale differences |x_i| ≤ M, with probability 1 − 2(log⁺(M²n/ε²) + 1)δ: "
        "|Σx_i| ≤ 2√(2·log(1/δ)·ΣVar_i) + 2ε√(log(1/δ)) + 2M·log(1/δ)",
    ),
    _auxiliary(
        "Lemma H.4",
        "Lemma H.5, by scaling",
        "targeted search",
        "If 0 ≤ a_i ≤ min{λ₁, λ₂√(a_i + a_{i+1} + 2^(i+1)λ₃) + λ₄} up to κ ≥ max{log₂(λ₁/λ₃), 1}, and "
        "a_{κ+1} = λ₁, then a_1 ≤ 22λ₂² + 6λ₄ + 4λ₂√(2λ₃)",
        "H.5",
    ),
    _auxiliary(
        "Lemma H.5", "Zhang et al. 2021", "targeted search", "Lemma H.4 for λ₃ ≥ 1 and κ = max{log₂λ₁, 1}"
    ),
    _auxiliary(
        "Lemma H.6",
        "Abbasi-Yadkori et al. 2011",
        "targeted search",
        "If A ⪰ B ≻ 0, then ‖x‖_A ≤ ‖x‖_B·√(det A/det B)",
    ),
)

OTHERS = (
    PaperResult(
        id="assumptions",
        paper=("Assumption 3.1", "Assumption 3.2"),
        statement="P is a linear mixture with bounded norms, and a proper policy exists",
        status="not a claim: every instance is judged against them when it loads",
        code="reference/levis/models/assumptions.py",
        tests=("tests/levis/models/test_model.py",),
    ),
    PaperResult(
        id="levis-plus-regret",
        paper=("Theorem 4.1",),
        statement="The regret of LEVIS⁺ is Õ(√(B²dT) + B²d²M)",
        status="not checked: it is Min et al.'s, has no constants, and the proof for LEVIS++ does not use it",
    ),
    PaperResult(
        id="near-optimality",
        paper=("Remark 5.2",),
        statement="The regret nearly matches the lower bound Ω(dB*√K)",
        premises="the two-state family, K ≥ (d − 1)² and δ = 1/(2LK)",
        depends_on=("regret-bound",),
        status="proved for the mean regret: every learner has E R_K ≥ (d − 1)B*√K/10 on some member",
        coq="near_optimality",
        tests=("tests/theorem/test_lower_bound.py",),
    ),
)

BASELINES = tuple(
    replace(
        _at_run_time(claim, module),
        status="not the paper's; checked on the learners that it names",
        tests=("tests/levis/learners/test_audits.py", "tests/levis_checks/lemmas/test_boundaries.py"),
    )
    for claim, module in zip(BASELINE_CLAIMS, BASELINE_MODULES, strict=True)
)

ENTRIES = {
    entry.id: replace(entry, why_not_in_coq=NOT_IN_COQ.get(entry.id))
    for entry in (*map(_at_run_time, CLAIMS, MODULES), *AUXILIARY, *OTHERS, *BASELINES)
}


def entries_with(own: Iterable[Claim]) -> dict[str, PaperResult]:
    """The paper's entries, and one for each of a user's own claims."""
    return {
        claim.id: replace(_at_run_time(claim, ""), coq=None, code=claim.source, tests=()) for claim in own
    } | ENTRIES


def markdown_table() -> str:
    """The table of `docs/claims.md`."""
    lines = ["| id | paper | statement | premises | exceptions |", "| --- | --- | --- | --- | --- |"]
    for entry in ENTRIES.values():
        notes = (
            None if entry.status == ON_EVERY_RUN else entry.status,
            entry.why_not_in_coq and f"Coq: {entry.why_not_in_coq}",
        )
        texts = ", ".join(entry.paper), entry.statement, entry.premises, ". ".join(filter(None, notes))
        cells = (text.replace("|", r"\|").replace("*", r"\*") for text in texts)
        lines.append(f"| `{entry.id}` | {' | '.join(cells)} |")
    return "\n".join(lines)
