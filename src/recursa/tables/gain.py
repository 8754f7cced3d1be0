"""How many row groups a small box touches, which is what the sort is for."""

import numpy as np
from numpy.typing import NDArray

from recursa import hilbert
from recursa.core.run import Backend
from recursa.tables.job import Keys

BOX_SHARE = 0.01
"""The box takes this share of the extent of the rows, as the scale measures it."""


class GroupBoxes:
    """The bounding box of the cells in each row group."""

    def __init__(self, dims: int) -> None:
        self._low, self._high = np.empty((2, dims, 0), np.int64)

    def add(self, groups: NDArray[np.integer], cells: NDArray[np.int64]) -> None:
        """`cells` has a row for each axis."""
        if (more := int(groups.max(initial=-1)) + 1 - self._low.shape[1]) > 0:
            self._low = np.pad(self._low, ((0, 0), (0, more)), constant_values=2**62)
            self._high = np.pad(self._high, ((0, 0), (0, more)), constant_values=-1)
        for low, high, axis in zip(self._low, self._high, cells, strict=True):
            np.minimum.at(low, groups, axis)
            np.maximum.at(high, groups, axis)

    def boxes(self) -> NDArray[np.int64]:
        boxes = np.stack([self._low.T, self._high.T], axis=1)[self._high[0] >= 0]
        boxes.flags.writeable = False
        return boxes

    def share_touched(self, groups: int) -> float:
        """The mean over every place of the box within the extent, of so many groups in all."""
        filled = self._high[0] >= 0
        if not filled.any():
            return 0.0
        low, high = self._low[:, filled], self._high[:, filled] + 1
        start, end = low.min(axis=1, keepdims=True), high.max(axis=1, keepdims=True)
        low, high = (low - start) / (end - start), (high - start) / (end - start)
        side = BOX_SHARE ** (1 / len(low))
        places = np.minimum(high, 1 - side) - np.maximum(low - side, 0)
        return float((places / (1 - side)).prod(axis=0).sum() / groups)


def cells_of(keys: Keys, scale: hilbert.Scale, backend: Backend) -> NDArray[np.int64]:
    points = hilbert.decode(keys, order=scale.order, dims=scale.dims, backend=backend, workers=1)
    return np.ascontiguousarray(points.T, np.int64)
