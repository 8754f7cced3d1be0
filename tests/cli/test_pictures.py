"""`--plot` and `hilbert draw -o`. What each picture holds is tested under tests/plots."""

import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from recursa import plots


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def titles(monkeypatch):
    """Of the pictures that would have been saved. Rendering them takes most of the time."""
    seen = []
    monkeypatch.setattr(plots, "save", lambda ax, *_, **__: seen.append(ax.get_title()))
    return seen


@pytest.mark.parametrize(
    ("command", "title"),
    [
        ("expr solve 3 3 8 8 -t 24", "8 / (3 - 8 / 3) = 24"),
        ("expr solve 2 3 -t 7 --closest", "The closest to 7:\n3 * 2 = 6"),
        ("expr reach 1 2 --range 1..4", "3 targets can be made"),
        ("expr sweep --deck 1..3 --size 2 --range 1..4", "hands"),
        ("walk survival --board 4 --moves 2", "Board: 4x4. Moves: 2."),
        ("walk survival --board 4 --moves 2 --start a1", "The chance to survive, from 3,0"),
        ("walk position --board 4 --moves 2 --start a1 --to a1", "stand on each cell"),
        ("walk position --board 4 --moves 2 --to a1", "stand on 3,0, from each cell"),
        ("walk count --board 4 --moves 2 --start a1", "The number of paths"),
        ("walk lifetime --board 4 --start a1", "The expected lifetime"),
        ("walk hitting --board 4 --edge legal --start a1 --to b1", "The expected moves to arrive"),
        ("walk hitting --board 4 --to b1", "returning), from each cell\nPiece: knight"),
        ("walk exits --board 4", "The chance that the walk ends"),
        ("walk stationary --board 4 --edge legal", "The share of time"),
        ("walk decay --board 4", "Where the last survivors are"),
        ("hilbert path 3x2", "The path of 3 × 2"),
        ("hilbert ranges --order 5 --low 3,3 --high 8,10 --max 3", "3 ranges cover 48 cells"),
        ("hilbert ranges --order 3 --bounds 0,0,1,1 --low 0,0 --high .2,.2", "4 cells"),
    ],
)
def test_a_picture_comes_with_the_same_answer(cli, titles, command, title):
    words = [*shlex.split(command), "--json"]
    assert cli(*words, "--plot", "p.png") == cli(*words)
    assert len(titles) == 1
    assert title in titles[0]


def test_a_sort_draws_its_row_groups_and_keeps_names_as_text(cli):
    Path("t.csv").write_text("$a^$,<b>&\n1,2\n3,4\n")
    assert (
        cli(
            "hilbert", "sort", "t.csv", "--by", "$a^$,<b>&", "-o", "s.csv", "--plot", "p.svg"
        ).status
        == 0
    )
    assert {"$a^$", "<b>&"} <= set(ElementTree.parse("p.svg").getroot().itertext())


@pytest.mark.parametrize(("name", "mark"), [("c.png", b"\x89PNG"), ("c.PDF", b"%PDF")])
def test_draw_writes_a_file(cli, name, mark):
    assert cli("hilbert", "draw", "--order", 1, "-o", name, "--json").json == {"value": name}
    assert Path(name).read_bytes().startswith(mark)


def test_draw_takes_houses_and_values(cli, titles):
    cli("hilbert", "draw", "--order", 3, "--houses", "63,48", "-o", "p.png")
    cli("hilbert", "draw", "--values", "-", "-o", "p.png", stdin="price\r\n1.5\r\n#N/A\r\n-2\r\n")
    assert [title.splitlines()[0] for title in titles] == [
        "Houses 63 and 48 are 30 m apart",
        "3 values along the Hilbert curve of order 1",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "--order or a shape"),
        ("3x3 --order 2", 2, "--order or a shape"),
        ("--order 1e9", 3, "-o FILE"),
        ("2x2x2", 2, "cuboid"),
        ("--order 1 --houses 1", 2, "two numbers"),
        ("--order 1 --houses 1,5", 2, "1 to 4"),
        ("--order 1 --memory-limit x", 2, "memory limit"),
        ("--values -", 2, "-o FILE"),
        ("--values - -o p.png", 2, "Line 2 must hold one number"),
    ],
)
def test_draw_refuses(cli, arguments, status, cause):
    outcome = cli("hilbert", "draw", *arguments.split(), stdin="1\n2,5\n")
    assert (outcome.status, cause in outcome.err) == (status, True)


@pytest.mark.parametrize(
    ("name", "cause"), [("p.gif", ".png"), ("no/p.png", "no folder"), ("old.png", "--overwrite")]
)
def test_a_bad_name_is_refused_before_the_work(cli, name, cause):
    Path("old.png").write_text("mine")
    outcome = cli("walk", "decay", "--board", "1e9", "--plot", name)
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_an_impossible_puzzle_has_no_picture(cli):
    outcome = cli("expr", "solve", "1 1 = 5", "--plot", "p.png")
    assert (outcome.status, outcome.err) == (1, "There is no solution to draw.\n")
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("lifetime --board 1e9 --steps 1 --start 999999990", 3, "--plot needs the answer"),
        ("count --board inf --start 0,0 --moves 2", 2, "a finite board"),
        ("count --moves 2 --sequence", 2, "--sequence"),
    ],
)
def test_a_refusal_says_that_the_picture_is_its_cause(cli, command, status, cause):
    outcome = cli("walk", *command.split(), "--plot", "p.png")
    assert (outcome.status, cause in outcome.err) == (status, True)


def test_a_missing_extra_names_its_command(cli, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("recursa.plots")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    outcome = cli("hilbert", "draw", "--order", 1, "-o", "p.png")
    assert (outcome.status, 'pip install ".[plot]"' in outcome.err) == (2, True)


@pytest.mark.parametrize("look_up", ["--key 99", "--cell 9,9", "--key 1 --cell 1,1"])
def test_a_bad_look_up_leaves_no_picture(cli, titles, look_up):
    outcome = cli("hilbert", "path", "3x2", *look_up.split(), "--plot", "p.png")
    assert (outcome.status, titles) == (2, [])
