"""A verdict with its details, as Markdown for a pull request and as JUnit XML for a CI server."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal
from xml.etree import ElementTree

if TYPE_CHECKING:
    from levis_checks.monitor.verdicts import ClaimResult

Status = Literal["passed", "failure", "error", "skipped"]  # JUnit's words; an error is inconclusive
CLAIM_STATUS: dict[str, Status] = {"holds": "passed", "vacuous": "passed", "violated": "failure"}


@dataclass(frozen=True)
class Check:
    """One claim, case or trace."""

    name: str
    status: Status
    verdict: str
    detail: str = ""
    command: str | None = None  # repeats a failure


@dataclass(frozen=True)
class Summary:
    """All its strings are plain text, which may be a user's."""

    command: str  # such as "levis audit"
    verdict: str
    status: Status
    checks: list[Check]
    notes: list[str] = field(default_factory=list)

    def markdown(self) -> str:
        """The first line is the verdict. What failed is listed next, and the rest is folded."""
        failed = [check for check in self.checks if check.status in ("failure", "error")]
        others = [check for check in self.checks if check not in failed]
        parts = [_escaped(self.verdict), "\n".join(f"- {_escaped(note)}" for note in self.notes)]
        parts += [_table(failed), _fenced(dict.fromkeys(filter(None, (check.command for check in failed))))]
        if others:
            parts += [
                f"<details><summary>{self.command}: {len(others)} more</summary>",
                _table(others),
                "</details>",
            ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def junit(self) -> bytes:
        """A test case for each check. If none of them carries a bad verdict, one more does."""
        checks = list(self.checks)
        if self.status != "passed" and all(check.status != self.status for check in checks):
            checks.append(Check("verdict", self.status, self.verdict))
        counts = Counter(check.status for check in checks)
        totals = {
            "tests": len(checks),
            "failures": counts["failure"],
            "errors": counts["error"],
            "skipped": counts["skipped"],
        }
        suites = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            suites, "testsuite", {k: str(n) for k, n in totals.items()}, name=self.command
        )
        for check in checks:
            case = ElementTree.SubElement(
                suite, "testcase", classname=self.command.replace(" ", "."), name=printable(check.name)
            )
            if check.status != "passed":
                message = printable(f"{check.verdict}: {check.detail}" if check.detail else check.verdict)
                ElementTree.SubElement(case, check.status, message=message).text = printable(
                    check.command or ""
                )
        ElementTree.SubElement(suite, "system-out").text = printable("\n".join([self.verdict, *self.notes]))
        return bytes(ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True))


def claim_checks(claims: Iterable["ClaimResult"], where: str) -> list[Check]:
    """`where` tells one run from another, such as "at radius tight"."""
    return [
        Check(
            f"{claim.id} {where}",
            CLAIM_STATUS.get(claim.verdict, "skipped"),
            claim.verdict,
            "; see ".join([str(claim.failure), *claim.failure.code])
            if claim.failure
            else f"tightness {claim.tightness:.3g}"
            if claim.tightness is not None
            else "",
            claim.failure.command if claim.failure else None,
        )
        for claim in claims
    ]


def could_not_judge(reasons: Mapping[str, str]) -> str:
    """`reasons` are by the claim's id."""
    return "; ".join(
        f"{', '.join(id for id in reasons if reasons[id] == reason)} could not be judged: {reason}"
        for reason in dict.fromkeys(reasons.values())
    )


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a file cannot steer a terminal or break XML."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def _escaped(text: str) -> str:
    """One line of Markdown that shows `text`, with no emphasis, link, mention, formula or HTML."""
    marked = re.sub(r"([\\`*_\[\]<>|&~#!$]|:(?=\S)|(?<=www)\.)", r"\\\1", printable(text).replace("\n", " "))
    return marked.replace("@", "@<!-- -->")


def _table(checks: list[Check]) -> str:
    rows = [f"| {' | '.join(map(_escaped, (check.name, check.verdict, check.detail)))} |" for check in checks]
    return "\n".join(["| check | verdict | detail |", "| --- | --- | --- |", *rows]) if rows else ""


def _fenced(commands: Iterable[str]) -> str:
    text = printable("\n".join(commands))
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}sh\n{text}\n{fence}" if text else ""
