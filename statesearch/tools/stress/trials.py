"""The runs of a program so far, each held to its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from statesearch.core.errors import InputError
from statesearch.tools.stress.cases import Cases
from statesearch.tools.stress.program import Run, run_program

MAX_TIMEOUTS = 5


@dataclass(frozen=True)
class Trial:
    input: str
    expected: str
    run: Run


class Trials:
    def __init__(self, cases: Cases, command: Sequence[str], timeout: float) -> None:
        self.cases, self.command, self.timeout = cases, command, timeout
        self.done: dict[str, Trial] = {}
        self.refusal: InputError | None = None
        self._answers: dict[str, str | None] = {}
        self._timeouts = 0

    @property
    def too_slow(self) -> bool:
        """Has the program timed out too often for more runs to be worth the wait?"""
        return self._timeouts >= MAX_TIMEOUTS

    def expected(self, text: str) -> str | None:
        if text not in self._answers:
            try:
                self._answers[text] = self.cases.answer(text)
            except InputError as error:
                self._answers[text], self.refusal = None, error  # the params need not suit every input
        return self._answers[text]

    def on(self, text: str) -> Trial | None:
        """The program's run on an input, unless that has no answer."""
        if text not in self.done:
            if (expected := self.expected(text)) is None:
                return None
            run = run_program(self.command, text, self.timeout, self.cases.prover.request.encoding)
            if not run.failure and not self.cases.accepts(expected, run.output):
                reason = "gave a wrong answer" if run.output.strip() else "printed nothing"
                run = replace(run, failure="wrong_answer", reason=reason)
            self._timeouts += run.failure == "timeout"
            self.done[text] = Trial(text, expected, run)
        return self.done[text]
