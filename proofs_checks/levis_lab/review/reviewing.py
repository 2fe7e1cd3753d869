"""Runs the working tree's learner against the base's `verify`, audits both trees, and compares them."""

import io
import json
import math
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from levis import InputError, save_instance
from levis_checks.conformance.cases import default_cases
from levis_checks.tolerances import MOVED_TIGHTNESS
from levis_lab.review.changes import ChangedLine, TouchedJudge, changed_lines, touched_judges

AUDITED = {
    "paper": "two-state:d=3 --radius paper --episodes 10",
    "proved": "mixture --radius proved --episodes 10",
    "empirical": "two-state:d=3 --radius empirical --episodes 100",
    "tight": "mixture --radius tight --episodes 20",
    "small-radius": "two-state:d=3 --radius 1e-4 --episodes 100",
    "perturbed": "mixture:free=0.3 --radius tight --episodes 10",
}
"""Each built-in radius. These runs are audited and replayed, and those of `levis conform` only replayed."""
MOST_STEPS = 2000  # of a case of `levis conform`
LONG = "two-state:d=2 --levels 1 --episodes 99999 --max-steps 65536"  # its last plan has t⁴ = 2⁶⁴
LONGEST_SECONDS = 600  # for one tree's commands
SOURCES = ("reference", "proofs_checks")

Results = dict[str, Any]  # the JSON of a command, by the name of its case


@dataclass(frozen=True)
class Difference:
    """The first step of a case at which the working tree is not the base."""

    case: str
    t: int | None  # None if a command failed
    what: str


@dataclass(frozen=True)
class MovedClaim:
    case: str
    id: str
    before: tuple[str, float | None]  # the verdict and the tightness
    after: tuple[str, float | None]


@dataclass(frozen=True)
class BrokenClaim:
    case: str
    id: str
    judge: str  # whose lemma found it: "the working tree" or "the base"
    failure: dict[str, Any]


@dataclass(frozen=True)
class Review:
    verdict: Literal["unchanged", "changed", "broken"]
    base: str  # the commit
    differences: list[Difference]  # the earliest first
    violations: list[BrokenClaim]  # likewise
    moved: list[MovedClaim]
    lines: list[ChangedLine]
    touched: list[TouchedJudge]
    cases: list[str]
    steps: int  # that the base replayed
    uncovered: list[str]  # the branches that none of those steps took


def review(base: str) -> Review:
    """Compare the checkout around the current folder with the commit `base`. Nothing is written to it."""
    head = Path(_git("rev-parse", "--show-toplevel").decode().strip())
    commit = _git("rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}").decode().strip()
    with tempfile.TemporaryDirectory(prefix="levis-review-") as scratch:
        folder, old = Path(scratch), Path(scratch) / "base"
        with tarfile.open(fileobj=io.BytesIO(_git("-C", str(head), "archive", commit))) as archive:
            archive.extractall(old, filter="data")
        for name, tree in ((base, old), (head, head)):
            if not (tree / "proofs_checks" / "levis_lab").is_dir():
                raise InputError(f"{name} is not levis 0.2 or later: it has no proofs_checks/levis_lab")
        touched = touched_judges(old, head)
        before, after, traced, replays = _run_both(folder, old, head)
        if failed := [result["error"] for result in before.values() if "error" in result]:
            raise InputError(f"{base} cannot run the cases: {failed[0]}")
        # The base's lemmas on the new learner. If they do not fit it, only `replays` has their verdicts.
        crossed = _run(folder, head, old, _audits()) if touched else {}
        lines = changed_lines(old, head)
    differences = [found for case in traced if (found := _difference(case, before, after, traced, replays))]
    violations = _violations(after, "the working tree") or _violations(crossed, "the base")
    violations = violations or _violations(replays, "the base")
    moved = [claim for case in AUDITED for claim in _moved(case, before[case], after[case])]
    is_broken = violations or any("error" in result for result in (*after.values(), *traced.values()))
    is_changed = differences or moved or not all(judge.only_comments for judge in touched)
    uncovered = [set(result["undecided"]) for result in replays.values() if "undecided" in result]
    return Review(
        verdict="broken" if is_broken else "changed" if is_changed else "unchanged",
        base=commit,
        differences=sorted(differences, key=lambda each: each.t or 0),
        violations=violations,
        moved=moved,
        lines=lines,
        touched=touched,
        cases=list(traced),
        steps=sum(result.get("steps", 0) for result in replays.values()),
        uncovered=sorted(set.intersection(*uncovered)) if uncovered else [],
    )


def traced_cases(folder: Path) -> dict[str, list[str]]:
    """What follows `levis run`. Between them, these runs take every branch of the algorithm."""
    cases = {name: line.split() for name, line in AUDITED.items()}
    for case in default_cases():
        run, file = case.experiment, folder / f"{case.name}.json"
        save_instance(run.instance, file)
        experiment = replace(run, max_steps=min(run.step_cap, MOST_STEPS), source=str(file))
        cases[case.name] = shlex.split(experiment.command())[2:]
    return cases | {"long": LONG.split()}


def _audits() -> dict[str, list[str]]:
    return {case: ["audit", *line.split()] for case, line in AUDITED.items()}


def _run_both(folder: Path, base: Path, head: Path) -> tuple[Results, Results, Results, Results]:
    """The audits of each tree, the head's traced runs, and the base's replays of those."""

    def replayed(cases: dict[str, list[str]]) -> tuple[Results, Results]:
        runs = {case: ["run", *words, "--trace", f"{case}.jsonl"] for case, words in cases.items()}
        traced = _run(folder, head, head, runs)
        return traced, _run(folder, base, base, {case: ["verify", f"{case}.jsonl"] for case in cases})

    cases = traced_cases(folder)
    long = {name: cases.pop(name) for name in ["long"] if name in cases}
    with ThreadPoolExecutor(4) as pool:
        first, second = pool.submit(replayed, cases), pool.submit(replayed, long)
        before, after = pool.map(lambda tree: _run(folder, tree, tree, _audits()), (base, head))
        traced, replays = (a | b for a, b in zip(first.result(), second.result(), strict=True))
    return before, after, traced, replays


def _run(folder: Path, learner: Path, checks: Path, commands: dict[str, list[str]]) -> Results:
    """In a process that has `reference/` from the tree `learner`, and `proofs_checks/` from `checks`."""
    path = os.pathsep.join(str(tree / name) for tree, name in zip((learner, checks), SOURCES, strict=True))
    try:
        done = subprocess.run(
            [sys.executable, "-B", "-P", Path(__file__).with_name("worker.py")],
            input=json.dumps(list(commands.values())),
            cwd=folder,
            env=os.environ | {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(folder), "TMPDIR": str(folder)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=LONGEST_SECONDS,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        return {case: {"error": error.stderr.strip().rpartition("\n")[2]} for case in commands}
    except subprocess.TimeoutExpired:
        return {case: {"error": f"no end within {LONGEST_SECONDS} s"} for case in commands}
    return dict(zip(commands, json.loads(done.stdout), strict=True))


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(
            f"review needs a git checkout of levis, and a commit of it as BASE; git says: {said}"
        )
    return done.stdout


def _difference(
    case: str, before: Results, after: Results, traced: Results, replays: Results
) -> Difference | None:
    replay = replays[case]
    for result in (traced[case], after.get(case, {}), replay):
        if "error" in result:
            return Difference(case, None, result["error"])
    if case in before:  # a trace takes its parameters from its header, so `verify` does not see the defaults
        old, new = (each[case]["runs"][0]["parameters"] for each in (before, after))
        for name in sorted(old.keys() & new.keys()):
            if _has_moved(old[name], new[name]):
                return Difference(case, 0, f"the default {name} is {new[name]:.9g}, and was {old[name]:.9g}")
    if found := replay["divergence"]:
        where = "".join(f"[{index}]" for index in found["index"])
        what = f"{found['field']}{where} is {found['found']}, and the base has {found['expected']}"
        return Difference(case, found["t"], f"{what}; see {found['paper']}")
    return Difference(case, replay["steps"], replay["reason"]) if replay["reason"] else None


def _claims(result: Any) -> dict[str, Any]:
    """Of an audit or a replay, by id."""
    return {claim["id"]: claim for claim in result.get("runs", [result])[0].get("claims", ())}


def _violations(results: Results, judge: str) -> list[BrokenClaim]:
    """Within one step, a premise comes before what rests on it."""
    found = [
        (claim["failure"]["t"], len(claim["rests_on"]), BrokenClaim(case, id, judge, claim["failure"]))
        for case, result in results.items()
        for id, claim in _claims(result).items()
        if claim["verdict"] == "violated"
    ]
    return [violation for *_, violation in sorted(found, key=lambda each: each[:2])]


def _moved(case: str, before: Any, after: Any) -> list[MovedClaim]:
    old, new = (
        {id: (claim["verdict"], claim["tightness"]) for id, claim in _claims(result).items()}
        for result in (before, after)
    )
    pairs = {id: (old.get(id, ("absent", None)), new.get(id, ("absent", None))) for id in old | new}
    return [
        MovedClaim(case, id, was, now)
        for id, (was, now) in pairs.items()
        if new and (was[0] != now[0] or _has_moved(was[1] or 0.0, now[1] or 0.0))
    ]


def _has_moved(before: float, after: float) -> bool:
    return not math.isclose(before, after, rel_tol=MOVED_TIGHTNESS, abs_tol=MOVED_TIGHTNESS**2)
