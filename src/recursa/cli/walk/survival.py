"""`recursa walk survival`."""

from typing import TYPE_CHECKING

import click

import recursa
from recursa.cli.command import Command
from recursa.cli.output import print_json, remark
from recursa.cli.plotting import PictureFile, plot_option
from recursa.cli.walk import report
from recursa.cli.walk.listing import listable
from recursa.cli.walk.options import (
    answer_options,
    moves_option,
    start_option,
    walk_options,
)
from recursa.cli.walk.pictures import save_heatmap
from recursa.core.integers import to_text

if TYPE_CHECKING:
    from recursa.core.run import RunOptions
    from recursa.walk import Walk


@click.command(
    cls=Command,
    examples=[
        "recursa walk survival --board 8 --start 1,1 --moves 1",
        "recursa walk survival --piece king --start e1 --trap e4 --moves 20 --float",
        'recursa walk survival --board 41 --steps "1:18 -1:20" --start 20 --moves 500',
    ],
)
@walk_options
@start_option
@moves_option
@plot_option("survival against moves, or without --start a heat map")
@answer_options
def survival(
    walk: "Walk",
    start: str | None,
    moves: int,
    exact: bool | None,
    digits: int | None,
    plot: PictureFile | None,
    as_json: bool,
    options: "RunOptions",
) -> None:
    """The chance to be on the board still after so many moves."""
    from recursa.walk.results.answer import decimal_text, number_text

    answer = walk.survival(start, moves=moves, exact=exact, digits=digits, **options)
    if start is None and answer.cells is None:
        remark("Every cell would be past the limits, so this is their mean alone.")
    if plot and answer.cells is None:
        plot.save(lambda: recursa.plots.survival(walk, start, moves=moves, **options))
    else:
        save_heatmap(plot, walk, answer, options, moves=moves)
    if as_json:
        print_json(
            report.answer_fields(listable(answer, options))
            | {"percent": answer.percent, "fallen": number_text(answer.fallen)}
            | report.question_fields(walk, start)
            | {"moves": to_text(moves)}
        )
        return
    rows = report.question_rows(walk, start) | {"moves": to_text(moves), "survival": str(answer)}
    if answer.exact:
        rows["decimal"] = answer.decimal
    rows["percent"] = "too near a half to tell" if answer.percent is None else str(answer.percent)
    rows["fallen"] = decimal_text(answer.fallen)
    report.print_rows(rows | {"method": report.method_text(answer)})
    report.print_grid(answer.cells)
