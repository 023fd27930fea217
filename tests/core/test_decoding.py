import pytest
from support import run, run_json

from statesearch import InputError, load, solve
from statesearch.core.files import text_of

LEVEL = "\n#####\n#@$.#\n#####\n"
TRIP = "problem: graph\nparams: {start: Köln, goals: Bonn}\ninput_file: roads.csv\n"


@pytest.mark.parametrize("named", [None, "cp949"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_decides(encoding, named):
    assert text_of("\ufeffGröße 상어\r\n".encode(encoding), "file", named) == "Größe 상어\n"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, "상어\n") for encoding in ("cp949", "euc_kr", "utf_16_be", "utf-32", "utf-32-le")),
        *((encoding, "Äänekoski\n") for encoding in ("cp1252", "latin_1", "cp850", "mac_roman")),
    ],
)
def test_any_other_encoding_must_be_named(encoding, text):
    with pytest.raises(InputError, match="--encoding"):
        text_of(text.encode(encoding), "file")
    assert text_of(text.encode(encoding), "file", encoding) == text


@pytest.mark.parametrize(
    ("declared", "saved", "title"),
    [("ISO-8859-1", "latin-1", "Größe"), ("GB2312", "gbk", "推箱子"), ("UTF-16", "utf-8", "Größe")],
)
def test_xml_declares_its_own(declared, saved, title):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n<a>{title}</a>\n'
    assert text_of(text.encode(saved), "file") == text


def test_python_declares_its_own(tmp_path):
    code = "from statesearch import define\nproblem = define('상', successors=lambda s: ['어'], goal='어')\n"
    (path := tmp_path / "shark.py").write_bytes(f"# coding: cp949\n{code}".encode("cp949"))
    assert solve(load(path)).states == ["상", "어"]
    path.write_bytes(code.encode("cp949"))
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(path)


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"1 2\n3\0 4\n", b"ok\n\x81 \x98"])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        text_of(data, "file")


def test_the_flag_serves_inputs(tmp_path):
    (path := tmp_path / "levels.xsb").write_bytes(data := f"第一关{LEVEL}".encode("gbk"))
    for given in (path, "-"):
        (result,) = run_json("run", "sokoban", "--input", given, "--encoding", "gbk", stdin=data)
        assert result["name"] == "第一关"
    for encoding, message in [
        ("klingon", "unknown encoding"),
        ("hex", "unknown"),
        ("ascii", ":1: this is not"),
    ]:
        done = run("run", "sokoban", "--input", path, "--encoding", encoding)
        assert done.exit_code == 2 and message in done.stderr


@pytest.mark.parametrize("own", ["utf-8", "cp1252"])
def test_the_upgrade_step_for_a_problem_file_in_a_legacy_encoding(own, tmp_path):
    (path := tmp_path / "trip.yaml").write_bytes(TRIP.encode(own))
    (tmp_path / "roads.csv").write_bytes("from,to,km\nKöln,Bonn,27\n".encode("cp1252"))
    assert "--encoding" in run("run", path).stderr
    assert run_json("run", path, "--encoding", "cp1252")[0]["labels"] == ["Köln -> Bonn"]
