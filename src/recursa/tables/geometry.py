"""A column of geometries, and the box around each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recursa.core.errors import InputError
from recursa.core.extras import need
from recursa.tables.source import Axes

SIDES = ("xmin", "ymin", "xmax", "ymax")
BOX_TYPE = pa.struct([(side, pa.float64()) for side in SIDES])

Boxes = NDArray[np.float64]
"""A row for each of `SIDES`, with NaN for a null or empty geometry."""

_SHAPES_AT_ONCE = 8192  # In GEOS, a point takes ten times the room of its WKB.


@dataclass(frozen=True)
class Geometry:
    name: str
    is_wkb: bool
    """Otherwise it is native: points of x and y, within any depth of lists."""
    covering: tuple[tuple[str, ...], ...] = ()
    """For each of `SIDES`, the column and field that hold it, if any do."""

    def axes(self) -> Axes:
        columns = tuple(dict.fromkeys(path[0] for path in self.covering)) or (self.name,)
        return Axes((f"{self.name}.x", f"{self.name}.y"), columns, self._middles)

    def covering_array(self, batch: pa.RecordBatch) -> pa.Array:
        """Null just where the geometry is, as GeoParquet requires."""
        sides = list(map(pa.array, self._measure(batch)))
        return pa.StructArray.from_arrays(sides, SIDES, mask=batch[self.name].is_null())

    def shapes(self, column: Any) -> Any:
        """Shapely's objects for a column of WKB."""
        shapely = need("shapely", "tables", "Reading geometries")
        try:
            with np.errstate(invalid="ignore"):
                return shapely.from_wkb(column.to_numpy(zero_copy_only=False))
        except (shapely.errors.ShapelyError, NotImplementedError) as error:
            raise InputError(f"Cannot read a geometry in {self.name!r}: {error}") from None

    def _middles(self, batch: pa.RecordBatch) -> tuple[Any, ...]:
        if self.covering:
            boxes = np.array([_floats(_field(batch, path)) for path in self.covering])
        else:
            boxes = self._measure(batch)
        with np.errstate(invalid="ignore"):  # Some give an empty box as infinity to -infinity.
            return tuple((boxes[:2] + boxes[2:]) / 2)

    def _measure(self, batch: pa.RecordBatch) -> Boxes:
        column = batch[self.name]
        column = column.storage if isinstance(column, pa.ExtensionArray) else column
        if not self.is_wkb:
            return _native_boxes(column)
        shapely = need("shapely", "tables", "Reading geometries")
        boxes = np.empty((4, len(column)))
        for start in range(0, len(column), _SHAPES_AT_ONCE):
            some = slice(start, start + _SHAPES_AT_ONCE)
            boxes[:, some] = shapely.bounds(self.shapes(column[some])).T
        return boxes


def _native_boxes(array: pa.Array) -> Boxes:
    if pa.types.is_struct(array.type):
        return np.array([_floats(pc.struct_field(array, axis)) for axis in "xyxy"])
    inner, boxes = _native_boxes(array.flatten()), np.full((4, len(array)), np.nan)
    lengths = array.value_lengths().fill_null(0).to_numpy()
    filled = lengths > 0
    starts = (np.cumsum(lengths) - lengths)[filled]
    boxes[:2, filled] = np.fmin.reduceat(inner[:2], starts, axis=1)
    boxes[2:, filled] = np.fmax.reduceat(inner[2:], starts, axis=1)
    return boxes


def _field(batch: pa.RecordBatch, path: tuple[str, ...]) -> pa.Array:
    array = batch[path[0]]
    for name in path[1:]:
        array = pc.struct_field(array, [name])
    return array


def _floats(array: pa.Array) -> Any:
    return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
