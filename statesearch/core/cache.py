"""The disk cache. Every entry carries a checksum, so a damaged or read-only cache only costs time."""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from statesearch.core.files import write_atomically

MAX_ENTRIES = 2000


def folder() -> Path:
    if chosen := os.environ.get("STATESEARCH_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("statesearch")


def key_of(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()[:40]


def _checksum(name: str, data: bytes) -> bytes:
    return len(data).to_bytes(8) + zlib.crc32(data, zlib.crc32(name.encode())).to_bytes(4)


def read(name: str) -> bytes | None:
    try:
        with (folder() / name).open("rb") as file:
            checksum, data = file.read(12), file.read()
    except OSError:
        return None
    if checksum != _checksum(name, data):
        return None
    with suppress(OSError):
        os.utime(folder() / name)  # the entries used least recently are the ones to go
    return data


def write(name: str, data: bytes) -> None:
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder() / name, _checksum(name, data) + data)
        names = [entry for entry in os.listdir(folder()) if entry.startswith("rules-")]
        if len(names) > MAX_ENTRIES:
            for entry in sorted(map(folder().joinpath, names), key=os.path.getmtime)[: MAX_ENTRIES // 4]:
                entry.unlink()
