"""CSV as a sort's source and sink. Rows travel as text, to come out as they were typed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from recursa.core.errors import InputError
from recursa.core.run import Run
from recursa.formats.delimited import refuse_totals
from recursa.formats.names import Names
from recursa.tables.csv_blocks import Block, CsvFile
from recursa.tables.csv_cells import Census
from recursa.tables.csv_types import Typing
from recursa.tables.csv_values import Parser, joined
from recursa.tables.source import Axes, Source, Write

TITLE_KEY = "recursa.csv.title"
"""The metadata that holds the lines above the header."""

_LARGEST_BLOCK = 4 << 20


class CsvSource:
    """CSV files with the same columns. Each is one piece, as only reading finds its rows."""

    has_row_groups = False

    def __init__(
        self,
        files: Sequence[Path],
        by: Sequence[str] | None = None,
        encoding: str | None = None,
        *,
        run: Run | None = None,
    ) -> None:
        self.files: Sequence[Path] = tuple(files)
        self.pieces, self._run = len(files), run or Run()
        self._axes: dict[str, Parser] = {}
        self.sniffed = [CsvFile.sniff(path, by or (), encoding) for path in files]
        self._places = [_places(self.sniffed[0], file) for file in self.sniffed]
        title = "".join(dict.fromkeys(file.title for file in self.sniffed))
        self.schema = pa.schema(
            [(name, pa.string()) for name in self.sniffed[0].dialect.names],
            {TITLE_KEY: title} if title else None,
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_run": Run()}  # Its clock and progress stay in this process.

    def read(
        self, piece: int, columns: Sequence[str] | None, batch_bytes: int
    ) -> Iterator[pa.RecordBatch]:
        # A block is held as bytes, twice over, and as cells, which have four more bytes each.
        for block in self.sniffed[piece].blocks(max(1, min(batch_bytes // 4, _LARGEST_BLOCK))):
            cells = block.columns()
            batch = pa.record_batch([cells[at] for at in self._places[piece]], schema=self.schema)
            yield batch if columns is None else batch.select(list(columns))

    def axes(self, by: Sequence[str] | None) -> Axes:
        """This reads all the files, to find one type for each axis."""
        known = Names(self.schema.names)
        if by is None:
            raise InputError(f"A CSV file needs --by. The columns are: {known}.")
        names = tuple(map(known.need, by))
        censuses = {name: Census(name) for name in names}
        for block, columns in self._scan("Checking"):
            for name, census in censuses.items():
                census.add(columns[self.schema.names.index(name)], block.place)
        dialects = [file.dialect for file in self.sniffed]
        self._axes = {name: census.parser(dialects) for name, census in censuses.items()}
        return Axes(names, tuple(censuses), partial(_parsed, names, self._axes))

    def lossless_parsers(self) -> list[Parser | None]:
        """For each column, its parser, or None if it must stay text. This reads all the files."""
        dialects = [file.dialect for file in self.sniffed]
        typings = [Typing(dialects, self._axes.get(name)) for name in self.schema.names]
        for _, columns in self._scan("Finding types"):
            for typing, cells in zip(typings, columns, strict=True):
                self._run.check()
                typing.add(cells)
        return [typing.parser() for typing in typings]

    def _scan(self, doing: str) -> Iterator[tuple[Block, list[pa.Array]]]:
        """Each block that has rows, with its columns. Totals are refused: they stretch bounds."""
        for piece, (file, places) in enumerate(zip(self.sniffed, self._places, strict=True)):
            last = None
            for block in file.blocks(_LARGEST_BLOCK):
                self._run.check(doing, (piece + block.done) / self.pieces)
                if len((cells := block.columns())[0]):
                    last = block, cells
                    yield block, [cells[at] for at in places]
            if last is not None:
                block, cells = last
                row = (column[-1].as_py() for column in cells)
                refuse_totals(row, partial(block.place, len(cells[0]) - 1))


def _parsed(
    names: Sequence[str], parsers: Mapping[str, Parser], batch: pa.RecordBatch
) -> tuple[Any, ...]:
    return tuple(parsers[name](batch.column(name)) for name in names)


def _places(first: CsvFile, file: CsvFile) -> list[int]:
    """Where `file` has each column of `first`."""
    wanted, names = first.dialect.names, file.dialect.names
    if names == wanted:
        return list(range(len(names)))
    found = map(Names(names).find, wanted)
    places = [names.index(name) for name in found if name is not None]
    if len(wanted) != len(names) or len(set(places)) != len(names):
        raise InputError(
            f"The files must have the same columns, but {first.path} has {list(wanted)} "
            f"and {file.path} has {list(names)}."
        )
    return places


class CsvSink:
    """UTF-8, with quotes only where a cell needs them. CSV has no place for `metadata`."""

    suffix = ".csv"

    def __init__(self, source: Source, schema: pa.Schema, metadata: Mapping[str, str]) -> None:
        for field in schema:
            _check_writable(field)
        self._names = schema.names
        self._delimiter, self._preamble, self._as_typed = ",", b"", False
        if isinstance(source, CsvSource):
            first = source.sniffed[0]
            self._delimiter, self._as_typed = first.dialect.delimiter, True
            # Excel needs the mark, or it would misread a file that it read before.
            mark = b"" if first.is_plain_utf8 else "\ufeff".encode()
            self._preamble = mark + (source.schema.metadata or {}).get(TITLE_KEY.encode(), b"")

    @contextmanager
    def open(self, path: Path) -> Iterator[Write]:
        delimiter = "\t" if path.suffix.lower() == ".tsv" else self._delimiter
        with path.open("wb") as file:
            file.write(self._preamble)
            write = partial(self._write, file, delimiter)
            write(pa.table([[name] for name in self._names], self._names))
            yield write

    def _write(self, file: BinaryIO, delimiter: str, table: pa.Table) -> None:
        for batch in table.to_batches(1 << 14):
            cells = [self._cells(column, delimiter) for column in batch.columns]
            cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "", null_handling="replace")
            rows = pc.binary_join_element_wise(*cells, delimiter, null_handling="replace")
            file.write(joined(rows))

    def _cells(self, column: pa.Array, delimiter: str) -> pa.Array:
        cells = column.cast(pa.string())
        needs_quotes = rf'["\r\n\x{{{ord(delimiter):x}}}]'
        if not self._as_typed and "string" in str(column.type):
            # A spreadsheet would run such text as a formula.
            is_number = pc.match_substring_regex(cells, r"^[-+][\d.,]*$")
            guarded = pc.replace_substring_regex(cells, r"^([-+=@\t\r])", r"'\1")
            cells = pc.if_else(is_number, cells, guarded)
            needs_quotes += "|^$"  # This tells an empty string from a null.
        elif not any(map(joined(cells).__contains__, f'"\r\n{delimiter}'.encode())):
            return cells
        needed = pc.match_substring_regex(cells, needs_quotes)
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        return pc.if_else(needed, quoted, cells)


def _check_writable(field: pa.Field) -> None:
    try:
        pa.nulls(1, field.type).cast(pa.string())
        is_text = "binary" not in str(getattr(field.type, "storage_type", field.type))
    except pa.ArrowException:
        is_text = False
    if not is_text:
        raise InputError(
            f"CSV cannot hold the column {field.name!r}, of type {field.type}. Write Parquet."
        )
