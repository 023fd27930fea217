"""Sokoban's rules and pruning, against a solver that takes one step at a time and prunes nothing."""

import random
from collections import deque
from itertools import permutations

import pytest
from support import cases, from_text, many, public, solve_on_both

from statesearch import InputError, Source, load, solve
from statesearch_problems.sokoban import Sokoban
from statesearch_problems.sokoban_floor import FAR
from statesearch_problems.sokoban_pruning import fewest_pushes

STEPS = {"u": -1j, "r": 1, "d": 1j, "l": -1}


def parse(text):
    cells = {complex(x, y): symbol for y, row in enumerate(text.split("\n")) for x, symbol in enumerate(row)}
    return [
        frozenset(at for at, symbol in cells.items() if symbol in kind) for kind in ("#", "$*", ".*+", "@+")
    ]


def plain_optimum(text, metric):
    walls, boxes, goals, (player,) = parse(text)
    queue, seen = deque([(0, player, boxes)]), set()
    while queue:
        cost, player, boxes = queue.popleft()
        if boxes == goals:
            return cost
        if (player, boxes) not in seen:
            seen.add((player, boxes))
            for step in STEPS.values():
                there, beyond = player + step, player + 2 * step
                if there in boxes:
                    if beyond not in walls and beyond not in boxes:
                        queue.append((cost + 1, there, boxes - {there} | {beyond}))
                elif there not in walls and metric == "moves":
                    queue.append((cost + 1, there, boxes))
                elif there not in walls:
                    queue.appendleft((cost, there, boxes))
    return None


def played(text, result):
    """The moves and pushes of a result's LURD string, which must solve the level."""
    walls, boxes, goals, (player,) = parse(text)
    lurd = result.note.partition("LURD: ")[2].split("\n")[0]
    for letter in lurd:
        player += (step := STEPS[letter.lower()])
        assert player not in walls and (player in boxes) == letter.isupper()
        if letter.isupper():
            assert player + step not in walls | boxes
            boxes = boxes - {player} | {player + step}
    assert boxes == goals
    return {"moves": len(lurd), "pushes": sum(map(str.isupper, lurd))}


def random_level(seed, count=3):
    """Mostly solvable, since the boxes are pulled off their goals. Every other one is symmetric."""
    chance = random.Random(seed)
    room = [complex(x, y) for x in range(1, 6) for y in range(1, 5)]

    def some(cells, number):
        if seed % 2:
            return set(chance.sample(cells, number))
        return {at for cell in chance.sample(cells, (number + 1) // 2) for at in (cell, 6 - cell.conjugate())}

    walls = some(room, chance.randint(1, 4))
    floor = [cell for cell in room if cell not in walls]
    goals = some(floor, count)
    boxes, player = set(goals), chance.choice([cell for cell in floor if cell not in goals])
    for step in chance.choices(list(STEPS.values()), k=300):
        if player + step in floor and player + step not in boxes:
            if player - step in boxes and chance.random() < 0.6:
                boxes = boxes - {player - step} | {player}
            player += step
    if seed % 5 == 0:
        player = chance.choice([cell for cell in floor if cell not in boxes])

    def symbol(at):
        return (" $@", ".*+")[at in goals][(at in boxes) + 2 * (at == player)] if at in floor else "#"

    return "\n".join("".join(symbol(complex(x, y)) for x in range(7)) for y in range(6))


@pytest.mark.parametrize("metric", ["pushes", "moves"])
def test_pruning_never_changes_the_optimum(metric):
    verdicts = set()
    for seed in range(many(150)):
        text = random_level(seed)
        result = solve(from_text(Sokoban, text, metric=metric), engine="python")
        assert result.value == plain_optimum(text, metric), text
        assert result.value is None or played(text, result)[metric] == result.value
        verdicts.add(result.status)
    assert verdicts == {"optimal", "infeasible"}


def test_the_matching_is_the_cheapest():
    for seed in range(60):
        floor = from_text(Sokoban, random_level(seed, count=5)).floor
        if floor.goals and not floor.stranded:
            boxes = random.Random(seed).sample(
                [s for s in range(floor.size) if floor.live[s]], len(floor.goals)
            )
            rows = [floor.pushes[floor.stance(box, 0)] for box in boxes]
            orders = permutations(range(len(boxes)))
            cheapest = min(sum(row[goal] for row, goal in zip(rows, order, strict=True)) for order in orders)
            assert min(fewest_pushes(floor, boxes, 0), FAR) == min(cheapest, FAR)


@pytest.mark.parametrize("metric", ["pushes", "moves"])
def test_microban(metric):
    """Some of the levels, on a small budget. benchmarks/microban.py runs them all."""
    solved, levels = 0, cases(public("microban.jsonl"))[4::15][: many(11)]
    for case in levels:
        result = solve(from_text(Sokoban, case["input"], metric=metric), engine="compiled", node_limit=50_000)
        assert result.status != "infeasible" and result.bound <= (case[metric] or result.bound), case["name"]
        if result.status == "optimal":
            solved += 1
            assert played(case["input"], result)[metric] == result.value == (case[metric] or result.value)
    assert solved >= 0.8 * len(levels)


@pytest.mark.parametrize("metric", ["pushes", "moves"])
def test_the_engines_agree(metric):
    text = str(load("sokoban").board)
    assert solve_on_both(from_text(Sokoban, text, metric=metric)).value == plain_optimum(text, metric)


def test_a_level_with_too_many_boxes_to_match():
    rows = ["#" * 62, "#@" + " " * 59 + "#", *("# " + symbol * 58 + " #" for symbol in "$."), "#" * 62]
    problem = from_text(Sokoban, "\n".join(rows))
    assert (problem.floor.matched, problem.bound(problem.initial)) == (0, 58)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("#######\n#@$.#*#\n#######", 1),
        ("#####\n#@$.# $\n#####", 1),  # decoration, since the counts add up only without it
        ("########\n#@$.#$.#\n########", None),
        ("#####\n#$@.#\n#####", None),
        ("####\n#@*#\n####", 0),
        ("#**###\n#@$ .#\n######", 2),  # boxes that can never move close the wall
    ],
)
def test_boxes_out_of_reach(text, value):
    for engine in ("python", "compiled"):
        result = solve(from_text(Sokoban, text), engine=engine)
        assert (result.status, result.value) == ("infeasible" if value is None else "optimal", value)


def test_a_push_in_detail():
    result = solve(problem := from_text(Sokoban, "######\n#@ $.#\n######"))
    steps = list(problem.detail(result.states[0], result.actions[0]))
    assert [words for words, _ in steps] == ["walk right", "push (1, 3) right"]
    assert steps[-1][1] == result.states[1]
    assert str(problem.picture(result.states[1])).split("\n")[1] == "#  @*#"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#####\n# $.#\n#####", "no player"),
        ("######\n#@$.@#\n######", "line 2, column 5: a second player"),
        ("#####\n#@  #\n#####", "no box"),
        ("######\n#@$..#\n######", "as many boxes as goals, but has 1 and 2"),
        ("######\n#$@$.#\n######", "as many boxes as goals, but has 2 and 1"),
        ("#####\n#@$.#\n## ##", "line 3, column 3: the walls have a gap"),
        ("######\n#@$x.#\n######", "line 2, column 4: 'x' is not a Sokoban symbol"),
    ],
)
def test_bad_levels(text, message):
    with pytest.raises(InputError, match=message):
        from_text(Sokoban, text)


def test_packing_fills_a_corridor_from_its_far_end():
    problem = from_text(Sokoban, "##########\n#    #####\n#@$$$ ...#\n#     ####\n##########")
    places = [
        [problem.floor.grid.place(problem.floor.cells[goal]) for goal in wave]
        for wave in problem.packing.waves
    ]
    assert places == [[(2, 8)], [(2, 7)], [(2, 6)]]


def test_the_guide_solves_large_levels_at_once():
    levels = list(Sokoban.read(Source.from_file(public("sokoban/xsokoban.slc"))))
    for number in (2, 78):
        result = solve(Sokoban(levels[number - 1].data), first=True, node_limit=5000, engine="compiled")
        assert result.status == "feasible"
