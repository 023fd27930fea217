"""Reading files as people save them, and writing files whole or not at all."""

import codecs
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import webencodings

from statesearch.core.errors import InputError, brief

MAX_FILE_BYTES = 64 << 20

files_read: ContextVar[set[Path] | None] = ContextVar("files_read", default=None)
"""Kept for a command, so that none of its outputs replaces one of them."""

_ADVICE = "save it as UTF-8, or name its encoding with --encoding"
_LINE_BREAKS = re.compile("\r\r?\n|[\r\x0b\x0c\x85\u2028\u2029]")
_ODD_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")


def tidy(text: str) -> str:
    """Text with plain line ends and spaces, and without what a web page adds invisibly."""
    return _INVISIBLE.sub("", _ODD_SPACES.sub(" ", _LINE_BREAKS.sub("\n", text))).removesuffix("\x1a")


def reason_of(error: Exception) -> str:
    """Why a file failed, as the end of a message."""
    return str(getattr(error, "strerror", None) or error).lower()


class EncodingError(InputError):
    """The bytes are not text in the encoding that was expected."""


def decode(data: bytes, encoding: str | None, errors: str = "strict") -> str:
    """A byte order mark overrules `encoding`, which is any of Python's names."""
    try:
        "".encode(encoding := encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {brief(encoding)}; use a name such as cp1252 or gbk") from None
    codec = codecs.lookup(encoding)
    if codec.name.startswith("utf-32"):  # the web knows no UTF-32, whose mark begins as that of UTF-16 does
        return data.decode(encoding, errors)
    return str(webencodings.decode(data, webencodings.Encoding(codec.name, codec), errors)[0])


def _declared_by_xml(data: bytes) -> str | None:
    from xml.parsers import expat

    parser, declared = expat.ParserCreate(), list[str | None]([None])
    parser.XmlDeclHandler = lambda _, encoding, __: declared.append(encoding)
    try:
        parser.Parse(data[: data.find(b">") + 1])
    except (expat.ExpatError, LookupError):
        return None  # the declaration is wrong, as where an editor has left it behind
    except ValueError:
        pass  # an encoding of several bytes to a letter, which expat leaves to us
    return declared[-1]


def text_of(data: bytes, name: str | Path, encoding: str | None = None) -> str:
    if not encoding and data.startswith(b"<?xml"):
        encoding = _declared_by_xml(data)
    try:
        text = decode(data, encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise EncodingError(f"this is not {encoding or 'UTF-8'} text; {_ADVICE}", line, None, name) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise EncodingError(f"this is not a text file (it holds a NUL); {_ADVICE}", line, None, name)
    return tidy(text)


def read_stream(stream: BinaryIO, name: str | Path) -> bytes:
    if len(data := stream.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB", path=name)
    return data


def read_bytes(path: Path) -> bytes:
    if (known := files_read.get()) is not None:
        known.add(path)
    try:
        with path.open("rb") as stream:
            return read_stream(stream, path)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the file: {reason_of(error)}", path=path) from None


def read_text(path: Path, encoding: str | None = None) -> str:
    return text_of(read_bytes(path), path, encoding)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one as it was. Raises `OSError`."""
    path = Path(os.path.realpath(path))  # write through a link, not over it
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(0o600 if path.exists() else 0o666, exist_ok=False)
        draft.write_bytes(data)
        with suppress(OSError):  # there may be no such file, or no modes on this disk
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        is_lost = isinstance(error, FileNotFoundError | NotADirectoryError)
        reason = "its folder does not exist" if is_lost else reason_of(error)
        raise InputError(f"cannot write the file: {reason}", path=path) from None


def check_writable(path: Path) -> None:
    """Raise now what `save` would, before the work that it would waste."""
    with _writing(path):
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(path.stat().st_mode):
                raise OSError("it is a folder" if path.is_dir() else "it is not a regular file")
        TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()


def save(path: Path, data: bytes) -> None:
    """Write a file that the user asked for."""
    with _writing(path):
        write_atomically(path, data)
