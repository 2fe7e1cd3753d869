"""The first place where a trace differs from the reference."""

from dataclasses import dataclass
from typing import Any

PAPER_LINES = {
    "t": "Algorithm 1, line 20",
    "steps": "Algorithm 1, line 20",
    "state": "Algorithm 1, lines 3 and 5",
    "action": "Algorithm 1, line 5",
    "next_state": "Algorithm 1, line 5",
    "weights": "Algorithm 3, lines 2 to 7",
    "estimates": "Algorithm 1, lines 7 to 9",
    "plan": "Algorithm 1, line 10",
    "radius": "equation (5.1)",
    "q": "Algorithm 2",
}


@dataclass(frozen=True, kw_only=True)
class Divergence:
    """`found` is what the trace has, and `expected` what the reference would have accepted."""

    t: int
    field: str
    expected: Any
    found: Any
    level: int | None = None
    index: tuple[int, ...] = ()  # within the field: [level], [level, i] or [state, action]
    paper: str = ""  # the line of the paper that defines the field
    line: int = 0  # of the trace

    def __str__(self) -> str:
        name = self.field + "".join(f"[{i}]" for i in self.index)
        level = "" if self.level is None else f" (level {self.level})"
        return f"step {self.t}, {name}{level}: expected {self.expected}, found {self.found}"


class DivergenceError(Exception):
    """Ends a replay."""

    def __init__(self, t: int, field: str, expected: Any, found: Any, index: tuple[int, ...] = ()) -> None:
        self.divergence = Divergence(
            t=t,
            field=field,
            expected=expected,
            found=found,
            level=index[0] if field in ("weights", "estimates") else None,
            index=index,
            paper=PAPER_LINES[field],
        )
        super().__init__(str(self.divergence))
