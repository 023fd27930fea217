"""What Windows does differently, as far as any system can show it."""

import errno
import io
import os
import sys
from multiprocessing.connection import Pipe, wait

import pytest
from support import run_json

from statesearch.cli.streams import guarded_streams, redirected_on_windows
from statesearch.parallel import processes


@pytest.mark.parametrize(("chosen", "written"), [("", "utf-8"), ("cp949", "cp949")])
def test_redirected_output_is_utf8_unless_the_user_chose(chosen, written, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    with (tmp_path / "out").open("w", encoding="cp949") as file, monkeypatch.context() as patch:
        for name in ("stdout", "__stdout__"):
            patch.setattr(sys, name, file)
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "__stderr__", None)
        with guarded_streams():
            print("상어 ↘", end="")
    assert (tmp_path / "out").read_bytes() == "상어 ↘".encode(written)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a file that answers a write with EINVAL")
def test_an_invalid_write_is_a_closed_pipe():
    with open(os.eventfd(0), "w") as file:
        with pytest.raises(OSError) as plain:
            io.FileIO(file.fileno(), "w", closefd=False).write(b"x")
        assert plain.value.errno == errno.EINVAL
        with redirected_on_windows(file) as stream, pytest.raises(BrokenPipeError):
            stream.buffer.raw.write(b"x")


def test_more_workers_than_the_system_can_wait_for(monkeypatch):
    if sys.platform != "win32":
        monkeypatch.setattr(processes, "_MOST_PROCESSES", 61)
    asked, real = [], processes._Pool

    def small_pool(run, entries, options, workers):
        asked.append(workers)
        wait([Pipe()[0] for _ in range(workers)], 0)  # Windows refuses here, before any process starts
        return real(run, entries, options, 1)

    monkeypatch.setattr(processes, "_Pool", small_pool)
    results = run_json(
        "run",
        "sliding_tiles",
        "--set=goal=blank-first",
        "--input",
        "-",
        "--workers",
        64,
        stdin="120345678\n" * 64,
    )
    assert asked == [61] and [result["value"] for result in results] == [2] * 64
