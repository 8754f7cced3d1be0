"""A piece on a board that the user paints. Cells go by their chess names."""

from typing import Any, get_args

from recursa.core.errors import InputError
from recursa.core.integers import brief
from recursa.core.run import RunOptions
from recursa.walk import PIECES, Board, Piece, Walk
from recursa.walk.board.rules import Edge
from recursa.web import fields
from recursa.web.questions.walks import Subject, ask
from recursa.web.recipes import call, command, piped

ALL_PIECES = {name: Piece.named(name) for name in PIECES}
FILES = "abcdefghijkl"  # On a larger board, the long run can take minutes without SciPy.


def board(
    run: RunOptions,
    *,
    question: str = "position",
    moves: str = "1",
    piece: str = "knight",
    edge: str = "fall",
    rows: str = "8",
    columns: str = "8",
    start: str = "b7",
    holes: str = "",
    traps: str = "",
    goals: str = "",
) -> dict[str, Any]:
    """`hitting` is about the goals, or without any about a return to the start."""
    ranks = range(fields.integer("rows", rows, 1, len(FILES)), 0, -1)
    files = FILES[: fields.integer("columns", columns, 1, len(FILES))]
    grid = [[f"{file}{rank}" for file in files] for rank in ranks]
    cells = [cell for row in grid for cell in row]
    marks = _marks(cells, holes=holes, traps=traps, goals=goals)
    holed, size = marks.pop("holes"), f"{len(ranks)}x{len(files)}"
    with fields.field("start"):
        if start not in cells or start in holed + marks["traps"]:
            raise InputError("The piece must start on a cell of the board that is no trap.")
    lines = ["".join("#" if cell in holed else "." for cell in row) for row in grid]
    rules: dict[str, Any] = {"piece": fields.choice("piece", piece, PIECES)}
    if not ALL_PIECES[piece].slides:  # A slider always stops at the edge.
        rules["edge"] = fields.choice("edge", edge, get_args(Edge))
    with fields.field("edge"):
        walk = Walk(Board.from_map("\n".join(lines)) if holed else size, **rules, **marks)

    def as_command(name: str, **own: object) -> str:
        flags = {**rules, "trap": marks["traps"], "goal": marks["goals"], **own}
        if holed:
            return piped(lines, command(name, map="-", **flags))
        return command(name, board=size, **flags)

    shape = call("Board.from_map", "\n".join(lines)) if holed else repr(size)
    python = call("Walk", **rules, **marks).replace("(", f"({shape}, ", 1)
    imports = "walk.Board, Walk" if holed else "walk.Walk"
    states = [cell for cell in cells if cell not in holed]
    subject = Subject(
        walk,
        start,
        marks["goals"] or [start],
        states,
        "cell",
        as_command,
        imports,
        python,
        marks["goals"],
    )
    return ask(subject, question, moves, run)


def _marks(cells: list[str], **given: str) -> dict[str, Any]:
    free, marks = set(cells), {}
    for name, text in given.items():
        marks[name] = list(dict.fromkeys(text.split()))
        with fields.field(name):
            if odd := [cell for cell in marks[name] if cell not in free]:
                raise InputError(
                    f"Among the {name}, {brief(odd[0])} is no cell, or has another mark."
                )
        free -= set(marks[name])
    return marks
