"""Visiting the same states in fresh interpreters, each under another PYTHONHASHSEED.

A set of strings keeps one order for a whole process, so no check inside one process can see it vary.
"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from statesearch.core.errors import InputError, RuleError
from statesearch.core.options import usable_cores
from statesearch.core.starts import rooted
from statesearch.parallel.shipping import Recipe, pack, unpack
from statesearch.search.rules import Fault, Rules
from statesearch.tools.check.fingerprints import Seen, difference, digest, observe
from statesearch.tools.check.survey import Survey, Vertex

_SAMPLE = 600
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from statesearch.tools.check.reseeding import walk_file; walk_file(sys.argv[1], sys.argv[2])"
)


class Unavailable(Exception):
    """The problem could not be run in another interpreter."""


class Step(NamedTuple):
    """How another interpreter finds a state among the children of an earlier one, whatever their order."""

    parent: int
    state: str
    action: str
    position: int

    def child_in(self, moves: list[tuple[str, str, Any]]) -> Any:
        """A digest can see more or less of a state than its `__eq__` does, so the move settles any doubt."""

        def likeness(at: int) -> tuple[bool, ...]:
            return moves[at][0] == self.state, moves[at][1] == self.action, at == self.position

        return moves[max(range(len(moves)), key=likeness)][2]


def compare_seeds(survey: Survey, recipe: Recipe, seeds: int, seconds: float) -> int:
    """Note the first state that differs between two seeds. Returns how many states were compared."""
    nodes = _sample(survey)
    place = {node: at for at, node in enumerate(nodes)}
    steps = [Step(place[n.parent], digest(n.state), digest(n.action), n.index) for n in nodes if n.parent]
    try:
        packed = pack(recipe)
    except InputError as error:
        raise Unavailable(f"{error}. Give its file, or a class or function that makes it") from error
    with TemporaryDirectory(prefix="statesearch-check-") as folder:
        Path(folder, "task").write_bytes(pickle.dumps((packed, survey.rules.max_depth, steps)))
        with ThreadPoolExecutor(min(4, usable_cores())) as pool:
            try:
                walks = list(pool.map(lambda seed: _walk_under(seed, folder, seconds), range(1, seeds + 1)))
            finally:
                pool.shutdown(cancel_futures=True)
    for node, (first, *others) in zip(nodes, zip(*walks, strict=False), strict=False):
        for seed, other in enumerate(others, 2):
            if node.parent and first.state != other.state:
                continue  # the parent had the same children in both, so one of them mistook the step
            if found := difference(first, other, f"under PYTHONHASHSEED=1 and {seed}"):
                survey.note(node, *found)
                return place[node] + 1
    return min(map(len, walks))


def _sample(survey: Survey) -> list[Vertex]:
    """States from all over the survey, with their ancestors, each after its parent."""
    chosen = {survey.root: None}
    stride = max(1, 4 * len(survey.expanded) // _SAMPLE)
    everything = len(survey.expanded) <= _SAMPLE
    for node in (
        survey.expanded if everything else survey.expanded[: _SAMPLE // 4] + survey.expanded[::stride]
    ):
        chain = [node]
        while chain[-1] not in chosen and chain[-1].parent:
            chain.append(chain[-1].parent)
        chosen.update(dict.fromkeys(reversed(chain)))
    return list(chosen)


def _walk_under(seed: int, folder: str, seconds: float) -> list[Seen]:
    answer = Path(folder, str(seed))
    command = [
        sys.executable,
        "-P",
        "-c",
        _START,
        str(Path(folder, "task")),
        str(answer),
        *map(str, sys.path),
    ]
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    try:
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(f"another interpreter did not finish within {seconds:g} s") from None
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unavailable(f"the problem did not load in another interpreter: {last_line}")
    walk: list[Seen] = pickle.loads(answer.read_bytes())
    return walk


def walk_file(task: str, answer: str) -> None:
    """The other interpreter's whole work."""
    packed, max_depth, steps = pickle.loads(Path(task).read_bytes())
    problem, _ = rooted(unpack(packed), None)
    Path(answer).write_bytes(pickle.dumps(_walk(Rules(problem, max_depth), steps)))


def _walk(rules: Rules, steps: list[Step]) -> list[Seen]:
    walk: list[Seen] = []
    children: list[list[tuple[str, str, Any]]] = []
    for step in [None, *steps]:
        if step and not children[step.parent]:
            break  # this interpreter has no moves there, which the comparison has met by now
        state = step.child_in(children[step.parent]) if step else rules.initial
        try:
            moves = rules.moves(state)
            seen = observe(rules, state, moves)
        except (Fault, RuleError) as error:
            moves, seen = [], Seen(digest(state), error=str(error))
        walk.append(seen)
        children.append([(digest(child), digest(action), child) for action, child, _ in moves])
    return walk
