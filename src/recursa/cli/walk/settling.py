"""`recursa walk stationary` and `recursa walk decay`."""

from typing import TYPE_CHECKING

import click

from recursa.cli.command import Command
from recursa.cli.output import print_json, remark
from recursa.cli.plotting import PictureFile
from recursa.cli.walk import report
from recursa.cli.walk.listing import afford_listing, listable
from recursa.cli.walk.options import (
    answer_options,
    start_option,
    walk_options,
)
from recursa.cli.walk.pictures import heatmap_option, save_heatmap

if TYPE_CHECKING:
    from recursa.core.run import RunOptions
    from recursa.walk import Walk


@click.command(
    cls=Command,
    examples=[
        "recursa walk stationary --edge legal",
        "recursa walk stationary --piece bishop --start c1",
        'recursa walk stationary --board 6 --steps "1:2 -1" --edge stay',
    ],
)
@walk_options
@start_option
@heatmap_option
@answer_options
def stationary(
    walk: "Walk",
    start: str | None,
    exact: bool | None,
    digits: int | None,
    plot: PictureFile | None,
    as_json: bool,
    options: "RunOptions",
) -> None:
    """The share of its time that the piece spends on each cell, in the long run."""
    from recursa.walk.results.answer import number_text

    answer = walk.stationary(start, exact=exact, digits=digits, **options)
    save_heatmap(plot, walk, answer, options, start=start)
    total, fallen = number_text(answer.value), number_text(answer.fallen)
    if as_json:
        afford_listing(answer.cells, options)
        fields = report.answer_fields(answer)
        fields |= {"value": fields["grid"], "total": total, "fallen": fallen}
        fields |= {"period": answer.period, "classes": answer.classes}
        print_json(fields | report.question_fields(walk, start))
        return
    rows = report.question_rows(walk, start) | {"total": total, "fallen": fallen}
    rows["classes"] = str(answer.classes)
    rows["period"] = _period_text(answer.period, "the grid is the mean over time")
    report.print_rows(rows | {"method": report.method_text(answer)})
    if answer.classes:
        report.print_grid(answer.cells)
    else:
        remark(
            "The piece is certain to fall, so every share is 0. "
            "`recursa walk decay` shows where it is while it lasts; --edge legal keeps it on."
        )


@click.command(
    cls=Command,
    examples=[
        "recursa walk decay --board 8",
        "recursa walk decay --board 8 --digits 50",
        'recursa walk decay --board 1000 --steps "1:3 -1"',
    ],
)
@walk_options
@start_option
@heatmap_option
@answer_options
def decay(
    walk: "Walk",
    start: str | None,
    exact: bool | None,
    digits: int | None,
    plot: PictureFile | None,
    as_json: bool,
    options: "RunOptions",
) -> None:
    """The rate at which survival shrinks, and where the last survivors are."""
    answer = walk.decay(start, exact=exact, digits=digits, **options)
    if answer.cells is not None:
        save_heatmap(plot, walk, answer, options, start=start)
    elif plot:
        remark("There is no distribution to draw.")
    if as_json:
        fields = {"grid": None} | report.answer_fields(listable(answer, options))
        fields["period"] = answer.period
        print_json(fields | report.question_fields(walk, start))
        return
    rows = report.question_rows(walk, start) | {"rate": str(answer)}
    if answer.exact:
        rows["decimal"] = answer.decimal
    rows["period"] = _period_text(answer.period, "the rate is the mean over so many moves")
    report.print_rows(rows | {"method": report.method_text(answer)})
    if answer.cells is not None:
        report.print_grid(answer.cells)
    elif answer.method == "inspection":
        remark("No walk can come back to a cell, so none lasts, and there is no distribution.")
    else:
        remark("Doubles cannot tell where the last survivors are. On a small board, --digits can.")


def _period_text(period: int, meaning: str) -> str:
    return f"{period} ({meaning})" if period > 1 else "1"
