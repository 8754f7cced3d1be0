"""Weights as people give them, and as the whole numbers that solvers take."""

import math
import numbers
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from recursa.core.errors import InputError, LimitError
from recursa.core.floats import is_rounded, simplest_fraction
from recursa.core.integers import shorten, to_text
from recursa.walk.results.approximation import Approximation

Weight = int | float | str | Fraction | Decimal

MAX_WEIGHT_DIGITS = 600  # Python can be set to write no more than 640.

_NUMBER = re.compile(r"([-+]?(?:\d+/\d+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?)) ?(%?)")
_ROUNDED = re.compile(r"[0.]*[1-9][\d.]{13,}(e-\d\d?)?", re.IGNORECASE)
_simplest = lru_cache(maxsize=4096, typed=True)(simplest_fraction)


def read_number(given: Any, subject: str) -> Fraction:
    """A float means the simplest fraction that rounds to it. `subject` is for the error."""
    if isinstance(given, numbers.Rational) and not isinstance(given, bool):
        return Fraction(int(given.numerator), int(given.denominator))
    if is_rounded(given := float(given) if isinstance(given, Approximation) else given):
        return _simplest(given)
    text = str(given).strip()
    check_length(any(len(part) > MAX_WEIGHT_DIGITS for part in text.split("/")))
    if match := _NUMBER.fullmatch(text):
        with suppress(ZeroDivisionError):
            return Fraction(match[1]) / (100 if match[2] else 1)
    found = "empty" if given is None or not text else shorten(repr(text))
    raise InputError(f"{subject} must be a number such as 2, 0.5 or 1/3, not {found}.")


def is_float_text(text: str) -> bool:
    """Whether it has so many digits as a program gives a float, such as a third."""
    return bool(_ROUNDED.fullmatch(text)) and text.count(".") == 1 and len(text) < 26


def read_weight(given: object, subject: str) -> Fraction:
    if (weight := read_number(given, subject)) < 0:
        text = "/".join(map(to_text, weight.as_integer_ratio())).removesuffix("/1")
        raise InputError(f"{subject} is negative: {shorten(text)}.")
    return weight


def whole_weights(weights: Sequence[Fraction]) -> tuple[list[int], int]:
    """The weights times their common denominator, and that denominator."""
    common = math.lcm(*(weight.denominator for weight in weights))
    return [weight.numerator * (common // weight.denominator) for weight in weights], common


def whole_array(weights: Iterable[int]) -> Any:
    """A NumPy array whose sums are exact: of Python's integers, if a double cannot hold them."""
    import numpy as np

    listed = list(weights)
    return np.array(listed, np.int64 if sum(listed) < 2**53 else object)


def check_length(too_long: bool) -> None:
    if too_long:
        raise LimitError(
            f"Weights, and their common denominator, may have up to {MAX_WEIGHT_DIGITS} digits."
        )
