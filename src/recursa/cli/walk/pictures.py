"""Heat maps for the walk commands."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import recursa
from recursa.cli.plotting import PictureFile, plot_option
from recursa.core.integers import shorten, to_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from recursa.core.run import RunOptions
    from recursa.walk import Answer, CellMap, Walk

heatmap_option = plot_option("a heat map of every cell")


def save_heatmap(
    plot: PictureFile | None,
    walk: "Walk",
    answer: "Answer[Any]",
    options: "RunOptions",
    *,
    for_every_cell: "Callable[[], Answer[Any]] | None" = None,
    moves: int | None = None,
    **marks: Any,
) -> None:
    """Draw the answer's cells, or where it is of one cell alone, those of the wider question."""

    def draw() -> "Axes":
        shown = for_every_cell() if for_every_cell and answer.cells is None else answer
        subject, title = _worth_seeing(shown)
        ax = recursa.plots.heatmap(subject, walk=walk, title=title, **marks, **options)
        if moves is not None:
            ax.title.set_text(f"{ax.get_title()} Moves: {shorten(to_text(moves), 20)}.")
        return ax

    if plot:
        plot.save(draw)


def _worth_seeing(answer: "Answer[Any]") -> "tuple[Answer[Any] | CellMap, str | None]":
    """As in print, the chance of arriving stands in for expected moves that are infinite."""
    from recursa.walk import Hitting

    if isinstance(answer, Hitting) and answer.value == math.inf and answer.probabilities:
        return answer.probabilities, "The chance of arriving, from each cell"
    return answer, None
