"""The standard streams, which may be closed, full, or unable to show a character."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from statesearch.core.errors import InputError
from statesearch.core.files import read_stream, reason_of, text_of

STDIN = "<stdin>"
_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def read_stdin(encoding: str | None = None) -> str:
    if sys.stdin is None:
        raise InputError("cannot read standard input: it is closed", path=STDIN)
    try:
        return text_of(read_stream(sys.stdin.buffer, STDIN), STDIN, encoding)
    except OSError as error:
        raise InputError(f"cannot read standard input: {reason_of(error)}", path=STDIN) from None


def _discard_unwritten() -> None:
    """Python flushes again at exit, and would complain of a stream that has failed."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _WindowsOutput(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # its word for a pipe that the reader has closed
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def redirected_on_windows(stream: TextIO) -> TextIO:
    """The same file or pipe in UTF-8, since a code page lacks the arrows, or the Hangul."""
    encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
    stream.flush()
    raw = _WindowsOutput(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, line_buffering=True)


class _Expendable(io.FileIO):
    """Text that cannot be written must not cost the result."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data) or len(data)
        except OSError:
            return len(data)


def _expendable(stream: TextIO) -> TextIO:
    raw = _Expendable(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw), stream.encoding, stream.errors, line_buffering=True)


def outlive_the_reader() -> None:
    """Go on when `head` closes the pipe, for a command that has a file to write."""
    with suppress(OSError):  # a caller in this process may have put something else there
        if stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode):
            sys.stdout.flush()
            sys.stdout = _expendable(sys.stdout)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Output that cannot be written ends the command with one line."""
    for name in ("stdout", "stderr"):
        stream: Any = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        if sys.platform == "win32" and stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream = redirected_on_windows(stream)
        if name == "stderr" and stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream = _expendable(stream)
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a terminal may lack arrows or Hangul
        setattr(sys, name, stream)
    try:
        yield
    except OSError as error:
        if error.errno not in _WRITE_FAILURES:
            raise
        with suppress(OSError):
            print(f"error: cannot write the output: {reason_of(error)}", file=sys.stderr)
        sys.exit(InputError.exit_code)
    finally:
        _discard_unwritten()
