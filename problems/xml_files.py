"""XML with its line numbers."""

from collections.abc import Iterator
from io import StringIO
from typing import Any

from statesearch import InputError


def elements(text: str) -> Iterator[tuple[int, Any]]:
    """Each element as it ends, after its line. A broken document gives those before the fault."""
    from xml.etree.ElementTree import ParseError, XMLPullParser
    from xml.parsers.expat import ErrorString

    if (entity := text.find("<!ENTITY")) >= 0:
        raise InputError("this file cannot declare XML entities", text.count("\n", 0, entity) + 1)
    parser: Any = XMLPullParser()
    skipped = text.count("\n", 0, len(text) - len(document := text.lstrip()))
    try:
        for line, row in enumerate(StringIO(document), skipped + 1):
            parser.feed(row)
            yield from ((line, element) for _, element in parser.read_events())
        parser.close()
        yield from ((line, element) for _, element in parser.read_events())
    except ParseError as error:
        line, column = error.position[0] + skipped, error.position[1] + 1
        raise InputError(f"this XML is broken: {ErrorString(error.code)}", line, column) from None
