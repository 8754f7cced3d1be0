"""`--plot FILE`: a picture of the answer, written before the answer is printed."""

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from recursa.cli.command import FILE, Callback, overwrite_option, with_options

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PictureFile(NamedTuple):
    path: str
    overwrite: bool

    @classmethod
    def checked(cls, path: str, overwrite: bool) -> "PictureFile":
        """Refuse now what would otherwise fail after the work: the extra, the name, the place."""
        os.environ.pop("MPLBACKEND", None)  # No window is opened, and a bad one stops the import.
        from recursa.formats.atomic import check_writable
        from recursa.plots.saving import format_of

        format_of(path)
        check_writable(path, overwrite=overwrite)
        return cls(path, overwrite)

    def save(self, draw: Callable[[], "Axes"]) -> None:
        from recursa.plots import canvas, save

        with canvas.offscreen():
            save(draw(), self.path, overwrite=self.overwrite)


def plot_option(shows: str, *, shares_overwrite: bool = False) -> Callable[[Callback], Callback]:
    """Add `--plot` and `--overwrite`. The command receives a `PictureFile` or None, named `plot`.

    A command that `shares_overwrite` for an output of its own receives that flag too.
    """

    def add(command: Callback) -> Callback:
        @with_options(
            click.option("--plot", type=FILE, help=f"Draw {shows}, as .png, .svg or .pdf."),
            overwrite_option,
        )
        @functools.wraps(command)
        def wrapper(plot: str | None, **arguments: Any) -> int | None:
            overwrite = arguments["overwrite"] if shares_overwrite else arguments.pop("overwrite")
            picture = None if plot is None else PictureFile.checked(plot, overwrite)
            return command(plot=picture, **arguments)

        return wrapper

    return add
