"""How much memory a search may use when the user names no limit."""

import sys
from pathlib import Path

SAFE_SHARE = 0.7


def _number(path: Path) -> int | None:
    try:
        return int(path.read_text())
    except (OSError, ValueError):
        return None


def _reclaimable(folder: Path) -> int:
    """File cache, which counts as used but is given up on demand."""
    try:
        stats = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        return int(stats.get("total_inactive_file", stats.get("inactive_file", 0)))
    except (OSError, ValueError):
        return 0


def container_room(
    root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")
) -> list[int]:
    """The bytes left under each cgroup limit (version 1 or 2) that binds this process."""
    try:
        groups = [line.split(":", 2) for line in membership.read_text().splitlines()]
    except OSError:
        return []
    rooms = []
    for _, controllers, group in groups:
        if controllers == "":
            top, names = root, ("memory.max", "memory.current")
        elif "memory" in controllers.split(","):
            top, names = root / "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes")
        else:
            continue
        relative = Path(group.lstrip("/"))
        for folder in (top / part for part in (relative, *relative.parents)):
            limit, used = (_number(folder / name) for name in names)
            if limit is not None:
                rooms.append(limit - (used or 0) + _reclaimable(folder))
    return rooms


def default_limit() -> int:
    """A safe share of the least that the machine, the container and `ulimit -v` have left."""
    import psutil

    rooms = [psutil.virtual_memory().available, *container_room()]
    if sys.platform != "win32":
        import resource

        if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            rooms.append(address_space - psutil.Process().memory_info().vms)
    return max(int(min(rooms) * SAFE_SHARE), 1 << 20)
