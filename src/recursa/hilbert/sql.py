"""Ranges of keys as a predicate in standard SQL."""

import re
from collections.abc import Iterable

from recursa.core.errors import InputError
from recursa.hilbert.values import brief

_MAX_BITS = 63
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")  # Undecodable bytes arrive as surrogates.
_GROUP = 16  # A chain of ORs parses to a tree as deep as it is long, and SQLite stops at 1,000.


def predicate(column: str, ranges: Iterable[tuple[int, int]], key_bits: int) -> str:
    """True where `column` lies in one of the inclusive ranges. It can stand beside AND or NOT."""
    if key_bits > _MAX_BITS:
        raise InputError(
            f"These keys have {key_bits} bits, and SQL integers end at {_MAX_BITS}. "
            f"Use an order that, times the dimensions, is at most {_MAX_BITS}."
        )
    name = _quoted(column)
    terms = [
        f"{name} = {first}" if first == last else f"{name} BETWEEN {first} AND {last}"
        for first, last in ranges
    ]
    while len(terms) > _GROUP:
        terms = [_any_of(terms[i : i + _GROUP]) for i in range(0, len(terms), _GROUP)]
    return _any_of(terms or ["1 = 0"])


def _any_of(terms: Iterable[str]) -> str:
    return f"({' OR '.join(terms)})"


def _quoted(column: object) -> str:
    if not isinstance(column, str) or not column or _UNWRITABLE.search(column):
        raise InputError(
            f"A column's name must be valid text, not empty and without NUL, not {brief(column)}."
        )
    return '"' + column.replace('"', '""') + '"'
