"""A problem's inputs, known or generated, and their answers under the true rules or mistaken ones."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from random import Random

from statesearch.core.errors import InputError, RuleError, brief
from statesearch.core.places import users_code
from statesearch.spec.loading import Request
from statesearch.tools.known.files import Known
from statesearch.tools.known.prover import Prover
from statesearch.tools.stress.generator import Generator
from statesearch.tools.stress.judge import Judge, Mistake, judge_file, load_judge

PROOF_SECONDS = 30
_REPEATS = 100  # after so many inputs in a row that it made before, a generator has no more


class Cases:
    def __init__(
        self,
        request: Request,
        known: Sequence[Known] = (),
        generator: str | None = None,
        judge: Path | None = None,
    ) -> None:
        self.prover = Prover(request, {"time_limit": PROOF_SECONDS})
        spec = self.prover.loader.spec
        beside = judge_file(spec.cls)
        usual = beside if beside.is_file() and not judge else None
        path = judge or (usual if spec.is_trusted else None)
        self.notice = f"To run {beside}, which is Python, add: --judge {beside}" if usual and not path else ""
        self.judge = load_judge(path, spec.cls) if path else Judge()
        self.generator = None if generator is None else Generator(generator)
        self.generates = bool(self.generator) or type(self.judge).generate is not Judge.generate
        if not (self.generates or known):
            advice = (
                "write a Judge subclass with `generate` in" if spec.is_trusted else "a Judge, as in --judge"
            )
            raise InputError(
                f"{spec.name} cannot generate inputs: give --generator COMMAND or --known PATH, "
                f"or {advice} {beside}"
            )
        self.known: dict[str, Known] = {}
        for case in known:
            if (first := self.known.setdefault(case.input, case)).answer.split() != case.answer.split():
                raise InputError(f"the same input has another answer in {first.place}", path=case.place)
        self._foreign = set(self.known)
        """Inputs that the Judge did not make, and so need not understand; and what it shrinks them to."""

    def generated(self, seed: int) -> Iterator[str]:
        """Distinct inputs. Each has a seed of its own, so none depends on how many are asked for."""
        seen, repeats = set(self.known), 0
        for number in count() if self.generates else ():
            text = self._generate(seed, number)
            repeats = repeats + 1 if text in seen else 0
            if repeats > _REPEATS:
                return
            if not repeats:
                seen.add(text)
                yield text

    def _generate(self, seed: int, number: int) -> str:
        if self.generator is None:
            with users_code(RuleError):
                return _as_input(self.judge.generate(Random(f"{seed}:{number}")), "generate")
        text = self.generator.generate(seed, number)
        try:
            self.prover.read(text)
        except InputError as error:
            call = self.generator.call(seed, number)
            raise InputError(f"the generator `{call}` printed an invalid input ({error})") from None
        self._foreign.add(text)
        return text

    def simpler(self, text: str) -> Iterator[str]:
        try:
            with users_code(RuleError):
                complexity = self.judge.complexity(text)
                for candidate in self.judge.shrink(text):
                    if self.judge.complexity(_as_input(candidate, "shrink")) < complexity:
                        if text in self._foreign:
                            self._foreign.add(candidate)
                        yield candidate
        except RuleError:
            if text not in self._foreign:
                raise

    def simplest_first(self, texts: list[str]) -> list[str]:
        try:
            with users_code(RuleError):
                return sorted(texts, key=self.judge.complexity)
        except RuleError:
            if self._foreign.isdisjoint(texts):
                raise
            return sorted(texts, key=len)

    def accepts(self, expected: str, got: str) -> bool:
        with users_code(RuleError):
            return self.judge.accepts(expected, got)

    def answer(self, text: str) -> str | None:
        """What a right program prints; None if that was not proved in time. The params may refuse a text."""
        if text in self.known:
            return self.known[text].answer
        if text not in self._foreign:
            try:
                self.prover.read(text)
            except InputError as error:
                name = type(self.judge).__name__
                raise RuleError(f"{name} made an invalid input ({error}):\n{text.rstrip()}") from None
        return self.prover.answer(text)

    def mistaken_answer(self, mistake: Mistake, text: str) -> str | None:
        try:
            return self.prover.answer(text, mistake.rules)
        except (InputError, RuleError):
            if text not in self._foreign:
                raise
            return None


def _as_input(text: object, method: str) -> str:
    if not isinstance(text, str):
        raise RuleError(f"a Judge's `{method}` must give the text of an input, not {brief(text)}")
    return text
