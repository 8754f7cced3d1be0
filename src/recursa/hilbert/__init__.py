"""Points to Hilbert-curve keys and back.

The curve of *order* n visits every cell of a grid with 2^n cells along each of its *dims* axes,
always stepping to an adjacent cell. A *point* is a cell's coordinates, each from 0 to 2^n - 1.
Its *key* is its place in the visit, from 0 to 2^(dims * n) - 1. A *level* is one bit of every
coordinate, and so `dims` bits of the key; the top level picks a half of each axis.

The curve is Skilling's. In two dimensions it runs from (0, 0) to (2^n - 1, 0):

    order 1       order 2
                  y=3   5  6  9 10
                  y=2   4  7  8 11
    y=1  1 2      y=1   3  2 13 12
    y=0  0 3      y=0   0  1 14 15

Single points need neither NumPy nor Numba. Arrays load the first, and much work the second.
"""

from recursa.hilbert.codec import decode, encode
from recursa.hilbert.houses import HouseDistance, house_distance
from recursa.hilbert.key_ranges import Ranges, ranges
from recursa.hilbert.ordering import argsort, keys, partition
from recursa.hilbert.paths import Path, path
from recursa.hilbert.relatives import children, neighbours, parent
from recursa.hilbert.scale import CellBox, Scale
from recursa.hilbert.tiles import Tile, tile, tile_id

__all__ = [
    "CellBox",
    "HouseDistance",
    "Path",
    "Ranges",
    "Scale",
    "Tile",
    "argsort",
    "children",
    "decode",
    "encode",
    "house_distance",
    "keys",
    "neighbours",
    "parent",
    "partition",
    "path",
    "ranges",
    "tile",
    "tile_id",
]
