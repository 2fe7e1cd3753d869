"""Writing a file so that a failure leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write. That file takes the place of `path` when the block ends without an error."""
    if path.exists() and not path.is_file():  # a device or a pipe has nothing to lose
        yield path
        return
    target = path.resolve()
    partial = target.with_name(f".{os.getpid()}.partial.{path.name}")  # the suffix may choose the format
    try:
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
