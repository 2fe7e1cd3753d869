"""The compiled engine, which `docs/engine.md` describes. It runs and records, and needs the `fast` extra."""

from levis_fast.engine import Engine
from levis_fast.result import Result

__all__ = ["Engine", "Result"]
