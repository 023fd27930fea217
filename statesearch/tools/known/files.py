"""Reading known answers: a JSON-lines file, or a folder of .in and .out pairs."""

import json
import os
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from statesearch.core.errors import InputError, brief
from statesearch.core.files import read_text, reason_of, tidy

MAX_CASES = 100_000
_ANSWER_SUFFIXES = (".out", ".ans")
_BETWEEN = re.compile(r"(?:[\s,\[\]]|(?:#|//|```).*)*+")  # so a JSON list, comments and a fence serve too
_EXAMPLE = '{"input": "...", "answer": 33}'


class Known(NamedTuple):
    name: str
    place: str
    """Its file, or `file:line`."""
    input: str
    answer: str


def read_known(path: Path, encoding: str | None = None) -> list[Known]:
    if os.path.isdir(path):
        cases = _in_folder(path, encoding)
    elif path.suffix.lower() in (".in", *_ANSWER_SUFFIXES):
        raise InputError("give the folder that holds the .in and .out pairs", path=path)
    else:
        cases = _in_file(path, encoding)
    found: list[Known] = []
    for case in cases:
        if len(found) == MAX_CASES:
            raise InputError(f"more than the limit of {MAX_CASES:,} known answers", path=path)
        found.append(case._replace(input=_as_file(case.input), answer=_as_file(case.answer).strip()))
    if not found:
        wanted = "pairs such as 1.in and 1.out" if os.path.isdir(path) else f"lines such as {_EXAMPLE}"
        raise InputError(f"there are no known answers here; expected {wanted}", path=path)
    return found


def _as_file(text: str) -> str:
    """As a judge would feed it to a program: with plain line ends, the last line included."""
    plain = tidy(text).encode(errors="replace").decode()
    return plain.removesuffix("\n") + "\n"


def _in_folder(folder: Path, encoding: str | None) -> Iterator[Known]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read the folder: {reason_of(error)}", path=error.filename)

    pairs: dict[Path, dict[str, Path]] = {}
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            if (suffix := file.suffix.lower()) in (".in", *_ANSWER_SUFFIXES):
                pairs.setdefault(file.with_suffix(""), {})[suffix] = file
    for stem in sorted(pairs, key=_in_counting_order):
        given = pairs[stem].get(".in")
        answer = next((pairs[stem][suffix] for suffix in _ANSWER_SUFFIXES if suffix in pairs[stem]), None)
        if given and answer:
            texts = read_text(given, encoding), read_text(answer, encoding)
            yield Known(stem.relative_to(folder).as_posix(), str(given), *texts)
        elif given:
            raise InputError(f"its answer is missing; expected {stem.name}.out beside it", path=given)
        elif answer and answer.name != "a.out":  # that one is a compiler's
            raise InputError(f"its input is missing; expected {stem.name}.in beside it", path=answer)


def _in_counting_order(path: Path) -> list[Any]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", str(path)))]


def _in_file(path: Path, encoding: str | None) -> Iterator[Known]:
    text = read_text(path, encoding)
    decoder = json.JSONDecoder(parse_float=Decimal, strict=False)  # a Decimal keeps the digits given
    line, counted, end = 1, 0, 0
    while (between := _BETWEEN.match(text, end)) and (start := between.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            fields, end = decoder.raw_decode(text, start)
            case = _case(fields, f"{path}:{line}")
        except json.JSONDecodeError as error:
            message = f"this is not valid JSON; expected a line such as {_EXAMPLE}"
            raise InputError(message, error.lineno, error.colno, path) from None
        except InputError as error:
            raise InputError(error.message, line, None, path) from None
        except (RecursionError, ValueError, ArithmeticError):
            raise InputError("this value is too deep or too long", line, None, path) from None
        yield case


def _case(fields: object, place: str) -> Known:
    if not isinstance(fields, dict):
        raise InputError(f"expected a line such as {_EXAMPLE}, not {brief(fields)}")
    for key in ("input", "answer"):
        if key not in fields:
            raise InputError(f"this case has no `{key}`; its keys are {brief(list(fields))}")
    given, answer = fields["input"], fields["answer"]
    if isinstance(given, dict):
        given = json.dumps(given, default=float, ensure_ascii=False)
    elif isinstance(given, list) and all(isinstance(row, str) for row in given):
        given = "\n".join(given)
    if not isinstance(given, str):
        raise InputError(f"`input` must be text, a list of lines or a mapping of params, not {brief(given)}")
    if isinstance(answer, bool) or not isinstance(answer, str | int | Decimal):
        raise InputError("`answer` must be a number or text, as `run --answer` prints it: -1 for no solution")
    text = re.sub(r"\.0+$", "", str(answer)) if isinstance(answer, Decimal) else str(answer)
    name = fields.get("name")
    return Known(place if name in (None, "") else str(name), place, given, text)
