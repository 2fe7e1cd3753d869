"""The racetrack of Barto, Bradtke and Singh (1995), which is a mixture of two kernels.

A state is a cell and a velocity. An action adds −1, 0 or 1 to each coordinate of the velocity, but with the
error probability adds nothing. The car then moves along the segment between the two cells' centres. Of the
cells whose interior that crosses, the first `f` ends the episode, and the first `@` restarts the car.
"""

import math
from fractions import Fraction
from functools import cache
from itertools import pairwise, product

import numpy as np

from levis import limits
from levis.arrays import Integers
from levis.errors import InputError
from levis.models.instance import Instance
from levis.models.labels import GridMap, Labels
from levis.models.support import collect
from levis.validation import require_range

Car = tuple[int, int, int, int]  # its row and column, and its velocity along each
ACCELERATIONS = tuple(product((-1, 0, 1), repeat=2))
COAST = ACCELERATIONS.index((0, 0))
FINISH, CRASH = -1, -2  # in place of a next state
REQUIRED_SETTINGS = {"discount": 1.0, "useErrorIsWind": 0.0}
SOLVER_SETTINGS = ("useMaxCost", "maxCost")  # hints for a heuristic search, which change no value
HAIRPIN = """\
@@@@@@@@@@@@
@@       @@@
@         @@
@   @@@   @@
@   @@@@   @
@   @@@@   @
@sss@@@@fff@
@@@@@@@@@@@@"""


def racetrack(*, error: float = 0.1) -> Instance:
    """A car on a hairpin bend, whose acceleration fails with probability `error`."""
    return _instance(HAIRPIN.splitlines(), error, "racetrack")


def read_racetrack(data: bytes, name: str) -> Instance:
    """Settings such as `errorProbability 0.1`, a line of dashes, and the map."""
    lines = data.decode("utf-8-sig", errors="replace").splitlines()
    divider = next((i for i, line in enumerate(lines) if line.startswith("-")), None)
    if divider is None:
        raise InputError(
            "a racetrack has its settings, then a line ---, and then its map; that line is missing"
        )
    settings, known = {}, ("errorProbability", *REQUIRED_SETTINGS, *SOLVER_SETTINGS)
    for number, line in enumerate(lines[:divider], 1):
        if words := line.partition("#")[0].split():
            try:
                (value,) = map(float, words[1:])
            except ValueError:
                value = math.nan
            if words[0] not in known or words[0] in settings or math.isnan(value):
                raise InputError(f"line {number}: expected one of {', '.join(known)}, once, and a number")
            if value != REQUIRED_SETTINGS.get(words[0], value):
                raise InputError(
                    f"line {number}: only {words[0]} {REQUIRED_SETTINGS[words[0]]:g} is supported"
                )
            settings[words[0]] = value
    if "errorProbability" not in settings:
        raise InputError("the setting errorProbability is missing")
    rows = {number: line for number, line in enumerate(lines[divider + 1 :], divider + 2) if line}
    if len(set(map(len, rows.values()))) > 1:
        rows = {number: line.rstrip() for number, line in rows.items() if line.strip()}
    width = len(next(iter(rows.values()), ""))
    for number, line in rows.items():
        if others := sorted(set(line) - set("@sf ")):
            raise InputError(f"line {number}: a cell of the map is @, s, f or a space, and not {others[0]!r}")
        if len(line) != width:
            raise InputError(
                f"line {number}: this row of the map has {len(line)} cells, and the first has {width}"
            )
    return _instance(list(rows.values()), settings["errorProbability"], name)


def _instance(rows: list[str], error: float, name: str) -> Instance:
    require_range("the error probability", error, 0, 1)
    if not {"s", "f"} <= set("".join(rows)):
        raise InputError("the map needs a start, s, and a finish, f")
    cars, outcomes = _explore(rows)
    goal, actions, starts = len(cars), len(ACCELERATIONS), "".join(rows).count("s")
    landings = np.stack([outcomes, outcomes[:, [COAST] * actions]], axis=-1).ravel()  # [s][a][kernel]
    counts = np.where(landings == CRASH, starts, 1)
    limits.require_transitions_fit(int(counts.sum()), 2)
    sources = np.repeat(np.arange(len(landings)), counts)
    successors = np.where(landings == FINISH, goal, landings)[sources]
    successors[successors == CRASH] = np.tile(np.arange(starts), (landings == CRASH).sum())
    vectors = np.eye(2)[sources % 2] / counts[sources, None]
    instance = Instance(
        name=name,
        features=collect(goal + 1, actions, sources // 2, successors, vectors),
        theta=[1 - error, error],
        costs=np.vstack([np.ones((goal, actions)), np.zeros(actions)]),
        initial_state=(np.arange(goal + 1) < starts) / starts,
        goal_state=goal,
        labels=Labels(
            (*("cell {},{} velocity {},{}".format(*car) for car in cars), "finish"),
            (tuple(f"{down:+},{right:+}" for down, right in ACCELERATIONS),) * goal + ((),),
        ),
    )
    at_rest = np.array([car[2:] == (0, 0) for car in cars])
    instance.grid = GridMap(tuple(rows), np.array(cars)[:, :2], np.array(ACCELERATIONS), at_rest)
    return instance


def _explore(rows: list[str]) -> tuple[list[Car], Integers]:
    """The cars that can occur, the starts first, and as [s][a] where each successful acceleration leads."""
    cells = {(i, j): kind for i, row in enumerate(rows) for j, kind in enumerate(row) if kind != "@"}
    cars: list[Car] = [(*cell, 0, 0) for cell, kind in cells.items() if kind == "s"]
    states = {car: state for state, car in enumerate(cars)}

    @cache
    def move(row: int, column: int, down: int, right: int) -> int:
        for i, j in _crossed(down, right):
            if (kind := cells.get((row + i, column + j), "@")) in "@f":
                return FINISH if kind == "f" else CRASH
        if (car := (row + down, column + right, down, right)) not in states:
            states[car] = len(cars)
            cars.append(car)
            limits.require_model_fits(len(cars) + 1, len(ACCELERATIONS), 2)
        return states[car]

    # `cars` grows while this goes through it.
    outcomes = [[move(i, j, down + a, right + b) for a, b in ACCELERATIONS] for i, j, down, right in cars]
    return cars, np.array(outcomes)


@cache
def _crossed(down: int, right: int) -> list[tuple[int, int]]:
    """The cells whose interior a move crosses, in order, as offsets from its first."""
    borders = {Fraction(2 * k + 1, 2 * abs(length)) for length in (down, right) for k in range(abs(length))}
    middles = [(early + late) / 2 for early, late in pairwise(sorted({*borders, Fraction(0), Fraction(1)}))]
    return [(round(time * down), round(time * right)) for time in middles]
