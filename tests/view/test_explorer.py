"""The explorer and the notebook display, in real headless browsers."""
# ruff: noqa: F811 (the fixtures are imported)

import pytest
from browsers import DESKTOP, DRAWN, PHONE, browser, double_click, on_a_dark_system, press, tab, visit  # noqa: F401
from support import run
from tree_problems import AWKWARD, Awkward, Chain, Edges, Field, Mirror, Star, through

from statesearch import Move, load, solve
from statesearch.view import tree_parts
from statesearch.view.displays import result_html, tree_html
from statesearch.view.tree_files import write_tree

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


@pytest.fixture
def explore(visit):
    def explore(problem, size=DESKTOP, **options):
        return visit(
            lambda path: write_tree(solve(problem, engine="python", tree=True, **options).tree, path), size
        )

    return explore


def go_to(page, node):
    page.fill("#find", str(node))
    page.press("#find", "Enter")
    expect(page.locator("#name")).to_have_text(f"Node #{node}")


def spot(page, node, down=0.5):
    """Where a point of a node's card is on the page; `down` is a share of its height."""
    box = page.locator("#tree").bounding_box()
    x, y = page.evaluate(f"[screenX({node}), screenY({node}) + {down} * card.height * camera.zoom]")
    return box["x"] + x, box["y"] + y


def pixel(page, x, y):
    page.evaluate(DRAWN)
    return page.evaluate(f"[...pen.getImageData({x}, {y}, 1, 1).data.slice(0, 3)]")


def test_the_best_path_is_open_at_first_and_the_mouse_folds_and_selects(visit):
    page = visit(lambda path: run("run", "young_shark", "--tree", path))
    shown = page.locator("#shown")
    expect(page.locator("h1")).to_have_text("young_shark: optimal, score 33")
    expect(shown).to_have_text("5 of 6 nodes shown")
    page.mouse.click(*spot(page, 1, down=1))
    expect(shown).to_have_text("6 of 6 nodes shown")
    page.mouse.click(*spot(page, 5))
    expect(page.locator("#moves button")).to_have_text(
        ["start", "eat fish 12 at (1, 1)", "eat fish 6 at (0, 0)"]
    )
    expect(page.locator("#facts dd")).to_have_text(["25", "g 25 + h 111 = f 136", "2", "yes", "5"])
    expect(page.locator("#board td").first).to_have_text("S←")
    double_click(page, *spot(page, 0))
    expect(shown).to_have_text("1 of 6 nodes shown")


def test_dragging_pans_and_the_wheel_zooms_about_the_pointer(explore):
    page = explore(load("young_shark"))
    x, y = spot(page, 2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 90, y + 40)
    page.mouse.up()
    assert spot(page, 2) == pytest.approx((x + 90, y + 40), abs=1)
    expect(page.locator("#name")).to_have_text("Node #0")
    apart = spot(page, 3)[0] - spot(page, 2)[0]
    page.mouse.wheel(0, -200)
    page.evaluate(DRAWN)
    assert spot(page, 2) == pytest.approx((x + 90, y + 40), abs=2)
    assert spot(page, 3)[0] - spot(page, 2)[0] > 1.2 * apart


def test_the_keyboard_reaches_everything(explore):
    page = explore(Edges([("S", "G", 2), ("S", "A", 3), ("S", "S", 1)]))
    fate = page.locator("#fate")
    press(page, "ArrowDown")
    expect(fate).to_have_text("The best solution: cost 2.")
    press(page, "ArrowRight")
    expect(fate).to_have_text("Pruned: cost 3 cannot beat 2.")
    press(page, "ArrowRight", "ArrowRight")
    expect(fate).to_have_text("A duplicate of #0: cost 1 here, 0 there.")
    press(page, "d", "Enter")
    expect(page.locator("#shown")).to_have_text("1 of 4 nodes shown")
    press(page, "End")
    expect(page.locator("#name")).to_have_text("Node #1")
    expect(page.locator("#shown")).to_have_text("4 of 4 nodes shown")


def test_every_board_is_the_problems_own_with_its_changes_marked(explore):
    problem = Field(4)
    tree = solve(problem, tree=True).tree
    page = explore(problem)
    for node in (len(tree) - 1, 20, 7, 1):
        go_to(page, node)
        row, column = tree.nodes[node]["state"]
        assert page.locator("#board td").all_text_contents().index("@") == 4 * row + column
        assert sorted(page.locator("#board td.changed").all_text_contents()) == [".", "@"]


def test_the_timeline_plays_the_search_in_its_order(explore):
    page = explore(load("young_shark"), strategy="dfs")
    page.locator("#time").fill("0")
    expect(page.locator("#shown")).to_have_text("1 of 6 nodes shown")
    expect(page.locator("#incumbent")).to_have_text("no solution yet")
    seen = []
    for _ in range(10):
        press(page, ".")
        seen.append((page.text_content("#event").split(": ")[1], page.text_content("#incumbent").split()[-1]))
    assert [event for event, _ in seen if "expand" in event] == [f"expand #{n}" for n in (0, 1, 4, 2, 5, 3)]
    assert [best for event, best in seen if "new best" in event] == ["7", "19", "25", "33"]
    page.locator("#time").fill("1")
    page.select_option("#speed", "100")
    page.click("#play")
    expect(page.locator("#event")).to_have_text("the search is over")
    expect(page.locator("#incumbent")).to_have_text("best score: 33")
    expect(page.locator("#play")).to_have_text("Play")


@pytest.mark.parametrize("strategy", ["best-score", "bfs", "astar", "idastar", "beam"])
def test_every_step_of_a_cut_off_recording_can_be_shown(explore, strategy):
    page = explore(Mirror(9), strategy=strategy, tree_nodes=25)
    page.evaluate("for (let step = 0; step <= lastStep; step++) { seek(step); draw(); }")
    expect(page.locator("#fate")).to_contain_text("The best solution")


def test_light_and_dark(explore):
    page = explore(Chain(1))
    assert pixel(page, 3, 3) == [255, 255, 255]
    with on_a_dark_system(page) as page:
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        assert max(pixel(page, 3, 3)) < 40
        press(page, "t")
        assert pixel(page, 3, 3) == [255, 255, 255]


def test_hostile_labels_stay_text(explore):
    page = explore(Awkward())
    press(page, "End")
    assert page.locator("#moves button").all_text_contents()[1:] == list(AWKWARD)
    assert page.locator("#board td").all_text_contents()[:2] == ["<i>", "&\\N"]
    hostile = type("</title><img src=x>", (Edges,), {})([("S", "</script>\0\ud800", 10**30)], goals=())
    page = explore(hostile)
    press(page, "ArrowDown")
    assert page.title() == page.text_content("h1") == "</title><img src=x>: infeasible"
    assert page.text_content("#board") == "</script>\\x00\\ud800"
    assert page.locator("#facts dd").first.text_content() == str(10**30)
    assert page.locator("img").count() == 0


def test_twenty_thousand_nodes_are_laid_out_apart_and_drawn_within_the_window(explore):
    class Bush(Chain):
        def transitions(self, state):
            return [Move(branch, 4 * state + branch) for branch in range(1, 2 + (state * 7 % 11 + 3) % 4)]

    page = explore(Bush(-1), node_limit=20_000, tree_nodes=20_000, strategy="bfs")
    press(page, "a")
    expect(page.locator("#shown")).to_have_text("20,000 of 20,000 nodes shown")
    assert page.evaluate(
        "layout.levels.every((row) => row.every((n, i) => !i || layout.x[n] - layout.x[row[i - 1]] > 0.999))"
    )
    count_fills = """() => {
        let fills = 0;
        pen.fillRect = pen.fill = () => fills++;
        draw();
        delete pen.fillRect, delete pen.fill;
        return fills;
    }"""
    assert 10 < page.evaluate(count_fills) < 5_000
    go_to(page, 19_999)
    assert 0 < page.evaluate(count_fills) < 500


def test_extreme_shapes(explore, monkeypatch):
    page = explore(Chain(12_000), tree_nodes=5)
    press(page, "End", "f")
    expect(page.locator("#moves button").first).to_have_text("11,800 earlier moves")
    page = explore(Star(3_000), tree_nodes=2_000)
    expect(page.locator("#fate")).to_contain_text("3,000 moves, 1,000 not recorded")
    page = explore(Field(200, start=198))
    expect(page.locator("#caption")).to_contain_text("rows 170-199, columns 170-199")
    monkeypatch.setattr(tree_parts, "PICTURE_SECONDS", 0)
    page = explore(Field(2))
    press(page, "End")
    expect(page.locator("#board")).to_have_text("(1, 1)")
    page = explore(Chain(0))
    press(page, "Space", "ArrowDown", "Enter", "a", ",")
    expect(page.locator("#shown")).to_have_text("1 of 1 nodes shown")


def test_a_notebook_shows_results_and_trees(visit):
    shark = solve(load("young_shark"), tree=True)
    cells = [
        result_html(solve(through(AWKWARD))),
        result_html(shark),
        tree_html(shark.tree),
        tree_html(shark.tree),
    ]
    page = visit(lambda path: path.write_text("<meta charset=utf-8>" + "".join(cells), encoding="utf-8"))
    expect(page.locator("strong").last).to_have_text("young_shark: optimal, score 33")
    assert set(AWKWARD) <= set(page.locator("svg text").all_text_contents())
    first, second = (page.locator("iframe").nth(at).content_frame for at in (0, 1))
    first.locator("#all").click()
    expect(first.locator("#shown")).to_have_text("6 of 6 nodes shown")
    expect(second.locator("#shown")).to_have_text("5 of 6 nodes shown")


def select_first(page, column, value):
    node = page.evaluate(f"nodes.{column}.findIndex((text) => text.includes({value!r}))")
    go_to(page, node)
    return node


def test_zooming_in_keeps_the_selected_node_in_its_place(explore):
    page = explore(load("young_shark"))
    go_to(page, 3)
    place, zoom = spot(page, 3, down=0), page.evaluate("camera.zoom")
    press(page, "+", "+")
    assert spot(page, 3, down=0) == pytest.approx(place, abs=1)
    assert page.evaluate("camera.zoom") > zoom


def test_a_cut_says_its_pass_its_limit_and_what_came_later(explore):
    page = explore(load("sliding_tiles"), strategy="idastar", tree_nodes=5_000)
    cut = "Cut off in pass 4 of 6: bound 29 is over this pass's limit of 27."
    go_to(page, 190)
    expect(page.locator("#fate")).to_have_text(f"{cut} A later pass went on from here, along the best path.")
    page.evaluate("seek(nodes.cut_step[190])")
    expect(page.locator("#name")).to_have_text("Node #190")
    expect(page.locator("#fate")).to_have_text(cut)


def test_a_node_that_gave_way_to_another_state_says_why(explore):
    page = explore(load("sokoban"))
    select_first(page, "likeness", "canonical")
    expect(page.locator("#fate")).to_contain_text("which counts as the same state: cost ")
    expect(page.locator("#legend .dominated")).to_have_count(0)
    page = explore(load("tsptw"), strategy="astar")
    select_first(page, "status", "dominated")
    expect(page.locator("#fate")).to_contain_text("no worse: cost 74 here, 66 there; time 74 here, 70 there.")
    page.click("#fate button")
    expect(page.locator("#board")).to_contain_text("time 70")
    expect(page.locator("#legend .dominated")).to_be_visible()


def test_the_mouse_steps_along_the_solution_and_leaves_the_keys_their_meaning(explore):
    page = explore(Chain(5))
    page.click("#solution")
    expect(page.locator("#name")).to_have_text("Node #5")
    page.locator("#moves button").nth(2).click()
    page.click("#down")
    expect(page.locator("#moves button")).to_have_count(6)
    expect(page.locator("#moves [aria-current]")).to_contain_text("3.")
    press(page, "Enter")
    expect(page.locator("#shown")).to_have_text("4 of 6 nodes shown")
    expect(page.locator("#name")).to_have_text("Node #3")


def test_small_courtesies(explore):
    page = explore(Chain(3))
    double_click(page, *spot(page, 1, down=1))
    expect(page.locator("#shown")).to_have_text("2 of 4 nodes shown")
    page.fill("#find", "99")
    page.press("#find", "Enter")
    expect(page.locator("#notice")).to_have_text("No such node: the numbers run from 0 to 3.")
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_long_labels_and_states_are_written_in_full(explore):
    text = "the farmer takes the goat across the river now"
    page = explore(through([text]))
    written = page.evaluate("""() => {
        const texts = [];
        pen.fillText = (text) => texts.push(text.trim());
        drawCard(1);
        delete pen.fillText;
        return texts.join(" ").split(" ");
    }""")
    assert all(written.count(word) == 2 * text.split().count(word) for word in text.split())


def test_on_a_phone_fit_shows_all_and_the_panel_a_whole_board(explore):
    page = explore(load("sokoban"), PHONE)
    panel, board = (page.locator(name).bounding_box() for name in ("aside", "#board table"))
    assert board["y"] + board["height"] <= panel["y"] + panel["height"]
    assert board["height"] > 150
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    speed = page.locator("#speed")
    width = speed.bounding_box()["width"]
    speed.evaluate("(menu) => menu.style.cssText = 'width: max-content; flex: none'")
    assert speed.bounding_box()["width"] == width, "the speed is cut off"
    page = explore(Chain(3))
    press(page, "f")
    assert spot(page, 3, down=1)[1] < page.locator("#legend").bounding_box()["y"]


def test_the_state_graphs_page_zooms_about_its_middle(visit):
    page = visit(lambda path: run("analyze", "river_crossing", "--graph", path))
    expect(page.locator("svg .node")).to_have_count(16)
    before = page.locator("svg").bounding_box()
    page.click("[aria-label='Zoom in']")
    after = page.locator("svg").bounding_box()
    assert after["width"] == pytest.approx(1.5 * before["width"], rel=0.03)
    assert after["y"] + after["height"] / 2 == pytest.approx(DESKTOP["height"] / 2, abs=15)
    page.click("text=Fit")
    assert page.locator("svg").bounding_box() == before


SEES_A_NODE = "layout.levels.some((level) => level.some(isInView))"


def test_a_large_tree_is_never_lost_from_view(explore):
    page = explore(load("sliding_tiles"), strategy="bfs", tree_nodes=20_000, node_limit=9000)
    expect(page.locator("#incumbent")).to_have_text("none found")
    press(page, "a", *["+"] * 25)
    assert page.evaluate("isInView(view.selected)")
    press(page, "f")
    page.mouse.move(*spot(page, 12_697, down=0))
    for _ in range(12):
        page.mouse.wheel(0, -400)
        page.evaluate(DRAWN)
        assert page.evaluate(SEES_A_NODE)
    press(page, *["Shift+ArrowUp"] * 80)
    assert page.evaluate(SEES_A_NODE)
    page.fill("#find", "12,697")
    page.press("#find", "Enter")
    expect(page.locator("#name")).to_have_text("Node #12697")
    page.set_viewport_size(PHONE)
    page.evaluate(DRAWN)
    assert page.evaluate("isInView(12697)")
    assert page.evaluate(
        "[...document.querySelectorAll('.heading *')].every((it) => it.scrollWidth <= it.clientWidth)"
    )
    page.evaluate("document.querySelector('aside').scrollTop = 9999")
    press(page, "ArrowUp")
    expect(page.locator("#fate")).to_be_in_viewport(ratio=0.99)


def test_solution_goes_to_the_solution_from_early_in_the_timeline(explore):
    page = explore(load("water_jugs"))
    page.evaluate("stepTo(2)")
    page.click("#solution")
    expect(page.locator("#fate")).to_contain_text("The best solution:")
