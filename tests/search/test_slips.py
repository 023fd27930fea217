"""Slips that would otherwise pass in silence."""

from dataclasses import dataclass, field

import pytest
from support import run, run_process

from statesearch import Problem, Record, RuleError, all_solutions, analyze, count, define, solve
from statesearch.testing import check_problem


class Slips(Problem):
    initial = 0

    def transitions(self, n):
        return [("on", n + 1, 1)] * (n < 3)

    def is_goal(self, n):
        bool(n == 3)


def test_a_missing_return_is_pointed_out():
    with pytest.warns(UserWarning):
        warnings = " ".join(check_problem(Slips(), hash_seeds=0)[0].warnings)
    for said in (solve(Slips()).note, warnings):
        assert "lack a `return`" in said


def test_ignored_standard_input_is_pointed_out(tmp_path):
    (tmp_path / "case.txt").write_text("1 1")
    with (tmp_path / "case.txt").open() as case:
        assert "--input -" in run_process("run", "young_shark", stdin=case).stderr


def test_the_tree_never_replaces_the_input(tmp_path):
    (board := tmp_path / "board.json").write_text("[[1, 0], [2, 3]]")
    assert run("run", "sliding_tiles", "--input", board, "--tree", board).exit_code == 2
    assert board.read_text() == "[[1, 0], [2, 3]]"


def test_a_size_without_its_unit_is_refused():
    assert "2G" in run("run", "graph", "--memory-limit", 2).stderr


def test_the_comparison_fits_a_terminal():
    assert max(map(len, run("compare", "sliding_tiles", "--node-limit", 20).stdout.splitlines())) <= 80


class Climb(Problem):
    sense, initial = "maximize", 0

    def transitions(self, n):
        return [("up", n + 1, 10)] * (n < 5)


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        ({"goal_test": lambda self, n: n == 2}, "is_goal"),
        ({"isGoal": lambda self, n: n == 2}, "is_goal"),
        ({"goal": 2}, "is_goal"),
        ({"final_values": lambda self, n: 1}, "final_value"),
        ({"heuristic": lambda self, n: 1}, "bound"),
        ({"MAX_DEPTH": 2}, "max_depth"),
        ({"__init__": lambda self: setattr(self, "max" + "depth"[: len("depth")], 2)}, "max_depth"),
    ],
)
def test_a_misspelt_member_is_an_error(members, meant):
    with pytest.raises(RuleError, match=f"no effect on the search; did you mean `{meant}`"):
        solve(type("Slip", (Climb,), members)())


def test_maximize_is_no_member():
    members = {"initial": 0, "transitions": Climb.transitions, "maximize": True}
    with pytest.raises(RuleError, match='did you mean `sense = "maximize"`'):
        solve(type("Slip", (Problem,), members)())


def _is_too_deep(problem, n):
    return n >= problem.maxdepth


def test_a_name_like_ours_is_free_if_it_is_read_or_the_real_one_is_set():
    class Reads(Climb):
        maxdepth = 2

        def transitions(self, n):
            return [] if _is_too_deep(self, n) else super().transitions(n)

    @dataclass
    class HasBoth(Climb):
        max_depth: int = 2
        maxdepth: int = 9
        maximize: bool = False

    assert solve(Reads()).value == solve(HasBoth()).value == 20


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("dominance", {"less": [0]}),
        ("guide", 3),
        ("guide", lambda self: 3),
        ("reversible", "yes"),
        ("acyclic", "no"),
        ("goal_states", (3,)),
        ("bound", 3),
    ],
)
def test_a_member_of_the_wrong_type_is_an_error(name, given):
    with pytest.raises(RuleError, match=f"Slip.{name} must be"):
        solve(type("Slip", (Climb,), {name: given})())


class Bare:
    def __init__(self, n):
        self.n = n


def onwards(state):
    return [Bare(state.n + step) for step in (1, 2) if state.n + step <= 10]


def test_a_state_without_eq_goes_by_its_contents():
    by_test = define(Bare(0), successors=onwards, is_goal=lambda state: state.n == 10)
    assert (solve(by_test).value, count(by_test).states) == (5, 11)
    assert solve(define(Bare(0), successors=onwards, goal=Bare(3))).value == 2


@pytest.mark.parametrize("is_goal", [lambda state: state == Bare(3), lambda state: state in [Bare(3)]])
def test_a_goal_test_that_compares_objects_without_eq_is_an_error(is_goal):
    with pytest.raises(RuleError, match="Bare is equal only to itself"):
        solve(define(Bare(0), successors=onwards, is_goal=is_goal))


def test_objects_that_exist_before_the_search_keep_their_identity():
    towns = [Bare(n) for n in range(4)]
    assert count(define(towns[0], successors=lambda town: towns[town.n + 1 :], goal=towns[3])).states == 4


@dataclass(frozen=True)
class Walker:
    at: int
    note: int = field(default=0, compare=False)


def corridor(length, has_door):
    """The note at the far end opens the door at the start, or else it only counts the steps."""

    def steps(walker):
        for at in (walker.at - 1, walker.at + 1):
            if 0 <= at <= length or (at == -1 and (walker.note or not has_door)):
                yield Walker(at, walker.note or at == length if has_door else walker.note + 1)

    return define(Walker(0), successors=steps, is_goal=lambda walker: walker.at == -1)


@pytest.mark.parametrize("length", [1, 3000])
def test_a_field_that_the_rules_read_must_be_compared(length):
    with pytest.raises(RuleError, match="Equality must compare all that the rules look at"):
        solve(corridor(length, has_door=True))
    assert solve(corridor(length, has_door=False)).value == 1


@pytest.mark.parametrize(("start", "goal"), [("ab", ("b", "a")), (("ab", "cd"), (("c", "d"), ("a", "b")))])
def test_a_goal_of_another_type_is_an_error(start, goal):
    for work in (solve, count, analyze, lambda problem: list(all_solutions(problem))):
        with pytest.raises(RuleError, match="which no state can equal"):
            work(define(start, successors=lambda state: [state[::-1]], goal=goal))


@pytest.mark.parametrize("goal", ["end", None, -1, (9, 9)])
def test_a_goal_may_be_a_mark_that_is_never_reached(goal):
    assert solve(define((0, 1), successors=lambda state: [state[::-1]], goal=goal)).status == "infeasible"


class Bag:
    def __init__(self, n, items):
        self.n, self.items = n, items

    def __eq__(self, other):
        return (self.n, self.items) == (other.n, other.items)

    def __hash__(self):
        return hash(self.n)


@pytest.mark.parametrize("when", [5, 3000])
def test_a_parent_that_is_changed_spoils_no_other_branch_however_late(when):
    def steps(bag):
        yield Bag(bag.n + 1, bag.items)
        if bag.n == when:
            bag.items.append("x")
            yield Bag(bag.n + 2, bag.items)

    problem = define(Bag(0, []), successors=steps, is_goal=lambda bag: bag.n == 4000 and not bag.items)
    assert solve(problem).value == 4000


class Count(Record):
    n: int


@pytest.mark.parametrize("at", [3, 300, 301])
@pytest.mark.parametrize(
    "start", [{"initial": Count(0)}, {"starts": [Count(0), Count(-1)]}, {"initial": None}]
)
def test_a_write_to_a_yielded_record_is_an_error_in_any_expansion(at, start):
    def moves(state):
        after = Count(state.n + 1 if state else 0)
        yield after, 1
        if after.n == at:
            after.n = 1000
            yield after, 5

    with pytest.raises(RuleError, match="already yielded"):
        solve(define(moves=moves, is_goal=lambda s: s and s.n > 400, **start), engine="python")


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_record_inside_a_tuple_is_frozen_too(engine):
    def sound(state):
        yield Count(state[0].n + 1), "on"

    def undoing(state):
        state[0].n += 1
        yield state
        state[0].n -= 1

    def counting(successors):
        return define((Count(0), "on"), successors=successors, is_goal=lambda state: state[0].n == 4)

    assert solve(counting(sound), engine=engine).value == 4
    with pytest.raises(RuleError, match="already yielded"):
        solve(counting(undoing), engine=engine)


@pytest.mark.parametrize("undoes", [False, True])
def test_an_object_that_copies_of_a_record_share_must_not_change(undoes):
    class Board:
        def __init__(self):
            self.cells, self.steps, self._cache = [0], {}, 0

    def careless(state):
        after = state.copy()
        after.n.cells[0] += 1
        yield after
        after.n.cells[0] -= undoes

    class Walker(Count):
        at: int

    def remembering(state):
        state.n._cache = state.n.steps[state.at] = state.at + 1
        yield Walker(state.n, state.at + 1)

    with pytest.raises(RuleError, match="all copies of the record share"):
        solve(define(Count(Board()), successors=careless, is_goal=lambda state: state.n.cells == [4]))
    assert solve(define(Walker(Board(), 0), successors=remembering, is_goal=lambda s: s.at == 4)).value == 4


def test_work_on_one_core_says_so():
    problem = define(0, successors=lambda n: [(n + 1) % 5], goal=3)
    assert all(
        "one core" in work(problem, workers=2, engine="python").note for work in (solve, count, analyze)
    )
