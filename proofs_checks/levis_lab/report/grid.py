"""A picture of V* and an optimal policy, on a grid or a racetrack."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from levis import Instance, Solution
from levis.files import atomic_write, located
from levis.models.labels import GridMap

INCHES = 9.0  # along the longer side of the map


def draw_solution(instance: Instance, grid: GridMap, solution: Solution, path: Path) -> None:
    """Colour each cell by V* and give it the policy's arrow. A car is taken at rest, and also driven."""
    kinds = np.array([list(row) for row in grid.rows])
    shown = np.flatnonzero(grid.at_rest & np.isfinite(solution.values[: len(grid.cells)]))
    (rows, columns), values = grid.cells[shown].T, np.full(kinds.shape, np.nan)
    values[rows, columns] = solution.values[shown]
    size = INCHES * np.array(kinds.shape) / max(kinds.shape)
    figure = Figure(figsize=(size[1] + 2, size[0] + 1.2), layout="constrained")
    axes = figure.subplots()
    axes.imshow(kinds == "@", cmap="Greys", vmin=0, vmax=1.5)
    figure.colorbar(axes.imshow(values, cmap="summer_r"), label="V*")
    down, right = 0.6 * grid.moves[np.array(solution.policy)[shown]].T
    axes.quiver(
        columns,
        rows,
        right,
        down,
        angles="xy",
        scale_units="xy",
        scale=1,
        pivot="middle",
        units="xy",
        width=0.05,
    )
    starts, goals = grid.cells[np.flatnonzero(instance.starts)], np.argwhere(kinds == "f")
    axes.scatter(starts[:, 1], starts[:, 0], s=150, c="none", edgecolors="C0", label="start")
    axes.scatter(goals[:, 1], goals[:, 0], s=150, c="C1", marker="*", label="goal")
    if not grid.at_rest.all():
        axes.plot(*grid.cells[_likeliest_path(instance, solution)].T[::-1], "o-C3", label="likeliest drive")
    policy = "the optimal action" if grid.at_rest.all() else "the optimal acceleration from rest"
    axes.set_title(f"{instance.name}: V* and {policy}", parse_math=False)
    axes.set(xlabel="column", ylabel="row")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    with located(path), atomic_write(path) as place:
        figure.savefig(place, format=path.suffix[1:].lower(), dpi=130)


def _likeliest_path(instance: Instance, solution: Solution) -> list[int]:
    """The states from the start, each the likeliest after the last, until the goal or a repeat."""
    path, state = [], instance.initial_state
    while state != instance.goal_state and state not in path:
        path.append(state)
        successors, probabilities = instance.outcomes(state, solution.policy[state])
        state = int(successors[probabilities.argmax()])
    return path
