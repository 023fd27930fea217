import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import from_text, many, run, run_json

from statesearch import InputError, Source, solve
from statesearch_problems.sliding_tiles import SlidingTiles, spiral

BOARD, OTHER = [[1, 2, 3], [4, 5, 6], [0, 7, 8]], [[0, 1, 2], [3, 4, 5], [6, 8, 7]]
GRID, SECOND = "1 2 3\n4 5 6\n0 7 8\n", "0 1 2\n3 4 5\n6 8 7\n"
LINE = "1 2 3 4 5 6 0 7 8"
REST = " ".join(map(str, range(3, 16)))


def boards(text):
    return [getattr(found, "data", found) for found in SlidingTiles.read(Source(text))]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{above}\n{GRID}" for above in ["3", "3 3", "3x3", "3 x 3", "8", "1", "8-puzzle", "3x3 board\n3"]),
        *(f"{above}\n{LINE}" for above in ["3", "3 3", "8", "1", "1번 문제"]),
        *(GRID.replace("0", blank) for blank in "_x*.-"),
        "# a comment\n3 # the size\n1 2 3 # first row\n4 5 6\n0 7 8",
        "123\n456\n078",
        "3\n123\n456\n_78",
        '"1","2","3"\n"4","5","6"\n"0","7","8"',
        "+---+---+---+\n| 1 | 2 | 3 |\n+---+---+---+\n| 4 | 5 | 6 |\n| _ | 7 | 8 |\n+---+---+---+",
        f"7 {LINE}",
        f"1. {LINE}",
        f"{LINE} 22",
        f"12: {LINE} 2",
        "123456078 2",
    ],
)
def test_forms_of_one_board(text):
    assert boards(text) == [BOARD]


@pytest.mark.parametrize(
    "text",
    [
        f"{GRID}\n{SECOND}",
        f"{GRID}{SECOND}",
        f"2\n{GRID}\n{SECOND}",
        f"2\n{GRID}{SECOND}",
        f"3\n{GRID}3\n{SECOND}",
        f"3 3\n{GRID}\n3 3\n{SECOND}",
        f"Easy\n{GRID}Hard one\n{SECOND}",
        f"{GRID}\n{SECOND}".replace("\n", "\n\n"),
        f"2\n{LINE}\n012345687",
        "id,board,length\n1,123456078,2\n2,012345687,-1",
    ],
)
def test_forms_of_two_boards(text):
    assert boards(text) == [BOARD, OTHER]


@pytest.mark.parametrize("text", [f"1   1 0 2 {REST}\n2   1 2 0 {REST}", f"1 0 2 {REST} 1\n1 2 0 {REST} 2"])
def test_an_index_or_an_answer_beside_each_board(text):
    assert [
        result["value"]
        for result in run_json("run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", stdin=text)
    ] == [
        1,
        2,
    ]


def test_a_line_that_reads_both_ways_needs_the_param():
    text = f"1 0 2 {REST} 1"
    done = run("run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", stdin=text)
    assert done.exit_code == 2 and "<stdin>:1:1" in done.stderr and "extra_column" in done.stderr
    assert from_text(SlidingTiles, text, extra_column="last").initial.tiles[:2] == [1, 0]
    assert from_text(SlidingTiles, text, extra_column="first").initial.tiles[:2] == [0, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"4\n{GRID}", "has 3 rows, but the size on line 1 is 4"),
        ("3 2\n0 1 2\n3 4 5", "rows first"),
        ("0 1 2 3 4 5 6 7 8 9 10 11 12 13 15", "from 0 to 14"),
        ("1 2 3\n4 5 6\n0 7 7", "duplicate tile 7"),
        ("1 2 blank\n4 5 6\n3 7 8", "not 'blank'"),
    ],
)
def test_a_slip_is_an_error(text, message):
    with pytest.raises(InputError, match=message):
        from_text(SlidingTiles, text)


@settings(max_examples=many(300))
@given(st.data(), st.integers(2, 5), st.integers(2, 5), st.integers(1, 3), st.booleans())
def test_grids_of_any_shape_are_read_back(data, rows, columns, count, sized):
    orders = [data.draw(st.permutations(range(rows * columns))) for _ in range(count)]
    grids = [[tiles[at : at + columns] for at in range(0, len(tiles), columns)] for tiles in orders]
    texts = ["\n".join(" ".join(map(str, row)) for row in [[rows, columns]] * sized + grid) for grid in grids]
    assert boards("\n\n".join(texts)) == grids


def test_rows_that_look_like_boards_stay_in_their_grids():
    assert boards("0 1 2 3\n4 5 6 7\n\n" * 2) == [[[0, 1, 2, 3], [4, 5, 6, 7]]] * 2


def test_the_spiral_goal():
    assert spiral(3, 3) == [1, 2, 3, 8, 0, 4, 7, 6, 5] and spiral(2, 3) == [1, 2, 3, 0, 5, 4]
    assert spiral(4, 4) == [1, 2, 3, 4, 12, 13, 14, 5, 11, 0, 15, 6, 10, 9, 8, 7]
    assert solve(from_text(SlidingTiles, "3\n0 1 3 # first row\n8 2 4\n7 6 5", goal="spiral")).value == 2
