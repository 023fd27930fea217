"""The page of `play --html`, in real headless browsers."""
# ruff: noqa: F811 (the fixtures are imported)

import re
from functools import cache

import pytest
from browsers import DESKTOP, DRAWN, PHONE, browser, is_firefox, new_tab, press, tab, visit  # noqa: F401
from support import ROOT, run
from tree_problems import AWKWARD, Awkward, Edges, Mirror

from statesearch import load, solve
from statesearch.core.options import Options
from statesearch.core.problem import game_of
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.tools.play.controls import place_of
from statesearch.tools.play.positions import positions_of
from statesearch.view.pages.play import to_html

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
BOXES = ROOT / "examples" / "pushing_boxes.yaml"
WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def writing(problem, max_depth=None):
    rules = Rules(problem, max_depth)
    positions = positions_of(rules, Options(engine="python", max_depth=max_depth), Session())
    return lambda path: path.write_text(to_html("<i>name", rules, positions), encoding="utf-8")


def cells_of(problem, state):
    return [cell.text for row in problem.picture(state).rows for cell in row]


def test_a_level_by_keyboard(visit):
    result = solve(load(BOXES))
    page = visit(lambda path: run("play", BOXES, "--html", path))
    standing = page.locator("#standing")
    press(page, "ArrowUp")
    expect(page.locator("#message")).to_have_text("No move goes up.")
    press(page, "ArrowDown", *["ArrowRight"] * 3, "ArrowLeft")
    expect(standing).to_have_text("It can no longer be won. Undo 2 moves.")
    page.click("#undo")
    press(page, "u")
    expect(standing).to_be_hidden()
    press(page, "r")
    for label, state in zip(result.labels, result.states[1:], strict=True):
        press(page, f"Arrow{label.split()[-1].title()}")
        assert page.locator("#board td").all_text_contents() == cells_of(result.problem, state)
    expect(standing).to_have_text("Solved: cost 8 in 8 moves. That is the best.")


def drag_a_finger(page, points):
    session = page.context.new_cdp_session(page)
    for at, (x, y) in enumerate(points):
        touch = {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def drag_the_mouse(page, points):
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point)
    page.mouse.up()


@pytest.fixture
def phone(browser, tmp_path):
    page, drag = new_tab(browser, viewport=PHONE, has_touch=True, is_mobile=True), drag_a_finger
    if is_firefox(page):  # Playwright sends it no touches
        page.tap, drag = page.click, drag_the_mouse

    def open_game(problem):
        writing(problem)(tmp_path / "game.html")
        page.goto((tmp_path / "game.html").as_uri())
        page.evaluate(DRAWN)
        return page

    def swipe(place, direction):
        box = page.locator(f"td[data-place='{place}']").bounding_box()
        (right, down), x, y = WAYS[direction], box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        drag(page, [(x + far * right, y + far * down) for far in (0, 20, 45)])

    page.swipe = swipe
    yield open_game
    assert page.faults == []
    page.close()


def test_a_level_by_touch_on_a_phone(phone):
    page, directions = phone(load(BOXES)), [label.split()[-1] for label in solve(load(BOXES)).labels]
    for name in ("#board table", "#undo", "#up", "#down"):
        expect(page.locator(name)).to_be_in_viewport(ratio=0.99)
    for direction in directions[:4]:
        page.tap(f"#{direction}")
    for direction in directions[4:]:
        page.swipe("2,3", direction)
    expect(page.locator("#standing")).to_have_text("Solved: cost 8 in 8 moves. That is the best.")


def test_a_cell_chooses_among_the_moves(phone):
    page = phone(load("sokoban"))
    expect(page.locator("#pad")).to_be_hidden()
    for label in solve(load("sokoban")).labels:
        _, row, column, direction = label.split()
        page.swipe(f"{row[1:]}{column[:-1]}", direction)
    expect(page.locator("#standing")).to_contain_text("Solved: cost 13")


def centre(page, place):
    box = page.locator(f"td[data-place='{place[0]},{place[1]}']").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def changed(problem, before, after):
    """The cells that a move empties, and those that it fills."""
    old, new = (
        [[str(getattr(c, "text", c)) for c in row] for row in problem.picture(s).rows]
        for s in (before, after)
    )
    places = [(r, c) for r, row in enumerate(old) for c, text in enumerate(row) if text != new[r][c]]
    return [place for place in places if old[place[0]][place[1]].isalnum()], [
        p for p in places if new[p[0]][p[1]].isalnum()
    ]


def by_arrow(hand, problem, before, action, after):
    hand.arrow(re.search("up|down|left|right", problem.label(before, action))[0])


def by_tap(hand, problem, before, action, after):
    hand.tap(place_of(problem.label(before, action)))


def by_drag(hand, problem, before, action, after):
    gesture = problem.gesture(before, action)
    sources, targets = gesture[1:] if gesture else changed(problem, before, after)
    hand.drag(sources[0], targets[0])


def by_jump(hand, problem, before, action, after):
    (row, column), (right, down) = place_of(action), WAYS[action.split()[-1]]
    hand.drag((row, column), (row + 2 * down, column + 2 * right))


SHELF = {
    "puzzlescript": (by_arrow, ()),
    "sokoban": (by_arrow, ()),
    "marble_escape": (by_arrow, ()),
    "game_2048": (by_arrow, ()),
    "key_maze": (by_arrow, ()),
    "grid_path": (by_arrow, ("--input", "S.#\n#..\n#.G\n")),
    "sliding_tiles": (by_drag, ("--input", "4 1 3\n2 0 5\n", "--set", "goal=blank-last")),
    "rush_hour": (by_drag, ()),
    "hanoi": (by_drag, ("--set", "discs=3")),
    "hanoi_pegs": (by_drag, ("--set", "discs=3")),
    "peg_solitaire": (by_jump, ("--input", "oo.o\n....\n")),
    "lights_out": (by_tap, ()),
    "n_queens": (by_tap, ("--set", "n=5")),
    "young_shark": (by_tap, ()),
}


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """Each shipped grid puzzle's page as the command writes it, with a best solution."""

    @cache
    def made(name):
        folder, flags = tmp_path_factory.mktemp(name), list(SHELF[name][1])
        text = flags[1] if flags[:1] == ["--input"] else None
        params = dict([flags[-1].split("=")]) if "--set" in flags else {}
        if text:
            (folder / "board.txt").write_text(text)
            flags[1] = folder / "board.txt"
        assert run("play", name, *flags, "--html", folder / "game.html").exit_code == 0
        params = {key: int(value) if value.isdigit() else value for key, value in params.items()}
        return folder / "game.html", solve(game_of(load(name, params=params, input=text)).playable())

    return made


class Hand:
    """A mouse and a keyboard; or on a phone a finger, where the browser can be sent touches."""

    def __init__(self, page, is_phone):
        self.page, self.is_phone, self.has_touch = page, is_phone, is_phone and not is_firefox(page)

    def arrow(self, direction):
        if self.is_phone:
            (self.page.tap if self.has_touch else self.page.click)(f"#{direction}")
        else:
            press(self.page, f"Arrow{direction.title()}")

    def tap(self, place):
        (self.page.touchscreen.tap if self.has_touch else self.page.mouse.click)(*centre(self.page, place))

    def drag(self, source, target):
        (x, y), (to_x, to_y) = centre(self.page, source), centre(self.page, target)
        points = [(x, y), ((x + to_x) / 2, (y + to_y) / 2), (to_x, to_y)]
        (drag_a_finger if self.has_touch else drag_the_mouse)(self.page, points)


@pytest.fixture(params=["desktop", "phone"])
def opened(request, browser, games):
    is_phone = request.param == "phone"
    page = new_tab(browser, viewport=PHONE if is_phone else DESKTOP, has_touch=is_phone, is_mobile=is_phone)

    def open_game(name):
        page.goto(games(name)[0].as_uri())
        page.evaluate(DRAWN)
        return page, Hand(page, is_phone), games(name)[1]

    yield open_game
    page.evaluate("localStorage.clear()")
    assert page.faults == []
    page.close()


def win(hand, name, result):
    for step in zip(result.states, result.actions, result.states[1:], strict=False):
        SHELF[name][0](hand, result.problem, *step)


def test_every_grid_puzzle_is_won_by_hand(opened):
    for name in SHELF:
        page, hand, result = opened(name)
        assert len(page.text_content("#about")) > 20, name
        expect(page.locator("#board table"), name).to_be_in_viewport(ratio=0.99)
        win(hand, name, result)
        expect(page.locator("#standing"), name).to_contain_text(f" {result.value} in ")
        expect(page.locator("#standing"), name).to_contain_text("That is the best.")


def test_nothing_is_lost_by_a_reload_a_restart_or_a_key_too_many(opened):
    page, hand, result = opened("sokoban")
    assert {"wall", "box", "goal", "you"} <= {
        text.strip("#$.@") for text in page.locator("#legend li").all_text_contents()
    }
    win(hand, "sokoban", result)
    won = page.text_content("#standing")
    press(page, "ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight", "1")
    page.reload()
    expect(page.locator("#standing")).to_have_text(won)
    page.click("#restart")
    page.reload()
    expect(page.locator("#tally")).to_contain_text("0 moves")
    page.click("#undo")
    expect(page.locator("#standing")).to_have_text(won)


def test_a_piece_that_cannot_go_moves_no_other(opened):
    page, hand, _ = opened("sliding_tiles")
    hand.drag((0, 0), (1, 0))
    expect(page.locator("#message")).to_have_text("That cannot go down.")
    expect(page.locator("#tally")).to_contain_text("0 moves")


def test_a_disc_goes_by_two_taps_and_not_onto_a_smaller_one(opened):
    page, hand, _ = opened("hanoi")
    hand.tap((0, 0))
    hand.tap((0, 2))
    hand.drag((1, 0), (1, 2))
    assert page.locator("tr:last-child td").all_text_contents() == ["3", "|", "1"]
    expect(page.locator("#tally")).to_contain_text("1 move ")


def test_eight_moves_show_on_a_phone_and_a_double_tap_makes_one(visit):
    edges = [(a, f"{a} {b}", 1) for a in ["S", *(f"S {n}" for n in range(8))] for b in range(8)]
    page = visit(writing(Edges(edges, goals=("S 0 0",))), PHONE)
    for button in page.locator("#moves button").all():
        expect(button).to_be_in_viewport(ratio=0.99)
    page.evaluate(
        """() => [0, 1].forEach(() => document.querySelector("#moves button")
            .dispatchEvent(new PointerEvent("click", { clientX: 9, clientY: 9, pointerType: "touch" })))"""
    )
    expect(page.locator("#tally")).to_contain_text("1 move ")
    page.focus("#undo")
    press(page, "h", "Enter")
    expect(page.locator("#standing")).to_contain_text("Solved")


@pytest.mark.parametrize(
    ("problem", "max_depth"),
    [(load("young_shark"), None), (Mirror(6), None), (Mirror(6), 3), (Edges([("S", "G", 10**30 + 1)]), None)],
)
def test_the_hints_win_at_the_best_value(visit, problem, max_depth):
    result = solve(problem, max_depth=max_depth)
    page = visit(writing(problem, max_depth))
    press(page, *["h", "Enter"] * 8, "h")
    expect(page.locator("#standing")).to_contain_text(f" {result.value} in ")
    expect(page.locator("#standing")).to_contain_text("That is the best.")
    expect(page.locator("#message")).to_have_text("Hint: stop here.")


def test_numbers_of_two_digits(visit):
    page = visit(writing(Edges([("S", f"n{n}", n) for n in range(1, 13)], goals=("n1", "n12"))))
    press(page, "1", "2")
    expect(page.locator("#standing")).to_have_text("Solved: cost 12 in 1 move. The best is 1.")
    press(page, "u", "1", "3")
    expect(page.locator("#message")).to_have_text("There is no move 13.")
    press(page, "1", "Enter")
    expect(page.locator("#board")).to_have_text("n1")


def test_hostile_text_stays_text(visit):
    page = visit(writing(Awkward()))
    for label in AWKWARD:
        assert page.text_content("#moves button") == f"1 {label}"
        press(page, "1")
    assert page.title() == page.text_content("h1") == "<i>name"
    assert page.locator("img, i, b").count() == 0
