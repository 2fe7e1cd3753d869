"""The compiled engine, which `docs/engine.md` describes. It needs the `fast` extra."""

from levis.fast.engine import Engine, run
from levis.fast.readings import Reading
from levis.fast.result import Result

__all__ = ["Engine", "Reading", "Result", "run"]
