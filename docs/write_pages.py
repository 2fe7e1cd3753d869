"""Writes what the manual takes from the code: `api.md`, and the table of `claims.md`. Run by `make docs`."""

import inspect
import re
from importlib import import_module
from pathlib import Path

from levis_checks.register import markdown_table

DOCS = Path(__file__).parent
MODULES = (
    "levis",
    "levis.fast",
    "levis_checks",
    "levis_checks.conformance",
    "levis_checks.conformance.strategies",
    "levis_lab",
)
OPENING = """# The Python API

These names keep working in later releases, as do the arguments that their docstrings describe. Everything
else is internal. In Python, `help(levis.run)` and the like explain each argument, with an example. Each name
links to its source, where a record's fields have comments.
"""


def signature(value):
    """The positional and the required arguments, with dots for the other keywords."""
    arguments = inspect.signature(value).parameters.values()
    shown = [
        each.name + "=" * (each.kind is each.KEYWORD_ONLY)
        for each in arguments
        if each.kind < each.VAR_POSITIONAL or (each.kind is each.KEYWORD_ONLY and each.default is each.empty)
    ]
    return f"({', '.join(shown + ['…'] * (len(shown) < len(arguments)))})"


def escaped(text):
    return re.sub(r"(`[^`]*`)|\*", lambda found: found[1] or r"\*", " ".join(text.split()))


def fields(value):
    """A record's own fields, and its public properties."""
    names = re.findall(r"^    ([a-z]\w*): ", inspect.getsource(value), re.MULTILINE)
    names += (name for name, each in vars(value).items() if isinstance(each, property) and name[0] != "_")
    return ", ".join(f"`{name}`" for name in names)


def source(value):
    folder = "reference" if value.__module__.startswith("levis.") else "proofs_checks"
    return f"../{folder}/{value.__module__.replace('.', '/')}.py"


def entry(module, name):
    """The name, the first sentence of its docstring, and its arguments or its fields."""
    value = getattr(module, name)
    text = inspect.getdoc(value)
    summary = escaped(re.split(r"(?<=\.)\s", text)[0])
    if inspect.isfunction(value) or "Args:" in text:
        return f"- [`{name}{signature(value)}`]({source(value)}): {summary}"
    found = fields(value)
    return f"- [`{name}`]({source(value)}): {summary}" + (f" Fields: {found}." if found else "")


def section(module):
    return "\n".join([f"## `{module.__name__}`", "", *(entry(module, name) for name in module.__all__), ""])


def pages():
    """The text that each page should have."""
    claims = (DOCS / "claims.md").read_text(encoding="utf-8")
    return {
        DOCS / "api.md": "\n".join([OPENING, *map(section, map(import_module, MODULES))]),
        DOCS / "claims.md": claims[: claims.index("| id | paper |")] + markdown_table() + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
