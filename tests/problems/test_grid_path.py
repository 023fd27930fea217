import re
from itertools import permutations
from math import dist, sqrt

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import THOROUGH, from_text, many, public, run, run_json, solve_on_both

from statesearch import InputError, Source, load, solve
from statesearch_problems.grid_path import GridPath, Spot

MAP = "type octile\nheight 3\nwidth 5\nmap\n..@WW\n.T.WW\n.GS..\n"


def scenarios(folder, *rows, name="maps/my lake.map"):
    (folder / "my lake.map").write_text(MAP)
    path = folder / "lake.scen"
    path.write_text("version 1\n" + "".join(f"0\t{name}\t{row}\t0\n" for row in rows))
    return path


@pytest.mark.parametrize("name", ["arena", *["den312d"] * THOROUGH])
def test_moving_ai_lengths(name):
    path = public(f"movingai/{name}.map.scen")
    expected = [float(row.split()[-1]) for row in path.read_text().splitlines()[1:] if row.strip()]
    results = run_json("run", "grid_path", "--input", path, "--engine", "compiled")
    assert {result["status"] for result in results} == {"optimal"}
    assert [result["value"] for result in results] == pytest.approx(expected, abs=1e-3)


def test_the_engines_agree():
    assert solve_on_both(load("grid_path")).value == 10
    assert solve_on_both(from_text(GridPath, "S..\n...\n.#G", diagonal=True)).value == pytest.approx(
        2 + sqrt(2)
    )


def test_corners_swamp_and_water(tmp_path):
    path = scenarios(tmp_path, "5 3 1 0 2 1", "5 3 3 0 4 1", "5 3 0 0 3 0", "5 3 0 0 0 0")
    results = run_json("run", "grid_path", "--input", path, "--engine", "python")
    assert [result["value"] for result in results] == [6, pytest.approx(sqrt(2)), None, 0]


def test_scenarios_share_one_grid(tmp_path):
    path = scenarios(tmp_path, "5 3 1 0 2 1", "5 3 0 0 4 2")
    first, second = (GridPath(instance.data) for instance in GridPath.read(Source.from_file(path)))
    assert first.grid is second.grid


def test_a_bad_scenario_stops_no_other(tmp_path):
    path = scenarios(tmp_path, "5 3 2 0 0 0", "5 3 0 3 0 0", "0 3 0 0 0 0", "5 3", "5 3 0 0 1 0")
    *bad, good = run_json("run", "grid_path", "--input", path, "--engine", "python")
    causes = ["is on a blocked cell", "y must be a whole number from 0 to 2", "the width", "a scenario is"]
    for line, (result, cause) in enumerate(zip(bad, causes, strict=True), 2):
        assert f"lake.scen:{line}:" in result["error"] and cause in result["error"]
    assert good["value"] == 1


def test_a_missing_or_damaged_map_is_named(tmp_path):
    (missing,) = GridPath.read(Source.from_file(scenarios(tmp_path, "5 3 0 0 1 0", name="sea.map")))
    assert str(missing).startswith("line 2, column 3: cannot find the map 'sea.map'")
    path = scenarios(tmp_path, "5 3 0 0 1 0", name="C:\\maps\\my lake.map")
    (tmp_path / "my lake.map").write_text(MAP.replace("T", "?"))
    (damaged,) = GridPath.read(Source.from_file(path))
    assert "my lake.map:6:2: '?' is not a symbol" in str(damaged)


def test_a_map_alone_takes_its_ends_from_params():
    assert solve(from_text(GridPath, MAP, start=(0, 0), goal=(2, 4))).value == 6
    for params, message in [
        ({}, "the map has no start"),
        ({"start": (3, 0)}, "is off the 3x5 map"),
        ({"start": (0, 0), "goal": (1, 1)}, r"goal \[1, 1\] is a blocked cell"),
    ]:
        with pytest.raises(InputError, match=message):
            from_text(GridPath, MAP, **params)


@pytest.mark.parametrize(
    "text",
    [
        "#####\n#S#G#\n#...#\n#####",
        "#####\n#S#E#\n#   #\n#####",
        "My maze\n  #####\n  #S#G#\n  # . #\n  #####",
        "# # # # #\n# S # G #\n# . . . #\n# # # # #",
        "S   G",
        "#######\n#S . G#\n#. . .#\n#######",
    ],
)
def test_forms_of_a_maze(text):
    assert solve(from_text(GridPath, text)).value == 4


def test_floor_between_every_symbol_is_still_floor():
    assert solve(from_text(GridPath, "#######\n# S G #\n#######")).value == 2


def test_a_large_map_is_drawn_around_the_walker():
    problem = from_text(GridPath, "\n".join(["." * 200] * 200), start=(100, 100), goal=(0, 0))
    rows = problem.picture(problem.initial).rows
    assert (len(rows), len(rows[0]), rows[12][12].text) == (25, 25, "@")


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("0 small.map 0 0 3 2 5", 5),
        ("version 0\n0;small.map;0;0;3;2;5,00", 5),
        ("2 trips\n0 small.map 4 3 0 0 3 2 5 # around the block", 5),
        ("version 1\n0\tsmall.map\t8\t6\t0\t0\t7\t5\t10.83", 8 + 2 * sqrt(2)),
    ],
)
def test_old_and_scaled_scenarios(text, length, tmp_path):
    (tmp_path / "small.map").write_text("type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n....\n")
    (tmp_path / "trips.scen").write_text(text)
    (result,) = run_json("run", "grid_path", "--input", tmp_path / "trips.scen")
    assert result["value"] == pytest.approx(length) and ("scales" in result["note"]) == (length > 5)


@settings(max_examples=many(120))
@given(
    st.lists(st.text(".~fm#", min_size=4, max_size=4), min_size=3, max_size=4),
    st.fixed_dictionaries(
        dict.fromkeys("~fm", st.sampled_from([0, 0.25, 1, 3, 10, None])),
        optional=dict.fromkeys(".#", st.sampled_from([0.5, 2, 7])),
    ),
    st.booleans(),
    st.sampled_from(["", " ", ","]),
)
def test_terrain_agrees_with_networkx_and_the_bound_is_admissible(rows, costs, diagonal, gap):
    rows = ["." + rows[0][1:], *rows[1:-1], rows[-1][:-1] + "."]
    prices = {".": 1, "#": None} | costs
    cells = {
        (r, c): prices[s] for r, row in enumerate(rows) for c, s in enumerate(row) if prices[s] is not None
    }
    graph = nx.DiGraph()
    graph.add_nodes_from(cells)
    for a, b in permutations(cells, 2):
        if dist(a, b) < (1.5 if diagonal else 1.1) and (a[0], b[1]) in cells and (b[0], a[1]) in cells:
            graph.add_edge(a, b, weight=dist(a, b) * cells[b])
    goal, text = (len(rows) - 1, 3), "\n".join(gap.join(row) for row in rows)
    to_go = nx.single_source_dijkstra_path_length(graph.reverse(), goal)
    problem = from_text(GridPath, text, start=(0, 0), goal=goal, diagonal=diagonal, costs=costs)
    assert solve(problem, engine="python").value == pytest.approx(to_go.get((0, 0)))
    for (row, column), truth in to_go.items():
        assert problem.bound(Spot(4 * row + column)) <= truth + 1e-9


@pytest.mark.parametrize(
    ("text", "params", "cost"),
    [
        ("S~G\n...", {"costs": {"~": 2}}, 3),
        ("S~G\n. .", {"costs": {"~": 9, ".": 0.5}}, 2),
        ("2 3\n1 9 1\n1 2 0", {"costs": "digits", "start": (0, 0), "goal": (0, 2)}, 10),
        (MAP, {"costs": {"W": 3, "S": 2}, "start": (2, 0), "goal": (0, 3), "diagonal": False}, 10),
    ],
)
def test_terrain_on_both_engines(text, params, cost):
    assert solve_on_both(from_text(GridPath, text, **params)).value == cost


@pytest.mark.parametrize(
    ("text", "costs", "message"),
    [
        ("S~G", "{f: 2}", "<stdin>:1:2: '~' is not a symbol.*`costs` adds"),
        ("S~G", "{~: -1}", "--set costs: costs must be numbers from 0"),
        ("S~G", "{~: 1, f~: 2}", "'~' twice"),
        ("S 10 1\n1 12 G", "digits", "a cell is one symbol"),
    ],
)
def test_bad_terrain_is_refused(text, costs, message):
    done = run("run", "grid_path", "--input", "-", "--set", f"costs={costs}", stdin=text)
    assert done.exit_code == 2 and re.search(message, done.stderr)
