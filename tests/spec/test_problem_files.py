"""Problem files: their keys, params and inputs, and the ways in which YAML and editors spoil them."""

import json
import pickle
from importlib.metadata import EntryPoint

import jsonschema
import pytest
import yaml
from support import ROOT, run, run_json
from yaml_support import assert_refused, built, loaded, write

from statesearch import InputError, RuleError, load, load_all, solve
from statesearch.spec import plugins
from statesearch.spec.loading import Request, only_entry

PUZZLE = """
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal
from msgspec import Meta
from statesearch import InputError, Instance, Problem

class Colour(Enum):
    RED = "red"

class Echo(Problem):
    def __init__(
        self, data=None, /, *, count: int = 0, rate: float = 0, word: str = "", flag: bool = False,
        mode: Literal["on", "off"] = "on", pair: tuple[int, int] = (0, 0), rows: list[str] = (),
        costs: dict[str, int] | None = None, maybe: int | None = 0, size: Annotated[int, Meta(ge=1)] = 1,
        colour: Colour = Colour.RED, where: Path = Path(), anything=None,
    ):
        if count < 0:
            raise ValueError("count cannot be negative")
        self.given, self.initial = dict(locals()), 0

    @classmethod
    def read(cls, source):
        for part in source.text.split("\\n\\n"):
            if "!" in part:
                above = source.text.split("!")[0]
                yield InputError("no shouting", above.count("\\n") + 1, len(above.rpartition("\\n")[2]) + 1)
            else:
                yield Instance("", part.rstrip("\\n"))

    def transitions(self, state):
        yield "step", state + 1, 1

    def is_goal(self, state):
        return state == self.given["count"]
"""
ECHO = "problem: echo.py:Echo\n"


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, PUZZLE, "echo.py")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *[
            ("word", text, text)
            for text in ("no", "on", "off", "012345670", "1:30", "1e6", "2024-13-01", "true")
        ],
        ("count", "1e6", 1_000_000),
        ("count", "1e23", 10**23),
        ("count", "010", 10),
        ("count", "1_000", 1000),
        ("rate", "1e-3", 0.001),
        ("flag", "yes", True),
        ("flag", "Off", False),
        ("mode", "off", "off"),
        ("pair", "[1, 2]", (1, 2)),
        ("rows", "[no, 007, '#.#']", ["no", "007", "#.#"]),
        ("costs", "{no: 1, 2: 3}", {"no": 1, "2": 3}),
        ("maybe", "null", None),
        (
            "anything",
            "[no, 012345670, 1:30, 2024-13-01, 7, true, '7']",
            ["no", "012345670", "1:30", "2024-13-01", 7, True, "7"],
        ),
    ],
)
def test_a_param_is_read_as_its_annotation_says(folder, name, typed, value):
    in_file = loaded(folder, f"{ECHO}params:\n  {name}: {typed}").given[name]
    in_flag = built(write(folder, ECHO), f"{name}={typed}").given[name]
    assert in_file == in_flag == value
    assert type(in_file) is type(value)


def test_enums_and_paths(folder):
    given = loaded(folder, ECHO + "params: {colour: red, where: a/b}").given
    assert (given["colour"].name, given["where"].parts) == ("RED", ("a", "b"))


ALIAS_BOMB = "params:\n  anything:\n  - &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"  - &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 9)
)
MISTAKES = [
    ("prams: {}", "prams", "did you mean 'params'?"),
    (
        "params: {}\nparams:  {}",
        "params:  {",
        "duplicate key 'params' in a problem file, first given on line 2",
    ),
    ("params: {cont: 1}", "cont", "did you mean 'count'?"),
    ("params: {count: 1, count: 2}", "count: 2", "duplicate key"),
    ("params: {count: 1.5}", "1.5", "must be a whole number"),
    ("params: {count: 1e-400}", "1e-400", "must be a whole number"),
    ("params: {count: true}", "true", "must be a whole number"),
    ("params: {count: 1:30}", "1:30", "must be a whole number"),
    ("params: {count: -1}", "-1", "cannot be negative"),
    ("params: {rate: 1e999}", "1e999", "must be a number"),
    ("params: {size: 0}", "0}", ">= 1"),
    ("params: {mode: of}", "of}", "did you mean 'off'?"),
    ("params: {colour: blue}", "blue", "cannot be"),
    ("params: {pair: [1, 2, 3]}", "[1", "not a list of 3"),
    ("params: {pair: [1, x]}", "x]", "must be a whole number"),
    ("params: {costs: {a: 1, a: 2}}", "a: 2", "duplicate key"),
    ("params: {costs: {a: 1,000}}", "000", "every comma"),
    ("params: {word: a, flag}", "flag", "every comma"),
    ("params: [count]", "[count", "must be a mapping"),
    ("params:\n  count:1", "count:1", "space after the colon"),
    ("params:\n  <<: {count: 1}", "<<", "merge keys"),
    ("params:\n\tcount: 1", "\t", "never tabs"),
    ("params: {word: !!python/name:os.getcwd x}", "!!", "tags are not supported"),
    ("params:\n  anything:\n    - #..#", " #..#", "put this row in quotes"),
    ("params:\n  word: |\n      ##\n    ###.#", "###.#", "`|2`"),
    ("params: &a {anything: *a}", "*a", "contains itself"),
    ("params: {anything: " + "[" * 62 + "[0" + "]" * 63 + "}", "[0", "limit of 64 levels"),
    ("search: {stratgy: bfs}", "stratgy", "did you mean 'strategy'?"),
    ("search: {strategy: bsf}", "bsf", "must be auto or"),
    ("search: {time_limit: soon}", "soon", "must be a number"),
    ("search: {memory_limit: lots}", "lots", "not a size"),
    ("search: {cluster: local}", "cluster", "unknown key"),
    ("input: a\ninput_file: b", "input_file", "not both"),
    ("input: |\n    ####\n  ###  #\n  #@$ .#", "###  #", "`|2`"),
    ("input: |\n    ####\n  ..#..#\n", "..#..#", "`|2`"),
    ("input:\n  - #..#\n  - a", " #..#", "put this row in quotes"),
    ("input:\n  - .. #..#", ".. #", "put this row in quotes"),
    ("input: >\n  ab\n  cd", ">", "joins these rows"),
    ("input:\n  ab\n  cd", "ab", "joins these rows"),
    ("input: |\n  ab\n  c!", "!", "no shouting"),
    ("input: [ab, 'c!']", "!", "no shouting"),
    ("---\nparams: {}", "---", "one YAML document"),
]


@pytest.mark.parametrize(("text", "marker", "words"), MISTAKES, ids=[case[0][:40] for case in MISTAKES])
def test_mistake(folder, text, marker, words):
    assert_refused(folder, ECHO + text, marker, words)


@pytest.mark.parametrize(
    ("text", "marker", "words"),
    [
        ("problem: young_shrak", "young", "did you mean 'young_shark'?"),
        ("problem: echo.py:Eco", "echo", "did you mean 'Echo'?"),
        ("problem: missing.py:X", "missing", "cannot read the file"),
        ('problem: "a\\0.py"', '"a', "cannot read the file"),
        ("params: {}", "params", "needs `problem:`"),
        ("7 6 2 3", "7", "give an instance with --input"),
        ("# nothing", "#", "is empty"),
        ("problem: hanoi\ninput: x", "input", "takes no input"),
    ],
)
def test_mistake_in_naming_the_problem(folder, text, marker, words):
    assert_refused(folder, text, marker, words)


@pytest.mark.parametrize(
    "text",
    [ALIAS_BOMB, f"params:\n  rows: &a [{'x' * 10**6}]\n  anything: [{'*a, ' * 100}]"],
    ids=["lists", "text"],
)
def test_aliases_cannot_explode(folder, text):
    with pytest.raises(InputError, match="limit of 1,000,000 YAML values"):
        loaded(folder, ECHO + text)


def test_very_deep_nesting_is_refused(folder):
    with pytest.raises(InputError, match="limit of 64 levels"):
        loaded(folder, ECHO + "params: " + "[" * 100_000)


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("input: |2\n    ####\n  ###  #\n", "  ####\n###  #"),
        ("input:\n  - '#..#'\n  - 0110  # the second row", "#..#\n0110"),
        ("input: [[1, 2], [3, 4]]", "1 2\n3 4"),
        ("input: 012345670", "012345670"),
        ("input: |\n  ab\n# a comment\n#search: {}\n", "ab"),
        ("input: |\n     \n  ab \t\n\t\n", "\nab"),
    ],
)
def test_input_stays_as_typed(folder, text, data):
    path = folder / "puzzle.yaml"
    path.write_text(ECHO + text)
    assert load(path).given["data"] == data


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n  goal", "\n\t\n  \n  goal") + "\n \n").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t \n").encode(),
    "tabs": lambda text: text.replace(": ", ":\t").replace("7 6", "7\t6").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "zero-width spaces": lambda text: text.replace(":", "\u200b:").encode(),
    "markdown fence": lambda text: f"```yaml\n{text}```\n".encode(),
    "document marks": lambda text: f"---\n{text}...\n".encode(),
    "commas and a title": lambda text: text.replace("  7 6 2 3", "  예제 입력 1\n  7, 6, 2, 3,").encode(),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(("name", "value"), [("young_shark", 33), ("water_jugs", 6), ("lights_out", 4)])
def test_a_file_as_people_save_it(tmp_path, name, value, way):
    path = tmp_path / "saved.yaml"
    path.write_bytes(SAVED[way]((ROOT / "problems" / f"{name}.yaml").read_text(encoding="utf-8")))
    assert solve(load(path), engine="python").value == value


def test_load_picks_and_load_all_gives_every_instance(folder):
    write(folder, "a\n\nb\n\nc", "three.txt")
    path = write(folder, ECHO + "input_file: three.txt")
    assert [problem.given["data"] for problem in load_all(path)] == ["a", "b", "c"]
    assert load(str(path), pick=2).given["data"] == "b"
    for pick, words in ((None, "holds 3 instances"), (4, "from 1 to 3"), (0, "from 1 to 3")):
        with pytest.raises(InputError, match=words):
            load(path, pick)


def test_a_problem_carries_its_search_defaults_and_flags_override_them(folder):
    path = write(folder, ECHO + "params: {count: 5}\nsearch: {strategy: bfs, node_limit: 2}")
    result = solve(load(path))
    assert (result.strategy, result.status) == ("bfs", "unknown")
    assert solve(load(path), node_limit=None).value == 5
    assert run_json("run", path, "--node-limit", "1e3", "--set", "count=7")[0]["value"] == 7


def test_a_class_takes_its_defaults_from_the_yaml_beside_it(folder):
    write(folder, "params: {count: 4}\ninput: sample", "echo.yaml")
    for target in ("echo.py:Echo", "echo.py"):
        given = load(str(folder / target)).given
        assert (given["count"], given["data"]) == (4, "sample")
    assert solve(loaded(folder, "problem: young_shark")).value == 33


def test_an_edited_file_is_run_again_and_a_broken_one_is_a_fault(folder):
    assert load(f"{folder}/echo.py").given["size"] == 1
    write(folder, PUZZLE.replace("] = 1,", "] = 2,"), "echo.py")
    assert load(f"{folder}/echo.py").given["size"] == 2
    write(folder, "x = 1\n1 / 0", "echo.py")
    with pytest.raises(RuleError, match=r"echo.py:2: ZeroDivisionError"):
        load(f"{folder}/echo.py")


def test_plugins_that_name_each_other_are_refused(folder, monkeypatch):
    names = (
        "import pathlib\none, two = (pathlib.Path(__file__).with_name(f'{n}.yaml') for n in ('one', 'two'))"
    )
    write(folder, names, "circular_plugins.py")
    write(folder, "problem: two", "one.yaml")
    write(folder, "problem: one", "two.yaml")
    monkeypatch.syspath_prepend(folder)
    found = [EntryPoint(name, f"circular_plugins:{name}", plugins.GROUP) for name in ("one", "two")]
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: found)
    with pytest.raises(InputError, match=r"two.yaml:1:10: .* leads back"):
        load("one")


def test_a_pickled_request_loads_the_same_problem():
    request = pickle.loads(pickle.dumps(Request("hanoi", settings=("discs=2",))))
    assert only_entry(request).build().initial.peg_of == [0, 0]


@pytest.mark.parametrize(
    "setting", ["count", "=1", "count=[", "count=|\r  #\r#", "count=\udcff", "count=\x01"]
)
def test_a_bad_setting_is_bad_input(folder, setting):
    with pytest.raises(InputError, match="--set"):
        built(write(folder, ECHO), setting)


def test_the_schema_accepts_every_shipped_file_and_catches_mistakes():
    schema = json.loads(run("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    shipped = [
        path for folder in ("problems", "examples", "statesearch") for path in (ROOT / folder).rglob("*.yaml")
    ]
    assert len(shipped) > 10
    for path in shipped:
        validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    for text in (
        "problem: a\nprams: {}",
        "problem: a\nsearch: {strategy: bsf}",
        "rules: {state: {a: 0}}",
        "rules: {state: {a: 0}, moves: [{do: pass, wen: a}]}",
        "problem: a\nrules: {state: {a: 0}, moves: [{do: pass}]}",
    ):
        assert not validator.is_valid(yaml.safe_load(text))
