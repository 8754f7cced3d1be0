"""`recursa walk simulate`."""

from typing import TYPE_CHECKING, Any

import click

from recursa.cli.command import INTEGER, Command, json_option, run_options
from recursa.cli.output import print_json
from recursa.cli.walk import report
from recursa.cli.walk.options import start_option, walk_options
from recursa.core.integers import to_text

if TYPE_CHECKING:
    from recursa.walk import Walk


@click.command(
    cls=Command,
    examples=[
        "recursa walk simulate --board 8 --start b1 --moves 10 --seed 7",
        "recursa walk simulate --board 8 --start a1 --walks 1e6 --paths 3",
    ],
)
@walk_options
@start_option
@click.option("--moves", type=INTEGER, help="Estimate survival after so many, not the lifetime.")
@click.option("--walks", "-n", type=INTEGER, default=100_000, show_default=True, help="How many.")
@click.option("--seed", type=INTEGER, default=0, show_default=True, help="Chooses the walks.")
@click.option("--confidence", default=0.95, show_default=True, help="Of the interval.")
@click.option("--paths", type=INTEGER, default=0, help="Show the first so many walks.")
@json_option
@run_options
def simulate(walk: "Walk", start: str | None, as_json: bool, options: Any, **how: Any) -> None:
    """Estimate survival or the lifetime from random walks, with a confidence interval."""
    from recursa.walk.model.cells import cell_text
    from recursa.walk.simulation import rounded_texts

    found = walk.simulate(start, **how, **options)
    paths = [[cell_text(cell) if cell else "fall" for cell in path] for path in found.paths]
    drawn = {
        name: to_text(how[name]) for name in ("moves", "walks", "seed") if how[name] is not None
    }
    if as_json:
        value, low, high = rounded_texts(found)
        estimate = {"value": value, "low": low, "high": high, "confidence": str(found.confidence)}
        about = {"of": found.of, "exact": False, "method": "simulation", "paths": paths}
        print_json(estimate | about | report.question_fields(walk, start) | drawn)
        return
    rows = report.question_rows(walk, start) | drawn | {found.of: str(found)}
    report.print_rows(rows | {f"path {n}": " ".join(path) for n, path in enumerate(paths, 1)})
