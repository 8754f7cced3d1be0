"""An answer: a number, exact or approximate, and how it was found."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from recursa.core.errors import InputError, LimitError
from recursa.core.integers import as_integer, to_text
from recursa.walk.results.approximation import Approximation, held_text, held_whole
from recursa.walk.results.latex import MOST_DIGITS, number_latex
from recursa.walk.results.rounding import MAX_DIGITS, exact_text, stand_in

if TYPE_CHECKING:
    from recursa.walk.results.cellmap import CellMap

MAX_CERTIFIED_DIGITS = 100_000

Number = Fraction | Approximation
Quantity = Number | int | float
"""A number, a count, or the one float that is used: `math.inf`."""


Value = TypeVar("Value", bound=Quantity, covariant=True)


@dataclass(frozen=True, repr=False)
class Answer(Generic[Value]):
    """A number, and how it was found."""

    value: Value
    method: str
    cells: "CellMap | None" = field(default=None, kw_only=True, hash=False)
    """Where no start was given: the answer from each cell, of which `value` is the mean or sum."""

    @property
    def exact(self) -> bool:
        """False if the value is an `Approximation`."""
        return not isinstance(self._measured, Approximation)

    @property
    def error(self) -> float:
        """The relative error: 0 for an exact answer."""
        return self._measured.error if isinstance(self._measured, Approximation) else 0.0

    @property
    def error_is(self) -> Literal["bound", "estimate"]:
        """Whether `error` is proven."""
        return "bound" if getattr(self._measured, "bound", True) else "estimate"

    @property
    def decimal(self) -> str:
        """The value in decimal, correctly rounded in its last digit."""
        return decimal_text(self.value)

    @property
    def _measured(self) -> Quantity:
        """What `exact` and `error` describe."""
        return self.value

    def __float__(self) -> float:
        return nearest_double(self.value)

    def __str__(self) -> str:
        return number_text(self.value)

    def __repr__(self) -> str:
        how = "exact" if self.exact else "approximate"
        text = short_text(self.value, MAX_DIGITS)
        return f"<{type(self).__name__} {text}, {how}, {self.method}>"

    def _repr_latex_(self) -> str:
        value = self.value
        if isinstance(value, Approximation) or not _is_short(value, MOST_DIGITS):
            return rf"$\approx {number_latex(self.decimal)}$"
        if not isinstance(value, Fraction) or value.denominator == 1:
            return f"${number_latex(number_text(value))}$"
        sign = "=" if Fraction(self.decimal) == value else r"\approx"
        return f"${number_latex(number_text(value))} {sign} {number_latex(self.decimal)}$"

    def _repr_html_(self) -> str | None:
        """Notebooks prefer this to LaTeX, so only an answer with a grid has it."""
        from recursa.walk.results.notebook import grid_html

        if (cells := self._grid) is None:
            return None
        return grid_html(cells, cells.box, repr(self).strip("<>"))

    @property
    def _grid(self) -> "CellMap | None":
        """What a notebook shows."""
        return self.cells


def number_text(number: Quantity) -> str:
    """A fraction whole, however long, or the digits of an approximation that hold."""
    if isinstance(number, Approximation | float):
        return str(number)
    numerator = to_text(number.numerator)
    return numerator if number.denominator == 1 else f"{numerator}/{to_text(number.denominator)}"


def decimal_text(number: Quantity, most: int | None = None) -> str:
    """Up to `most` digits: by default an approximation's own number, or else `MAX_DIGITS`."""
    if isinstance(number, Approximation):
        return held_text(number, most) if most else str(number)
    if isinstance(number, float):
        return str(number)
    return exact_text(stand_in(number, most or MAX_DIGITS), 0, most or MAX_DIGITS)


def read_digits(digits: object, exact: bool | None = None) -> int | None:
    """Check a number of certified digits. None asks for none."""
    if digits is None:
        return None
    if exact:
        raise InputError("Ask for an exact answer or for so many digits, not both.")
    if (count := as_integer(digits, "The number of digits", minimum=1)) > MAX_CERTIFIED_DIGITS:
        raise LimitError(f"Up to {MAX_CERTIFIED_DIGITS:,} digits can be certified.")
    return count


def nearest_percent(chance: Number) -> int | None:
    """A half goes to the even side. None if an approximation is too near a half to tell."""
    if isinstance(chance, Fraction):
        return round(100 * chance)
    return None if (percent := held_whole(chance, 2)) is None else int(percent)


def nearest_double(number: Quantity) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf


def short_text(number: Quantity, digits: int) -> str:
    """A fraction with up to so many digits above and below, or else a decimal."""
    if isinstance(number, Approximation):
        return str(number) if len(str(number)) <= 2 * digits else held_text(number, digits)
    return number_text(number) if _is_short(number, digits) else decimal_text(number)


def _is_short(number: Quantity, digits: int) -> bool:
    return not isinstance(number, Fraction | int) or max(number.as_integer_ratio()) < 10**digits
