"""Heat maps for the walk commands."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import recursa
from recursa.cli.plotting import PictureFile, plot_option
from recursa.core.errors import LimitError
from recursa.core.integers import shorten, to_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from recursa.core.run import RunOptions
    from recursa.walk import Answer, Walk

heatmap_option = plot_option("a heat map of every cell")


def save_heatmap(
    plot: PictureFile | None,
    walk: "Walk",
    answer: "Answer[Any]",
    options: "RunOptions",
    *,
    for_every_cell: "Callable[[], Answer[Any]] | None" = None,
    moves: int | None = None,
    heading: str | None = None,
    **marks: Any,
) -> None:
    """Draw the answer's cells, or where it is of one cell alone, those of the wider question."""

    def draw() -> "Axes":
        from recursa.plots.marks import describe

        shown = _widened(for_every_cell) if for_every_cell and answer.cells is None else answer
        title = heading and f"{heading}\n{describe(walk)}"
        ax = recursa.plots.heatmap(shown, walk=walk, title=title, **marks, **options)
        if moves is not None:
            ax.title.set_text(f"{ax.get_title()} Moves: {shorten(to_text(moves), 20)}.")
        return ax

    if plot:
        plot.save(draw)


def _widened(for_every_cell: "Callable[[], Answer[Any]]") -> "Answer[Any]":
    try:
        return for_every_cell()
    except LimitError as error:  # The question itself was answered, so say what is too large.
        raise LimitError(f"--plot needs the answer for every cell. {error}") from None
