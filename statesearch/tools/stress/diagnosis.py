"""Naming the known mistake that explains a program's wrong answers."""

from collections.abc import Callable, Iterable
from itertools import islice
from time import monotonic
from typing import NamedTuple

from statesearch.tools.stress.trials import Trial, Trials

EVIDENCE_CASES = 100
"""A mistake is certain only after so many inputs that were drawn, and so are not near copies ..."""
EVIDENCE_WRONG = 5
"""... and only if it gave the program's wrong answer on so many of those."""
LIKELY_WRONG = 3
"""So many wrong answers that a mistake explains make it likely."""
SECONDS = 60
_SCREENED_CASES = 1000


class Diagnosis(NamedTuple):
    description: str
    likely: bool
    """It explains every wrong answer, but not every right one, or there were too few inputs to be sure."""
    wrong: int
    """The program's wrong answers."""
    misses: int
    """The inputs on which the mistake gives something else than the program: a right answer, or a crash."""


class _Suspect(NamedTuple):
    misses: int
    form: int
    """Its place among the Judge's mistakes."""


class _OutOfTime(Exception):
    pass


class Diagnoser:
    def __init__(self, trials: Trials, progress: Callable[[str], None]) -> None:
        self.trials, self.progress, self.mistakes = trials, progress, trials.cases.judge.mistakes
        self.forms: dict[str, list[int]] = {}
        for form, mistake in enumerate(self.mistakes):
            self.forms.setdefault(mistake.description, []).append(form)
        self._answers: dict[tuple[int, str], str | None] = {}
        self._predictions: dict[tuple[int, str], bool] = {}
        self._deadline = monotonic() + SECONDS

    def diagnose(self, inputs: Iterable[str]) -> Diagnosis | None:
        """Run the program on more inputs, until one mistake stands out or none is left."""
        self.progress("comparing with known mistakes")
        leaders: list[_Suspect] = []
        tried = wrong = 0
        try:
            leaders = self._leaders()
            for text in islice(inputs, _SCREENED_CASES) if leaders else ():
                if tried < EVIDENCE_CASES or self._would_tell(text, leaders, wrong):
                    self.progress(f"comparing with known mistakes, run {len(self.trials.done) + 1}")
                    if trial := self.trials.on(text):
                        leaders = []  # a trial that there is no time to look at might refute them all
                        leaders = self._leaders()
                        tried += 1
                        wrong += trial.run.failure == "wrong_answer"
                settled = len(leaders) == 1 and tried >= EVIDENCE_CASES and wrong >= EVIDENCE_WRONG
                if settled or not leaders or self.trials.too_slow or monotonic() > self._deadline:
                    break
        except _OutOfTime:
            pass
        if len(leaders) != 1 or wrong < min(LIKELY_WRONG, EVIDENCE_WRONG):
            return None
        misses, form = leaders[0]
        likely = bool(misses) or tried < EVIDENCE_CASES or wrong < EVIDENCE_WRONG
        return Diagnosis(self.mistakes[form].description, likely, len(self._wrong_answers()), misses)

    def _would_tell(self, text: str, leaders: list[_Suspect], wrong: int) -> bool:
        """Might a run on this input part the leaders, or bring a wrong answer that is still needed?"""
        if (expected := self.trials.expected(text)) is None:
            return False
        answers = {self._answer(suspect.form, text) for suspect in leaders}
        return len(answers) > 1 or (wrong < EVIDENCE_WRONG and expected not in answers)

    def _wrong_answers(self) -> list[Trial]:
        return [trial for trial in self.trials.done.values() if trial.run.failure == "wrong_answer"]

    def _leaders(self) -> list[_Suspect]:
        """Of the mistakes that give every wrong answer, those that are nearest to the program elsewhere."""
        wrong, done = self._wrong_answers(), self.trials.done.values()
        suspects = []
        for forms in self.forms.values():
            fitting = None
            for form in forms:
                if all(self._predicts(form, trial) for trial in wrong):
                    if all(self._predicts(form, trial) for trial in done):
                        fitting = form
                        break
                    fitting = form if fitting is None else fitting
            if fitting is not None:
                suspects.append(_Suspect(sum(not self._predicts(fitting, trial) for trial in done), fitting))
        return [suspect for suspect in suspects if suspect.misses == min(suspects).misses]

    def _predicts(self, form: int, trial: Trial) -> bool:
        if trial.run.failure not in (None, "wrong_answer"):
            return False
        if (key := (form, trial.input)) not in self._predictions:
            answer = self._answer(form, trial.input)
            self._predictions[key] = answer is not None and self.trials.cases.accepts(
                answer, trial.run.output
            )
        return self._predictions[key]

    def _answer(self, form: int, text: str) -> str | None:
        if (form, text) not in self._answers:
            if monotonic() > self._deadline + SECONDS / 2:  # the extra lets the last run be looked at
                raise _OutOfTime
            self._answers[form, text] = self.trials.cases.mistaken_answer(self.mistakes[form], text)
        return self._answers[form, text]
