"""The ways in which the lowering gives up on some code."""

from collections.abc import Callable
from typing import TypeVar

OTHER_ARGUMENTS = "a call with these arguments is not compiled"
T = TypeVar("T")


class Unsupported(Exception):
    """The rules use something that is not compiled, and so is left to Python. The message says what."""


class Unsafe(Unsupported):
    """Python cannot do just this part: it would get copies, or write to what compiled code has read."""


class FollowsRefusal(Unsupported):
    """The code needs a value whose own code was refused, so there is nothing new to say of it."""


class Diverges(Exception):
    """The code being written can never run, because every way to it ends in a fault or a jump."""


def applied(lower: Callable[..., T], /, *arguments: object, **keywords: object) -> T:
    """Call a lowering with a user's arguments. A `TypeError` from further in is a fault of our own."""
    try:
        return lower(*arguments, **keywords)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        raise Unsupported(OTHER_ARGUMENTS) from None
