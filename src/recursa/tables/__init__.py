"""Parquet, GeoParquet and CSV tables in Hilbert order. This needs the extra `tables`."""

from recursa.core.extras import need

need("pyarrow", "tables", "Sorting tables")

from recursa.tables.frames import sort_table  # noqa: E402
from recursa.tables.layout import Layout  # noqa: E402
from recursa.tables.result import Sorted  # noqa: E402
from recursa.tables.sorting import sort  # noqa: E402
from recursa.tables.stored import read_layout  # noqa: E402

__all__ = ["Layout", "Sorted", "read_layout", "sort", "sort_table"]
