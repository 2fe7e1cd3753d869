"""A table as a picture: a panel for each panel, and a line with its band for each series."""

import io
import math
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from levis_lab.studies.results import Results, Row

MARKERS = "osx+^v<>D"  # hollow or thin, since series can coincide exactly
PANELS_ACROSS = 3


def draw(results: Results) -> bytes:
    """A PNG."""
    rows = [row for row in results.rows if row.x is not None and row.estimate is not None]
    panels, series = (list(dict.fromkeys(getattr(row, key) for row in rows)) for key in ("panel", "series"))
    down = max(1, math.ceil(len(panels) / PANELS_ACROSS))
    across = math.ceil(len(panels) / down)
    figure = Figure(figsize=(4 + 2.8 * across, 0.6 + 3.4 * down), layout="constrained")
    if results.title:
        figure.suptitle(results.title, parse_math=False)
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1, sharey=figure.axes[0] if index else None)
        axes.set_title(panel, parse_math=False)
        shown = [row for row in rows if row.panel == panel]
        places = _places(axes, results.x_scale, shown)
        for number, name in enumerate(series):
            _line(axes, places, [row for row in shown if row.series == name], number)
        axes.set(yscale=results.y_scale, ylabel=shown[0].quantity)
        axes.grid(alpha=0.25)
    keys = [Line2D([], [], **_style(number)) for number in range(len(series))]
    with matplotlib.rc_context({"text.parse_math": False}):  # a user's name stays text
        figure.legend(keys, series, loc="outside lower center", ncols=2 + across, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()


def _style(number: int) -> dict[str, Any]:
    marker = MARKERS[number % len(MARKERS)]
    return {"color": f"C{number}", "marker": marker, "fillstyle": "none", "linewidth": 1}


def _places(axes: Axes, scale: str, rows: list[Row]) -> dict[Any, float]:
    """Lays out the x axis, and returns the place on it of each x."""
    xs: list[Any] = list(dict.fromkeys(row.x for row in rows))
    axes.set_xlabel(("√" if scale == "root" else "") + rows[0].variable)
    if isinstance(xs[0], str):
        axes.set_xticks(range(len(xs)), xs, rotation=25, horizontalalignment="right")
        return {x: place for place, x in enumerate(xs)}
    if scale == "root":
        return {x: x**0.5 for x in xs}
    if 0 in xs:
        axes.set_xscale("symlog", linthresh=min(filter(None, xs), default=1))
    else:
        axes.set_xscale("log")
    if len(xs) <= 5:
        axes.set_xticks(xs, [f"{x:.2g}" if x < 1 else f"{x:g}" for x in xs])
        axes.set_xticks([], minor=True)
    return {x: x for x in xs}


def _line(axes: Axes, places: dict[Any, float], rows: list[Row], number: int) -> None:
    """No line joins names, nor a 0 on a logarithmic axis, which is another instance."""
    x, value, low, high = (
        np.array([(places[r.x], r.estimate, r.low, r.high) for r in rows], dtype=float).reshape(-1, 4).T
    )
    apart = np.array([isinstance(row.x, str) or row.x == 0 or len(rows) == 1 for row in rows], dtype=bool)
    axes.plot(x[~apart], value[~apart], **_style(number))
    axes.fill_between(x[~apart], low[~apart], high[~apart], color=f"C{number}", alpha=0.2, linewidth=0)
    errors = np.abs([value - low, high - value])[:, apart]
    axes.errorbar(x[apart], value[apart], errors, linestyle="none", **_style(number))
