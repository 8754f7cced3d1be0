"""Every way to give a chain gives the same one, and bad input is named."""

import pickle
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from recursa import InputError
from recursa.walk import Chain, Walk

NAMES = ["rain", "nice", "snow"]
OZ = np.array([[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]])
SHARES = [Fraction(2, 5), Fraction(1, 5), Fraction(2, 5)]
FRAME = pd.DataFrame(OZ, NAMES, NAMES)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Chain(OZ.tolist(), NAMES),
        lambda: Chain(OZ.astype(np.float32), np.array(NAMES)),
        lambda: Chain(sparse.coo_array(OZ), NAMES),
        lambda: Chain(FRAME[NAMES[::-1]]),
        lambda: Chain(FRAME.reset_index(drop=True)),
        lambda: Chain(FRAME.to_dict("index")),
        lambda: Chain((4 * OZ).astype(int), NAMES, normalize=True),
        lambda: Chain([["1/2", "25%", 0.25], [0.5, 0, Fraction(1, 2)], OZ[2]], NAMES),
        lambda: Chain.from_graph(Chain(FRAME).to_networkx()),
        lambda: Chain.from_function(lambda day: FRAME.loc[day], "rain"),
        lambda: pickle.loads(pickle.dumps(Chain(FRAME))),
    ],
)
def test_the_weather_in_oz(build):
    oz = build()
    assert dict(oz.stationary().cells) == dict(zip(NAMES, SHARES, strict=True))
    assert oz.hitting("rain", to="snow").value == Fraction(10, 3)
    assert oz.position([1, 0, 1], moves=1).cells["nice"] == Fraction(1, 4)
    assert oz.states == tuple(NAMES)
    assert (oz.to_numpy() == OZ).all()


def test_a_float_is_the_simplest_fraction_that_rounds_to_it():
    bet = Chain([[18 / 38, 20 / 38], [0.1, 0.7]], leak=True)
    assert bet.position(0, to=0, moves=1).value == Fraction(9, 19)
    assert bet.survival(1, moves=1).fallen == Fraction(1, 5)
    assert Chain([[0.1] * 10] * 10).survival(0, moves=9).value == 1


def test_graphs():
    assert Chain.from_graph(nx.hypercube_graph(3)).hitting((0, 0, 0), to=(1, 1, 1)).value == 10
    assert Chain.from_graph(nx.dodecahedral_graph().edges).hitting(0, to=0).value == 20
    arrow = Chain.from_graph(np.array([[0, 1], [1, 2]]), directed=True)
    assert (arrow.goals, arrow.lifetime(0).value) == ({2}, 2)


def test_a_board_is_a_chain():
    walk = Walk(4, "king", traps=["a1"], goals=["d4"])
    again = Chain(walk.chain.to_scipy(), walk.chain.states, traps=walk.traps, leak=True)
    assert again.lifetime().cells == walk.chain.lifetime().cells == walk.lifetime().cells


@pytest.mark.parametrize(
    "text",
    [
        ",rain,nice,snow\nrain,.5,.25,.25\nnice,.5,0,.5\nsnow,.25,.25,.5",
        "Oz\n\nfrom;snow;nice;rain;\nrain;0,25;0,25;0,5;\nnice;0,5;0;0,5;\nsnow;0,5;0,25;0,25;",
        "\ufeffrain\tnice\tsnow\r\n50%\t25 %\t25%\r\n1/2\t0\t1/2\r\n0.25\t2.5e-1\t.5\r\n",
        "rain nice snow\nrain 1/2 1/4 1/4\nnice 1/2 0 1/2\nsnow 1/4 1/4 1/2",
        "# Oz\nrain,1/2,1/4,1/4\nnice,1/2,0,1/2\nsnow,1/4,1/4,1/2",
        ",1,2,3\n1,.5,.25,.25\n2,.5,0,.5\n3,.25,.25,.5",
        ",,Rain,,Nice,Snow\n,rain,.5,,.25,.25\n,nice,.5,,0,.5\n,snow,.25,,.25,.5",
        "0,1,2\n.5,.25,.25\n.5,0,.5\n.25,.25,.5",
        "0,5;0,25;0,25\n0,5;0;0,5\n0,25;0,25;0,5",
        "5.000000000000000000e-01 2.500000000000000000e-01 .25\n.5 0 .5\n.25 .25 .5",
    ],
)
def test_a_matrix_as_people_save_it(text, tmp_path):
    (path := tmp_path / "oz.csv").write_text(text, "utf-8")
    oz = Chain.read(path)
    assert list(oz.stationary().cells.values()) == SHARES
    assert oz.states == tuple(NAMES if "rain" in text else range(",1,2,3" in text, 9)[:3])


def test_floats_that_a_program_wrote_are_read_as_floats(tmp_path):
    np.savetxt(path := tmp_path / "thirds.txt", [[1 / 3, 2 / 3], [0.1, 0.9]])
    assert Chain.read(path).position(0, to=0, moves=1).value == Fraction(1, 3)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,1\nb,c,3",
        "Roads\n\nweight;Target;Source\n0,5;b;a\n1,5;c;b",
        "one,other,km\na,b,1\nb,c,3",
        "# A remark\na b\nb c\nb c\nb c",
    ],
)
def test_edges_as_people_save_them(text, tmp_path):
    (path := tmp_path / "edges.csv").write_text(text)
    shares = Chain.read(path, graph=True).stationary().cells
    assert shares == {"a": Fraction(1, 8), "b": Fraction(1, 2), "c": Fraction(3, 8)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Chain([[0.5, 0.4], [0, 1]], "ab"), "Row 'a' .* adds up to 9/10.*leak"),
        (lambda: Chain([[1, Fraction(1, 10**30)], [0, 1]]), "Row 0 .* adds up to 1.0+1,"),
        (lambda: Chain([[0.5, 0.6], [0, 1]], leak=True), "Row 0"),
        (lambda: Chain(OZ.T), "Its columns do"),
        (lambda: Chain([[1.5, -0.5], [0, 1]]), "from 0 to 1 is negative: -1/2"),
        (lambda: Chain([[1, None], [0, 1]]), "from 0 to 1 must be a number"),
        (lambda: Chain(FRAME.replace(0, np.nan)), "from 'nice' to 'nice' must be a number"),
        (lambda: Chain([[1, 0], [1]]), "row 1 .* has 1 entries"),
        (lambda: Chain([]), "square"),
        (lambda: Chain("oz.csv"), "Chain.read"),
        (lambda: Chain(OZ, "aab"), "both named 'a'"),
        (lambda: Chain(OZ, "ab"), "3 rows"),
        (lambda: Chain(FRAME.rename(columns={"snow": "hail"})), "row for 'snow', but no column"),
        (lambda: Chain(FRAME).lifetime("rian"), "'rian' is not a state.* mean 'rain'"),
        (lambda: Chain(FRAME, traps=["hail"]), "trap 'hail' is not a state"),
        (lambda: Chain(FRAME, traps=["snow"], goals=["snow"]), "only one of"),
        (lambda: Chain(FRAME).visits(reward={"hail": 1}), "'hail' is not a state"),
        (lambda: Chain(FRAME).visits(reward={"rain": 1, "snow": -1}), "gain and lose"),
        (lambda: Chain(FRAME).position({"rain": -1}, moves=1), "negative"),
        (lambda: Chain(FRAME).count({"rain": 1}, moves=1), "without weights"),
        (lambda: Chain.from_graph([(1, 2, -3)]), "from 1 to 2 is negative"),
        (lambda: Chain.from_graph([(1,)]), "An edge must be"),
        (lambda: Chain.from_function(lambda i: i + 1, 0), "step function for 0"),
        (lambda: Chain.from_function(lambda i: [[i]], 0), "must be hashable.*\\[0\\]"),
        (lambda: Chain.from_function(lambda i: {0: -1}, 0), "from 0 to 0 is negative"),
        (lambda: Chain.from_function(lambda i: [0], 0).hitting(0, to=7), "7 is not a state"),
        (lambda: Walk(5, steps="1", jumps={1: {2: 0}}), "positive weight"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,0\n1", "Line 3: .* square"),
        (",a,b\na,,.5\nb,0,1", "Row 'a' of the matrix adds up to 1/2"),
        ("1\n1", "square"),
        (",,1\n,,1", "Write 0 in an empty column"),
        (",a,,1\n,b,,1", "no column"),
        ("0.333333333,0.333333333,0.333333333\n" * 3, "not 1. Correct it"),
        ("1e400,0\n0,1", "Row 0 of the matrix adds up to"),
        ("1e400,0.333333333333333\n0,1", "Row 0 of the matrix adds up to"),
        ("1,0\n-1,2", "Line 2, cell 1 is negative"),
        ("", "is empty"),
        ("a,b", "no numbers"),
        ("0.5,0.5\n1,0\n0,1", "square"),
    ],
)
def test_a_bad_file_is_named(text, message, tmp_path):
    (path := tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        Chain.read(path)


def test_names_are_shown_and_stay_text():
    chain = Chain([[0, 1], [0.5, 0.5]], ["<b>", "a\nb"])
    assert str(chain.stationary()) == "<b>     1/3\n'a\\nb'  2/3"
    for page in chain._repr_html_(), chain.stationary()._repr_html_():
        assert "&lt;b&gt;" in page
        assert "<b>" not in page


@pytest.mark.parametrize("delimiter", ["\t", ";", ","])
@pytest.mark.parametrize("names", ["", "above", "left", "both", "numbers"])
def test_a_spreadsheets_empty_cells_are_zeros(names, delimiter, tmp_path):
    draw, path = random.Random(0), tmp_path / "sparse.csv"
    for count in [2, 3, 4] * 20:
        matrix = np.zeros((count, count))
        for row in matrix:
            np.add.at(row, draw.choices(range(count), k=2), 0.5)
        half = "0.5" if delimiter == "," else draw.choice(["0.5", "0,5"])
        rows = [[{0: "", 0.5: half, 1: "1"}[x] for x in row] for row in matrix]
        states = list("1234" if names == "numbers" else "abcd")[:count]
        if names in ("left", "both", "numbers"):
            rows = [[x, *row] for x, row in zip(states, rows, strict=True)]
        above = {"": [], "left": [], "above": [states]}.get(names, [["", *states]])
        path.write_text("\n".join(map(delimiter.join, above + rows)))
        assert Chain.read(path).to_numpy().tolist() == matrix.tolist(), path.read_text()


@pytest.mark.parametrize("text", ["0,1,\n1,0,\n1,0,", ",0,1\n,1,0\n,1,0", "Title,\n1,\n1,"])
def test_an_empty_column_is_a_margin_or_zeros_as_the_names_and_rows_say(text, tmp_path):
    (path := tmp_path / "sparse.csv").write_text(text)
    assert Chain.read(path).to_numpy().tolist() == [[1, 0], [1, 0]]
