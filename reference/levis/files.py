"""Reading JSON and JSON Lines within the limits, with errors that say where, and writing files safely."""

import gzip
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated, Any, Literal, TypeVar, cast

import msgspec

from levis import limits
from levis.errors import InputError

Record = TypeVar("Record")
VERSION = 1  # of a format that has only one
Version = Annotated[int, msgspec.Meta(ge=VERSION, le=VERSION)]
READ_BYTES = 2**17  # at a time; the default costs a long trace a system call every dozen lines
NUMBER_AS_TEXT = r"Expected `(int|float)[^`]*`, got `str`"


class CutOffError(InputError):
    """The file stops in the middle of a line, or of its compression."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any error about the input."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
    except (OSError, zlib.error) as error:
        raise InputError(f"{place}: {getattr(error, 'strerror', None) or error}") from None


def open_bytes(path: Path, mode: Literal["rb", "wb"] = "rb") -> IO[bytes]:
    """Open `path`, through gzip if its name ends in `.gz`."""
    if path.suffix == ".gz":
        return cast(IO[bytes], gzip.open(path, mode, compresslevel=3))
    return path.open(mode, READ_BYTES if mode == "rb" else -1)


def read_bytes(path: Path) -> bytes:
    """The whole file, unzipped if its name ends in `.gz`."""
    with open_bytes(path) as file, _unless_cut_off():
        return _within_limit(file.read(limits.TEXT_BYTES + 1))


@contextmanager
def _unless_cut_off() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise CutOffError("the compressed file is cut off") from None


def _within_limit(data: bytes) -> bytes:
    if len(data) > limits.TEXT_BYTES:
        raise InputError(f"the text is longer than the limit of {limits.TEXT_BYTES // 2**20} MiB")
    return data


def parse(data: bytes) -> Any:
    """The JSON value in `data`."""
    if len(data) > limits.JSON_ITEMS:
        items = max(data.count(b","), data.count(b"[") + data.count(b"{"))
        limits.require_at_most("the number of JSON items", items, limits.JSON_ITEMS)
    if not data.strip():
        raise InputError("the file is empty")
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        position = (
            f"line {error.lineno}, column {error.colno}"
            if b"\n" in data.strip()
            else f"column {error.pos + 1}"
        )
        raise InputError(f"the JSON is malformed or cut off at {position}: {error.msg}") from None
    except UnicodeDecodeError:
        raise InputError("the text is not UTF-8; save it in that encoding") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError:
        raise InputError("the JSON has a number with too many digits") from None


def parse_lines(file: IO[bytes], kind: Any = Any) -> Iterator[tuple[int, Any]]:
    """The number and the JSON value of each line that is not blank.

    A line that is exactly a `kind` comes as that record, several times as fast as by `convert`.
    """
    number, decode = 1, msgspec.json.Decoder(kind).decode
    longest, too_long = 0 if kind is Any else limits.JSON_ITEMS, limits.TEXT_BYTES + 1
    try:
        with _unless_cut_off():
            while line := file.readline(too_long):
                try:
                    record = decode(line) if len(line) <= longest else None
                except (msgspec.MsgspecError, ValueError, RecursionError):
                    record = None
                if record is not None:
                    yield number, record
                elif not _within_limit(line).isspace():
                    yield number, _parse_line(line)
                number += 1
    except (InputError, OSError, zlib.error):
        with located(f"line {number}"):
            raise


def _parse_line(line: bytes) -> Any:
    try:
        return parse(line)
    except InputError as error:
        if not line.endswith((b"\n", b"\r")):
            raise CutOffError(error) from None
        raise InputError(f"{error}; each line must be one whole JSON value, and end in a line feed") from None


def convert(value: Any, kind: type[Record]) -> Record:
    """`value` as a record. Unknown keys are ignored. 1 and 1.0 stand for each other, and "1" for neither."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, kind)
    try:
        return msgspec.convert(_with_integers(value), kind)
    except msgspec.ValidationError as error:
        hint = "; write a number without quotes" if re.match(NUMBER_AS_TEXT, str(error)) else ""
        raise InputError(str(error).replace("`$.", "`") + hint) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def _with_integers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_integers, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value


def require_format(value: Any, name: str, latest: int = VERSION) -> None:
    """Refuse another kind of file, or another version, before looking at fields that may have changed."""
    if not isinstance(value, dict) or value.get("format") != name:
        found = value.get("format") if isinstance(value, dict) else type(value).__name__
        raise InputError(f'format: expected an object with "format": "{name}", found {found!r:.60}')
    require_version(value.get("version"), latest)


def require_version(version: object, latest: int = VERSION) -> None:
    if not isinstance(version, int | float):
        raise InputError(f"version: expected a number up to {latest}, found {version!r:.60}")
    if version not in range(1, latest + 1):
        raise InputError(
            f"version = {version!r:.60}: this release reads up to {latest}; later ones need a newer levis"
        )


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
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
