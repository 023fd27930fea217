"""Running a user's program once: without a shell, within limits, and leaving no process behind."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from time import monotonic
from typing import IO, Literal

import psutil

from statesearch.core.errors import InputError, brief
from statesearch.core.files import decode, reason_of

MAX_OUTPUT = 1 << 20
MAX_ERROR_OUTPUT = 32 << 20  # debugging prints belong there, so it is roomier
_ERROR_TAIL = 2000
_LINE_END = re.compile("\r\r?\n|\r")
_POLL_SECONDS = 0.004
_SET_CHILD_SUBREAPER, _GET_CHILD_SUBREAPER = 36, 37
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000017: "a lack of memory",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC0000095: "an integer overflow",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000139: "a DLL of the wrong version",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort or a buffer overrun",
    0xE06D7363: "an uncaught C++ exception",
}
# Ctrl-C is then ours alone, and does not look like a crash of the program.
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)

Failure = Literal["wrong_answer", "crash", "timeout", "output_limit"]


@dataclass(frozen=True)
class Run:
    output: str
    errors: str
    """The end of what it wrote to standard error."""
    failure: Failure | None = None
    reason: str = ""
    """The failure in words, after "your program"."""


def run_program(command: Sequence[str], text: str, timeout: float, encoding: str | None = None) -> Run:
    # Files, unlike pipes, cannot block us when the program reads nothing or a child keeps them open.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(text.encode())
        given.seek(0)
        with _contained(command, given, output, errors) as process:
            failure, reason = _wait(process, timeout, output, errors)
        output.seek(0)
        errors.seek(max(0, _size(errors) - _ERROR_TAIL))
        printed, complaints = (
            decode(file.read(MAX_OUTPUT), encoding, "replace") for file in (output, errors)
        )
        return Run(_LINE_END.sub("\n", printed), _LINE_END.sub("\n", complaints), failure, reason)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _wait(
    process: subprocess.Popen[bytes], timeout: float, output: IO[bytes], errors: IO[bytes]
) -> tuple[Failure | None, str]:
    deadline = monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if _size(output) > MAX_OUTPUT:
            return "output_limit", f"printed more than {MAX_OUTPUT >> 20} MB"
        if _size(errors) > MAX_ERROR_OUTPUT:
            return "output_limit", f"wrote more than {MAX_ERROR_OUTPUT >> 20} MB to standard error"
        if process.returncode is not None:
            return ("crash", _ending(process.returncode)) if process.returncode else (None, "")
        if monotonic() > deadline:
            return "timeout", f"did not finish within {timeout:g} s"


def _ending(code: int) -> str:
    if code > 0xFFFF:
        return f"crashed with {_WINDOWS_CRASHES.get(code, 'an exception')} (0x{code:08X})"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-code).name}"
    return f"exited with code {code}"


@contextmanager
def _contained(
    command: Sequence[str], given: IO[bytes], output: IO[bytes], errors: IO[bytes]
) -> Iterator[subprocess.Popen[bytes]]:
    """Start the program. On the way out, end it and everything that it started."""
    earlier = _our_children()
    with _adopting_orphans():
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,
                creationflags=_OWN_GROUP,
            )
        except (OSError, ValueError) as error:
            raise InputError(_cannot_start(command[0], error)) from None
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(psutil.Error):
                    _kill(psutil.Process(process.pid).children(recursive=True))
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
            # As each adopted orphan dies, its own children become ours.
            while orphans := _our_children() - earlier:
                _kill(list(orphans))
                earlier.update(psutil.wait_procs(orphans, timeout=2)[1])


def _our_children() -> set[psutil.Process]:
    if sys.platform == "linux":
        try:  # far quicker than reading the whole process table, and it reaps nothing
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return set()
    return set(psutil.Process().children())


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    """On Linux, become the parent of descendants that lose theirs, even those that left the process group."""
    if sys.platform != "linux":
        yield
        return
    import ctypes

    prctl, before = ctypes.CDLL(None).prctl, ctypes.c_int()
    prctl(_GET_CHILD_SUBREAPER, ctypes.byref(before), 0, 0, 0)
    prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0)
    try:
        yield
    finally:
        prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(before.value), 0, 0, 0)


def _cannot_start(program: str, error: Exception) -> str:
    message = f"cannot start {brief(program)}: {reason_of(error)}"
    if os.path.isfile(program):
        if not os.access(program, os.X_OK) or not isinstance(error, FileNotFoundError):
            return f"{message}; compile it first, or put its interpreter before it, as in `-- python main.py`"
        return message if os.path.dirname(program) else f"{message}; for the file here, write ./{program}"
    if len(words := program.split()) > 1 and shutil.which(words[0]):
        return f"{message}; the command runs without a shell, so leave out the quotes around it"
    return message
