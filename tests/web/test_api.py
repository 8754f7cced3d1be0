"""The page's questions, held against known figures and against the recipes that they show."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recursa import datasets, expr
from recursa.web import api
from recursa.web.questions import QUESTIONS, playing, solving

CATALOGUE = api.catalogue()
HOSTILE = "<img src=x onerror=a()>'\"$(touch x)`y`,;\\"
RUIN = "0\t1\t\t\t\n1\t.5\t\t.5\t\n2\t\t50%\t\t1/2\n3\t\t\t\t1"


def reply(ask, **fields):
    return json.loads(api.answer(json.dumps({"ask": ask, **fields}), backend="python"))


def answer(ask, **fields):
    found = reply(ask, **fields)
    assert "error" not in found
    return found["answer"]


def figures(found):
    return [figure["whole"] for figure in found["figures"]]


def cells(found):
    return {cell["name"]: cell["whole"] for cell in found["cells"]}


def test_each_part_opens_on_its_founding_problem():
    opening = {name: found["answer"] for name, found in CATALOGUE["openings"].items()}
    assert opening["solve"]["summary"].startswith("5 different solutions; 530 trees in all.")
    assert figures(opening["board"]) == ["1/2"]
    assert opening["houses"]["metres"] == 30


def test_a_solution_comes_as_mathematics_steps_and_a_tree():
    (solution,) = answer("solve", puzzle="３ ３ ８ ８ ＝ 24", target="")["solutions"]
    assert solution["text"] == "8 ÷ (3 − 8 ÷ 3) = 24"
    assert json.dumps(solution["math"]).count("mfrac") == 2
    assert solution["steps"] == ["8 ÷ 3 = 8/3", "3 − (8/3) = 1/3", "8 ÷ (1/3) = 24"]
    tree = solution["tree"]
    assert (tree["value"], tree["sign"]) == ("24", "÷")
    assert [operand["value"] for operand in tree["operands"]] == ["8", "1/3"]


def test_only_a_proof_is_called_impossible():
    missed = answer("solve", puzzle="1 1 1 1", target="24")
    assert missed["title"] == "24 cannot be made"
    assert missed["solutions"][0]["tree"]["value"] == "4"
    bounded = {"game": "four-fours", "puzzle": "4 4 4 4", "target": "73"}
    assert answer("solve", **bounded)["title"] == "No way to make 73 was found"
    assert dict(answer("reach", **bounded)["targets"])["73"] == "not found"
    assert dict(answer("reach", puzzle="1 1 1 1 = 5")["targets"])["5"] == "impossible"


@pytest.mark.parametrize(("game", "puzzle", "target"), solving.EXAMPLES)
def test_each_game_opens_on_a_puzzle_that_can_be_solved(game, puzzle, target):
    assert answer("solve", game=game, puzzle=puzzle, target=target)["title"] == f"Making {target}"


@pytest.mark.parametrize("game", playing.THRESHOLDS)
def test_levels_part_a_games_puzzles_as_stated(game):
    scores = [puzzle.difficulty for puzzle in datasets.generate(300, game=game, seed=5)]
    easier = [sum(x < edge for x in scores) / len(scores) for edge in playing.THRESHOLDS[game]]
    assert easier == pytest.approx([0.3, 0.6, 0.9], abs=0.1)


@pytest.mark.parametrize("level", playing.LEVELS)
@pytest.mark.parametrize("game", ["24", "countdown", "krypto"])
def test_following_the_hints_wins_a_deal_of_the_level(game, level):
    moves, position = [], answer("play", game=game, level=level, hint="yes")
    score = expr.difficulty(position["tiles"], position["target"], game=game).value
    edges = [0, *playing.THRESHOLDS[game], 100][playing.LEVELS.index(level) :]
    assert edges[0] <= score <= edges[1]
    while not position["solution"]:
        first, sign, second = (word.strip("()") for word in position["advice"].split()[1:4])
        tiles = position["tiles"]
        tiles[place := tiles.index(first)] = None
        op = next(op for op, shown in position["signs"].items() if shown == sign)
        moves.append(f"{place}{op}{tiles.index(second)}")
        position = answer("play", game=game, level=level, moves=" ".join(moves), hint="yes")
    assert position["target"] in position["tiles"]


@pytest.mark.parametrize(
    ("game", "move", "reason"),
    [
        ("countdown", "2-1", "positive whole number"),
        ("krypto", "1/2", "zero or a positive whole number"),
        ("24", "1/3", "divided by 0"),
        ("24", "0+1", "two different tiles"),
        ("24", "1+1", "two different tiles"),
    ],
)
def test_a_game_goes_on_from_the_last_move_that_was_allowed(game, move, reason):
    position = answer("play", game=game, hand="3 4 5 0 = 2", moves=f"0+1 {move} 1-2")
    assert (position["tiles"], position["moves"]) == ([None, "7", "5", "0"], ["0+1"])
    assert reason in position["advice"]


def test_the_target_wins_only_under_the_games_rules():
    assert answer("play", hand="4 6 1 1 = 24", moves="0*1")["solution"] is None
    assert answer("play", hand="4 6 1 1 = 24", moves="0*1", game="countdown")["solution"] == "4 × 6"


def test_walks_give_the_published_figures():
    assert cells(answer("matrix")) == {"rain": "2/5", "nice": "1/5", "snow": "2/5"}
    assert figures(answer("matrix", question="hitting")) == ["10/3"]
    ruin = {"matrix": RUIN, "start": "1", "to": "3"}
    assert figures(answer("matrix", question="lifetime", **ruin)) == ["2"]
    assert figures(answer("matrix", question="hitting", **ruin)) == ["1/3", "8/3"]
    careful = {"edge": "legal", "start": "a1"}
    assert figures(answer("board", question="hitting", **careful)) == ["168"]
    assert cells(answer("board", question="stationary", **careful))["a1"] == "1/168"
    assert figures(answer("board", question="survival", start="a1", moves="3")) == ["1/8"]


@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 4), st.randoms(use_true_random=False))
def test_a_painted_board_is_walked_as_it_looks(rows, columns, moves, random):
    names = {f"{'abcde'[x]}{y + 1}": (x, y) for x in range(columns) for y in range(rows)}
    start = random.choice(list(names))
    marks = {x: random.choice(["holes", "traps", "goals", "", "", ""]) for x in names if x != start}
    chances = {name: Fraction(name == start) for name in names if marks.get(name) != "holes"}
    for _ in range(moves):
        before, chances = chances, dict.fromkeys(chances, 0)
        for name, chance in before.items():
            if marks.get(name) == "goals":
                chances[name] += chance
                continue
            for other in chances:
                apart = max(abs(a - b) for a, b in zip(names[name], names[other], strict=True))
                chances[other] += (
                    chance / Fraction(8) * (apart == 1 and marks.get(other) != "traps")
                )
    painted = {x: " ".join(c for c in marks if marks[c] == x) for x in ("holes", "traps", "goals")}
    size = {"rows": str(rows), "columns": str(columns), "moves": str(moves)}
    found = answer("board", piece="king", start=start, **size, **painted)
    assert cells(found) == {name: str(chance) for name, chance in chances.items()}


@pytest.mark.parametrize(
    ("entry", "short"),
    [
        ("0.99999", ">.99"),
        ("0.12345", ".12"),
        ("0.01995", ".020"),
        ("0.00019", "2e-4"),
        ("1e-400", "1e-400"),
    ],
)
def test_a_short_label_never_looks_certain(entry, short):
    found = answer(
        "matrix", matrix=f"a\t\t{entry}\nb\t\t1", leak="yes", question="position", to="0"
    )
    assert [cell["short"] for cell in found["cells"]] == ["0", short]


@pytest.mark.parametrize(
    "text",
    [
        "\tdry\twet\r\ndry\t90%\t10%\r\nwet\t1/3\t2/3\r\n",
        "dry;wet\n0,9;0,1\n1/3;2/3",
        '\ufeff,wet,dry\n"dry",.1,.9\nwet,2/3,1/3\n\n',
    ],
)
def test_a_pasted_table_becomes_a_matrix_that_can_be_asked(text):
    matrix = answer("paste", text=text)["matrix"]
    assert matrix == "dry\t0.9\t0.1\nwet\t1/3\t2/3"
    assert cells(answer("matrix", matrix=matrix, to="0")) == {"dry": "10/13", "wet": "3/13"}


def test_a_spreadsheets_rounded_thirds_are_read_as_in_a_file():
    matrix = answer("paste", text="\n".join(["\t".join(["0.333333333333333"] * 3)] * 3))["matrix"]
    assert cells(answer("matrix", matrix=matrix)) == dict.fromkeys("012", "1/3")


def test_houses_keys_and_ranges_lie_on_the_path_that_is_drawn():
    houses = answer("houses", order="2", first="3", second="9")
    assert [houses["path"][house - 1] for house in houses["houses"]] == [[1, 2], [2, 1]]
    assert (houses["cells"], houses["metres"]) == ([[1, 1], [2, 2]], 14)
    assert answer("keys", at="(7, 1)")["key"] == 62
    assert answer("keys", at="62")["path"][62] == [7, 1]
    box = answer("ranges")
    covered = [xy for first, last, _ in box["ranges"] for xy in box["path"][first : last + 1]]
    assert sorted(covered) == [[x, y] for x in range(3, 9) for y in range(3, 11)]


PAINTED = {
    "rows": "4",
    "columns": "5",
    "start": "b2",
    "holes": "a1",
    "traps": "c4",
    "piece": "king",
}
NAMED = {"matrix": f"{HOSTILE[8:]}\t1\t2\t0\n--help\t1\t1\t1\n# 5\t0\t3\t1", "normalize": "yes"}
WALKS = ["position", "survival", "lifetime", "hitting", "stationary"]


@pytest.mark.parametrize(
    ("ask", "fields", "printed"),
    [
        ("solve", {}, "((10 + (9 / 8 + 7) * 6 * 5) * 4 - 3) * 2 - 1"),
        ("solve", {"puzzle": "-3 5", "target": "-1/2", "ops": "-+", "most": "3"}, "-3"),
        ("solve", {"puzzle": "1 2 3 = 15", "target": "", "concat": "yes", "brackets": "no"}, "12"),
        ("reach", {"puzzle": "3 3 8 8", "game": "24", "targets": "-5..5"}, "10 of 11"),
        ("play", {"hand": "3 3 8 8 = 24"}, "8 / 3 = 8/3"),
        ("play", {"hand": "3 3 8 8 = 24", "moves": "2/0"}, "3 - (8/3) = 1/3"),
        ("play", {"hand": "3 3 8 8 = 24", "moves": "2/0 1-0 3/0"}, "ok: "),
        *[("board", {"question": x, **PAINTED, "goals": "e1 e4"}, None) for x in WALKS],
        ("board", {"question": "stationary"}, None),
        ("board", {"question": "hitting", "piece": "rook", "edge": "wrap"}, None),
        *[("matrix", {"question": x, **NAMED, "to": "1"}, None) for x in WALKS],
        ("houses", {}, "30"),
        ("keys", {}, "62"),
        ("keys", {"at": "42"}, "7"),
        (
            "ranges",
            {"most": "1", "column": "it's $HOME", "dialect": "spark"},
            "`it's $HOME` BETWEEN 10 AND 229",
        ),
        ("rectangle", {"width": "9", "height": "1"}, "8"),
    ],
)
def test_both_recipes_give_the_answer(ask, fields, printed, tmp_path):
    found = answer(ask, **fields)
    printed = printed or figures(found)[0].replace("∞", "inf").replace("≈ 0.75133257", "0.75133257")
    assert printed in run_command(found["command"], tmp_path)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(found["python"], {})
    assert printed in output.getvalue()
    assert list(tmp_path.iterdir()) == []


def run_command(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    how = {"cwd": folder, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
    done = subprocess.run(command, shell=True, **how)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def test_both_recipes_write_the_worksheet_that_is_shown(tmp_path, monkeypatch):
    own = {"numbers": "1..9", "size": "3", "targets": "5..20", "ops": "+-*", "needs": "-"}
    found = answer("teach", title=HOSTILE, level="", impossible="yes", **own)
    assert "<img" not in found["html"]
    run_command(found["command"], tmp_path)
    (sheet,) = tmp_path.iterdir()
    assert sheet.read_text("utf-8") == found["html"]
    sheet.unlink()
    monkeypatch.chdir(tmp_path)
    exec(found["python"], {})
    assert sheet.read_text("utf-8") == found["html"]


@pytest.mark.parametrize(
    ("ask", "fields", "blamed", "words"),
    [
        ("solve", {"puzzle": "3 3 eight"}, "puzzle", "eight"),
        ("solve", {"target": "lots"}, "target", "lots"),
        ("solve", {"target": ""}, "target", "no target"),
        ("solve", {"ops": "+&"}, "ops", "&"),
        ("solve", {"game": "chess"}, "game", "chess"),
        ("reach", {"puzzle": "3 3 eight"}, "puzzle", "eight"),
        ("reach", {"targets": "1..5000"}, "targets", "1,000"),
        ("reach", {"puzzle": " ".join(map(str, range(2, 40)))}, "targets", api.TOO_MUCH),
        ("play", {"hand": "3 3 8 8", "game": "countdown"}, "hand", "a target"),
        ("teach", {"count": "1e9"}, "count", "from 1 to 60"),
        ("teach", {"title": "a\x1b[2J"}, "title", "U+001B"),
        ("teach", {"needs": "fraction", "game": "countdown"}, "level", "fraction"),
        ("board", {"rows": "13"}, "rows", "from 1 to 12"),
        ("board", {"traps": "b7"}, "start", "trap"),
        ("board", {"holes": "a1", "goals": "a1"}, "goals", "'a1' is no cell, or has another mark"),
        ("matrix", {"matrix": "a\t1\t1\nb\t0\t1"}, "matrix", "adds up to 2, not 1. Correct it, or"),
        ("matrix", {"matrix": "\t1"}, "matrix", "name"),
        ("paste", {"text": "1,0,0\n0,1,0"}, "text", "square"),
        ("paste", {"text": "/etc/passwd\nchain.csv"}, "text", "square"),
        ("houses", {"second": "65"}, "second", "from 1 to 64"),
        ("ranges", {"low": "9,9", "high": "1,1"}, "high", "corner"),
        ("ranges", {"column": ""}, "column", "column"),
        ("keys", {"at": "1,2,3"}, "at", "x,y"),
        ("keys", {"map": "board.txt"}, None, "Unknown field 'map'"),
        ("nothing", {}, None, "Unknown question"),
    ],
)
def test_bad_input_is_blamed_on_its_field(ask, fields, blamed, words):
    error = reply(ask, **fields)["error"]
    assert (error["field"], words in error["message"]) == (blamed, True), error
    assert not re.search("`|time.limit|graph", error["message"])


@pytest.mark.parametrize("text", ["", "[]", '{"ask": 1}', "[" * 50_000, " " * 70_000], ids=len)
def test_what_is_no_request_is_refused(text):
    assert json.loads(api.answer(text))["error"]["field"] is None


@pytest.mark.parametrize("ask", QUESTIONS)
@settings(max_examples=60)
@given(data=st.data())
def test_any_text_in_any_field_gets_a_reply(ask, data):
    odd = [
        "",
        " ",
        "0",
        "-1",
        "1/0",
        "yes",
        "no",
        "1e5000",
        "9" * 5000,
        "a1",
        "\t",
        "\n",
        "=",
        HOSTILE,
    ]
    texts = st.sampled_from(odd) | st.text(max_size=4) | st.text("012-/.,?= \t\n", max_size=6)
    name = data.draw(st.sampled_from(list(CATALOGUE["defaults"][ask])))
    found = reply(ask, **{name: data.draw(texts)})
    assert "answer" in found or found["error"]["message"]
