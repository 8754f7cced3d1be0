"""Records streamed from JSONL, CSV or Parquet. One that is malformed does not stop the rest."""

import io
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from recursa.core.errors import InputError
from recursa.core.extras import need
from recursa.core.run import Run
from recursa.formats.delimited import FENCE, csv_rows, is_blank
from recursa.formats.inputs import ENCODING_ADVICE, HEAD_BYTES, Input, Line, codec, open_input
from recursa.formats.sniffing import Dialect, head_text, sniff_csv

_BATCH_ROWS, _BATCH_BYTES = 1024, 2**20
_PARQUET_MEMORY = 100e6  # Arrow itself.
_REMARKS = re.compile(rf"(?:\s*+(?:{FENCE}|#|//).*+\n)*+\s*")
_BETWEEN_ROWS = re.compile(rf"(?:[\s,\[\]\x1a\ufeff]++|{FENCE}\w*+)*+")
_JSON = json.JSONDecoder(strict=False)


class Record(NamedTuple):
    fields: Mapping[str, Any]
    line: int | None = None
    """Where it starts, in a text file."""
    fault: str | None = None
    """Why it could not be read. It then has no fields."""
    size: int = 0
    """About how many characters it has, if it came from a file."""


class Source(NamedTuple):
    records: Iterator[Record]
    dialect: Dialect | None = None
    """Of a CSV file, whose cells are all text."""


@contextmanager
def open_records(
    path: str | os.PathLike[str],
    *,
    expected: Collection[str] = (),
    encoding: str | None = None,
    run: Run | None = None,
) -> Iterator[Source]:
    """Open a file, or standard input for `-`. Its content, not its name, tells its format."""
    with open_input(path, run) as file:
        start = _REMARKS.sub("", head_text(file.head, codec(file.head, encoding)), count=1)
        if file.head.startswith(b"PAR1"):
            yield Source(_parquet(file))
        elif re.match(r"\[\s*\{", start):
            yield Source(_json_array(file, encoding))
        elif start.startswith("{") or file.name.lower().endswith((".jsonl", ".ndjson")):
            yield Source(_json_lines(file.lines(encoding)))
        else:
            dialect = sniff_csv(file.head, file.name, expected=expected, encoding=encoding)
            yield Source(_csv_records(file.lines(encoding), dialect), dialect)


def as_record(value: object, line: int | None = None, size: int = 0) -> Record:
    if isinstance(value, Mapping):
        return Record(value, line, size=size)
    return Record({}, line, "It is not an object with named fields.")


def _json_lines(lines: Iterable[Line]) -> Iterator[Record]:
    for number, text in lines:
        line = text.rstrip(" ,\t\r\n\x1a")
        if not line or line.lstrip().startswith((FENCE, "#", "//")):
            continue
        try:
            yield as_record(_JSON.decode(line), number, len(line))
        except (ValueError, RecursionError) as error:
            yield Record({}, number, f"It is not JSON: {_json_fault(error)}.")


def _json_array(file: Input, encoding: str | None) -> Iterator[Record]:
    """One row at a time, since `json` would hold them all. No row can be told after a fault."""
    text, held, at, line = file.text(encoding), "", 0, 1
    while True:
        start = _BETWEEN_ROWS.match(held, at).end()  # type: ignore[union-attr]
        try:
            value, end = _JSON.raw_decode(held, start)
        except (ValueError, RecursionError) as error:
            fault = error  # Unless the row is only cut short.
        else:
            line += held.count("\n", at, start)
            yield as_record(value, line, end - start)
            line, at = line + held.count("\n", start, end), end
            continue
        file.afford(line, len(held) - at)
        try:
            more = text.read(max(HEAD_BYTES, len(held) - at))
        except UnicodeError:
            raise InputError(f"{file.name} cannot be read. {ENCODING_ADVICE}") from None
        if more:
            held, at = held[at:] + more, 0
        elif start == len(held) and "]" in held[at:]:
            return
        else:
            line += held.count("\n", at, getattr(fault, "pos", start))
            raise InputError(f"{file.name} is not JSON: line {line}, {_json_fault(fault)}.")


def _json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"column {error.colno}: {error.msg.removesuffix(' at')}"
    return "a number is too long, or the nesting too deep"


def _csv_records(lines: Iterator[Line], dialect: Dialect) -> Iterator[Record]:
    names = dialect.names
    for line, cells in csv_rows(islice(lines, dialect.header_lines, None), dialect.delimiter):
        if cells is None:
            yield Record({}, line, "A quotation mark is not closed.")
        elif any(cell.strip() for cell in cells[len(names) :]):
            fault = (
                f"It has {len(cells)} cells under {len(names)} names. "
                f"A cell that holds {dialect.delimiter!r} needs quotation marks."
            )
            yield Record({}, line, fault)
        elif not is_blank(cells):
            yield Record(dict(zip(names, cells, strict=False)), line, size=sum(map(len, cells)))


def _parquet(file: Input) -> Iterator[Record]:
    arrow = need("pyarrow", "tables", "Reading Parquet")
    parquet = need("pyarrow.parquet", "tables", "Reading Parquet")
    seekable, done = file.file if file.file.seekable() else _held(file), 0
    try:
        # Without a buffer size, each column of a row group would be read whole.
        table = parquet.ParquetFile(seekable, buffer_size=2**20, pre_buffer=False)
        for place in range(table.num_row_groups):
            group = table.metadata.row_group(place)
            size = max(1, group.total_byte_size // max(1, group.num_rows))
            rows = max(1, min(_BATCH_ROWS, _BATCH_BYTES // size))
            for batch in table.iter_batches(rows, [place], use_threads=False):
                file.run.afford("Reading Parquet", memory=_PARQUET_MEMORY + 8 * batch.nbytes)
                file.run.check("Reading", min(1, done / max(1, table.metadata.num_rows)))
                yield from (Record(fields, size=size) for fields in batch.to_pylist())
                done += len(batch)
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{file.name} cannot be read as Parquet: {error}") from None


def _held(pipe: Input) -> BinaryIO:
    """Parquet is read from its end, so all of a pipe must be held."""
    held = io.BytesIO()
    while held.write(pipe.read(2**20) or b""):
        pipe.run.afford("Parquet from a pipe", memory=_PARQUET_MEMORY + held.tell())
    return held
