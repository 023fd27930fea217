"""`play`: its advice, its keys, and a game in a real pseudo-terminal."""

import os
import select
import signal
import struct
import subprocess
import sys
from contextlib import contextmanager

import networkx as nx
import pytest
from click import unstyle
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from support import ROOT, many, run
from tree_problems import Chain, Edges, Field, Star

from statesearch import load, solve
from statesearch.core.options import Options
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.tools.play import positions
from statesearch.tools.play.advisers import GraphAdviser, SearchAdviser, adviser_for
from statesearch.tools.play.controls import directions_of, steering
from statesearch.tools.play.game import Game
from statesearch.view.terminal.play import Screen, standing

BOXES = ROOT / "examples" / "pushing_boxes.yaml"
ARROW_KEYS = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1bOD"}


def game_of(problem, max_depth=None, **limits):
    rules = Rules(problem, max_depth)
    return Game(rules, adviser_for(rules, Options(engine="python", **limits), Session()))


@pytest.mark.parametrize(
    ("labels", "arrows"),
    [
        (["walk up", "Push LEFT", "wait"], ["up", "left", None]),
        (["R", "D"], ["right", "down"]),
        (["n", "W"], ["up", "left"]),
        (["go north", "→", "왼쪽으로 밀기"], ["up", "right", "left"]),
        (["A", "D"], [None, None]),
        (["up-left", "up", "a → b", "upper"], [None, "up", None, None]),
        (["A up 1", "B up 1", "C left 1"], [None, None, None]),
    ],
)
def test_arrows(labels, arrows):
    assert steering(directions_of(labels)) == arrows


@settings(max_examples=many(80), deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from("SABCG"), st.sampled_from("SABCG"), st.integers(0, 2)), max_size=12),
    st.lists(st.integers(0, 9), max_size=4),
    st.booleans(),
)
def test_warnings_and_hints_agree_with_networkx(edges, picks, by_search):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from("SABCG")
    graph.add_weighted_edges_from(edges)
    to_go = nx.shortest_path_length(graph, target="G", weight="weight")
    problem = Edges(edges)
    game = (
        Game(Rules(problem), SearchAdviser(Rules(problem), Options(), Session()))
        if by_search
        else game_of(problem)
    )
    for pick in picks:
        if game.choices:
            game.take(game.choices[pick % len(game.choices)])
    step = game.walk.step
    game.hint()
    assert game.advice.lost == (step.state not in to_go)
    for _ in range(5):  # free cycles must not trap the hints
        if move := game.hint():
            game.take(move)
    assert game.is_won == (step.state in to_go)
    assert game.walk.step.total == step.total + to_go.get(step.state, 0)


def test_a_space_too_large_to_sweep_still_has_hints_and_claims_no_more_than_is_proved():
    assert isinstance(game_of(Chain(5), max_depth=9).adviser, GraphAdviser)
    game = game_of(Chain(5), node_limit=100)
    assert isinstance(game.adviser, SearchAdviser)
    while move := game.hint():
        game.take(move)
    assert standing(game)[0] == "Solved: cost 5 in 5 moves. That is the best."
    screen = Screen("far", game_of(Chain(10**6), node_limit=100), lambda: None)
    screen.press("h")
    assert (screen.message, standing(screen.game)[0]) == ("No way to win was found within the limits.", "")


def test_a_depth_limit_counts_the_moves_made():
    game = game_of(Field(2), max_depth=3)
    screen = Screen("", game, lambda: None)
    assert screen.press("right") and not standing(game)[0]
    screen.press("left")
    assert standing(game)[0] == "It can no longer be won in the moves that are left. Undo 1 move."


@pytest.mark.parametrize("problem", [Field(60, 30), Star(500), load("rush_hour")])
def test_the_screen_fits_the_terminal(problem):
    screen = Screen("name", game_of(problem, node_limit=10), lambda: None)
    lines = list(map(unstyle, screen.lines(60, 20)))
    assert len(lines) <= 20 and max(map(cell_len, lines)) <= 60
    pages = " ".join(unstyle(" ".join(screen.lines(60, 20))) for _ in range(60) if screen.press("tab"))
    assert [choice for choice in screen.game.choices if f" {choice.label} " not in pages] == []


def test_words_from_a_pipe():
    won = run("play", "young_shark", stdin="h enter\nh enter")
    assert won.stdout.splitlines()[-1] == "Finished: score 33 in 2 moves. That is the best."
    slip = run("play", BOXES, stdin="down 77")
    assert (slip.exit_code, slip.stderr) == (2, "error: key 2, '77': There is no move 77.\n")


def test_a_page_is_refused_past_its_limit_and_leaves_no_file(tmp_path, monkeypatch):
    assert positions.MOST_POSITIONS >= 50_000
    page = tmp_path / "game.html"
    assert run("play", BOXES, "--html", page, "--node-limit", 5).exit_code == 4
    assert run("play", BOXES, "--html", tmp_path / "game.txt").exit_code == 2
    monkeypatch.setattr(positions, "MOST_POSITIONS", 777)
    assert "a page holds up to 777 states" in run("play", BOXES, "--html", page).stderr
    assert list(tmp_path.iterdir()) == []
    monkeypatch.setattr(positions, "MOST_POSITIONS", 778)
    assert run("play", BOXES, "--html", page).exit_code == 0


@contextmanager
def terminal(*arguments, piped=None):
    """The process, and a function that types and then waits for some text."""
    pty, fcntl, termios = map(pytest.importorskip, ("pty", "fcntl", "termios"))
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    mode = termios.tcgetattr(theirs)
    process = subprocess.Popen(
        [sys.executable, "-m", "statesearch", "play", *map(str, arguments)],
        stdin=subprocess.PIPE if piped else theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm-256color"},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
    )
    if piped:
        process.stdin.write(piped.encode())
        process.stdin.close()

    def type_and_see(keys, text):
        os.write(ours, keys.encode())
        seen = b""
        while text not in unstyle(seen.decode(errors="replace")):
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 65536)

    try:
        yield process, type_and_see
        assert termios.tcgetattr(ours) == mode
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_a_level_is_played_to_its_end_in_a_terminal():
    solution = "".join(ARROW_KEYS[label.split()[-1]] for label in solve(load(BOXES)).labels)
    with terminal(BOXES) as (process, type_and_see):
        type_and_see("", "q: quit")
        type_and_see(ARROW_KEYS["down"] + 3 * ARROW_KEYS["right"], "It can no longer be won. Undo 1 move.")
        type_and_see("uh", "Hint: ")
        type_and_see(f"r{solution}", "Solved: cost 8 in 8 moves. That is the best.")
        type_and_see("q", "Your 8 moves: ")
        assert process.wait(60) == 0


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGTERM"])
def test_a_piped_level_takes_keys_from_the_terminal_and_leaves_it_in_order(ending):
    with terminal(BOXES, "--input", "-", piped="#@$.#\n") as (process, type_and_see):
        type_and_see("", "q: quit")
        type_and_see("1", "Solved: cost 1 in 1 move.")
        if ending == "SIGTERM":
            process.send_signal(signal.SIGTERM)
        type_and_see("\x03" * (ending == "Ctrl-C"), "Your 1 move: push right")
        assert process.wait(60) == (130 if ending == "Ctrl-C" else 143)
