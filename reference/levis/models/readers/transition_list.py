"""A list of transitions with the user's own labels: a CSV or TSV file, or a pandas frame."""

import csv
import difflib
import io
import itertools
import math
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from levis import limits
from levis.arrays import Floats, Integers
from levis.errors import InputError
from levis.models.instance import Instance
from levis.models.labels import Labels
from levis.models.support import scattered
from levis.validation import LARGEST_NUMBER

COLUMNS, MIXTURE_COLUMNS = ("state", "action", "next_state", "probability", "cost"), ("kernel", "weight")
HEADER_ROWS = 50  # a title and notes may stand above the header
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand or about one


@dataclass
class _Column:
    """Each distinct text is kept once, so that memory follows the number of rows and not their length."""

    texts: dict[str, int] = field(default_factory=dict)
    codes: "array[int]" = field(default_factory=lambda: array("q"))  # for each row, its text's number


def is_frame(given: Any) -> bool:
    """Whether `given` is a pandas frame that lists transitions."""
    return hasattr(given, "itertuples") and "next_state" in map(
        _column_name, [*given.columns, *given.index.names]
    )


def from_frame(frame: Any, starts: Any, goals: Any, **options: Any) -> Instance:
    """`starts` and `goals` are a label, or a list of labels."""
    limits.require_at_most("number of rows", len(frame), limits.TABLE_ROWS)
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    cells = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    rows = enumerate(list(map(_text, row)) for row in cells)
    starts, goals = (list(map(_text, each if isinstance(each, list) else [each])) for each in (starts, goals))
    return _instance(list(map(str, frame.columns)), rows, "row", ".", starts, goals, options)


def read_csv(data: bytes, starts: list[str], goals: list[str], name: str) -> Instance:
    limits.require_at_most("number of rows", max(map(data.count, (b"\n", b"\r"))), limits.TABLE_ROWS)
    try:
        text = io.StringIO(data.decode("utf-8-sig"), newline="")
    except UnicodeDecodeError:
        raise InputError("the text is not UTF-8; save it in that encoding") from None
    headers = []
    for delimiter in ",;\t|":
        text.seek(0)
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
        try:
            for row in itertools.islice(reader, HEADER_ROWS):
                if {*COLUMNS} <= {*map(_column_name, row)}:
                    rows = ((reader.line_num, row) for row in reader)
                    mark = "" if delimiter == ";" else "."
                    return _instance(row, rows, "line", mark, starts, goals, {"name": name})
                headers.append({*map(_column_name, row)})
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}; a quote may be left open") from None
    closest = max(headers, key=lambda names: len(names & {*COLUMNS}), default=set())
    raise InputError(
        f"a table of transitions needs a header with the columns {', '.join(COLUMNS)}, separated by commas, "
        f"semicolons or tabs; missing: {', '.join(name for name in COLUMNS if name not in closest)}"
    )


def _instance(
    header: list[str],
    rows: Iterator[tuple[int, list[str]]],
    unit: str,
    mark: str,
    starts: list[str],
    goals: list[str],
    options: dict[str, Any],
) -> Instance:
    columns, lines = _read_columns(header, rows, unit)

    def place(row: Any) -> str:
        return f"{unit} {lines[row]}"

    numbers = _numbers(columns, place, mark)
    names = {name: state for state, name in enumerate(columns["state"].texts | columns["next_state"].texts)}
    states, action_codes = np.array(columns["state"].codes), np.array(columns["action"].codes)
    successors = np.array([names[name] for name in columns["next_state"].texts])[columns["next_state"].codes]
    actions, action_names = _actions(states, action_codes, list(columns["action"].texts), len(names))
    kernels, theta = np.zeros(len(lines), np.int64), np.ones(1)
    if "kernel" in columns:
        kernels = np.array(columns["kernel"].codes)
        theta = numbers["weight"][np.unique(kernels, return_index=True)[1]]
        for row in np.flatnonzero(numbers["weight"] != theta[kernels]):
            raise InputError(
                f"{place(row)}: kernel {list(columns['kernel'].texts)[kernels[row]]!r} has the weight "
                f"{numbers['weight'][row]:.9g} here, and {theta[kernels[row]]:.9g} above"
            )
    shape = len(names), int(actions.max()) + 1, len(theta)
    pairs = states * shape[1] + actions
    features = scattered(shape, (pairs * shape[0] + successors) * shape[2] + kernels, numbers["probability"])
    costs = _mean_costs(pairs, numbers["probability"] * theta[kernels], numbers["cost"], shape[0] * shape[1])
    first = {_state("start", label, names) for label in starts}
    last = [_state("goal", label, names) for label in goals]
    _require_one_spelling(list(names), first.union(successors.tolist()), {*states.tolist(), *last})
    return Instance(
        features=features,
        theta=theta,
        costs=costs.reshape(shape[:2]),
        initial_state=np.isin(np.arange(len(names)), list(first)) / max(len(first), 1),
        goal_state=last,
        labels=Labels(tuple(names), action_names),
        one_hot="kernel" not in columns,
        **options,
    )


def _read_columns(
    header: list[str], rows: Iterable[tuple[int, list[str]]], unit: str
) -> tuple[dict[str, _Column], Sequence[int]]:
    """The columns that are known, and the line of each row that is not empty."""
    found = list(map(_column_name, header))
    wanted = COLUMNS + MIXTURE_COLUMNS * any(name in found for name in MIXTURE_COLUMNS)
    for name in wanted:
        if found.count(name) != 1:
            raise InputError(f"the column {name} is {'repeated' if name in found else 'missing'}")
    columns, lines = {name: _Column() for name in wanted}, array("q")
    places = [(name, found.index(name), column.texts, column.codes) for name, column in columns.items()]
    for line, row in rows:
        if not "".join(row).strip():
            continue
        if len(row) > len(header):
            raise InputError(
                f"{unit} {line} has {len(row)} cells, but the header has {len(header)}; put quotes around a "
                "label or a number that contains the separator"
            )
        for name, index, texts, codes in places:
            if not (cell := _label(row[index]) if index < len(row) else ""):
                raise InputError(f"{unit} {line}: the cell for {name} is empty")
            codes.append(texts.setdefault(cell, len(texts)))
        lines.append(line)
        limits.require_at_most("number of states", len(columns["state"].texts), limits.STATES)
    if not lines:
        raise InputError("the table has a header, but no transitions")
    return columns, lines


def _numbers(columns: dict[str, _Column], place: Any, usual_mark: str) -> dict[str, Floats]:
    """The numeric columns. The decimal mark is the one that the unambiguous numbers have."""
    numeric = {name: columns[name] for name in ("probability", "cost", "weight") if name in columns}
    plain = "".join(
        text
        for name, each in numeric.items()
        for text in each.texts
        if name != "cost" or not GROUPED.fullmatch(text)
    )
    mark = max(".,", key=plain.count) if "." in plain or "," in plain else usual_mark
    numbers: dict[str, Floats] = {}
    for name, column in numeric.items():
        values = np.array([_number(text, mark) for text in column.texts])[column.codes]
        for row in np.flatnonzero(~(np.abs(values) <= LARGEST_NUMBER)):
            text = list(column.texts)[column.codes[row]]
            cause = "is not a finite number"
            if re.fullmatch(r"[-+]?\d*([.,'\s]\d+)+", text):
                cause = "is ambiguous; write every number with one decimal mark, and no thousands separator"
            raise InputError(f"{place(row)}: the {name} {text!r:.60} {cause}")
        numbers[name] = values
    return numbers


def _number(text: str, mark: str) -> float:
    """A decimal, a fraction or a percentage. NaN if it is none of those, or has another decimal mark."""
    if any(other in text for other in ".,_" if other != mark):
        return math.nan
    text = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        return float(Fraction(text)) if "/" in text else float(re.sub(r"\s*%$", "e-2", text))
    except (ValueError, ArithmeticError):
        return math.nan


def _actions(
    states: Integers, codes: Integers, texts: list[str], count: int
) -> tuple[Integers, tuple[tuple[str, ...], ...]]:
    """The action of each row, and each state's labels. A state numbers only the actions that it has."""
    keys, pairs = np.unique(states * len(texts) + codes, return_inverse=True)
    firsts = keys.searchsorted(np.arange(count + 1) * len(texts))
    labels = [texts[code] for code in keys % len(texts)]
    return pairs - firsts[states], tuple(tuple(labels[i:j]) for i, j in itertools.pairwise(firsts))


def _mean_costs(pairs: Integers, probabilities: Floats, costs: Floats, count: int) -> Floats:
    """The expected cost of each pair. If its possible rows have one cost, it is exactly that."""
    least = np.full(count, np.inf)
    np.minimum.at(least, pairs, np.where(probabilities != 0, costs, np.inf))
    least[least == np.inf] = 0.0
    totals = np.bincount(pairs, probabilities, count)
    excess = np.bincount(pairs, probabilities * (costs - least[pairs]), count)
    return np.asarray(least + excess / np.where(totals > 0, totals, 1.0))


def _state(role: str, label: str, names: dict[str, int]) -> int:
    if (label := _label(label)) not in names:
        folded = {name.casefold(): name for name in names}
        close = difflib.get_close_matches(label.casefold(), itertools.islice(folded, 10_000), 1)
        hint = f"; did you mean {folded[close[0]]!r}?" if close else f"; its first is {next(iter(names))!r}"
        raise InputError(f"the {role} {label!r:.60} is not a state of the table{hint}")
    return names[label]


def _require_one_spelling(names: list[str], entered: set[int], with_rows: set[int]) -> None:
    """Refuse a state that looks like another, if nothing leads to it or it is no goal and has no rows."""
    keys = [unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in names]
    for usual, lack in ((entered, "nothing leads to"), (with_rows, "no row starts in")):
        spellings = {keys[state]: names[state] for state in usual}
        for state, key in enumerate(keys):
            if state not in usual and key in spellings:
                raise InputError(
                    f"{lack} state {names[state]!r}, which may be another spelling of "
                    f"{spellings[key]!r}; spell them alike, or give it a clearly different label"
                )


def _label(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())


def _column_name(cell: object) -> str:
    return re.sub(r"^next[\s_-]*", "next_", str(cell).strip().casefold())


def _text(cell: object) -> str:
    """A frame's cell. A column of whole numbers may have become floats."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
