"""The limits of a cgroup, and a terminal's wish for no colour."""

import os

import pytest
from click.testing import CliRunner

from statesearch.cli import cli
from statesearch.core import cgroups
from statesearch.core.options import Options
from statesearch.run.memory import _memory_left, default_limit

MB = 1 << 20


@pytest.fixture
def container(tmp_path, monkeypatch):
    def enter(membership, files):
        for name, text in {"cgroup": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "cgroup")
    _memory_left.cache_clear()
    yield enter
    _memory_left.cache_clear()


@pytest.mark.parametrize(("most", "high"), [(110 * MB, "max"), ("max", 110 * MB), (900 * MB, 110 * MB)])
def test_the_lower_of_a_parents_memory_limits_binds(container, most, high):
    used = {"job/memory.current": 40 * MB, "job/memory.stat": f"anon 1\ninactive_file {30 * MB}"}
    limits = {"job/step/memory.max": "max", "job/memory.max": most, "job/memory.high": high}
    container("0::/job/step", used | limits)
    assert default_limit() == pytest.approx(70 * MB)


def test_version_one(container):
    memory = {"memory/a/memory.limit_in_bytes": 1000, "memory/a/memory.usage_in_bytes": 400}
    time = {"cpu/a/cpu.cfs_quota_us": 250, "cpu/cpu.cfs_quota_us": -1}
    periods = {"cpu/a/cpu.cfs_period_us": 100, "cpu/cpu.cfs_period_us": 100}
    container("4:memory:/a\n3:cpu,cpuacct:/a\n1:name=systemd:/a", memory | time | periods)
    assert (cgroups.memory_rooms(), cgroups.core_quotas()) == ([600], [3])


@pytest.mark.parametrize(("quota", "cores"), [("max", 64), (50_000, 1), (150_000, 2), (10**8, 64)])
def test_all_workers_are_as_many_as_the_quota_allows(container, monkeypatch, quota, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    container("0::/job/step", {"job/cpu.max": f"{quota} 100000", "job/step/cpu.max": "max 100000"})
    assert Options(workers="all").cores == cores


def test_no_cgroups(container):
    assert cgroups.memory_rooms() == cgroups.core_quotas() == []


@pytest.mark.parametrize("command", ["run", "count", "analyze", "compare", "replay", "list"])
def test_no_color(command):
    arguments = [command] if command == "list" else [command, "water_jugs"]
    plain, coloured = (CliRunner().invoke(cli, arguments, color=True, env={"NO_COLOR": v}) for v in ("1", ""))
    assert "\x1b[" in coloured.stdout and "\x1b[" not in plain.stdout and plain.exit_code == 0
