"""The docs' commands and programs run as written, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import levis
import levis_checks
import levis_lab
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These install, run this suite, or take minutes. CI runs the first two kinds itself.
NOT_HERE = (
    "make ",
    "pip ",
    "python3 -m venv",
    ". .venv",
    "pytest",
    "python -m tests.benchmarks",
    "--preset full",
    "levis prove --theorem",
)
# `make test` runs the commands of these pages. `make manual` runs the rest.
TUTORIALS = ("README.md", "your-own.md", "falsify.md", "conformance.md")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=() if page.name in TUTORIALS else pytest.mark.manual)
        for page in PAGES
        if blocks(page, "sh")
    ],
)
def test_commands(page, tmp_path):
    lines = [
        line
        for line in "".join(blocks(page, "sh")).splitlines()
        if not any(word in line for word in NOT_HERE)
    ]
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    for program in blocks(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", program):  # a file that the reader is told to save
            (tmp_path / named[1]).write_text(program, encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", "\n".join(lines)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    if page.name == "your-own.md":
        assert re.search(
            r"variances_are_covered +holds.*frozen-uncertainty broke first", done.stdout, re.DOTALL
        )
    if page.name == "falsify.md":
        (shown,) = re.findall(r"```text\n(.*?)Found in", page.read_text(encoding="utf-8"), re.DOTALL)
        assert re.search(r"noise_is_small +holds.*exit code 1.*is violated.*conforms", done.stdout, re.DOTALL)
        assert shown in done.stdout
    if page.name == "conformance.md":
        assert re.search(r"conforms: 14 cases.*weights.*unsquared-mean.*exit code 1", done.stdout, re.DOTALL)


@pytest.mark.parametrize(
    "program", [block for page in PAGES for block in blocks(page, "python")], ids=lambda _: ""
)
def test_programs(program, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(program, {})
    printed = capsys.readouterr().out.split()
    assert all(promised in printed for promised in re.findall(r"print.*#.* ([\d.]+)$", program, re.MULTILINE))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}, anchor


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    for package in (levis, levis_checks, levis_lab):
        assert all(f"`{name}" in page and getattr(package, name) for name in package.__all__)
