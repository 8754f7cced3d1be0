"""The text of CSV cells as values, for a format that has types."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from recursa.tables.csv_files import CsvSource
from recursa.tables.csv_values import plain
from recursa.tables.parquet_sink import ParquetSink
from recursa.tables.source import Write


class TypedParquetSink:
    """Parquet whose statistics order numbers as numbers, so that a box query can skip by them."""

    suffix = ParquetSink.suffix

    def __init__(self, source: CsvSource, schema: pa.Schema, metadata: Mapping[str, str]) -> None:
        self._parsers = source.lossless_parsers()
        self._sink = ParquetSink(source, self._typed(schema.empty_table()).schema, metadata)

    @contextmanager
    def open(self, path: Path) -> Iterator[Write]:
        with self._sink.open(path) as write:
            yield lambda table: write(self._typed(table))

    def _typed(self, table: pa.Table) -> pa.Table:
        columns = table.columns
        for place, parse in enumerate(self._parsers):
            if parse:
                columns[place] = parse(plain(columns[place].combine_chunks()))
        return pa.table(columns, names=table.column_names, metadata=table.schema.metadata)
