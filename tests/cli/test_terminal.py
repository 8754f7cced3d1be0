"""What a person at a terminal sees, and what a pipe does not."""

import os
import re
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")

GRID = ["walk", "survival", "--board", "4", "--moves", "2"]
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


def on_a_terminal(*arguments, **environment):
    """The exit status, and all that the screen was sent."""
    screen, terminal = pty.openpty()
    settings = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    with subprocess.Popen(
        [sys.executable, "-m", "recursa", *arguments],
        env=settings | {"TERM": "xterm-256color"} | environment,
        stdout=terminal,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        sent = b""
        try:
            while chunk := os.read(screen, 4096):
                sent += chunk
        except OSError:  # Linux's way to say that the other end is closed.
            pass
    os.close(screen)
    return process.returncode, sent.decode().replace("\r\n", "\n")


def test_a_grid_is_shaded_from_dark_to_light_and_keeps_its_numbers(cli):
    status, screen = on_a_terminal(*GRID)
    assert (status, ESCAPE.sub("", screen).split()) == (0, cli(*GRID).out.split())
    grounds = {text: ground for ground, text in re.findall(r"48;5;(\d+)m +(\S+)", screen)}
    assert grounds == {"1/8": "17", "5/32": "195"}


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_turned_off(cli, environment):
    assert on_a_terminal(*GRID, **environment) == (0, cli(*GRID).out)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_long_work_shows_a_bar_and_takes_it_away(encoding):
    long = ["hilbert", "path", "2e4x2e4", "--json", "--time-limit", "2"]
    status, screen = on_a_terminal(*long, PYTHONIOENCODING=encoding)
    assert (status, "%" in screen, screen.isascii()) == (3, True, encoding == "ascii")
    assert screen.rindex("\x1b[?25h") > screen.rindex("\x1b[?25l")  # The cursor is back.
    assert ESCAPE.sub("", screen).splitlines()[-1].startswith('{"error": ')


def test_the_curve_in_box_drawing_characters(cli):
    assert cli("hilbert", "draw", "--order", 2).out.splitlines() == [
        "┌─┐ ┌─┐",
        "│ └─┘ │",
        "└─┐ ┌─┘",
        "╶─┘ └─╴",
    ]


def test_houses_are_drawn_from_the_top_left(cli):
    drawn = cli("hilbert", "draw", "--order", 1, "--houses", "1,3", "--json")
    assert drawn.json == {"value": ["A─┐", "╶─B"]}


def test_an_ascii_terminal_gets_an_ascii_curve():
    drawn = on_a_terminal("hilbert", "draw", "3x2", PYTHONIOENCODING="ascii")
    assert drawn == (0, "----+\n    |\n----+\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["expr", "solve", "--help"], 0), (["expr", "check", "√4 ÷ 二", "4 2", "-t", "1"], 1)],
)
def test_other_characters_do_not_crash_an_ascii_terminal(arguments, status):
    found, screen = on_a_terminal(*arguments, PYTHONIOENCODING="ascii")
    assert (found, "Traceback" in screen) == (status, False)
