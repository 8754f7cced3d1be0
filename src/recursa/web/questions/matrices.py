"""A chain that the user types or pastes as a matrix.

In the address, a matrix has a line for each state: its name and its row, parted by tabs.
"""

import csv
import io
from fractions import Fraction
from typing import Any

from recursa.core.errors import InputError
from recursa.core.run import Run, RunOptions
from recursa.formats.inputs import Input
from recursa.formats.text import normalize
from recursa.walk import Chain
from recursa.walk.results.numbers import decimal_text, number_text
from recursa.walk.weights import is_float_text
from recursa.web import fields
from recursa.web.questions.walks import Subject, ask
from recursa.web.recipes import call, command, piped

MOST_STATES, _LONGEST_NAME = 24, 40
_OZ = "rain\t1/2\t1/4\t1/4\nnice\t1/2\t0\t1/2\nsnow\t1/4\t1/4\t1/2"


def matrix(
    run: RunOptions,
    *,
    question: str = "stationary",
    moves: str = "1",
    matrix: str = _OZ,
    normalize: str = "",
    leak: str = "",
    start: str = "0",
    to: str = "2",
) -> dict[str, Any]:
    """`start` and `to` are places among the states, so that they survive a change of name."""
    given = {"normalize": normalize, "leak": leak}
    mends: dict[str, Any] = {name: True for name in given if fields.switch(name, given[name])}
    with fields.field("matrix"):
        names, rows = _split(matrix)
        entries = [[float(x) if is_float_text(x) else x for x in row] for row in rows]
        chain = Chain(entries, names, **mends)
    origin = names[fields.integer("start", start, 0, len(names) - 1)]
    target = names[fields.integer("to", to, 0, len(names) - 1)] if question == "hitting" else origin

    def as_command(name: str, **own: object) -> str:
        table, are_words = io.StringIO(), "".join(names).isalnum()  # Or one may look like a remark.
        writer = csv.writer(table, quoting=csv.QUOTE_MINIMAL if are_words else csv.QUOTE_ALL)
        writer.writerows([["", *names], *([x, *row] for x, row in zip(names, rows, strict=True))])
        return piped(table.getvalue().splitlines(), command(name, matrix="-", **mends, **own))

    python = call("Chain", entries, states=names, **mends)
    subject = Subject(chain, origin, [target], names, "state", as_command, "walk.Chain", python)
    return ask(subject, question, moves, run)


def paste(run: RunOptions, *, text: str = "") -> dict[str, Any]:
    """Any table that `Chain.read` takes, as a `matrix`."""
    if not text.strip():
        return {}
    from recursa.walk.listed.files import read_matrix  # It needs NumPy.

    with fields.field("text"):
        if len(text.strip().splitlines()) < 2:
            raise InputError("Paste the whole matrix, with a line for each state.")
        rows, names = read_matrix(Input(io.BytesIO(text.encode()), "The text", Run(**run)))
        _check_size(len(rows))
    named = zip(names or range(len(rows)), rows, strict=True)
    lines = ("\t".join([fields.line(str(name)), *map(_entry, row)]) for name, row in named)
    return {"matrix": "\n".join(lines)}


def _split(matrix: str) -> tuple[list[str], list[list[str]]]:
    lines = [list(map(fields.line, line.split("\t"))) for line in matrix.split("\n")]
    _check_size(len(lines))
    names = [line[0] for line in lines]
    if not all(0 < len(name) <= _LONGEST_NAME for name in names):
        raise InputError(f"Every state needs a name, of up to {_LONGEST_NAME} characters.")
    return names, [[normalize(entry) or "0" for entry in line[1:]] for line in lines]


def _check_size(states: int) -> None:
    if states > MOST_STATES:
        raise InputError(f"The page has room for {MOST_STATES} states, and this has {states:,}.")


def _entry(number: Fraction | float) -> str:
    """As a decimal, if that is short and exact."""
    if isinstance(number, float):
        return repr(number)
    return text if Fraction(text := decimal_text(number, 10)) == number else number_text(number)
