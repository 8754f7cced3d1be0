"""Draw the images of the README and of pictures.md: python docs/images/draw.py"""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from matplotlib.figure import Figure
from PIL import Image

from recursa import expr, hilbert, plots, tables, walk

KNIGHT = walk.Walk(8, "knight")


def overview() -> Figure:
    figure = Figure((13.6, 4.4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    solutions = expr.solve("10 ? 9 / 8 ? 7 ? 6 ? 5 ? 4 ? 3 ? 2 ? 1 = 2023")
    plots.tree(solutions[0], ax=left)
    plots.heatmap(KNIGHT.survival(moves=3), title="A knight's chance to survive 3 moves", ax=middle)
    plots.curve(3, houses=(3, 52), ax=right)
    right.set_title(right.get_title().splitlines()[0], fontsize=11, pad=10)
    right.get_legend().remove()
    return figure


def gallery() -> Figure:
    figure = Figure((15, 9.6), layout="constrained")
    axes = figure.subplot_mosaic("abc;dee")
    random = np.random.default_rng(1)
    plots.reach(expr.reach([2, 3, 7, 9], "1..100"), ax=axes["a"])
    plots.survival(KNIGHT, "a1", moves=20, ax=axes["b"])
    plots.ranges(hilbert.ranges((3, 3), (8, 10), order=5, max_ranges=3), ax=axes["c"])
    plots.sequence(random.normal(size=1000).cumsum(), ax=axes["d"])
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.parquet"), Path(folder, "after.parquet")
        places = {"lon": random.normal(10, 5, 16_000), "lat": random.normal(48, 3, 16_000)}
        pq.write_table(pa.table(places), before, row_group_size=1000)
        plots.row_groups(
            tables.sort(before, after, by="lon,lat", row_group_rows=1000), ax=axes["e"]
        )
    return figure


if __name__ == "__main__":
    for draw in overview, gallery:
        path = Path(__file__).with_name(f"{draw.__name__}.png")
        figure = draw()
        figure.savefig(path, dpi=1500 / figure.get_figwidth())
        with Image.open(path) as image:  # A palette makes the file a third of the size.
            small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
        small.save(path, optimize=True)
