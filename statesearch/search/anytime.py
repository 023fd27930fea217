"""`auto` on a long search: one search for the proof takes turns with others that look for solutions.

All share a ledger, so each prunes by the best so far. Turns are measured in expansions, never in seconds, so
that a run can be repeated.
"""

from collections.abc import Generator
from dataclasses import dataclass

from statesearch.core.errors import CompileError
from statesearch.core.result import StopReason
from statesearch.core.values import INFINITY, less
from statesearch.search.loops import Outgrown, Stopped
from statesearch.search.rules import Fault
from statesearch.search.signals import CompiledFault, Disagreement
from statesearch.search.strategies import (
    STRATEGIES,
    Search,
    Steps,
    Strategy,
    beam_by_f_value,
    beam_to_goal,
    greedy_to_goal,
)

HEAD_START = 2_000
"""Expansions for which the search for the proof runs alone."""
LATE_START = 100_000
"""The same, before a search that has little to offer: there is a solution, or nothing to steer by."""
_SHORTEST_TURN = 256
_GRACE = 50_000  # expansions that a finder may make in vain before its share falls
_MOST_RESTARTS = 4
_LONG = 250_000
_LEAST_SHARE = 1 / 32
_MOST_REOPENED = 1 / 8  # of the expansions of `best-score`, after `_GRACE` of them


@dataclass(eq=False)
class _Member:
    strategy: Strategy
    share: float
    """Its expansions for each of the prover's, while it is of use."""
    due: float = 0
    """The member for which this is least has the next turn."""
    work: int = 0
    useful_work: int = 0
    """How much it had done when it last improved the best or the lower bound."""
    steps: Steps | None = None
    is_out_of_memory: bool = False

    def close(self) -> None:
        if self.steps:
            self.steps.close()


class Portfolio:
    def __init__(self, search: Search, prover: Strategy) -> None:
        self.search, self.ledger = search, search.ledger
        self.prover = _Member(prover, 1)
        self.members = [*self._finders(), self.prover] if search.options.first else [self.prover]
        self.members += [] if search.options.first else self._finders()
        self.members += self._finders_by_goal()
        self.everyone = list(self.members)
        self.ended_by, self.found_by = prover, prover
        self.deputy: _Member | None = None
        """`best-score`, while `astar` has taken the proof over from it."""

    def _finders(self) -> list[_Member]:
        rules, options = self.search.rules, self.search.options
        greedy, beam = STRATEGIES["greedy"], STRATEGIES["beam"]
        if options.cluster:
            return []
        steers = bool(rules.bound or rules.guide)
        if options.first and rules.sign > 0 and steers:
            return [_Member(greedy, 8), _Member(beam, 2, HEAD_START / 8)]
        start = HEAD_START if steers or options.first else LATE_START
        finders = [_Member(beam, 1 / 2 if steers else 1 / 4, start)]
        if rules.guide and rules.bound:
            finders.append(_Member(beam_by_f_value, 1 / 2, start))
        if rules.guide or (rules.sign > 0 and (steers or options.first)):
            is_early = rules.guide or options.first
            finders.insert(0, _Member(greedy, 1, HEAD_START if is_early else 2 * LATE_START))
        return finders

    def _finders_by_goal(self) -> list[_Member]:
        """Their guide takes a second or two to make and compile, so they wait until a solution is of use."""
        rules, options = self.search.rules, self.search.options
        if rules.guide or rules.sign < 0 or options.cluster:
            return []
        is_limited = options.time_limit is not None or options.node_limit is not None
        start = LATE_START // 5 if options.first else 2 * LATE_START if is_limited else 10 * LATE_START
        return [_Member(greedy_to_goal, 2 if options.first else 1, start), _Member(beam_to_goal, 1, start)]

    def run(self) -> Steps:
        try:
            while True:
                member = min(self.members, key=lambda member: member.due)
                if (reason := (yield from self._turn(member))) is not None:
                    return reason
        finally:
            self.search.turn_end = INFINITY
            for member in self.everyone:
                member.close()

    def _turn(self, member: _Member) -> Generator[None, None, StopReason | None]:
        """Returns why the whole search is over, if it is."""
        ledger, search = self.ledger, self.search
        if member is not self.prover and not member.steps and not self._is_needed(member):
            return None
        before, best, lower_bound = ledger.expanded, ledger.best.cost, ledger.lower_bound
        search.turn_end = before + self._length(member)
        search.doing = member.strategy.name
        member.steps = member.steps or member.strategy.run(search)
        reason: StopReason | None = None
        observer, is_shown = ledger.observer, self._is_shown(member)
        try:
            ledger.observer = observer if is_shown else None
            ledger.is_finding = member is not self.prover and member is not self.deputy
            ledger.may_widen = not ledger.is_finding or self._may_restart(member)
            while ledger.expanded < search.turn_end:
                next(member.steps)
                yield
        except StopIteration as end:
            reason = end.value
        except Outgrown:
            reason = "memory_limit"
        except (Fault, CompiledFault, CompileError) as error:
            if isinstance(error, Disagreement) or not member.strategy.derives_guide:
                raise
            reason = "first"  # the fault may be the guide's, which the user did not write
        except Stopped as stop:
            if stop.reason != "memory_limit" or not self._carry_on_without(member):
                raise
        finally:
            ledger.is_finding, ledger.may_widen = False, True
            if not is_shown:
                ledger.observer = observer
            member.work += ledger.expanded - before
            if less(ledger.best.cost, best):
                self.found_by = member.strategy
        if less(ledger.best.cost, best) or less(lower_bound, ledger.lower_bound):
            member.useful_work = member.work
        member.due += (ledger.expanded - before) / self._share(member)
        if ledger.is_settled or (reason and member in (self.prover, self.deputy)):
            self.ended_by = member.strategy
            return reason or "first"
        if reason:
            self.members.remove(member)
        elif member is self.prover and self._repeats_itself(member):
            self.deputy, self.prover = member, _Member(STRATEGIES["astar"], 1, member.due)
            member.share = 1 / 8
            self.members.append(self.prover)
            self.everyone.append(self.prover)
        return None

    def _repeats_itself(self, prover: _Member) -> bool:
        """Under a bound, `best-score` searches a state again for each better way to it. `astar` does not."""
        is_wasteful = prover.work > _GRACE and self.ledger.reopened > _MOST_REOPENED * prover.work
        has_tried = any(member.strategy.name == "astar" for member in self.everyone)
        return is_wasteful and bool(self.search.rules.bound) and not has_tried

    def _is_needed(self, finder: _Member) -> bool:
        """Asked before its first turn. If the prover has found a solution itself, the finder is put off."""
        if finder.strategy.derives_guide:
            is_outdone = self.ledger.solved and (finder.strategy.name == "greedy" or self.search.rules.bound)
            if is_outdone or not self.search.derive_guide():
                self.members.remove(finder)
            return finder in self.members
        if not self.ledger.solved or self._has_lost_prover():
            return True
        if finder.strategy.name == "greedy":
            self.members.remove(finder)
        elif finder.due < LATE_START and self.found_by is self.prover.strategy:
            finder.due = LATE_START
        else:
            return True
        return False

    def _has_lost_prover(self) -> bool:
        is_lost = (member.is_out_of_memory and member.strategy.fallback for member in self.everyone)
        return self.search.rules.sign > 0 and any(is_lost)

    def _length(self, member: _Member) -> float:
        others = [other.due for other in self.members if other is not member]
        if not others:
            return INFINITY
        until_next = int((min(others) - member.due) * self._share(member))
        return max(_SHORTEST_TURN, member.work // 4, until_next)

    def _share(self, member: _Member) -> float:
        if member is self.prover or self.search.options.first:
            return member.share
        if self._has_lost_prover():
            return 4 if self.search.rules.resources or self.search.rules.acyclic else 1
        if member.strategy.in_passes and self._beam_may_prove_first():
            return 1
        share = member.share / 2 if self.ledger.solved else member.share
        is_blind = not (self.search.rules.bound or self.search.rules.guide or member.strategy.derives_guide)
        is_unpromising = is_blind or (self.ledger.solved and self.deputy)
        grace = _GRACE / 4 if is_unpromising else _GRACE
        fading = min(1, max(grace, 2 * member.useful_work) / (member.work + 1))
        if is_unpromising:
            return max(_LEAST_SHARE / (16 if self.ledger.solved else 1), share * fading**3)
        return max(_LEAST_SHARE, share * fading)

    def _beam_may_prove_first(self) -> bool:
        """It can where the states fall into layers, and where the bound of `astar` has long stood still."""
        prover = self.prover
        is_stuck = prover.work > 16 * prover.useful_work
        return (
            prover.strategy.name == "astar"
            and not self.deputy
            and prover.work > _LONG
            and (self.search.rules.acyclic or is_stuck)
        )

    def _carry_on_without(self, member: _Member) -> bool:
        """A member has run out of memory. Those that it had crowded out get another try."""
        member.is_out_of_memory = True
        self.members.remove(member)
        if member is not self.prover:
            self.deputy = None if member is self.deputy else self.deputy
            return True
        if self.deputy:
            self.prover, self.deputy = self.deputy, None
            return True
        if not (fallback := member.strategy.fallback) or self.search.rules.sign < 0:
            return False
        self.search.note(
            f"{member.strategy.name} reached the memory limit, so auto went on with {fallback}.", urgent=True
        )
        self.prover = _Member(STRATEGIES[fallback], 1)
        self.ended_by = self.prover.strategy
        again = [
            _Member(other.strategy, other.share)
            for other in self.everyone
            if other.is_out_of_memory and other.strategy.in_passes
        ]
        self.everyone += [self.prover, *again]
        self.members = [self.prover, *self.members, *again]
        for other in self.members:
            other.due = 0 if other is self.prover else _SHORTEST_TURN
        return True

    def _is_shown(self, member: _Member) -> bool:
        """A tree shows one search: the first."""
        return member is self.everyone[0] or (member is self.prover and self.everyone[0].is_out_of_memory)

    def _may_restart(self, finder: _Member) -> bool:
        rules = self.search.rules
        is_steered = rules.bound or rules.guide or finder.strategy.derives_guide
        return self.search.finder_restarts < (_MOST_RESTARTS if is_steered else 1)

    def account(self) -> str:
        """What ran, if more than one search did."""
        work: dict[str, int] = {}
        for member in self.everyone:
            if member.work:
                work[member.strategy.name] = work.get(member.strategy.name, 0) + member.work
        if len(work) < 2:
            return ""
        shares = ", ".join(f"{name} {count:,}" for name, count in work.items())
        credit = f" The solution is from {self.found_by.name}." if self.ledger.solved else ""
        return f"auto shared the expansions: {shares}.{credit}"
