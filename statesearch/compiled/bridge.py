"""Python's side of the calls that compiled code makes."""

import ctypes
import sys
from array import array
from collections.abc import Container
from threading import get_ident
from time import perf_counter
from typing import Any

from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.replies import Endless, Replies, Shape, Unforeseen, lasting
from statesearch.compiler.machine import Routine
from statesearch.compiler.stdlib.messages import Message
from statesearch.compiler.stdlib.python_calls import CANCELLED, FAILED, FIRST_HANDLER, UNFORESEEN, PythonCall

_MEMORY = (ctypes.c_int64 * (sys.maxsize >> 3)).from_address(0)
_MOST_KEPT = 100_000  # results of one call that stay in Python, after which it is no longer remembered
_NO_THREAD = -1  # 0 is the id of a thread that is starting
_CALLBACK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)


class _Cancelled(BaseException):
    """Not an `Exception`, so that the rules' own handlers let it through."""


def _most_references(things: Any) -> int:
    return max(map(sys.getrefcount, things), default=0)


_HOLDER: list[Any] = [[]]
_UNSHARED = _most_references(_HOLDER[:])
"""For a thing that one other holds. Pythons differ in what they count."""


class Bridge:
    def __init__(
        self,
        calls: list[PythonCall],
        parameters: Parameters,
        results: dict[Any, Shape],
        constants: Container[int],
        seconds: list[float],
    ) -> None:
        """It adds what it learns to `results`, and the time of each call to `seconds`."""
        self.calls, self.parameters, self.results, self.constants = calls, parameters, results, constants
        self.seconds = seconds
        self._callback = _CALLBACK(self._serve)
        self.routine = Routine(ctypes.cast(self._callback, ctypes.c_void_p).value or 0)
        self._made: list[Any] = []
        """The objects that do not outlast this call of an entry point. Their numbers are negative."""
        self._entry, self._reply = 0, array("q")
        self._thread = ctypes.c_ulong(_NO_THREAD)
        """The one that is in a call. C reads it in the very step that raises, so it cannot be stale."""
        self._message, self._replies = (
            Message(self._object_at, parameters.unique),
            Replies(parameters, constants),
        )
        self._writers = [self._replies.writer(call.shape) for call in calls]
        self._counts = [0] * len(calls)

    def cancel(self) -> None:
        """From another thread, to end a call that is under way."""
        ctypes.pythonapi.PyThreadState_SetAsyncExc(self._thread, ctypes.py_object(_Cancelled))

    def _object_at(self, number: int) -> Any:
        return self._made[~number] if number < 0 else self.parameters.handles.objects[number]

    def _number_for_now(self, thing: Any) -> int:
        self._made.append(thing)
        return -len(self._made)

    def _serve(self, number: int, start: int, end: int, entry: int) -> int:
        started = perf_counter()
        try:
            self._thread.value = get_ident()
            if entry != self._entry:
                self._entry = entry
                self._made.clear()
            self._message.words = iter(_MEMORY[start >> 3 : end >> 3])
            status = self._call(number)
        except _Cancelled:
            status = CANCELLED
        except BaseException:  # Python takes the state, and meets it again
            status = FAILED
        self._thread.value = _NO_THREAD
        self.seconds[number] += perf_counter() - started
        return status

    def _call(self, number: int) -> int:
        call, message, status = self.calls[number], self._message, 0
        if copies := message.copies:
            copies.clear()
            message.before.clear()
        arguments = [read(message) for read in call.reads]
        references = copies and sum(map(sys.getrefcount, copies.values()))
        try:
            result = [call.function(*arguments)]
            if call.is_remembered:
                result = [lasting(result[0])]
        except Endless:
            self.results[call.key].is_forgotten, status = True, UNFORESEEN
        except Exception as error:
            caught = (
                FIRST_HANDLER - at for at, classes in enumerate(call.catches) if isinstance(error, classes)
            )
            status = next(caught, FAILED)
        if references and not (
            message.is_unchanged() and sum(map(sys.getrefcount, copies.values())) <= references
        ):
            return FAILED
        return status or self._answer(number, result)

    def _answer(self, number: int, result: list[Any]) -> int:
        call, replies = self.calls[number], self._replies
        replies.number_of = self.parameters.handles.number_of if call.is_remembered else self._number_for_now
        replies.words[:] = (0,)
        replies.texts.clear()
        try:
            self._writers[number](result[0])
            if replies.mutables:
                replies.words[0] = _most_references(replies.mutables) > _UNSHARED
        except Unforeseen:
            replies.learn(self.results[call.key], result[0])
            return UNFORESEEN
        finally:
            replies.mutables.clear()
        self._counts[number] += call.is_remembered
        if self._counts[number] == _MOST_KEPT and call.shape.handles():
            self.results[call.key].is_forgotten = True
            return UNFORESEEN
        self._reply = array("q", replies.words)
        return self._reply.buffer_info()[0]
