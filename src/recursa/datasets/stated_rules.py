"""The `rules` column of Recursa's own layout."""

from collections.abc import Mapping
from typing import Any

from recursa.core.errors import InputError
from recursa.core.integers import from_digits, shorten, to_text
from recursa.datasets.columns import as_fields
from recursa.datasets.generating.layouts import FORMAT_VERSION
from recursa.expr.rules import RuleOptions, Rules

_SWITCHES = {name for name, default in vars(Rules()).items() if isinstance(default, bool)}


def states_rules(cell: object) -> bool:
    """Whether a cell is ours. Other datasets keep prose in a column of the same name."""
    return not RuleOptions.__annotations__.keys().isdisjoint(as_fields(cell) or ())


def check_version(row: Mapping[str, Any]) -> None:
    """In a later version of our layout, a column may mean something else."""
    version = row.get("format_version")
    if isinstance(version, str) and version.isascii() and version.isdigit():
        version = from_digits(version)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"It has format_version {shorten(to_text(version))}, and this release reads "
            f"up to {FORMAT_VERSION}. Upgrade Recursa."
        )


def rules_of_row(cell: object, given: Mapping[str, Any]) -> Any:
    """A rule that is `given` overrides that of the cell, and a game all of them."""
    chosen = {name: value for name, value in given.items() if value is not None}
    return chosen if "game" in chosen else _read(cell) | chosen


def _read(cell: object) -> dict[str, Any]:
    if cell is None or cell == "":
        return {}
    if (fields := as_fields(cell)) is None:
        raise InputError(f"Its rules must be a JSON object, not {shorten(repr(cell))}.")
    # Parquet fills in a null for a rule that only other rows state.
    rules = {name: value for name, value in fields.items() if value is not None}
    for name, value in rules.items():
        if name not in RuleOptions.__annotations__:
            raise InputError(f"It states the unknown rule {shorten(repr(name))}.")
        if name in _SWITCHES and not isinstance(value, bool):
            raise InputError(f"Its rule {name!r} must be true or false: {shorten(repr(value))}.")
    return rules
