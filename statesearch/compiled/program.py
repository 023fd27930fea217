"""One loop and one problem's rules as machine code. An instance of a known shape needs no new translation."""

import os
import threading
from collections.abc import Callable, Hashable
from functools import cache, lru_cache, partial
from types import FunctionType
from typing import Any, cast

from statesearch.compiled.blueprint import Blueprint, Kernels
from statesearch.compiled.cost_code import FLOATS, flags_for
from statesearch.compiled.costs import from_key, to_key
from statesearch.compiled.equality import (
    are_unique,
    constants_of,
    constants_of_class,
    require_equal_bytes,
    shared_classes,
)
from statesearch.compiled.history import History, Translation, history_of
from statesearch.compiled.interpreter import Interpreter
from statesearch.compiled.own_code import (
    identity_of,
    kernel_functions,
    own_source,
    unit_for,
)
from statesearch.compiled.rule_calls import Examiner, Subject
from statesearch.compiled.samples import samples_of
from statesearch.compiled.states.amounts import amount_places
from statesearch.compiled.tiers import Writer, tiers_of
from statesearch.compiled.writes import reach_of
from statesearch.compiler.data.constants import Reader
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.frontend.translation import (
    Export,
    cannot_compile,
    refusal,
    translate,
    with_constants,
)
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.llvm.text import module_text
from statesearch.compiler.lowering.context import Site
from statesearch.compiler.machine import FIRST_SITE, Routine
from statesearch.compiler.operations.storing import sharing_matters
from statesearch.compiler.passes.probes import count_blocks, with_probes
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.facts import (
    COMPILES_ALL,
    INTERPRETS,
    UNORDERED,
    Reshape,
)
from statesearch.core.cache import key_of
from statesearch.core.errors import CompileError
from statesearch.core.places import is_users
from statesearch.core.snapshot import held_by
from statesearch.search.rules import Rules

_MAX_SHAPES = 24
_translating = threading.Lock()


class Program:
    """Making one holds the GIL. `load` then runs LLVM, which does not."""

    def __init__(
        self,
        rules: Rules,
        blueprint: Blueprint,
        on_work: Callable[[], None] = lambda: None,
        history: History | None = None,
    ) -> None:
        self.rules, self.blueprint, self._on_work = rules, blueprint, on_work
        self.history = history or history_of(cast(Hashable, type(rules.problem)))
        self.routines: dict[str, Routine] = {}
        # Code for every instance serves every strategy too, so it reads whether to ask the guide.
        asks_guide = rules.problem.specialize is False and rules.guide is not None
        is_guided = asks_guide or dict(blueprint.constants).get("guided")
        members = rules.written._replace(guide=rules.written.guide if is_guided else None)
        self._entries = blueprint.without("guided") if asks_guide else blueprint
        self._goals = (
            [rules.captured(vars(rules.problem)["_goal"])]
            if rules.has_snapshots and rules.has_goal_state
            else []
        )
        interpreter = Interpreter(rules)
        self._subject = Subject(
            rules.sign, *members, _index_method(rules, blueprint), bool(self._goals), interpreter
        )
        self.samples = samples_of(rules).so_far()
        self.flags = flags = frozenset(self.history.flags | flags_for(rules.root_cost) | _limits_on(rules))
        try:
            with _translating:
                known = self.history.translations.setdefault((self._entries.for_entries, flags), [])
                self.translation = next(filter(self._fits, known), None) or self._translate(flags)
                self.is_new = not any(self.translation is other for other in known)
                if self.layout.mutables:
                    self._require_same_equality()
                known[:] = [self.translation, *(t for t in known if t is not self.translation)][:_MAX_SHAPES]
        except CompileError:
            raise
        except Exception as error:
            raise refusal(error) from error
        self.floats, self.block = self.translation.floats, self.parameters.block()
        self.unordered = self.translation.unordered
        for cls in self.translation.unique_classes:
            self.parameters.unique[cls] = constants_of_class(rules, cls)
        self.layout.captured, interpreter.layout = rules.captured, self.layout
        self.root, self.goal = self.layout.pack(rules.root), b"".join(map(self.layout.pack, self._goals))
        self.python_seconds = [0.0] * len(self.translation.python_calls)
        """For each call into Python."""
        if self.layout.unpack(self.root) != rules.root:
            raise cannot_compile(
                None, "the initial state holds NaN, or an int too large to be mixed with floats"
            )
        self.exact_key(rules.root_cost)
        self.amounts = amount_places(self.layout, rules) if blueprint.dominates else None

    @property
    def runs_python(self) -> bool:
        """For more than lookups."""
        return any(not call.is_remembered for call in self.translation.python_calls)

    def _layout(self, parameters: Parameters, like: Layout | None = None) -> Layout:
        """A walk may lead to a state that cannot be laid out, and that the search never comes to."""
        settings = parameters, self.blueprint.fused, len(self.samples.faulty), like, constants_of(self.rules)
        needed, walked = (
            list(map(held_by, part)) for part in (self.samples.needed + self._goals, self.samples.walked)
        )
        try:
            return Layout(needed + walked, *settings)
        except Unsupported:
            return Layout(needed, *settings)

    def _require_same_equality(self) -> None:
        counts_states = "Sweep" in self.blueprint.kernel.__name__ or self.rules.lists_states
        must_be_exact = counts_states or bool(self._goals or self.rules.goals)
        require_equal_bytes(self.layout, self.samples.needed + self.samples.met + self._goals, must_be_exact)
        for state in self.samples.needed + self._goals:
            for cls in shared_classes(self.layout, state):
                if sharing_matters(self.translation.facts, cls):
                    raise Unsupported(f"a state holds one {cls.__name__} in two places; give each a copy")

    def _translate(self, flags: frozenset[Hashable]) -> Translation:
        unit = unit_for(
            self._subject, self._layout(Parameters(self.history.bits)), self._entries.fixed, self._on_work
        )
        unit.facts.flags |= flags
        unit.results, unit.left_to_python = self.history.results, self.history.left_to_python
        unit.own_methods, unit.are_unique = _OwnMethods(self.rules), are_unique
        definitions = translate(
            unit,
            [Export(self.blueprint.kernel, entry.method) for entry in self.blueprint.entries],
            [Export(Examiner, name) for name in ("goal", "bound")[: 2 if self.rules.bound else 1]],
        )
        self.layout, self.parameters = unit.layout, unit.parameters
        self.history.flags |= unit.facts.flags & {INTERPRETS}
        return Translation(
            definitions,
            list(unit.sites),
            unit.python_calls,
            unit.facts,
            unit.keeps_classes,
            set(unit.parameters.unique),
            FLOATS in unit.facts.flags,
            UNORDERED in unit.facts.flags,
            bool(unit.memos),
            unit.parameters.text_bits,
            unit.layout,
            unit.reader.shape(unit.layout.struct),
            unit.reader.shapes(),
            unit.parameters.slots,
            unit.parameters.quirks,
            None
            if self.history.varies or self.rules.problem.specialize is False
            else unit.parameters.numbers(),
        )

    def _fits(self, known: Translation) -> bool:
        """Does a translation serve this instance? If so, its parameters have been gathered."""
        self.parameters = Parameters(self.history.bits, known.slots)
        try:
            self.layout = self._layout(self.parameters, like=known.layout)
        except Unsupported:  # what was learnt of the earlier states may not suit these
            return False
        reader = Reader(self._subject, self.parameters)
        same_layout = reader.shape(self.layout.struct) == known.layout_shape
        same_layout &= self.layout.initial_types == known.layout.initial_types
        if not (same_layout and reader.finds(known.looks)):
            return False
        return self.parameters.quirks <= known.quirks and self.parameters.text_bits == known.text_bits

    def entry_points(self) -> tuple[list[Function], bool]:
        """The first instance of a class gets its numbers built in, for speed. Is this one the first?"""
        known, numbers = self.translation, self.parameters.numbers()
        is_first = known.baked is not None and all(
            repr(known.baked.get(s)) == repr(numbers[s]) for s in numbers
        )
        self.history.varies |= not is_first
        return with_constants(known.functions, known.baked or {}) if is_first else known.functions, is_first

    def load(self, kernels: Kernels, witnessed: bool, races: bool, on_translated: Callable[[], None]) -> None:
        blueprint, (entry_points, is_first) = self.blueprint, self.entry_points()
        entries, blocks = tuple(entry.method for entry in blueprint.entries), count_blocks(entry_points)
        own = blueprint.kernel, blueprint.routines, kernels.fixed(self.floats, self.layout.is_small)
        probed, inside = partial(with_probes, entry_points, entries), cache(partial(kernel_functions, *own))
        alone = lru_cache(1)(lambda probes: module_text(probed(probes)))
        self.write: Writer = (
            (lambda probes: module_text([*inside(fused=True), *probed(probes)])) if blueprint.fused else alone
        )
        if is_first not in (texts := self.translation.texts):
            texts[is_first] = key_of(alone(b"\1" * blocks))  # quick code needs this very text next
        self.tiers = tiers = tiers_of(
            key_of(identity_of(*own) if blueprint.fused else own_source(), texts[is_first]),
            entries + blueprint.routines * blueprint.fused,
            blocks,
            witnessed,
        )
        if races:
            tiers.avoid_waiting()
        modules = kernels.modules(self.floats, self.layout.is_small)
        rules = None if tiers.routines else tiers.module(self.write)
        if (rules and rules.needs_llvm) or any(part.needs_llvm for part, _ in modules):
            on_translated()
        try:
            for part, names in modules:
                self._on_work()
                self.routines |= part.load(names)
            self._on_work()
            tiers.routines = tiers.routines or (rules.load(tiers.names) if rules else {})
        except RuntimeError as error:
            raise cannot_compile(None, "the compiler cannot follow this code") from error
        self.routines |= tiers.routines

    def exact_key(self, cost: float) -> int:
        key = to_key(cost, self.floats) if abs(cost) < 1e300 or isinstance(cost, float) else 0
        if from_key(key, self.floats) != cost:
            raise cannot_compile(None, "a value at the initial state is too large for a machine word")
        return key

    def learn(self, site: Site, overflow: int, state: Callable[[], bytes]) -> bool:
        """Prepare for new code that gets past a fault in the moves from a state, if any can."""
        if not isinstance(site.fix, Reshape):
            return self.history.learn(site.fix, overflow)
        if (faulty := self.layout.unpack(state())) not in self.samples.faulty:
            samples_of(self.rules).add_faulty(faulty)
            return True
        return site.fix.otherwise not in self.flags and self.history.learn(site.fix.otherwise, overflow)

    def leave_states_to_python(self, site: Site) -> bool:
        """After a fault that Python gets past. False if that is not safe, or has been tried."""
        known = self.translation
        is_barred = known.facts.flags & {INTERPRETS, COMPILES_ALL} or known.facts.scratch_space
        is_possible = site.fix is None and known.keeps_classes and not is_barred
        self.history.flags |= {INTERPRETS} if is_possible else set()
        self.history.left_to_python |= {site: site} if is_possible else {}
        return is_possible

    def site(self, fault: int) -> Site:
        return self.translation.sites[FIRST_SITE - fault]


def _index_method(rules: Rules, blueprint: Blueprint) -> Any:
    is_used = any(entry.field == "index" for entry in blueprint.entries)
    return getattr(rules.problem, "index", None) if is_used else None


def _limits_on(rules: Rules) -> set[str]:
    """Generated rules leave their limits to the checks in compiled code, so no part may skip those."""
    is_generated = any(hasattr(rule, "compiles_as") for rule in rules.written)
    return {COMPILES_ALL} if is_generated or os.environ.get("STATESEARCH_PYTHON_CALLS") == "0" else set()


class _OwnMethods:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def __contains__(self, name: object) -> bool:
        things = reach_of(self.rules).found.values()
        return any(
            isinstance(it, FunctionType) and it.__name__ == name and is_users(it.__code__.co_filename)
            for it in things
        )
