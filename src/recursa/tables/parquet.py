"""Parquet files as one table, with a piece for each row group."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from recursa.core.errors import InputError
from recursa.core.run import Run
from recursa.tables import geo
from recursa.tables.categories import shared_categories
from recursa.tables.footers import (
    Footer,
    open_parquet,
    read_codecs,
    read_footers,
    read_head,
    shared_schema,
    version_of,
)
from recursa.tables.int96 import int96_unit
from recursa.tables.pandas_index import index_array, settle_index
from recursa.tables.source import Axes, find_columns, listed
from recursa.tables.widening import widened

_PROBE_ROWS = 64
_PAGE_BYTES = 2 << 20  # Most writers end a page, and a dictionary, at 1 MB each.


class _Group(NamedTuple):
    file: int
    number: int
    start: int
    """The first row's number within the file."""
    rows: int


class ParquetSource:
    """After the files' own columns come a pandas index, the partitions' columns and a new box."""

    has_row_groups = True

    def __init__(
        self, files: Sequence[Path], partitions: Mapping[str, pa.Array], bbox: bool, run: Run
    ) -> None:
        self.files = files
        self._versions = list(map(version_of, files))
        footers = read_footers(files, "ns", run)
        self._int96_unit = int96_unit(footers, run)
        if self._int96_unit != "ns":
            footers = read_footers(files, self._int96_unit, run)
        self.stored_bytes = sum(sum(footer.group_bytes) for footer in footers)
        self.reader_bytes = max(map(_reader_bytes, footers))
        self.leaves = max(footers, key=lambda footer: bool(footer.group_rows)).leaves
        self.codecs = read_codecs(footers)
        self._groups = [
            _Group(file, number, end - rows, rows)
            for file, sizes in enumerate(footer.group_rows for footer in footers)
            for number, (rows, end) in enumerate(zip(sizes, accumulate(sizes), strict=True))
        ]
        self.pieces = len(self._groups)

        self._stored, self.categories = shared_categories(
            widened(shared_schema(footers), self.leaves), footers, run
        )
        schema, self._index = settle_index(self._stored, footers)
        self._partitions = {
            name: values for name, values in partitions.items() if name not in schema.names
        }
        for name, values in self._partitions.items():
            schema = schema.append(pa.field(name, values.type))
        schema, self.geometries = geo.merge(schema, footers)
        self._new_box = None
        if bbox and not self.geometries:
            raise InputError(f"--bbox needs GeoParquet, and {files[0]} has no geometry.")
        if bbox and not self.geometries[0].covering:
            schema, self.geometries[0] = geo.add_covering(schema, self.geometries)
            self._new_box = schema.names[-1]
        self.schema = schema

    def axes(self, by: Sequence[str] | None) -> Axes:
        """A geometry stands for two axes."""
        if by is None and not self.geometries:
            raise InputError(
                "The table has no geometry, so give --by with 2 to 8 of its columns: "
                f"{listed(self.schema.names)}."
            )
        names = [self.geometries[0].name] if by is None else find_columns(by, self.schema.names)
        geometries = {geometry.name: geometry for geometry in self.geometries}
        parts = [
            geometries[name].axes()
            if name in geometries
            else Axes((name,), (name,), partial(_column, name))
            for name in names
        ]
        return Axes(
            tuple(name for part in parts for name in part.names),
            tuple(dict.fromkeys(column for part in parts for column in part.columns)),
            partial(_values, parts),
        )

    def read(
        self, piece: int, columns: Sequence[str] | None, batch_bytes: int
    ) -> Iterator[pa.RecordBatch]:
        group, schema, stored = self._groups[piece], self.schema, None
        if columns is not None:
            schema = pa.schema([schema.field(name) for name in columns])
            needed = [self.geometries[0].name if x == self._new_box else x for x in columns]
            stored = [name for name in dict.fromkeys(needed) if name in self._stored.names]
        path, row = self.files[group.file], group.start
        if version_of(path) != self._versions[group.file]:
            raise InputError(f"{path} changed while it was being sorted.")
        with open_parquet(path, self._int96_unit) as file:
            for batch in _batches(file, group.number, stored, batch_bytes) if group.rows else ():
                if columns is not None:  # These are looked into, while others are only carried.
                    batch.validate(full=True)
                arrays = batch.columns if columns is None else []  # By place, as names may repeat.
                for name in schema.names[len(arrays) :]:
                    arrays.append(self._array(name, batch, group.file, row))
                yield pa.RecordBatch.from_arrays(arrays, schema=schema)  # This casts the widened.
                row += len(batch)
        if row != group.start + group.rows:
            raise InputError(f"{path} is damaged: a row group lacks rows that its footer lists.")

    def _array(self, name: str, batch: pa.RecordBatch, file: int, row: int) -> pa.Array:
        if name in self._stored.names:
            return batch[name]
        if name in self._partitions:
            return pa.repeat(self._partitions[name][file], len(batch))
        if name == self._new_box:
            return self.geometries[0].covering_array(batch)
        return index_array(self._index[file][row : row + len(batch)])


def _reader_bytes(footer: Footer) -> int:
    """However small its batches, a reader holds a page of each column, packed and unpacked."""
    return 2 * min(max(footer.group_bytes, default=0), len(footer.leaves) * _PAGE_BYTES)


def _column(name: str, batch: pa.RecordBatch) -> tuple[Any, ...]:
    return (batch[name],)


def _values(parts: Sequence[Axes], batch: pa.RecordBatch) -> tuple[Any, ...]:
    return tuple(axis for part in parts for axis in part.values(batch))


def _batches(
    file: pq.ParquetFile, group: int, columns: list[str] | None, batch_bytes: int
) -> Iterator[pa.RecordBatch]:
    types = [x.type for x in file.schema_arrow if columns is None or x.name in columns]
    if all(map(pa.types.is_primitive, types)):
        row_bytes = sum(kind.bit_width for kind in types) / 8
    else:
        # The footer understates values that repeat, and the first rows may not be typical.
        head, chunks = read_head(file, group, columns, _PROBE_ROWS)
        size = sum(chunk.total_uncompressed_size for chunk in chunks)
        row_bytes = max(size / file.metadata.row_group(group).num_rows, _row_bytes(head))
    rows = max(1, int(batch_bytes / max(row_bytes, 8)))
    yield from file.iter_batches(rows, [group], columns, use_threads=False)


def _row_bytes(batch: pa.RecordBatch) -> float:
    """Without dictionaries, whose size does not grow with the rows."""
    arrays = (x.indices if pa.types.is_dictionary(x.type) else x for x in batch.columns)
    return float(sum(array.nbytes for array in arrays) / len(batch))
