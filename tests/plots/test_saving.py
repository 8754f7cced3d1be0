import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.figure import Figure

from recursa import InputError, expr, plots
from recursa.plots.canvas import offscreen
from recursa.plots.numerals import brief, power, whole

SEVEN = next(iter(expr.solve([2, 9], 7)))


def drawn(title=None):
    with offscreen():
        return plots.tree(SEVEN, title=title)


def texts(path):
    return [element.text for element in ElementTree.parse(path).findall(".//{*}text")]


@pytest.mark.parametrize(
    ("suffix", "mark"), [("png", b"\x89PNG"), ("SVG", b"</text>"), ("pdf", b"/FontFile2")]
)
def test_the_same_picture_gives_the_same_bytes(tmp_path, monkeypatch, suffix, mark):
    settings, files = dict(dict.items(matplotlib.rcParams)), []
    for day in 1, 2:
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86400 * day))  # The date that it would write.
        plots.save(drawn(), path := tmp_path / f"{day}.{suffix}")
        files.append(path.read_bytes())
    assert files[0] == files[1]
    assert mark in files[0]
    assert dict(dict.items(matplotlib.rcParams)) == settings


def test_a_second_save_of_one_figure_is_like_the_first(tmp_path):
    with offscreen():
        ax = plots.curve((2, 1))
    for name in "ab":
        plots.save(ax, tmp_path / f"{name}.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_text_stays_text(tmp_path):
    plots.save(drawn("$x$ a_b^ $\\no$ <b>&amp; 名前\x00\x1b\ud800\uffff"), tmp_path / "a.svg")
    assert "$x$ a_b^ $\\no$ <b>&amp; 名前\\x00\\x1b\\ud800\\uffff" in texts(tmp_path / "a.svg")


def test_a_long_title_is_wrapped_and_cut():
    lines = drawn("word " * 10_000 + "\n" * 100).get_title().split("\n")
    assert len(lines) <= 6
    assert max(map(len, lines)) <= 60


def test_text_too_small_to_read_is_left_out(tmp_path):
    plots.save(plots.tree(SEVEN, title="", ax=Figure((0.5, 0.5)).add_subplot()), tmp_path / "a.svg")
    assert texts(tmp_path / "a.svg") == []


def test_a_file_is_replaced_only_if_asked_and_only_by_a_whole_picture(tmp_path):
    (path := tmp_path / "a.svg").write_text("mine")
    broken = Figure((1, 1))
    broken.text(0, 0, r"$\no$")
    with pytest.raises(InputError, match="exists already"):
        plots.save(broken, path)
    with pytest.raises(ValueError, match="Unknown symbol"):
        plots.save(broken, path, overwrite=True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
    part = Figure((1, 1)).subfigures().add_subplot()
    plots.save(plots.tree(SEVEN, title="new", ax=part), path, overwrite=True)
    assert "new" in texts(path)


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda: plots.save(Figure(), "a.jpg"), r"\.png, \.svg or \.pdf"),
        (lambda: plots.save(Figure(), 3), "not int"),
        (lambda: plots.save(SEVEN, "a.png"), "not Expression"),
        (lambda: plots.tree(SEVEN, ax=Figure()), "not Figure"),
        (lambda: plots.tree(SEVEN, title=7), "must be text"),
    ],
)
def test_refusals(draw, words):
    with pytest.raises(InputError, match=words):
        draw()


def test_offscreen_needs_no_display_and_other_figures_are_pyplots(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nbackend_fallback: False")
    script = """
import sys
sys.modules["pyarrow"] = None
from recursa import expr, plots
from recursa.plots.canvas import offscreen
assert all(getattr(plots, name) for name in plots.__all__)
with offscreen():
    plots.save(plots.curve(1, houses=(1, 3)), "a.svg")
assert "matplotlib.pyplot" not in sys.modules
from matplotlib import pyplot
pyplot.switch_backend("agg")
assert plots.tree(next(iter(expr.solve([2], 2)))).figure is pyplot.gcf()
"""
    environment = os.environ | {"MPLBACKEND": "qtagg", "DISPLAY": ""}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert "Houses 1 and 3 are 14 m apart" in texts(tmp_path / "a.svg")


def test_numerals():
    assert [brief(x) for x in (0, 0.07183, 1234.4, 1e-7, 2e17)] == [
        "0",
        "0.0718",
        "1234",
        "1e-7",
        "2e17",
    ]
    assert [power(-2), power(0.30103, -12417), power(400.99999)] == ["0.01", "2e-12417", "1e401"]
    assert power(-4e16) == "10^(-4e16)"
    assert whole(-(10**5000) - 7) == "−10000…00007 (5,001 digits)"
