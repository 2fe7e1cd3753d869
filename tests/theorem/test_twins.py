"""The specification names the Python twin of each definition, in backquotes. Each must still exist."""

import ast
import re
from pathlib import Path

import levis
import levis_checks
from levis_checks.lemmas import CLAIMS
from levis_checks.theorem import coq


def defined_in(path):
    """The file, and what it defines, alone and after the name of its module or class."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    classes = [(node.name, node) for node in tree.body if isinstance(node, ast.ClassDef)]
    yield path.name
    for owner, scope in [(path.parent.name if path.stem == "__init__" else path.stem, tree), *classes]:
        for node in ast.walk(scope):
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.alias):
                yield from (node.name, f"{owner}.{node.name}")
            elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
                yield f"{owner}.{ast.unparse(node).removeprefix('self.')}"


def test_every_twin_exists():
    files = [path for each in (levis, levis_checks) for path in Path(each.__file__).parent.rglob("*.py")]
    known = {name for path in files for name in defined_in(path)} | {claim.id for claim in CLAIMS}
    text = "".join(path.read_text(encoding="utf-8") for path in coq.SOURCES.glob("Spec/*.v"))
    twins = set(re.findall(r"`(.+?)`", text))
    assert "LevisPlusPlus.observe" in twins
    assert sorted(twins - known) == []
