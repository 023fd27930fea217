"""The page of `play --html`, in real headless browsers."""
# ruff: noqa: F811 (the fixtures are imported)

import pytest
from browsers import DRAWN, PHONE, browser, is_firefox, new_tab, press, tab, visit  # noqa: F401
from support import ROOT, run
from tree_problems import AWKWARD, Awkward, Edges, Mirror

from statesearch import load, solve
from statesearch.core.options import Options
from statesearch.run.session import Session
from statesearch.search.rules import Rules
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
    page = phone(load("hanoi"))
    page.tap("td:text-is('1')")
    page.tap("#moves button:has-text('to peg 3')")
    page.tap("td:text-is('2')")
    assert page.locator("tr:last-child td").all_text_contents() == ["4", ".", "."]
    expect(page.locator("#tally")).to_contain_text("2 moves")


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
