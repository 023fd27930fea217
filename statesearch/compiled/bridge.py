"""Python's side of the calls that compiled code makes."""

import ctypes
import sys
import threading
from array import array
from collections.abc import Container
from time import perf_counter
from typing import Any

from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.replies import Listed, Reply, Shape, Unforeseen
from statesearch.compiler.machine import Routine
from statesearch.compiler.stdlib.messages import Message
from statesearch.compiler.stdlib.python_calls import CANCELLED, FAILED, FIRST_HANDLER, UNFORESEEN, PythonCall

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
        self._entry, self._thread, self._reply = 0, 0, array("q")

    def cancel(self) -> None:
        """From another thread, to end a call that is under way."""
        if thread := self._thread:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Cancelled))

    def _object_at(self, number: int) -> Any:
        return self._made[~number] if number < 0 else self.parameters.handles.objects[number]

    def _number_for_now(self, thing: Any) -> int:
        self._made.append(thing)
        return -len(self._made)

    def _serve(self, number: int, start: int, end: int, entry: int) -> int:
        started = perf_counter()
        try:
            self._thread = threading.get_ident()
            if entry != self._entry:
                self._entry, self._made = entry, []
            status = self._call(
                self.calls[number], memoryview(ctypes.string_at(start, end - start)).cast("q")
            )
            self._thread = 0
        except _Cancelled:
            status = CANCELLED
        except BaseException:  # Python takes the state, and meets it again
            status = FAILED
        self._thread = 0
        self.seconds[number] += perf_counter() - started
        return status

    def _call(self, call: PythonCall, words: memoryview) -> int:
        message = Message(iter(words), self._object_at, self.parameters.unique)
        arguments, status = [read(message) for read in call.reads], 0
        references = sum(map(sys.getrefcount, message.copies.values()))
        try:
            result = [call.function(*arguments)]
            if call.is_remembered and hasattr(result[0], "__next__"):
                result = [Listed(result[0])]
        except Exception as error:
            caught = (
                FIRST_HANDLER - at for at, classes in enumerate(call.catches) if isinstance(error, classes)
            )
            status = next(caught, FAILED)
        if message.copies and not (
            message.is_unchanged() and sum(map(sys.getrefcount, message.copies.values())) <= references
        ):
            return FAILED
        return status or self._answer(call, result)

    def _answer(self, call: PythonCall, result: list[Any]) -> int:
        number_of = self.parameters.handles.number_of if call.is_remembered else self._number_for_now
        reply = Reply(self.parameters, number_of, self.constants)
        try:
            reply.write(call.shape, result[0])
        except Unforeseen:
            reply.learn(self.results[call.key], result[0])
            return UNFORESEEN
        self._reply = array("q", [_most_references(reply.mutables) > _UNSHARED, *reply.words])
        return self._reply.buffer_info()[0]
