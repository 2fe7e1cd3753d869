"""The compiled engine, which `docs/engine.md` describes. It needs the `fast` extra."""

from levis_fast.engine import Engine, run
from levis_fast.readings import Reading
from levis_fast.result import Result

__all__ = ["Engine", "Reading", "Result", "run"]
