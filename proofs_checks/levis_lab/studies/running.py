"""Conducts a study by name, and writes its table, plot and finding."""

import csv
import io
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from levis.versions import versions
from levis_lab.studies import coverage, figure_1, onset, scaling, small_costs
from levis_lab.studies.lab import Lab
from levis_lab.studies.plot import draw
from levis_lab.studies.results import Results
from levis_lab.studies.store import write_atomically

STUDIES: dict[str, ModuleType] = {
    "figure-1": figure_1,
    "coverage": coverage,
    "scaling": scaling,
    "small-costs": small_costs,
    "onset": onset,
}


def run_study(name: str, preset: str, lab: Lab) -> tuple[dict[str, Any], list[Path]]:
    """The summary, and the files written: CSV, PNG, and the summary as JSON."""
    settings = STUDIES[name].PRESETS[preset]
    results: Results = STUDIES[name].conduct(lab, settings)
    summary = {
        "format": "levis-study",
        "version": 1,
        "study": name,
        "preset": preset,
        "seed": lab.seed,
        "settings": settings,
        "finding": results.finding,
        "made_by": versions(),
    }
    text = msgspec.json.format(msgspec.json.encode(summary)) + b"\n"
    contents = {"csv": _table(results), "png": draw(results), "json": text}
    paths = {lab.folder / f"{name}-{preset}.{suffix}": data for suffix, data in contents.items()}
    for path, data in paths.items():
        write_atomically(path, data)
    return summary, list(paths)


def _table(results: Results) -> bytes:
    rows, text = [asdict(row) | {"format_version": 1} for row in results.rows], io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
