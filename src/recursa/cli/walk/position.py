"""`recursa walk position`."""

from functools import partial
from typing import TYPE_CHECKING

import click

from recursa.cli.command import Command
from recursa.cli.output import print_json
from recursa.cli.plotting import PictureFile
from recursa.cli.walk import report
from recursa.cli.walk.listing import afford_listing, listable
from recursa.cli.walk.options import (
    answer_options,
    moves_option,
    start_option,
    to_option,
    walk_options,
)
from recursa.cli.walk.pictures import heatmap_option, save_heatmap
from recursa.core.integers import to_text

if TYPE_CHECKING:
    from recursa.core.run import RunOptions
    from recursa.walk import Walk


@click.command(
    cls=Command,
    examples=[
        "recursa walk position --start b1 --moves 3",
        "recursa walk position --board inf --start 0,0 --to 0,0 --moves 6",
        "recursa walk position --piece king --edge legal --to e4 --moves 10 --float",
    ],
)
@walk_options
@start_option
@to_option
@moves_option
@heatmap_option
@answer_options
def position(
    walk: "Walk",
    start: str | None,
    to: str | None,
    moves: int,
    exact: bool | None,
    digits: int | None,
    plot: PictureFile | None,
    as_json: bool,
    options: "RunOptions",
) -> None:
    """The chance to stand on a cell, or on each, after so many moves."""
    from recursa.walk.model.cells import cell_text

    answer = walk.position(start, moves=moves, to=to, exact=exact, digits=digits, **options)
    wider = partial(walk.position, start, moves=moves, exact=None, **options)
    end = None if to is None else cell_text(walk.board.cell(to))
    where = f"{end}, from each cell" if end and start is None else "each cell"
    save_heatmap(
        plot,
        walk,
        answer,
        options,
        for_every_cell=wider,
        moves=moves,
        heading=f"The chance to stand on {where}",
        start=start,
        to=to,
    )
    if as_json:
        if end is None:
            afford_listing(answer.cells, options, hint="Or ask for one cell, with --to.")
        fields = report.answer_fields(listable(answer, options))
        if end is None:
            fields |= {"value": fields["grid"], "total": fields["value"]}
        print_json(
            fields | report.question_fields(walk, start) | {"to": end, "moves": to_text(moves)}
        )
        return
    rows = report.question_rows(walk, start) | {"to": end or "each cell", "moves": to_text(moves)}
    rows["chance" if end else "total"] = str(answer)
    if answer.exact:
        rows["decimal"] = answer.decimal
    report.print_rows(rows | {"method": report.method_text(answer)})
    report.print_grid(answer.cells)
