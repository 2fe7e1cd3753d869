"""A study's table as a picture: a panel for each panel, and a line with its band for each series."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from levis_lab.studies.results import Results, Row

MARKERS = "osx+^"  # hollow or thin, since series can coincide exactly


def draw(results: Results) -> bytes:
    """A PNG."""
    rows = [row for row in results.rows if row.x is not None and row.estimate is not None]
    panels, series = (list(dict.fromkeys(getattr(row, key) for row in rows)) for key in ("panel", "series"))
    figure = Figure(figsize=(2.5 + 3.5 * len(panels), 3.8), layout="constrained")
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(
            1, len(panels), index + 1, title=panel, sharey=figure.axes[0] if index else None
        )
        shown = [row for row in rows if row.panel == panel]
        for style, name in enumerate(series):
            _line(axes, [row for row in shown if row.series == name], style, results.x_scale == "root")
        _scale(axes, results, shown)
    if figure.axes:
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
        )
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()


def _line(axes: Axes, rows: list[Row], style: int, rooted: bool) -> None:
    """A point at 0 on a logarithmic axis is another instance, so no line joins it."""
    x, value, low, high = (
        np.array([(r.x, r.estimate, r.low, r.high) for r in rows], dtype=float).reshape(-1, 4).T
    )
    x, joined = np.sqrt(x) if rooted else x, x > 0
    color, label = f"C{style}", rows[0].series if rows else None
    axes.plot(
        x[joined],
        value[joined],
        marker=MARKERS[style],
        fillstyle="none",
        linewidth=1,
        color=color,
        label=label,
    )
    axes.fill_between(x[joined], low[joined], high[joined], color=color, alpha=0.2, linewidth=0)
    axes.errorbar(
        x[~joined],
        value[~joined],
        ((value - low)[~joined], (high - value)[~joined]),
        fmt=MARKERS[style],
        fillstyle="none",
        color=color,
    )


def _scale(axes: Axes, results: Results, rows: list[Row]) -> None:
    places = sorted({row.x or 0.0 for row in rows})
    if results.x_scale == "symlog":
        axes.set_xscale("symlog", linthresh=min(filter(None, places)))
    elif results.x_scale == "log":
        axes.set_xscale("log")
    if results.x_scale != "root" and len(places) <= 5:
        axes.set_xticks(places, [f"{place:g}" for place in places])
        axes.set_xticks([], minor=True)
    axes.set_yscale(results.y_scale)
    axes.set(xlabel=("√" if results.x_scale == "root" else "") + rows[0].variable, ylabel=rows[0].quantity)
    axes.grid(alpha=0.25)
