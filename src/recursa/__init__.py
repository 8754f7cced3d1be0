"""Exact, fast answers for number puzzles, random walks on boards and Hilbert curves."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from recursa.core.errors import InputError, LimitError

if TYPE_CHECKING:
    from recursa import datasets, expr, hilbert, walk
    from recursa import plots as plots
    from recursa import tables as tables

__version__ = "0.1.0"
__all__ = ["InputError", "LimitError", "datasets", "expr", "hilbert", "walk"]


def __getattr__(name: str) -> ModuleType:
    # Each loads on first use, so that nobody pays for the others.
    if name in __all__ or name in ("plots", "tables"):  # These need extras, so * leaves them out.
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
