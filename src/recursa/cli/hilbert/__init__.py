"""The `recursa hilbert` commands."""

import click

from recursa.cli.command import Group
from recursa.cli.hilbert import drawing, keys, paths, ranges, sorting, tiles


@click.group(
    "hilbert",
    cls=Group,
    commands=[
        keys.houses,
        keys.encode,
        keys.decode,
        ranges.ranges,
        paths.path,
        tiles.tile,
        sorting.sort,
        drawing.draw,
    ],
    examples=[keys.HOUSES_EXAMPLE, keys.ENCODE_EXAMPLE, keys.DECODE_EXAMPLE, drawing.EXAMPLE],
)
def group() -> None:
    """Points to Hilbert-curve keys and back.

    Order n has 2^n cells along each axis. Order 1 visits 0,0 then 0,1 then 1,1 then 1,0.
    """
