"""One CSV file as *blocks*: runs of whole rows, every cell of which is text.

The blocks are cut here and parsed by Arrow. Its own streaming reader knows no line numbers, cannot
pad a short row, and lets an unclosed quote swallow the rest of the file.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from recursa.core.errors import InputError, LimitError
from recursa.formats.delimited import FENCE
from recursa.formats.inputs import ENCODING_ADVICE, HEAD_BYTES, reading
from recursa.formats.sniffing import Dialect, head_text, sniff_csv

MAX_ROW_BYTES = 2**26

_OPEN_QUOTE = '"(?:[^"]++|"")*+'
_DOS_END = b"\x1a"
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)")


@dataclass(frozen=True)
class CsvFile:
    path: Path
    dialect: Dialect
    title: str
    """The lines above the header."""
    is_plain_utf8: bool
    """In UTF-8, without a byte order mark."""

    @classmethod
    def sniff(cls, path: Path, expected: Collection[str], encoding: str | None) -> Self:
        with reading(path), path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        dialect = sniff_csv(head, str(path), expected=expected, encoding=encoding)
        is_plain = _is_utf8(dialect.encoding) and not head.startswith(codecs.BOM_UTF8)
        return cls(path, dialect, _title(head, dialect), is_plain)

    def blocks(self, size: int) -> Iterator["Block"]:
        """The rows below the header, about `size` bytes at a time."""
        line, rest, is_quoted = 1, b"", False
        with self._in_utf8() as (stream, done):
            is_over = False
            while not is_over:
                read = self._read_to_a_quote if is_quoted else self._read_on
                data, is_over = read(stream, rest, size, line)
                # A last carriage return may be half of a line ending.
                start, end = 0, max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
                while line <= self.dialect.header_lines and (top := _LINE.match(data, start, end)):
                    line, start = line + 1, top.end()
                whole, opened = self._whole_rows(data[start:end], line)
                if whole and not whole.isspace():
                    yield Block(self, line, whole, done())
                line, rest = line + _lines(whole), opened + data[end:]
                is_quoted = bool(opened) and b'"' not in data[end:]
        if rest:
            raise self._bad_quote(line)

    def _read_to_a_quote(
        self, stream: pa.NativeFile, rest: bytes, size: int, line: int
    ) -> tuple[bytes, bool]:
        """As `_read_on`, within an open cell. Nothing but a quote can end that."""
        parts, held = [rest], len(rest)
        while more := self._more(stream, held, size, line):
            parts.append(more)
            if b'"' in more:
                return b"".join(parts), False
            held += len(more)
        raise self._bad_quote(line)

    def _more(self, stream: pa.NativeFile, held: int, size: int, line: int) -> bytes:
        """What follows the `held` bytes of a row."""
        if held > MAX_ROW_BYTES:
            raise LimitError(
                f"{self.place(line)}: a row may have up to {MAX_ROW_BYTES:,} bytes. "
                "Perhaps a quote is not closed."
            )
        # A long row makes for long reads, or it would be searched over and over.
        return bytes(stream.read(max(size, min(3 * held, MAX_ROW_BYTES + 1 - held))))

    def _read_on(
        self, stream: pa.NativeFile, rest: bytes, size: int, line: int
    ) -> tuple[bytes, bool]:
        """The `rest` of a row with what follows it, and whether that is the end of the file."""
        more = self._more(stream, len(rest), size, line)
        return (rest + more, False) if more else (rest.removesuffix(_DOS_END) + b"\n", True)

    @contextmanager
    def _in_utf8(self) -> Iterator[tuple[pa.NativeFile, Callable[[], float]]]:
        """The file as a stream, and a function for the share of it that has been read."""
        encoding = "utf-8" if _is_utf8(self.dialect.encoding) else self.dialect.encoding
        with reading(self.path), pa.OSFile(str(self.path)) as file:
            try:
                stream = pa.transcoding_input_stream(file, encoding, "utf-8")
                yield stream, lambda: file.tell() / max(1, file.size())
            except UnicodeError:
                raise _wrong_encoding(str(self.path)) from None

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def _whole_rows(self, data: bytes, line: int) -> tuple[bytes, bytes]:
        """Part whole lines into whole rows and the start of a row whose quote is still open."""
        if b'"' not in data:
            return data, b""
        delimiter = re.escape(self.dialect.delimiter)
        # Arrow's automaton is the quicker by far, but says only whether all of a text matches.
        usual = rf'^(?:(?:"(?:[^"]|"")*"| *(?:[^ "{delimiter}\r\n][^{delimiter}\r\n]*)?)'
        usual += rf"[{delimiter}\r\n])*$"
        if data.count(b'"') % 2 == 0 and pc.match_substring_regex([data], usual).true_count:
            return data, b""
        cell = rf'(?: *+{_OPEN_QUOTE}" *+|(?! *+")[^{delimiter}\r\n]*+)'
        end = _reach(rf"(?:(?:{cell}{delimiter})*+{cell}[\r\n])*+", data)
        whole, rest = data[:end], data[end:]
        end = _reach(rf"(?:{cell}{delimiter})*+", rest)
        if rest and not re.fullmatch(f" *+{_OPEN_QUOTE}".encode(), rest[end:]):
            raise self._bad_quote(line + _lines(whole) + _lines(rest[:end]))
        if b' "' in whole:  # Arrow would take a quote after a space for text.
            spaced = rf'(?<![^{delimiter}\r\n]) *+({_OPEN_QUOTE}")'
            whole = re.sub(spaced.encode(), rb"\1", whole)
        return whole, rest

    def _bad_quote(self, line: int) -> InputError:
        return InputError(
            f"{self.place(line)}: a cell starts with a quote and does not end with one. "
            "Close the quote, and double any quotes inside it."
        )


@dataclass(frozen=True)
class Block:
    file: CsvFile
    first_line: int
    data: bytes
    done: float
    """The share of the file that has been read."""

    def columns(self) -> list[pa.Array]:
        """The cells of the rows that are not blank."""
        names = [str(number) for number in range(len(self.file.dialect.names))]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(self.data),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=len(self.data) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.file.dialect.delimiter, newlines_in_values=True
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:  # Some rows are ragged, or are not UTF-8.
            rows = [cells for _, cells in self._rows()]
            return [pa.array([row[at] for row in rows], pa.string()) for at in range(len(names))]
        return _without_blank_rows([column.combine_chunks() for column in table.columns])

    def place(self, row: int) -> str:
        """Where a row of `columns` starts, as a message words it."""
        line, _ = next(islice(self._rows(), row, None))
        return self.file.place(line)

    def _text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            line = self.first_line + _lines(self.data[: error.start])
            raise _wrong_encoding(self.file.place(line)) from None

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row that is not blank, made as wide as the header."""
        csv.field_size_limit(max(csv.field_size_limit(), len(self.data)))
        width, line = len(self.file.dialect.names), self.first_line
        delimiter = self.file.dialect.delimiter
        reader = csv.reader(io.StringIO(self._text(), newline=""), delimiter=delimiter)
        for cells in reader:
            if any(map(str.strip, cells[width:])):
                raise InputError(
                    f"{self.file.place(line)}: the row has {len(cells)} cells, and the header "
                    f"{width}. Put quotes around a cell that holds {delimiter!r}."
                )
            if any(map(str.strip, cells)) and cells != [FENCE]:
                yield line, cells[:width] + [""] * (width - len(cells))
            line = self.first_line + reader.line_num


def _without_blank_rows(columns: list[pa.Array]) -> list[pa.Array]:
    filled = pa.scalar(False)
    for column in columns:
        filled = pc.or_(filled, pc.not_equal(pc.utf8_trim_whitespace(column), ""))
        if not filled.false_count:
            return columns
    return [column.filter(filled) for column in columns]


def _title(head: bytes, dialect: Dialect) -> str:
    lines = io.StringIO(head_text(head, dialect.encoding), newline="")
    header_height = 1 + sum(_lines(name.encode()) for name in dialect.names)
    above = islice(lines, max(0, dialect.header_lines - header_height))
    return "".join(
        line.rstrip("\r\n") + "\n"
        for line in above
        if line.replace(dialect.delimiter, "").strip() and not re.match(f'(?i)"?sep=|{FENCE}', line)
    )


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith("utf-8")


def _reach(pattern: str, data: bytes) -> int:
    match = re.match(pattern.encode(), data)
    return match.end() if match else 0


def _lines(data: bytes) -> int:
    lone_returns = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return data.count(b"\n") + lone_returns


def _wrong_encoding(place: str) -> InputError:
    return InputError(f"{place}: the text cannot be read. {ENCODING_ADVICE}")
