"""Every grid puzzle reads files as people save them, and survives damaged ones."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import many, run, run_json

from statesearch import InputError, Source, load, solve

SCENARIOS = "version 1\n0\tlake.map\t4\t3\t0\t0\t3\t2\t3.8\n0\tlake.map\t4\t3\t3\t0\t0\t2\t4.4\n"
LAKE = "type octile\nheight 3\nwidth 4\nmap\n..@.\n....\n.T..\n"
SAMPLES = {
    "marble_escape": "4 6\n######\n#R..B#\n#.#O.#\n######\n",
    "game_2048": "3\n2 0 2\n4 4 8\n0 16 2\n",
    "young_shark": "7 6 2 3\n3 1 1 8\n6 1 13 6\n",
    "sliding_tiles": "1 2 5\n3 4 0\n6 7 8\n",
    "sliding_tiles lines": "1 1 2 5 3 4 0 6 7 8\n2 1 0 2 3 4 5 6 7 8\n",
    "key_maze": "2 5\na.0A1\n.#.#.\n",
    "sokoban": "  ####\n###  #\n#@$ .#\n######\n",
    "sokoban runs": "; 1\n2-4#|3#2-#|#@$-.#|2(3#)\n",
    "sokoban xml": '<Level Id="a">\n<L>#####</L>\n<L>#@$.#</L>\n<L>#####</L>\n</Level>\n',
    "rush_hour": "..B.\nAAB.\n....\nCC.x\n",
    "rush_hour rows": "02 ooooooooBoooAABooooooooooooooooooooo 21\n",
    "grid_path": "#####\n#S#G#\n#...#\n#####\n",
    "grid_path scenarios": SCENARIOS,
}
FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "cp1252 title": lambda text: f"Größe für Anfänger\n{text}".encode("cp1252"),
    "numbered title": lambda text: f"1. Warming up\n\n{text}".encode(),
    "trailing comments": lambda text: text.replace("\n", "  // look here\n").encode(),
    "semicolons": lambda text: text.replace(" ", ";").replace("\t", ";").encode(),
    "cp949 title": lambda text: f"예제 입력 1\n{text}".encode("cp949"),
    "comment": lambda text: f"# 첫 번째 문제\n{text}".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "indented": lambda text: ("  " + text.replace("\n", "\n  ")).encode(),
    "web spaces": lambda text: text.replace(" ", "\xa0").replace("\n", "\u200b\n").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "commas": lambda text: text.replace(" ", ",").replace("\t", ",").encode(),
}
NAMED = {"utf-16 with no mark": "utf-16-be", "cp1252 title": "cp1252", "cp949 title": "cp949"}
MEANINGLESS = {
    "sokoban": {"commas", "semicolons"},
    "sokoban xml": {
        "commas",
        "semicolons",
        "cp949 title",
        "cp1252 title",
        "numbered title",
        "comment",
        "trailing comments",
    },
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    (folder / "lake.map").write_text(LAKE)
    return folder


@pytest.mark.parametrize("sample", SAMPLES)
def test_saved_forms_give_the_clean_result(sample, folder):
    def outcome(data, form=""):
        (path := folder / "input.txt").write_bytes(data)
        flags = [f"--encoding={NAMED[form]}"] if form in NAMED else []
        flags += ["--set=goal=blank-first"] * ("tiles" in sample)
        results = run_json("run", sample.split()[0], "--input", path, "--engine", "python", *flags)
        return [(result.get("error") or result["status"], result.get("labels")) for result in results]

    clean = outcome(SAMPLES[sample].encode())
    assert {status for status, _ in clean} == {"optimal"}
    for form in sorted(FORMS.keys() - MEANINGLESS.get(sample, set())):
        assert outcome(FORMS[form](SAMPLES[sample]), form) == clean, form


LOOSE_FORMS = {
    "upper case": str.upper,
    "lower case": str.lower,
    "bars": lambda text: text.replace(" ", " | "),
    "empty rows of a spreadsheet": lambda text: text.replace(" ", ",") + ",,,\n,,,\n",
    "quoted": lambda text: re.sub(r"[^\s]+", r'"\g<0>"', text).replace(" ", ","),
    "decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text).replace(" ", ";"),
    "decimal commas and spaces": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text),
    "fenced": lambda text: f"```\n{text}```\n",
}
OTHER_SAMPLES = {
    "tsptw": "3\n0 5.5 9\n5.5 0 3\n9 3 0\n0 100\n20 30\n0 15\n",
    "graph": "from to km\n1 2 4.5\n2 3 5\n1 3 20.25\n",
    "graph matrix": "x 1 2 3\n1 0 4.5 20\n2 4.5 0 5\n3 20 5 0\n",
}


@pytest.mark.parametrize("sample", [*SAMPLES, *OTHER_SAMPLES])
def test_no_saved_form_is_misread(sample, folder):
    """Where case tells a key from a door, another case is another puzzle."""
    name, text = sample.split()[0], (SAMPLES | OTHER_SAMPLES)[sample]
    params = {"sliding_tiles": ["goal=blank-first"], "graph": ["start=1", "goals=3"]}.get(name, [])

    def values(text):
        (path := folder / "input.txt").write_text(text)
        done = run("run", name, "--input", path, "--answer", *(f"--set={param}" for param in params))
        return None if done.exit_code == 2 and "input.txt" in done.stderr else done.stdout

    assert (clean := values(text))
    for form, resave in LOOSE_FORMS.items():
        if "case" not in form or name != "key_maze":
            assert values(resave(text)) in (clean, None), form


@pytest.mark.parametrize(
    ("name", "board", "sizes"),
    [
        ("young_shark", "7 6 2 3\n3 1 1 8", ["2", "2 2", "2x2"]),
        ("game_2048", "2 2\n0 4", ["2", "2 2", "2x2"]),
        ("key_maze", "0.a\n.#A\n..1", ["3", "3 3", "3x3"]),
        ("rush_hour", "..B.\nrrB.\n....\n....", ["4", "4 4"]),
        ("grid_path", "S.#\n...\n#.G", ["3", "3 3"]),
    ],
)
def test_a_size_line_changes_nothing(name, board, sizes):
    texts = [board, *(f"{size}\n{board}" for size in sizes)]
    (value,) = {run_json("run", name, "--input", "-", stdin=text)[0]["value"] for text in texts}
    assert value > 0


@st.composite
def damaged(draw, text):
    scraps = st.text("#.@$*+ \t\n\n0129-|()<>&,;:ABOSGRaox²가", max_size=3) | st.text(max_size=2)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        piece = draw(scraps | st.sampled_from([*text.splitlines(keepends=True), "9" * 5000]))
        text = text[:start] + piece + text[start + draw(st.sampled_from([0, 0, 1, 1, 2, 7, 99])) :]
    return text


@pytest.mark.parametrize("sample", [*SAMPLES, "grid_path map"])
def test_damaged_input_is_solved_or_refused_in_one_line(sample, folder):
    cls = type(load(sample.split()[0]))
    params = {} if sample in SAMPLES else {"start": (0, 0), "goal": (2, 3)}

    @settings(max_examples=many(120))
    @given(damaged(SAMPLES.get(sample, LAKE)))
    def attempt(text):
        try:
            for instance in cls.read(Source(text, folder / "input.txt")):
                if isinstance(instance, InputError):
                    raise instance
                result = solve(problem := cls(instance.data, **params), engine="python", node_limit=20)
                assert problem.picture(problem.initial).rows and result.expanded <= 20
        except InputError as error:
            assert "\n" not in str(error) and len(str(error)) < 400
            assert params or 1 <= error.line <= text.count("\n") + 1

    attempt()


@pytest.mark.parametrize("name", [name for name in SAMPLES if " " not in name])
@pytest.mark.parametrize("unit", ["#", "#.#\n", "2 ", " ", "\n", "("], ids=repr)
def test_huge_input_is_refused(name, unit):
    done = run("run", name, "--input", "-", stdin=unit * 100_000)
    assert done.exit_code == 2 and len(done.stderr) < 1000
