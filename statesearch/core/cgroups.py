"""The limits that a container or a service manager puts on this process, through cgroups version 1 or 2."""

from collections.abc import Iterator
from pathlib import Path

ROOT, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""


def _numbers(folder: Path, *names: str) -> list[int]:
    """Those in these files. `max` and -1 mean no limit, and are left out."""
    return [int(word) for name in names for word in _text(folder / name).split() if word.isdecimal()]


def _folders(controller: str) -> Iterator[Path]:
    """The folders of the groups that this process is in, and of all above them."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            top, relative = ROOT / controller if controllers else ROOT, Path(group.lstrip("/"))
            yield from (top / part for part in (relative, *relative.parents))


def _reclaimable(folder: Path) -> int:
    """File cache, which counts as used but is given up on demand."""
    stats = dict(line.partition(" ")[::2] for line in _text(folder / "memory.stat").splitlines())
    return int(stats.get("total_inactive_file", stats.get("inactive_file", 0)))


def memory_rooms() -> list[int]:
    """The bytes left under each limit. Past `memory.high` a process is not killed, but it crawls."""
    return [
        min(limits) - sum(_numbers(folder, "memory.current", "memory.usage_in_bytes")) + _reclaimable(folder)
        for folder in _folders("memory")
        if (limits := _numbers(folder, "memory.max", "memory.high", "memory.limit_in_bytes"))
    ]


def core_quotas() -> list[int]:
    """Each limit on processor time, in cores, rounded up."""
    found = (
        _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us") for folder in _folders("cpu")
    )
    return [-(-numbers[0] // numbers[1]) for numbers in found if len(numbers) == 2 and all(numbers)]
