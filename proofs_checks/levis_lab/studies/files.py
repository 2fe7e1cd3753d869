"""Writes results: the table as CSV, its plot as PNG, and the summary as JSON."""

import csv
import io
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

import msgspec

from levis_lab.studies.plot import draw
from levis_lab.studies.results import Results, Row
from levis_lab.studies.store import write_atomically

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


def paths_for(folder: Path, stem: str) -> list[Path]:
    return [folder / f"{stem}.{suffix}" for suffix in ("csv", "png", "json")]


def write_results(folder: Path, stem: str, results: Results, summary: dict[str, Any]) -> list[Path]:
    contents = _table(results), draw(results), msgspec.json.format(msgspec.json.encode(summary)) + b"\n"
    for path, data in zip(paths_for(folder, stem), contents, strict=True):
        write_atomically(path, data)
    return paths_for(folder, stem)


def _table(results: Results) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Row))
    writer.writerows(map(_cell, astuple(row)) for row in results.rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    """A user's name for something stays text in a spreadsheet."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_MARKS) else value
