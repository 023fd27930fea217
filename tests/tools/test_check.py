import json
import random
import threading
from dataclasses import dataclass, field
from functools import cached_property, partial

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import THOROUGH, run, run_json

from statesearch import DEAD_END, InputError, Move, Problem, Record, load
from statesearch.search.rules import Rules
from statesearch.spec.plugins import installed
from statesearch.testing import check_problem
from statesearch.tools.check.agreement import Probe
from statesearch.tools.check.any_order import compare_verdicts
from statesearch.tools.check.checker import check
from statesearch.tools.check.findings import Budget


def report_on(recipe, **budget):
    return check(recipe, Budget(**{"hash_seeds": 0, "compiled": False} | budget))


def kinds(recipe, **budget):
    return [fault.kind for fault in report_on(recipe, **budget).faults]


class Graph(Problem):
    """Edges such as `SA1`. S starts and G is the goal."""

    initial = "S"

    def __init__(self, edges, bounds=None, merged=None, **members):
        self.edges = [(edge[0], edge[1], json.loads(edge[2:])) for edge in edges.split()]
        if bounds is not None:
            self.bound = lambda state: bounds.get(state, 0 if self.sense == "minimize" else 999)
        if merged:
            self.canonical = lambda state: merged.get(state, state)
        vars(self).update(members)

    def transitions(self, state):
        return [(start + end, end, value) for start, end, value in self.edges if start == state]

    def is_goal(self, state):
        return state == "G"


class Counter(Problem):
    """From 0 to 6 by ones and twos, in whatever state `wrap` makes of the number."""

    def __init__(self, wrap, unwrap=lambda state: state.at):
        self.wrap, self.unwrap, self.initial = wrap, unwrap, wrap(0, 0)

    def transitions(self, state):
        at = self.unwrap(state)
        return [(step, self.wrap(at + step, step), 1) for step in (1, 2) if at + step <= 6]

    def is_goal(self, state):
        return self.unwrap(state) == 6


class Plain:
    def __init__(self, at, last):
        self.at, self.last = at, last


class Sound(Plain):
    def __eq__(self, other):
        return self.at == other.at

    @cached_property
    def key(self):
        return hash(self.at)

    def __hash__(self):
        return self.key


class HashesTooMuch(Sound):
    def __hash__(self):
        return hash((self.at, self.last))


class HashesItsAddress(Sound):
    __hash__ = object.__hash__


class NeverTwice(Counter):
    """Its moves depend on `last`, which the state's equality ignores."""

    def transitions(self, state):
        return [move for move in super().transitions(state) if move[0] != state.last]


class Cells(Record):
    cells: list[int]


class EditsItsParent(Problem):
    initial = Cells([0, 0])

    def transitions(self, state):
        after = state if state.cells[0] == 2 else state.copy()
        after.cells[0] += 1
        yield Move("up", after)

    def is_goal(self, state):
        return False


class Trail:
    """Its hash misses a change to its list."""

    def __init__(self, at, marks):
        self.at, self.marks = at, marks

    def __eq__(self, other):
        return (self.at, self.marks) == (other.at, other.marks)

    def __hash__(self):
        return self.at


class SharesAListLate(Problem):
    initial = Trail(0, [])

    def transitions(self, state):
        marks = state.marks if state.at == 300 else list(state.marks)
        marks[:] = [state.at]
        yield Move("on", Trail(state.at + 1, marks))

    def is_goal(self, state):
        return state.at == 400


class Shuffles(Graph):
    dice = random.Random(1)

    def transitions(self, state):
        moves = super().transitions(state)
        return self.dice.sample(moves, len(moves))


class Remembers(Graph):
    def transitions(self, state):
        seen = vars(self).setdefault("seen", set())
        moves = [move for move in super().transitions(state) if move[1] not in seen]
        seen.update(move[1] for move in moves)
        return moves


@pytest.mark.parametrize("recipe", [SharesAListLate, partial(Counter, Plain)])
def test_states_that_are_copied_for_the_rules_are_no_mistake(recipe):
    assert not report_on(recipe).faults


@pytest.mark.parametrize(
    ("recipe", "kind", "words", "moves"),
    [
        (EditsItsParent, "changed_parent", "frozen", ["up", "up"]),
        (partial(Counter, HashesTooMuch), "hashing", "their hashes differ", ["1", "1"]),
        (partial(Counter, HashesItsAddress), "hashing", "their hashes differ", ["1"]),
        (partial(NeverTwice, Sound), "hashing", "`__eq__` must compare", None),
        (partial(Counter, lambda at, _: [at] if at > 2 else (at,), min), "hashing", "unhashable", ["1"]),
        (partial(Shuffles, "SA1 SB1 SC1 SD1 SG1"), "move_order", "another order", []),
        (partial(Remembers, "SA1 AG1"), "move_order", "other moves", []),
        # Both bounds hide the best path, so the path that a search finds does not contradict them.
        (partial(Graph, "SA1 AG1 SG5", {"A": 9}), "bound", "at least 9, but this one costs 1: AG", ["SA"]),
        (partial(Graph, "SA1 AG1 SG5", {"A": DEAD_END}), "bound", "DEAD_END", ["SA"]),
        (partial(Graph, "SA1 AG9 SG5", {"A": 2}, sense="maximize"), "bound", "at most 2", ["SA"]),
        (partial(Graph, "SG1", {"G": 1}), "bound", "stop here", ["SG"]),
        (partial(Graph, "SA1 AG1 ZG1", {"Z": 5}, {"A": "Z"}), "bound", "representative 'Z'", ["SA"]),
        (partial(Graph, "SA1 AB1 BA1 SG1", acyclic=True), "acyclic", "AB; BA", ["SA"]),
        (partial(Graph, "SA1 AB0 AG1 BG1", None, {"B": "A"}, acyclic=True), "acyclic", "equivalent", ["SA"]),
        (partial(Graph, "SA1 SB1 AG5 BG1", None, {"B": "A"}), "canonical", "move like 'BG'", ["SB"]),
        (partial(Graph, "SB1 AG1", None, {"B": "A"}), "canonical", "only the other", ["SB"]),
        (partial(Graph, "SG1", None, {"G": "A"}), "canonical", "only one of them is a goal", ["SG"]),
        (partial(Graph, "SA1 AB2 BA-1 BG0", sense="maximize"), "error", "a cycle gains 1", None),
        (partial(Graph, "SA1 AG-1"), "error", "never negative", ["SA"]),
        (partial(Graph, "SG1", picture=lambda state: 1 / 0), "error", "ZeroDivisionError", []),
    ],
)
def test_a_planted_mistake_is_shown_with_its_moves(recipe, kind, words, moves):
    (fault,) = report_on(recipe).faults
    assert fault.kind == kind and words in fault.message and fault.state
    assert moves is None or fault.moves == moves


@dataclass(frozen=True)
class WithHistory:
    at: int
    last: int = field(compare=False)


NODES = [Plain(at, None) for at in range(7)]


@pytest.mark.parametrize(
    "recipe",
    [
        partial(Graph, "SA1 SB3 AB1 BG3", {"A": 4}),  # inconsistent, but valid
        partial(Graph, "SA0.1 AB0.1 BG0.1", {"S": 0.1 + 0.1 + 0.1 + 1e-12}),
        partial(Graph, "SA0.1 AB0.2 BS-0.3 SG0", {"S": 0}, sense="maximize"),
        partial(Graph, "SA1 AB1 BG1 SG9", {"A": DEAD_END}, max_depth=2),
        partial(Graph, "SS1 SG0", {"S": 2}, sense="maximize", max_depth=3),
        partial(Graph, "SA1 SB1 AG1 BG1", acyclic=True),
        partial(Graph, "SA1 SB1 AG1 BG1 BA0 BG7", None, {"B": "A"}),
        partial(Graph, "SA1"),
        partial(Counter, Sound),
        partial(Counter, WithHistory),
        partial(Counter, lambda at, _: NODES[at]),
        partial(Counter, lambda at, _: -at, abs),  # -1 and -2 have one hash
    ],
)
def test_no_false_alarm(recipe):
    report = report_on(recipe, compiled=True)
    assert (report.faults, report.complete) == ([], True)
    warnings = [warning.split(" (")[0] for warning in report.warnings if "--no-compiled" not in warning]
    assert warnings == ([] if report.solvable else ["no reachable state is a goal"])


EDGES = st.dictionaries(st.tuples(*[st.sampled_from("SABCG")] * 2), st.integers(0, 4), max_size=10)


@given(EDGES, st.dictionaries(st.sampled_from("SABCG"), st.integers(0, 6), max_size=2))
def test_bound_and_acyclic_agree_with_networkx(edges, bounds):
    graph = nx.DiGraph([(*pair, {"weight": value}) for pair, value in edges.items()])
    graph.add_nodes_from("SG")
    reachable = graph.subgraph({"S"} | nx.descendants(graph, "S"))
    true = nx.shortest_path_length(graph, target="G", weight="weight")
    expected = {
        "acyclic": not nx.is_directed_acyclic_graph(reachable),
        "bound": any(bounds.get(node, 0) > true.get(node, 99) for node in reachable),
    }
    text = " ".join(f"{start}{end}{value}" for (start, end), value in edges.items())
    assert kinds(Graph(text, bounds, acyclic=True)) == [kind for kind in expected if expected[kind]]


@given(EDGES, st.dictionaries(st.sampled_from("SABCG"), st.integers(-3, 3), max_size=3), st.integers(0, 4))
def test_a_bound_on_score_under_max_depth_agrees_with_every_path(edges, bounds, depth):
    text = " ".join(f"{start}{end}{value - 2}" for (start, end), value in edges.items())
    problem = Graph(text, bounds, sense="maximize", max_depth=depth)
    paths = [[("S", 0)]]
    for path in paths:
        moves = problem.transitions(path[-1][0]) if len(path) <= depth else []
        paths += [[*path, (end, path[-1][1] + value)] for _, end, value in moves]
    broken = any(
        path[-1][1] - total > problem.bound(node)
        for path in paths
        if path[-1][0] == "G"
        for node, total in path
    )
    assert kinds(problem) == ["bound"] * broken


class Plane(Problem):
    """Endless, with its goal far beyond a breadth-first look."""

    initial = (0, 0)

    def __init__(self, weight=1, goal=(60, 60)):
        self.weight, self.goal = weight, goal

    def transitions(self, at):
        return [(way, (at[0] + way[0], at[1] + way[1]), 1) for way in ((0, 1), (1, 0), (0, -1), (-1, 0))]

    def is_goal(self, at):
        return at == self.goal

    def bound(self, at):
        return self.weight * (abs(at[0] - self.goal[0]) + abs(at[1] - self.goal[1]))


def test_an_endless_space_is_checked_within_the_budget_and_says_so():
    report = report_on(Plane, node_limit=400)
    assert (report.faults, report.complete, report.expanded) == ([], False, 400)
    assert "part of the space (400 states expanded" in str(report)
    assert kinds(Plane(weight=1.01), node_limit=400) == ["bound"]


def test_a_false_promise_cannot_hide_the_goal_that_exposes_it():
    mirrored = Plane()
    mirrored.canonical = lambda at: min(at, (-at[0], at[1]))
    assert "canonical" in kinds(mirrored, node_limit=400)
    corridor = Counter(lambda at, _: at, int)
    corridor.transitions = lambda at: [("on", at + 1, 1)]
    corridor.is_goal = lambda at: at == 300
    corridor.bound = lambda at: DEAD_END if at == 5 else 0
    assert kinds(corridor, node_limit=100) == ["bound"]


def test_a_bound_that_met_no_goal_is_not_called_checked():
    with pytest.warns(UserWarning, match="no goal was reached to test `bound`"):
        check_problem(Plane(goal=(0.5, 0)), node_limit=5e1, hash_seeds=0, compiled=False)


class MovesFromASet(Graph):
    def transitions(self, state):
        return list(set(super().transitions(state)))


class TableFromASet(Graph):
    def __init__(self, edges):
        super().__init__(" ".join(set(edges.split())))


class SomeMovesFromASet(MovesFromASet):
    def transitions(self, state):
        return super().transitions(state)[:2]


class BoundFromASet(MovesFromASet):
    def bound(self, state):
        return ord(next(iter(set("abcdefghij")))) / 1000 if state == "C" else 0


class NumberedFromASet(Graph):
    def transitions(self, state):
        return [(number, *move[1:]) for number, move in enumerate(set(super().transitions(state)))]


class StateFromASet(Graph):
    def transitions(self, state):
        return [("all", tuple(set("abcdef")), 1)] if state == "S" else []


class CanonicalByHash(Graph):
    def canonical(self, state):
        return min("ABCDEFHIJK", key=hash) if state in "ABCDEFHIJK" else state


class SetsInOrder(Problem):
    initial = frozenset("abc")

    def transitions(self, left):
        return [(left & {item}, left - {item}, 1) for item in sorted(left)]

    def is_goal(self, left):
        return not left


@pytest.mark.parametrize(
    ("recipe", "found"),
    [
        (SomeMovesFromASet("SA1 AB1 AC1 AD1 AE1 AF1 AH1 AG1"), [("move_order", ["SA"])]),
        (BoundFromASet("SA1 SB1 SC1 SD1 SE1 CG1"), [("hashing", ["SC"])]),
        (StateFromASet(""), [("hashing", [])]),
        (CanonicalByHash("SA1"), [("hashing", ["SA"])]),
        (SetsInOrder, []),
    ],
)
def test_what_only_another_hash_seed_shows(recipe, found):
    assert kinds(recipe) == []
    report = report_on(recipe, hash_seeds=2)
    assert [(fault.kind, fault.moves) for fault in report.faults] == found
    assert not report.warnings


def place(state):
    return state.at


FAN = "SA1 SB2 SC3 SD4 SE5 AF1 AH2 BH1 BI2 CG1 DG2 FG3"


@pytest.mark.parametrize(
    "recipe",
    [MovesFromASet(FAN), NumberedFromASet(FAN), partial(TableFromASet, FAN), partial(Counter, Sound, place)],
)
def test_moves_in_another_order_are_no_fault(recipe):
    report = report_on(recipe, hash_seeds=2)
    assert (report.faults, report.warnings) == ([], [])
    assert report.checks["move_order"] == f"{report.states} states; {report.states} under 2 hash seeds"


@dataclass(frozen=True)
class Bag:
    items: frozenset


class Collects(Problem):
    """0, 8 and 16 want the same slot of a small set, so its order is that in which they came."""

    initial = Bag(frozenset())

    def __init__(self, price=lambda items: 1, wanted=lambda items: (0, 8, 16), **members):
        self.price, self.wanted = price, wanted
        vars(self).update(members)

    def transitions(self, bag):
        drops = [(-item, Bag(bag.items - {item}), 1) for item in bag.items]
        return drops + [(n, Bag(bag.items | {n}), self.price(bag.items)) for n in self.wanted(bag.items)]

    def is_goal(self, bag):
        return len(bag.items) == 3


def first(items):
    return next(iter(items), 0)


@pytest.mark.parametrize(
    ("problem", "kind", "words"),
    [
        (Collects(price=first), "hashing", "different states or values"),
        (Collects(wanted=lambda items: (0, 8, 16) + (0,) * first(items)), "move_order", "the moves differ"),
        (Collects(is_goal=lambda bag: first(bag.items) == 8), "hashing", "`is_goal`"),
        (Collects(bound=lambda bag: first(bag.items) / 99 * (len(bag.items) < 3)), "hashing", "`bound`"),
        (Collects(canonical=lambda bag: Bag(frozenset({first(bag.items)}))), "hashing", "`canonical`"),
    ],
)
def test_a_result_that_depends_on_how_a_set_was_built(problem, kind, words):
    (fault,) = report_on(problem).faults
    assert (fault.kind, fault.moves) == (kind, ["8", "0"])
    assert words in fault.message and "take `sorted(...)`" in fault.message


def test_equal_states_may_give_their_moves_in_different_orders():
    report = report_on(Collects(price=lambda items: sum(item / 70 + 0.1 for item in items)))
    assert (report.faults, report.complete, report.states) == ([], True, 8)


def test_a_problem_that_cannot_travel_is_checked_here_with_a_warning():
    lock = threading.Lock()
    with pytest.warns(UserWarning, match="no other hash seed was tried"):
        check_problem(lambda: lock and Graph("SG1"), compiled=False)


CLIMB = """
from statesearch import Instance, InputError, Move, Problem, Record

class Height(Record):
    at: int

class Climb(Problem):
    def __init__(self, promise=0, /):
        self.initial, self.promise = Height(0), promise

    def transitions(self, height):
        if height.at < 9:
            yield Move("\\x1b[2Jup", Height(height.at + 1), self.cost(height.at))

    def cost(self, at):
        return 1

    def is_goal(self, height):
        return height.at == 9

    def bound(self, height):
        return self.promise if height.at == 2 else 0

    @classmethod
    def read(cls, source):
        for word in source.text.split():
            yield Instance(word, int(word)) if word.isdigit() else InputError("not a number", 1)
"""


@pytest.fixture
def climb(tmp_path):
    def write(old="", new=""):
        (tmp_path / "climb.py").write_text(CLIMB.replace(old, new))
        return str(tmp_path / "climb.py")

    return write


def test_rules_that_do_not_compile(climb):
    target = climb("return 1", "return 1 + 0 * id(self)")
    (report,) = run_json("check", target, "--hash-seeds", 0)
    assert [fault["kind"] for fault in report["faults"]] == ["compile"]
    assert "climb.py:" in report["faults"][0]["message"]
    assert run("check", target, "--hash-seeds", 0, "--no-compiled").exit_code == 0


class AsksItsAddress(Graph):
    def is_goal(self, state):
        return state == "G" and id(self) > 0


def test_rules_that_do_not_compile_are_only_a_warning_without_a_record():
    with pytest.warns(UserWarning, match=r"(?s)cannot be compiled.*--no-compiled"):
        (report,) = check_problem(AsksItsAddress("SG1"), hash_seeds=0)
    assert report.checks["compile"] == "the rules do not compile; see the warning"
    assert report.checks["engines"].startswith("not checked")


@pytest.fixture
def unordered(monkeypatch):
    from statesearch.compiled.engine import CompiledEngine

    always = property(lambda _: True, lambda *_: None)
    monkeypatch.setattr(CompiledEngine, "unordered", always, raising=False)


@pytest.mark.parametrize(
    ("node_limit", "extent"),
    [
        (99, "the verdict of auto, the verdict of dfs, the count of 10"),
        (5, "a sample of auto, a sample of dfs"),
    ],
)
def test_engines_with_orders_of_their_own_are_compared_by_results(climb, unordered, node_limit, extent):
    report = report_on(load(climb()), compiled=True, node_limit=node_limit)
    assert (report.faults, report.checks["engines"].partition(": ")[2]) == ([], extent)


@pytest.mark.parametrize(
    ("old", "new", "witnessed", "words"),
    [
        ("return 1", "return 1 + (at == 4 and self.slips)", True, "disagree on"),
        (
            "if height.at < 9:",
            "if height.at < 9 - self.slips:",
            False,
            "'optimal' in Python and 'infeasible'",
        ),
        ("if height.at < 9:", "if height.at < 9 + self.slips:", False, "states is 10 in Python and 11"),
    ],
)
def test_engines_that_disagree_in_any_order(climb, unordered, monkeypatch, old, new, witnessed, words):
    from statesearch.compiled.witness import Witness
    from statesearch.run import compilation

    cls = type(load(climb(old, new)))
    sound, slipping = cls(), cls()
    sound.slips, slipping.slips = 0, 1
    real = compilation.make_program
    monkeypatch.setattr(compilation, "make_program", lambda _, *rest: real(Rules(slipping), *rest))
    for method in () if witnessed else ("open", "watch", "conclude"):  # as when its sample misses the state
        monkeypatch.setattr(Witness, method, lambda *_: None)
    (fault,) = report_on(sound, compiled=True).faults
    assert fault.kind == "engines" and words in fault.message and "take `sorted(...)`" in fault.message


@pytest.mark.parametrize(
    ("sense", "found", "proved", "clash"),
    [
        ("minimize", 3, 4, True),
        ("minimize", 5, 4, False),
        ("maximize", 5, 4, True),
        ("minimize", 3, None, True),
        ("minimize", 0.3, 0.1 + 0.2, False),
    ],
)
def test_an_unfinished_search_can_refute_the_other_engine(monkeypatch, sense, found, proved, clash):
    status = "infeasible" if proved is None else "optimal"
    outcomes = [{"status": "feasible", "value": found}, {"status": status, "value": proved}]
    monkeypatch.setattr(Probe, "__init__", lambda *_, **__: None)
    monkeypatch.setattr(Probe, "outcome", lambda _: outcomes.pop(0))
    _, finding = compare_verdicts(Rules(Graph("SG1", sense=sense)), "dfs", 9, 9)
    assert (finding is not None) == clash


def test_engines_that_disagree(climb, monkeypatch):
    from statesearch.run import compilation

    # A sound compiler gives no such example, so this one is handed rules with a slip at one state.
    target = climb("return 1", "return 1 + 2 * (at == self.slip)\n\n    slip = -1")
    slipping = load(target)
    slipping.slip = 4
    real = compilation.make_program
    monkeypatch.setattr(compilation, "make_program", lambda _, *rest: real(Rules(slipping), *rest))
    (report,) = run_json("check", target, "--hash-seeds", 0)
    (fault,) = report["faults"]
    assert (fault["kind"], fault["state"], len(fault["moves"])) == ("engines", "Height(at=4)", 4)


def test_the_command_reports_each_instance(climb):
    arguments = ("check", climb(), "--input", "-", "--no-compiled", "--hash-seeds", 2)
    good, bad, unreadable = run_json(*arguments, stdin="7 8 x")
    assert (good["ok"], good["complete"], good["states"]) == (True, True, 10)
    assert "10 under 2 hash seeds" in good["checks"]["hashing"]
    assert (bad["ok"], bad["faults"][0]["state"], bad["checks"]["bound"]) == (False, "Height(at=2)", "FAULT")
    assert unreadable == {"name": "input #3", "error": "<stdin>:1: not a number"}
    done = run(*arguments[:-1], 0, stdin="8")
    assert done.exit_code == 1 and "2. \\x1b[2Jup" in done.stdout
    assert [run(*arguments[:-1], 0, stdin=text).exit_code for text in ("7", "7 x")] == [0, 2]


def test_one_call_fails_a_test_with_the_finding():
    with pytest.raises(AssertionError, match=r"(?s)\[bound\].*in the state 'A'.*1\. SA"):
        check_problem(Graph("SA1 AG1 SG5", {"A": 9}), hash_seeds=0)
    with pytest.raises(InputError):
        check_problem(7)


@pytest.mark.parametrize("flag", ["--node-limit=0", "--time-limit=-1", "--time-limit=nan", "--hash-seeds=1"])
def test_a_bad_budget_is_refused(flag):
    done = run("check", "young_shark", flag)
    assert done.exit_code == 2 and done.stderr.count("\n") == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", installed())
def test_every_installed_problem_passes(name, monkeypatch):
    monkeypatch.setenv("STATESEARCH_TIER", "optimized" if THOROUGH else "quick")
    assert all(report.expanded for report in check_problem(name, node_limit=400, hash_seeds=2 * THOROUGH))
