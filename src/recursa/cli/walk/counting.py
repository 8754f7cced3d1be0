"""`recursa walk count` and `recursa walk recurrence`."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import click

from recursa.cli.command import INTEGER, Command, json_option, run_options
from recursa.cli.output import print_json, print_lines
from recursa.cli.plotting import PictureFile
from recursa.cli.walk import report
from recursa.cli.walk.listing import listable
from recursa.cli.walk.options import moves_option, start_option, to_option, walk_options
from recursa.cli.walk.pictures import heatmap_option, save_heatmap
from recursa.core.errors import InputError
from recursa.core.integers import to_text

if TYPE_CHECKING:
    from recursa.core.run import RunOptions
    from recursa.walk import Walk


@click.command(
    cls=Command,
    examples=[
        "recursa walk count --start a1 --to h8 --moves 6",
        "recursa walk count --board 30 --start 1,1 --moves 1e18 --mod 1000000007",
        "recursa walk count --board inf --start 0,0 --to 0,0 --moves 20 --sequence",
    ],
)
@walk_options
@start_option
@to_option
@moves_option
@click.option("--mod", type=INTEGER, metavar="M", help="Count modulo M, prime or not.")
@click.option(
    "--sequence/--no-sequence", help="Every count from 0 moves on, as the lines of an OEIS b-file."
)
@heatmap_option
@json_option
@run_options
def count(
    walk: "Walk",
    start: str | None,
    to: str | None,
    moves: int,
    mod: int | None,
    sequence: bool,
    plot: PictureFile | None,
    as_json: bool,
    options: "RunOptions",
) -> None:
    """The number of sequences of steps that never fall."""
    asked = {"moves": to_text(moves), "mod": None if mod is None else to_text(mod)}
    if plot and sequence:
        raise InputError("--plot draws the count from each cell, not a --sequence.")
    if plot and not walk.board.finite:
        raise InputError("--plot draws the count from each cell, which takes a finite board.")
    if sequence:
        counts = walk.counts(start, moves=moves, to=to, mod=mod, **options)
        if as_json:
            found = {"value": _texts(counts.value), "exact": True, "method": counts.method}
            print_json(found | _question_fields(walk, start, to) | asked)
        else:
            print_lines([str(counts)])
        return
    ask = partial(walk.count, moves=moves, to=to, mod=mod, **options)
    answer = ask(start)
    save_heatmap(plot, walk, answer, options, for_every_cell=ask, moves=moves, start=start, to=to)
    if as_json:
        print_json(
            report.answer_fields(listable(answer, options))
            | _question_fields(walk, start, to)
            | asked
        )
        return
    report.print_rows(
        _question_rows(walk, start, to)
        | {name: text for name, text in asked.items() if text}
        | {"paths": str(answer), "method": report.method_text(answer)}
    )
    report.print_grid(answer.cells)


@click.command(
    cls=Command,
    examples=[
        "recursa walk recurrence --start a1",
        'recursa walk recurrence --board 4 --steps "1 -1" --start 0 --to 0',
    ],
)
@walk_options
@start_option
@to_option
@json_option
@run_options
def recurrence(
    walk: "Walk", start: str | None, to: str | None, as_json: bool, options: "RunOptions"
) -> None:
    """The least recurrence of the counts, and their generating function."""
    found = walk.recurrence(start, to=to, **options)
    if as_json:
        print_json(
            {
                "value": found.value,
                "order": found.order,
                "coefficients": _texts(found.coefficients),
                "initial": _texts(found.initial),
                "generating_function": found.generating_function,
                "numerator": _texts(found.numerator),
                "denominator": _texts(found.denominator),
                "growth": str(found.growth),
                "exact": True,
                "method": found.method,
            }
            | _question_fields(walk, start, to)
        )
        return
    rows = _question_rows(walk, start, to) | {
        "order": str(found.order),
        "recurrence": f"{found} for k >= {len(found.initial)}",
        "initial": ", ".join(_texts(found.initial)) or "none",
        "function": found.generating_function,
        "growth": str(found.growth),
    }
    # Not `print_rows`: a formula is of no use with its middle left out.
    width = max(map(len, rows))
    print_lines(f"{name:<{width}}  {text}" for name, text in rows.items())


def _question_fields(walk: "Walk", start: str | None, to: str | None) -> dict[str, object]:
    from recursa.walk.model.cells import cell_text

    end = None if to is None else cell_text(walk.board.cell(to))
    return report.question_fields(walk, start) | {"to": end}


def _question_rows(walk: "Walk", start: str | None, to: str | None) -> dict[str, str]:
    rows = report.question_rows(walk, start)
    if start is None:
        rows["start"] = "every cell (the total)"
    if to is not None:
        rows["to"] = str(_question_fields(walk, start, to)["to"])
    return rows


def _texts(numbers: Iterable[int]) -> list[str]:
    return list(map(to_text, numbers))
