"""One run of a port: its standard output as a file, within limits of time and size."""

import io
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

from levis.errors import InputError

LAST_WORDS = 2000  # bytes of standard error that are kept
POLL_SECONDS = 0.05
GRACE_SECONDS = 0.5  # after the port has exited, for a child such as `tee` to finish
WHOLE_RUN = 10  # a run may last this many times as long as it may be silent


class StoppedError(Exception):
    """The port is not waited for any longer. `kind` is "hang", "flood" or "interrupted"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class PortProcess(io.RawIOBase):
    """Reading it reads the port's standard output, and copies that to `copy`. Closing it ends the port.

    The port has a process group of its own, so whatever it has started ends with it.
    """

    def __init__(
        self,
        command: Sequence[str],
        request: bytes,
        copy: IO[bytes],
        *,
        patience: float,
        most_bytes: int,
        proceed: Callable[[], bool],
    ) -> None:
        self._copy, self._patience, self._room, self._proceed = copy, patience, most_bytes, proceed
        self._words, self._waited, self._process = b"", 0.0, None
        self.exit_code: int | None = None  # once it has exited by itself
        self.left_children, self._ended, self._grace_ends = False, False, 0.0
        with tempfile.TemporaryFile() as given:  # unlike a pipe, it cannot fill up
            given.write(request)
            given.seek(0)
            try:
                self._process = self._port = subprocess.Popen(
                    command,
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
            except OSError as error:
                raise InputError(f"{command[0]}: it cannot be started: {error.strerror}") from None
        self._pipes = selectors.DefaultSelector()
        for pipe in (self._port.stdout, self._port.stderr):
            self._pipes.register(pipe or 0, selectors.EVENT_READ)

    @property
    def last_words(self) -> str:
        return self._words.decode(errors="replace").strip()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """The output ends when the port has exited and its pipe is empty, even if a child holds it open."""
        began = time.monotonic()
        try:
            while (data := self._poll(len(buffer))) is None:
                self._require_patience(time.monotonic() - began)
        finally:
            self._waited += time.monotonic() - began
        self._copy.write(data)
        self._room -= len(data)
        if self._room < 0:
            raise StoppedError("flood", "it printed more than any trace of this case could hold")
        self._require_patience(0.0)
        buffer[: len(data)] = data
        return len(data)

    def settle(self, seconds: float) -> None:
        """Give a port that may be dying the time to exit, and to say why."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._poll(io.DEFAULT_BUFFER_SIZE) != b"":
            pass

    def close(self) -> None:
        if self._process and not self.closed:
            if not self._ended:
                self._end_group()
            with self._port:
                self._pipes.close()
        super().close()

    def _poll(self, size: int) -> bytes | None:
        """Some output, or b"" at its end, or None if there is none yet."""
        if self.exit_code is None and self._port.poll() is not None:
            self.exit_code, self._grace_ends = self._port.returncode, time.monotonic() + GRACE_SECONDS
        is_open = bool(self._pipes.get_map())
        if (
            self.exit_code is not None
            and not self._ended
            and (not is_open or time.monotonic() > self._grace_ends)
        ):
            self.left_children = self._end_group()
        ready, output = self._pipes.select(0 if self._ended else POLL_SECONDS if is_open else 1e-3), None
        for key, _ in ready:
            is_output = key.fileobj is self._port.stdout
            if not (data := os.read(key.fd, size if is_output else 2**16)):
                self._pipes.unregister(key.fileobj)
            elif is_output:
                output = data
            else:
                self._words = (self._words + data)[-LAST_WORDS:]
        return b"" if self._ended and not ready else output

    def _require_patience(self, silence: float) -> None:
        if not self._proceed():
            raise StoppedError("interrupted", "the run was interrupted")
        if silence > self._patience:
            raise StoppedError("hang", f"it neither printed nor exited for {self._patience:.3g} s")
        if self._waited + silence > WHOLE_RUN * self._patience:
            raise StoppedError("hang", f"it had not finished after {WHOLE_RUN * self._patience:.4g} s")

    def _end_group(self) -> bool:
        """Whether there was anything to end."""
        self._ended = True
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._port.pid, signal.SIGKILL)
            return True
        return False
