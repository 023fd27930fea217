import pytest
from support import cases, public, run_json

from statesearch import InputError, Source
from statesearch_problems.sokoban import Sokoban

ONE, TWO = "  ####\n###  #\n#@$ .#\n######", "#####\n#.$@#\n#####"


def levels(text):
    return [(level.name, str(level.data)) for level in Sokoban.read(Source(text))]


def slc(*texts):
    rows = ["".join(f"<L>{row}</L>\n" for row in text.split("\n")) for text in texts]
    body = "".join(f'<Level Id="{name}">\n{level}</Level>\n' for name, level in zip("ab", rows, strict=False))
    head = (
        '<?xml version="1.0" encoding="ISO-8859-1"?>\n<SokobanLevels><Title>Café</Title><LevelCollection>\n'
    )
    return f"{head}{body}</LevelCollection></SokobanLevels>"


@pytest.mark.parametrize(
    "name", ["crlf.xsb", "no_first_title.txt", "rle.sok", "solution_lines.xsb", "underscore.sok"]
)
def test_every_microban_file_holds_the_same_levels(name):
    found = levels(Source.from_file(public(f"sokoban/microban_{name}")).text)
    expected = [levels(case["input"])[0][1] for case in cases(public("microban.jsonl"))]
    assert [board for _, board in found] == expected and len(found) == 155
    for number, (title, _) in enumerate(found[1:], 2):
        assert title.removeprefix("Microban #").split()[0] == str(number)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"{ONE}\n\n{TWO}", ["", ""]),
        (f"{ONE}\n   \n; b\n\n{TWO}\n", ["", "b"]),
        (f"; My set\n; by me\n\n; a\n{ONE}\n; b\n{TWO}", ["a", "b"]),
        (f"; 1\n'First'\n\n{ONE}\n\n; 2\n\n{TWO}", ["1 First", "2"]),
        (f"{ONE}\n; a\n\n{TWO}\n; b\n", ["a", "b"]),
        (f"Title: Set\n\n{ONE}\nTitle: a\nAuthor: me\n\n{TWO}\nTitle: b\n", ["a", "b"]),
        (f"Title: a\n{ONE}\n\nTitle: b\n{TWO}", ["a", "b"]),
        (f"a\n{ONE}\nSolution:\nRRuu3(ld)\n\nb\n{TWO}\nSolution: L", ["a", "b"]),
        (f"# Level 1\n{ONE}\n\n########\n\n# Level 2\n{TWO}", ["Level 1", "Level 2"]),
        (f"{ONE}\nComment:\n{TWO}\nComment-End:\n\n{TWO}", ["", ""]),
        (f"{ONE}\n\n{TWO}".replace("\n", "\n\n"), ["", ""]),
        (f"{ONE.replace(' ', '_')}\n\n" + TWO.replace("$@", "bp"), ["", ""]),
        ("2-4#|3#2-#|#@$-.#|2(3#)\n5#|#.$@#|5#", ["", ""]),
        ("2-4#|3#2-#|\n#@$-.#|6#\n\n5#\n#.$@#\n5#", ["", ""]),
        (f"{ONE}\n\n{TWO}".replace("\n", "\n\t").replace("  ####", "\t  ####"), ["", ""]),
        (slc(ONE, TWO), ["a", "b"]),
        (f"Collection: X\n\nAlpha\n\n{ONE}\neasy\n\nBeta\n\n{TWO}\nlonger", ["Alpha", "Beta"]),
        (f"999\n{ONE}\n\n1000\n{TWO}", ["999", "1000"]),
        (f"Part 1: Out\n{ONE}\nRating: 3\n\nPart 2: The Wall\n{TWO}", ["Part 1: Out", "Part 2: The Wall"]),
        (f"{ONE}\nRating: 3\n\nAuthor: me\n{TWO}", ["", ""]),
        (f":: Wall  #  #\n::::\na\n:: not this\n{ONE}\n\n:: nor this\n{TWO}", ["a", ""]),
        (f"{ONE}\nTitle: a\n\nb\n{TWO}", ["a", "b"]),
        (f"a\n{ONE}\nAuthor: me\n\nLevel 2\n{TWO}\nTitle: b", ["a", "b"]),
        (f"a\n\n# #\n###\n# #\n\n{ONE}\n-----\n{TWO}", ["a", ""]),
        (f"{ONE}\n\n{TWO}".replace("@#", "@#  ; the player"), ["", ""]),
    ],
)
def test_forms_of_a_collection(text, names):
    assert levels(text) == list(zip(names, (ONE, TWO), strict=True))


@pytest.mark.parametrize("art", [" #  #\n  # #\n #  #", "#*#\n###"])
def test_an_empty_row_joins_decoration_to_its_level(art):
    for text in (f"Steam\n\n{art}\n-\n{TWO}", f"Steam\n{TWO}\n-\n{art}"):
        (result,) = run_json("run", "sokoban", "--input", "-", stdin=text)
        assert (result["name"], result["value"]) == ("Steam", 1)


def test_western_encodings_are_read_when_named():
    (result,) = run_json(
        "run", "sokoban", "--input", "-", "--encoding=cp1252", stdin=b"#######\n#@$\xa0\xa0.#\n#######"
    )
    assert result["value"] == 3
    text = slc(ONE, TWO).replace('"a"', '"Größe"').replace('"b"', '"Ärger"').replace("é", "e")
    results = run_json("run", "sokoban", "--input", "-", "--encoding=latin-1", stdin=text.encode("latin-1"))
    assert [result["name"] for result in results] == ["Größe", "Ärger"]


def test_a_tab_takes_the_width_that_closes_the_walls():
    clean = "    ###\n#####.#\n#@  $ #\n#######"
    assert levels(clean.replace("    ", "\t")) == levels(clean)
    (error,) = Sokoban.read(Source("####################\n#@$.\t#\n####################"))
    assert str(error).startswith("line 2, column 5: the width of this tab is unclear")


@pytest.mark.parametrize(
    "bad", ["999999#|#@$.#|5#", "99(99(99(99#)))|#@$.#|5#", "#.#\n" * 5000, "2(5#|#@$.#|5#"]
)
def test_a_level_past_the_limits_stops_no_other(bad):
    first, error, last = Sokoban.read(Source(f"{ONE}\n\n{bad}\n\n{TWO}"))
    assert (str(first.data), type(error), str(last.data)) == (ONE, InputError, TWO)


def test_broken_xml_keeps_the_levels_before_it():
    found = Sokoban.read(Source(slc(ONE, TWO)[:-60]))
    assert str(next(found).data) == ONE
    with pytest.raises(InputError, match=r"line \d+, column \d+: this XML is broken"):
        next(found)


def test_xml_entities_are_refused():
    with pytest.raises(InputError, match="cannot declare XML entities"):
        levels('<!DOCTYPE a [<!ENTITY b "###">]><Level><L>&b;</L></Level>')
