"""The phrase that `grade` takes from the engine."""

from recursa.expr.wording import exact

__all__ = ["exact"]
