"""From a seed to a program: its language, its theme, its text and the searches to run on it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from fuzz.grammar import (
    classes,
    containers,
    expressions,
    functions,
    hazards,
    interpreted,
    mutable_problem,
    objects,
    overrides,
    plain_problem,
    python_problem,
    sharing,
    statements,
    states,
    text,
    twins,
    values,
    yaml_problem,
)
from fuzz.grammar.notation import Grammar, Production, Table
from fuzz.growing import Grower, Scope
from fuzz.tree import Node, render

_SHARED = [*expressions.SHARED, *statements.SHARED, *sharing.SHARED, *hazards.SHARED, *python_problem.SHARED]
_PYTHON = (
    *(expressions, statements, classes, overrides, sharing, hazards, python_problem),
    *(containers, text, values, functions, states, twins, objects, interpreted),
)
GRAMMARS: dict[str, Grammar] = {
    "python": [*_SHARED, *(entry for module in _PYTHON for entry in module.PYTHON)],
    "yaml": [*_SHARED, *yaml_problem.YAML],
}
_FRAMES = {
    "program": GRAMMARS["python"],
    "plain_program": plain_problem.grammar_from(GRAMMARS["python"]),
    "mutable_program": mutable_problem.grammar_from(GRAMMARS["python"]),
}
THEMES: dict[str, dict[str | None, int]] = {
    "python": {
        None: 22,
        "calls": 14,
        "exceptions": 12,
        "scratch": 4,
        "closures": 8,
        "overrides": 8,
        "twins": 6,
        "aliasing": 7,
        "names": 4,
        "numbers": 4,
        "containers": 3,
        "errors": 8,
    },
    "yaml": {None: 30, "grids": 25, "aliasing": 12, "names": 15, "numbers": 8, "errors": 10},
}
"""Of a hundred programs, how many have each theme."""
SUFFIXES = {"python": ".py", "yaml": ".yaml"}
_YAML_SHARE = 0.25
_FRAME_SHARES = 35, 30, 35  # of Python programs
_WRAPPED_SHARE = 0.3
_RUN_LINE = "# run: "
_NAMES_TAKEN_IN_YAML = ("count", "width")
_NODE_LIMIT = 300
_STRATEGIES = {
    "minimize": ("auto", "dfs", "best-score", "bfs", "dijkstra", "idastar"),
    "maximize": ("auto", "dfs", "best-score"),
}
_EXACT_STRATEGIES = {"minimize": ("auto", "dfs", "dijkstra"), "maximize": ("auto", "dfs", "best-score")}
_GUIDED_STRATEGIES = ("astar", "weighted-astar", "greedy", "beam")


@dataclass(frozen=True)
class Program:
    """A whole file. Its `# run:` comments say what to do with it, so a saved one needs nothing else."""

    language: str
    text: str

    @property
    def searches(self) -> list[dict[str, Any]]:
        found = re.findall(f"(?m)^{_RUN_LINE}(.*)", self.text)
        return [json.loads(line) for line in found] or [{"call": "solve"}]


@dataclass(frozen=True)
class Draft:
    """A program that is still a tree, and so can be shrunk by its grammar."""

    language: str
    root: Node
    searches: list[dict[str, Any]]
    simplest: Callable[[str], Node]

    @property
    def program(self) -> Program:
        source = render(self.root)
        if self.language == "yaml":
            source = re.sub(r"(?<![\w.])[st]\.(?=\w)", "", source)
        elif self.root.kind == "plain_program":
            source = plain_problem.without_assignments(source)
        header = "".join(f"{_RUN_LINE}{json.dumps(search)}\n" for search in self.searches)
        return Program(self.language, header + source)

    @property
    def productions(self) -> set[Production]:
        def used(node: Node) -> set[Production]:
            inner = [used(child) for child in node.children if not child.defines]
            return ({node.production} if node.production else set()).union(*inner)

        return used(self.root)


def all_productions(language: str) -> list[Production]:
    entries = (
        [e for grammar in _FRAMES.values() for e in grammar] if language == "python" else GRAMMARS[language]
    )
    tables = [entry for entry in entries if isinstance(entry, Table)]
    return [p for table in tables if table.theme in (None, *THEMES[language]) for p in table.productions]


def language_of(seed: int) -> str:
    return "yaml" if Random(f"language {seed}").random() < _YAML_SHARE else "python"


def generate(seed: int) -> Draft:
    random, language = Random(seed), language_of(seed)
    theme = random.choices(list(THEMES[language]), list(THEMES[language].values()))[0]
    is_abstraction = language == "python" and random.random() < 0.05
    sense = "minimize" if is_abstraction else random.choice(("minimize", "maximize"))
    frame = random.choices(list(_FRAMES), _FRAME_SHARES)[0] if language == "python" else "program"
    words = _words(random, language, sense, is_abstraction)
    grower = Grower(_FRAMES[frame] if language == "python" else GRAMMARS[language], random, theme, words)
    root = grower.grow(frame, Scope())
    kinds = {node.kind for node in root.walk()}
    searches: list[dict[str, Any]] = [{"call": "count"}, {"call": "pattern_database", "size": 251}]
    if not is_abstraction:
        searches = _searches(random, sense, has_bound="estimate" in kinds)
        if language == "python" and frame != "mutable_program" and random.random() < _WRAPPED_SHARE:
            searches.append(_wrapped_search(random, sense))
    if theme == "errors":  # `solve` replays its path in Python, which would raise what compiled code let pass
        searches.insert(0, {"call": "count", "node_limit": _NODE_LIMIT})
    if "moves_in_any_order" in kinds:
        searches = _in_any_order(random.choice(_EXACT_STRATEGIES[sense]))
    return Draft(language, root, searches, grower.simplest)


def _words(random: Random, language: str, sense: str, is_abstraction: bool) -> dict[str, str]:
    # A key is also an attribute of the problem, and a pattern database needs its method `index`.
    keys = random.sample(
        [word for word in hazards.COLLIDING_WORDS if word != "index" or not is_abstraction], 3
    )
    if random.random() < 0.5:  # these three are both methods of a dict and natural names for its parts
        keys = list(dict.fromkeys([random.choice(("count", "items", "values")), *keys]))[:3]
    taken = (*keys, *_NAMES_TAKEN_IN_YAML) if language == "yaml" else ()
    fields = random.sample([word for word in hazards.COLLIDING_WORDS if word not in taken], 2)
    branches, depth = random.choice(((1, 6), (1, 8), (2, 3), (2, 4), (3, 3)))
    steps_left = f"max(0, {depth - 1} - s.step) * 10"
    return {
        **{f"WORD{number}": key for number, key in enumerate(keys, 1)},
        **{f"FIELD{number}": name for number, name in enumerate(fields, 1)},
        "SENSE": sense,
        "BRANCHES": str(branches),
        "DEPTH": str(depth),
        "WORTH": "1" if is_abstraction else "<value>",
        "PROMISE": steps_left if sense == "minimize" else f"({depth} - s.step) * 110 + 9",
        "SLACK": "-" if sense == "minimize" else "+",
    }


def _searches(random: Random, sense: str, has_bound: bool) -> list[dict[str, Any]]:
    strategy = random.choice(_STRATEGIES[sense] + _GUIDED_STRATEGIES * has_bound)
    extra: dict[str, Any] = random.choice([{}] * 8 + [{"first": True}, {"max_depth": 3}])
    searches = [{"call": "solve", "strategy": strategy, "node_limit": _NODE_LIMIT, **extra}]
    if random.random() < 0.2:
        searches.append({"call": "count", "node_limit": _NODE_LIMIT, "paths": random.random() < 0.3})
    return searches


def _wrapped_search(random: Random, sense: str) -> dict[str, Any]:
    ways = ["as_moves", "as_successors", "dominated", *["adapted", "two_ended"] * 2 * (sense == "minimize")]
    through = random.choice(ways)
    strategy = "bidirectional" if through == "two_ended" else random.choice(_STRATEGIES[sense])
    return {"call": "solve", "through": through, "strategy": strategy, "node_limit": _NODE_LIMIT}


def _in_any_order(strategy: str) -> list[dict[str, Any]]:
    """Only what is proved holds in every order of the moves, so these searches run to their end."""
    searches: list[dict[str, Any]] = [
        {"call": "count", "paths": True},
        {"call": "solve", "strategy": strategy},
    ]
    return [search | {"any_order": True} for search in searches]
