"""PuzzleScript: each part of the language on a small game, bad games, the commands, and the public cases."""

import random
import re
from collections import deque

import pytest
from puzzlescript_support import final_board, level_numbers
from support import ENGINES, THOROUGH, cases, from_text, many, public, run, run_json, solve_on_both

from statesearch import InputError, count, load, solve
from statesearch_problems.puzzlescript import PuzzleScript
from statesearch_problems.puzzlescript.game import Game

TEMPLATE = """{prelude}
OBJECTS

Background
white

Wall #
black

Player P
blue orange
.000.
.010.
00000
.000.
.0.0.

Crate C
orange

Barrel B
brown

Target T
green

Mud M
#654

LEGEND
. = Background
X = Crate and Target
Y = Player and Target
Load = Crate or Barrel
Mark = Target or Mud

COLLISIONLAYERS
Background
Mark
Wall, Player, Load

RULES
{rules}

WINCONDITIONS
{goal}

LEVELS
{level}
"""
PUSH = "[ > Player | Crate ] -> [ > Player | > Crate ]"
FALL = "down [ stationary Crate | no Wall no Load no Player ] -> [ | Crate ]"
KEYS = {"U": "up", "D": "down", "L": "left", "R": "right", "A": "action"}
SIGNS = {"": ".", "crate target": "X", "player target": "Y", "wall": "#"}


def game(rules="", level="P.", goal="", prelude=""):
    """A slash ends a row of the level."""
    return TEMPLATE.format(prelude=prelude, rules=rules, goal=goal, level=level.replace("/", "\n"))


def level_of(*arguments, **keywords):
    return from_text(PuzzleScript, game(*arguments, **keywords))


def after(keys, text):
    def sign(names):
        things = " ".join(name for name in names if name != "background")
        return SIGNS.get(things) or (names[-1] if "player" not in names else "player")[0].upper()

    return "/".join("".join(map(sign, row)) for row in final_board(text, 0, [KEYS[key] for key in keys]))


PLAYS = {
    "a wall and the edge stop the player": ("", ".P#", "RLL", "P.#"),
    "a push": (PUSH, "PC..", "RRR", "..PC"),
    "a push moves one crate": (PUSH, "PCC.", "R", "PCC."),
    "a rule is repeated": (PUSH + "\n[ > Crate | Crate ] -> [ > Crate | > Crate ]", "PCCC.", "R", ".PCCC"),
    "a pull": ("[ < Player | Crate ] -> [ < Player | < Crate ]", "CP..", "RR", "..CP"),
    "a direction": ("horizontal " + PUSH, "PC./.C./...", "RD", ".PC/.C./..."),
    "a property keeps its object": ("[ > Player | Load ] -> [ > Player | > Load ]", ".BPC.", "LRR", "B..PC"),
    "a property is carried": ("[ > Player | Load ] -> [ Load | Player ]", "PBC", "RR", "BCP"),
    "an aggregate": ("late [ X ] -> [ Barrel ]\n" + PUSH, "PCT", "R", ".PB"),
    "no": ("late [ Player no Mark ] -> [ Player Mud ]", "PT..", "RRR", ".TMP"),
    "a `no` on both sides removes nothing": (
        "right [ Crate | no Mud ] [ no Mud | Wall ] -> [ Crate | Mud ] [ no Mud | Wall ]",
        "PC.#",
        "A",
        "PCM#",
    ),
    "moving": (
        "[ moving Player ] [ Crate ] -> [ moving Player ] [ moving Crate ]",
        "P.C./....",
        "RD",
        "..../.P.C",
    ),
    "perpendicular": (
        "[ perpendicular Player | Crate ] -> [ perpendicular Player | ]",
        "PC/..",
        "D",
        "../P.",
    ),
    "a turn": ("[ > Player | Crate ] -> [ Player | v Crate ]", "PC/..", "R", "P./.C"),
    "stationary": ("[ > Player ] [ stationary Crate ] -> [ > Player ] [ < Crate ]", "P..C", "R", ".PC."),
    "action": ("[ action Player | Crate ] -> [ Player | Barrel ]", "CP.C", "A", "BP.C"),
    "an ellipsis": ("[ > Player | ... | Crate ] -> [ Player | ... | > Crate ]", "P.#C..", "RR", "P.#..C"),
    "two ellipses": (
        "right [ Player | ... | Wall | ... | Crate ] -> [ Player | ... | Wall | ... | ]",
        "PC.#.C",
        "A",
        "PC.#..",
    ),
    "rules go in order": ("[ Barrel ] -> [ Wall ]\n[ Crate ] -> [ Barrel ]", "PC", "A", "PB"),
    "a group is repeated": ("[ Barrel ] -> [ Wall ]\n+ [ Crate ] -> [ Barrel ]", "PC", "A", "P#"),
    "a rule counts each time that a group has it": (
        "[ Crate ] -> [ Wall ]\n+ [ Crate ] -> [ Mud ]\n+ [ Crate ] -> [ Wall ]",
        "PC",
        "A",
        "P#",
    ),
    "a loop is repeated": (
        "startloop\n[ Barrel ] -> [ Wall ]\n[ Crate ] -> [ Barrel ]\nendloop",
        "PC",
        "A",
        "P#",
    ),
    "a late rule follows movement": ("late [ Player | Crate ] -> [ Player | ]", "P.C", "R", ".P."),
    "parts of a body move alone": (
        PUSH + "\n[ moving Crate | Crate ] -> [ moving Crate | moving Crate ]",
        "PC./.C#",
        "R",
        ".PC/.C#",
    ),
    "a rigid body is blocked whole": (
        f"rigid {PUSH}\n+ rigid [ moving Crate | Crate ] -> [ moving Crate | moving Crate ]",
        "PC./.C#",
        "R",
        "PC./.C#",
    ),
    "again": (
        "right [ Crate | no Wall no Crate ] -> [ | Crate ]\n"
        "late [ Crate | Wall ] -> [ Barrel | Wall ] again\n[ Barrel | Wall ] -> [ | Wall ]",
        "PC..#",
        "A",
        "P...#",
    ),
    "gravity": (f"{PUSH}\n{FALL}\n[ Crate ] -> again", "PC./##./##.", "R", ".P./##./##C"),
    "cancel": ("late [ Player Mud ] -> cancel", "P.M", "RR", ".PM"),
    "restart": (PUSH + "\nlate [ Player Mud ] -> restart", "PC./.M.", "RD", "PC./.M."),
    "checkpoint": (
        "late [ Player Target ] -> checkpoint\nlate [ Player Mud ] -> restart",
        "PT.M",
        "RRR",
        ".Y.M",
    ),
    "several players": ("", "P.P#", "RR", ".PP#"),
    "sounds and messages": (PUSH + " sfx0 message well (done", "PC.", "R", ".PC"),
    "comments nest": (f"(one (two\n) {FALL} )\n{PUSH} (three)", "PC./...", "R", ".PC/..."),
    "a board of several words": (PUSH, "PC" + "." * 140, "R" * 130, "." * 130 + "PC" + "." * 10),
}


@pytest.mark.parametrize("name", PLAYS)
def test_a_play_ends_on_its_board(name):
    rules, level, keys, expected = PLAYS[name]
    assert after(keys, game(rules, level)) == expected


def test_both_engines_reach_the_same_boards_in_every_play():
    for name, (rules, level, _, _) in PLAYS.items():
        python, compiled = (count(level_of(rules, level), engine=engine) for engine in ENGINES)
        assert (compiled.engine, compiled.per_depth) == ("compiled", python.per_depth), name


def test_the_switches_change_play():
    assert after("", game(FALL, "PC/..", prelude="run_rules_on_level_start")) == "P./.C"
    assert after("", game(FALL, "PC/..")) == "PC/.."
    assert after("L", game(FALL, "PC/..", prelude="require_player_movement")) == "PC/.."
    wish = "[ action Player ] -> win"
    assert solve(level_of(wish)).labels == ["action"]
    assert solve(level_of(wish, prelude="noaction")).status == "infeasible"


@pytest.mark.parametrize(
    ("goal", "fewest"),
    [
        ("all Target on Crate", None),
        ("all Crate on Target", 2),
        ("some Crate on Target", 2),
        ("any Player on Target", 3),
        ("no Crate on Mud", 1),
        ("no Barrel", 1),
        ("some Barrel", None),
        ("all Crate", 1),
        ("all Crate on Target\nsome Player on Target", 3),
    ],
)
def test_win_conditions(goal, fewest):
    text = game(PUSH, "PZ.TT/#####", goal).replace("Load =", "Z = Crate and Mud\nLoad =")
    assert solve(from_text(PuzzleScript, text), engine="python").value == fewest


def fewest_steps(rows):
    """Sokoban, by a search that shares nothing with the plugin."""
    cells = {complex(x, y): sign for y, row in enumerate(rows) for x, sign in enumerate(row) if sign != "#"}
    (player,), crates, targets = (frozenset(z for z in cells if cells[z] == sign) for sign in "PCT")
    steps, queue = {(player, crates): 0}, deque([(player, crates)])
    while queue:
        player, crates = state = queue.popleft()
        if crates == targets:
            return steps[state]
        for way in 1, -1, 1j, -1j:
            to = player + way
            if to in cells and (to not in crates or (to + way in cells and to + way not in crates)):
                child = to, frozenset(z + way * (z == to) for z in crates)
                if child not in steps:
                    steps[child] = steps[state] + 1
                    queue.append(child)
    return None


def test_a_restart_wins_if_the_first_board_meets_the_conditions():
    assert solve_on_both(level_of("[ Player ] -> restart", "Y.", "all Player on Target")).value == 1


def test_a_restart_at_the_start_only_overrules_again():
    rules = "[ Player Target ] -> restart\n[ Crate ] -> [ right Crate ] again"
    assert after("", game(rules, "YC...", "", "run_rules_on_level_start")) == "Y.C.."


def test_a_level_that_restarts_for_ever_is_refused():
    rules = "[ Crate Target ] -> restart\n[ Crate ] -> [ right Crate ] again"
    with pytest.raises(InputError, match="at the start of this level, `again` never ends"):
        level_of(rules, "PC.T", "", "run_rules_on_level_start")


def test_a_restart_runs_the_rules_again_on_a_checkpoint_from_the_start():
    rules = "[ Crate ] -> [ right Crate ] checkpoint\n[ action Player ] -> restart"
    problem = level_of(rules, "C.../P...", "", "run_rules_on_level_start")
    boards = {
        move.action: problem.tables.drawing(move.state) for move in problem.transitions(problem.initial)
    }
    assert boards["action"] == boards["down"] != problem.tables.drawing(problem.initial)


def test_an_again_that_changes_nothing_wins_no_level_at_its_start():
    level = level_of("[ Crate ] -> [ ] again", "PC", "no Crate", "run_rules_on_level_start")
    assert solve_on_both(level).value == 1


def test_random_sokoban_levels_have_their_shortest_solutions():
    generator, found = random.Random(1), set()
    for _ in range(many(60)):
        signs = generator.sample("PCT##" + "." * 7, 12)
        rows = ["." * 6, *("." + "".join(signs[at : at + 4]) + "." for at in (0, 4, 8)), "#" * 6]
        problem = level_of(PUSH, "/".join(rows), "all Target on Crate")
        found.add(fewest := fewest_steps(rows))
        assert solve_on_both(problem, strategy="bfs").value == solve(problem).value == fewest, rows
    assert None in found and len(found) > 2


def test_an_endless_again_is_no_move_and_is_reported():
    flicker = "[ action Player ] [ Wall ] -> [ Player ] [ Wall Target ]\n[ Target ] -> again\n"
    flicker += "[ Wall Target ] [ Crate ] -> [ Wall Target ] [ action Barrel ]\n"
    flicker += "[ Wall Target ] [ stationary Barrel ] -> [ Wall Target ] [ Crate ]"
    problem = level_of(flicker, "P.M#C", "some Player on Mud")
    assert [move.action for move in problem.transitions(problem.initial)] == ["right"]
    result = solve_on_both(problem, strategy="bfs")
    assert result.value == 2
    assert "`action` starts an `again` that never ends" in result.note


def line_with(text, words):
    return next(number for number, line in enumerate(text.split("\n"), 1) if words in line)


MISTAKES = [
    (game("random [ Crate ] -> [ ]"), "random [", "uses chance"),
    (game("[ Crate ] -> [ randomDir Crate ]"), "randomDir", "uses chance"),
    (game(prelude="realtime_interval 0.1"), "realtime", "without moves"),
    (game(prelude="run_rules_on_level_star"), "run_rules", "did you mean 'run_rules_on_level_start'"),
    (game("(a smile :("), "smile", "comment is never closed"),
    (game().replace(".0.0.", ".0.0.\n0...0"), "0...0", "more than 5 rows"),
    (game().replace("black\n", ""), "Wall #", "needs a line of colours"),
    (game("[ Crat ] -> [ ]"), "Crat ]", "did you mean 'crate'"),
    (game("[ Crate | ] -> [ ]"), "->", "as many cells"),
    (game("[ Crate ] [ ]"), "[ Crate", "one `->`"),
    (game("[ Crate -> [ ]"), "->", "never closed"),
    (game("[ Crate ] -> [ Crate Wall ]"), "->", "one layer"),
    (game("[ Crate ] -> [ Load ]"), "->", "which object"),
    (game("[ Crate ] -> [ moving Crate ]"), "->", "which way"),
    (game("late [ > Crate ] -> [ ]"), "->", "after all movement"),
    (game("[ ... | Crate ] -> [ ... | ]"), "->", "between two cells"),
    (game("+ [ Crate ] -> [ ]"), "->", "this is the first"),
    (game("[ Crate ] -> [ ] agian"), "->", "agian"),
    (game("startloop\n" + PUSH), "startloop", "no `endloop`"),
    (game(goal="most Crate"), "most", "expected a win condition"),
    (game(level="P./.?"), ".?", "'?', number 2 in its row, is not in the LEGEND"),
    (game().replace("Mark\nWall", "Target\nWall"), "Mud M", "in no layer"),
    (game().replace("brown", "bruin"), "bruin", "bruin"),
    (game().replace(".010.", ".020."), ".020.", "no colour number 2"),
    (game().replace("or Mud", "or Mud and Wall"), "Mud and", "without mixing"),
    (game(level="P" + "." * 200 + "/." * 60), "P...", "limit of 10,000 cells"),
    (
        game("[ {0} ] -> [ {0} ]".format(" | ".join(["moving Crate"] * 30))),
        "->",
        "limit of 30,000 plain rules",
    ),
    (game("[ Crate ] -> [ ]" + " " * 20_000), "->", "limit of 10,000 characters"),
]


@pytest.mark.parametrize(("text", "place", "cause"), MISTAKES, ids=[cause for _, _, cause in MISTAKES])
def test_a_mistake_gets_its_line_and_its_cause(text, place, cause, tmp_path):
    (path := tmp_path / "game.txt").write_text(text)
    outcome = run("run", "puzzlescript", "--input", path)
    assert outcome.exit_code == 2
    assert f"game.txt:{line_with(text, place)}" in outcome.stderr
    assert cause in " ".join(outcome.stderr.split())


@pytest.mark.parametrize(
    ("levels", "heights"),
    [
        ("P./(an old row//##)/..", [2]),
        ("P./(a remark)/..", [2]),
        ("P./(the next) /P.", [1, 1]),
        ("P./Message2 of 3 :(/P./message第二关/(one))/P.", [1, 1, 1]),
    ],
)
def test_where_a_level_ends(levels, heights):
    assert [len(level.rows) for level in Game(game(level=levels)).levels] == heights


def test_a_comment_ends_a_rule_a_condition_a_row_and_a_title():
    prelude = "title Crates (not:\nrealtime_interval 1\n)"
    text = game(f"(so) {PUSH} (never) cancel", "PCT.(x)##", "some Crate (x) on Mud", prelude)
    assert after("R", text.replace("some Crate", "some Mud")) == ".PX."
    assert solve(problem := from_text(PuzzleScript, text)).value == 1
    assert problem.about().startswith("Crates. To win")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (".010.", ".0100."),
        (".010.", ". 0 1"),
        ("00000\n.000.\n.0.0.", "0"),
        ("Crate C", "-----\n)\n\nCrate C"),
        ("Wall #", "Wall#"),
        ("Player, Load", "Player, Load (smile :))"),
        ("Barrel", "123"),
        ("Crate", "Sfx11"),
        ("-> [", "-> horizontal ["),
        ("] -> [ > Player | > Crate ]", "] ... [ Target ] -> [ > Player | > Crate ] ... [ Target ]"),
        ("blue orange", "BlueOrange"),
        ("blue orange", "#00fblack"),
        ("blue orange", "#0000ffDarkGray"),
    ],
)
def test_slips_that_puzzlescript_allows(old, new):
    text = game(PUSH, "PC.T", "all Target on Crate")
    assert old in text
    assert solve(from_text(PuzzleScript, text.replace(old, new))).value == 2


def test_a_damaged_game_is_read_or_refused_cleanly():
    generator, refused = random.Random(2), 0
    words = re.split(r"(\s)", game(f"{PUSH}\n+ {FALL} again", "PC.T/.B#M", "all Target on Crate"))
    for _ in range(many(1000)):
        damaged = list(words)
        for _ in range(generator.randint(1, 3)):
            damaged[generator.randrange(len(words))] = generator.choice([*words, "(", ")", "...", "", "²"])
        try:
            problem = from_text(PuzzleScript, "".join(damaged))
        except InputError:
            refused += 1
        except ValueError as error:
            assert "unpack" in str(error)  # it has two levels now
        else:
            for move in problem.transitions(problem.initial):
                assert problem.picture(move.state).rows
    assert 0 < refused < many(1000)


def test_a_move_that_takes_too_long_is_an_error(monkeypatch):
    monkeypatch.setattr("statesearch_problems.puzzlescript.matching.MAX_STEPS", 1000)
    problem = level_of("[ Crate ] [ Crate ] [ Crate ] -> [ Crate ] [ Crate ] [ Barrel ]", "P" + "C" * 30)
    with pytest.raises(ValueError, match=r"at line \d+ of the game, one move passes the limit"):
        list(problem.transitions(problem.initial))


def test_a_file_as_windows_saves_it_gives_the_same_result(tmp_path):
    text = game(PUSH, "PC.T", "all Target on Crate", "title Café")
    (path := tmp_path / "game.txt").write_bytes(text.upper().replace("\n", " \r\n").encode("utf-8-sig"))
    (found,) = run_json("run", "puzzlescript", "--input", path)
    assert (found["name"], found["labels"]) == ("CAFÉ 1", ["right", "right"])


def test_levels_are_counted_without_messages_and_each_gets_a_row(tmp_path):
    levels = "message Hello/PC.T//message Again//.PCT.//CP.T"
    (path := tmp_path / "game.txt").write_text(game(PUSH, levels, "all Target on Crate"))
    (second,) = run_json("run", "puzzlescript", "--input", path, "--pick", 2)
    assert second["value"] == 1
    rows = run_json("analyze", "puzzlescript", "--input", path)
    assert [(row["best"], row["lost"]) for row in rows] == [(2, 0), (1, 0), (None, 3)]


def test_a_picture_has_the_games_colours_and_sprites():
    problem = level_of(level="YM.")
    player, mud, floor = problem.picture(problem.initial).rows[0]
    assert (player.means, mud.means, mud.fill, floor.fill) == ("Player", "Mud", "#665544", "#ffffff")
    corner, eye, body = player.sprite[0][0], player.sprite[1][2], player.sprite[2][2]
    assert len({corner, eye, body}) == 3
    target = level_of(level="TP")
    assert corner == target.picture(target.initial).rows[0][0].fill


def test_the_sample_on_both_engines():
    assert solve_on_both(load("puzzlescript"), strategy="bfs").value == 17


def test_the_win_conditions_guide_the_search():
    problem = level_of(PUSH, "/".join(["." * 12, ".PC......T..", *["." * 12] * 6]), "all Target on Crate")
    guided, blind = (solve(problem, strategy=name, engine="python") for name in ("greedy", "bfs"))
    assert guided.value == blind.value == 7
    assert guided.expanded * 5 < blind.expanded


def test_the_recorded_plays_end_on_their_boards():
    plays = cases(public("puzzlescript/sessions.jsonl"))
    plays = [play for play in plays if not (play["random"] or play["realtime"] or play["compile_errors"])]
    assert len(plays) == 366
    for play in plays[:: 1 if THOROUGH else 15]:
        cells, rows = play["expected"]["cells"], play["expected"]["rows"]
        board = final_board(play["source"], int(play["level"]), play["inputs"])
        assert board == [[cells[at] for at in row] for row in rows], play["id"]


def test_public_levels_have_their_known_counts_and_solutions():
    levels = [level for level in cases(public("puzzlescript/levels.jsonl")) if level["status"] == "solved"]
    for level in levels[:: 4 if THOROUGH else 25]:
        text = public("puzzlescript/games/" + level["game"]).read_text(encoding="utf-8")
        whole = Game(text)
        problem = PuzzleScript(whole.levels[level_numbers(text, whole)[level["level"]]])
        depth = len(level["per_depth"]) - 1
        assert count(problem, engine="compiled", max_depth=depth).per_depth == level["per_depth"], level
        assert solve(problem, engine="compiled", strategy="bfs").value == level["shortest"], level
