"""A map of approximations that are held as arrays."""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recursa.walk.model.cells import Box, Cell
from recursa.walk.model.places import Places
from recursa.walk.results.answer import Quantity
from recursa.walk.results.approximation import approximate
from recursa.walk.results.cellmap import CellMap
from recursa.walk.results.rounding import MAX_DIGITS, WIDE_ROUNDING, scientific, wide_decimals


class ArrayMap(CellMap):
    """The approximations `mantissas * 2**exponents`, each within the share `error` of the truth.

    A mantissa of NaN marks no cell, and one of infinity an infinite value. `exponents` may be
    a single number, or an array like the mantissas.
    """

    def __init__(
        self,
        board: Places,
        box: Box,
        mantissas: NDArray[np.float64],
        exponents: Any,
        error: float,
        *,
        bound: bool,
    ) -> None:
        super().__init__(board, box)
        self._mantissas, self._bound = mantissas, bound
        self._exponents = np.broadcast_to(exponents, mantissas.shape)
        self._error = float(error)

    def _at(self, cell: Cell) -> Quantity | None:
        place = tuple(x - side.start for x, side in zip(cell, self.box, strict=True))
        if math.isnan(mantissa := self._mantissas.item(place)):
            return None
        if math.isinf(mantissa):
            return math.inf
        with wide_decimals():
            value = Decimal(mantissa) * Decimal(2) ** int(self._exponents.item(place))
        error = self._error + 3 * WIDE_ROUNDING
        return approximate(value, error, bound=self._bound)

    def __len__(self) -> int:
        return int((self._mantissas == self._mantissas).sum())

    def to_numpy(self) -> NDArray[np.float64]:
        with np.errstate(over="ignore", under="ignore"):
            return np.ldexp(self._mantissas, self._exponents.clip(-5000, 5000).astype(np.int32))

    def nested(self) -> list[Any]:
        with wide_decimals(), np.errstate(invalid="ignore"):
            text = np.frompyfunc(_writer(self._error), 2, 1)
            return list(text(self._mantissas, self._exponents).tolist())


def _writer(error: float) -> Callable[[float, int], str | None]:
    """What `Approximation` prints for a cell, in decimal arithmetic, which is much quicker."""
    radius = Decimal(error + 8 * WIDE_ROUNDING)
    below, above = 1 - radius, 1 + radius
    most = min(MAX_DIGITS, math.ceil(-radius.log10()) + 1)
    power_of_two = cache(Decimal(2).__pow__)

    @cache  # On a symmetric board most values come several times.
    def write(mantissa: float, exponent: int) -> str | None:
        if math.isnan(mantissa):
            return None
        if not mantissa or math.isinf(mantissa):
            return "inf" if mantissa else "0"
        value = Decimal(mantissa) * power_of_two(exponent)
        low, high = value * below, value * above
        for decimals in range(most - 1, -1, -1):
            if (text := f"{low:.{decimals}e}") == f"{high:.{decimals}e}":
                digits, power = text.split("e")
                return scientific(digits.replace(".", ""), int(power))
        return "unknown"

    return write
