"""The first pass over a table: its scale, its size, and a sample from which to cut it evenly."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recursa.core.run import Run
from recursa.hilbert import Scale
from recursa.tables.ahead import ahead
from recursa.tables.cargo import Cargo, taken
from recursa.tables.keys import in_table_words
from recursa.tables.parquet import ParquetSource
from recursa.tables.source import BASE_MEMORY, Axes, Source, joined
from recursa.tables.widening import movable

_SAMPLE = 100_000
_BATCH_BYTES = 4 << 20
_PROBES = 8


@dataclass(frozen=True)
class Survey:
    scale: Scale
    cargo: Cargo
    first_rows: tuple[int, ...]
    """The number of the first row of each piece, and then the number of rows."""
    row_bytes: float
    reader_bytes: int
    """What a thread holds to read the table at all."""
    sample_rows: NDArray[np.int64]
    sample: Sequence[Any]
    """For each axis, the values of those rows."""

    @property
    def rows(self) -> int:
        return self.first_rows[-1]


def survey(
    source: Source, axes: Axes, scale: Scale | None, fitting: dict[str, Any], run: Run
) -> Survey:
    sampler, counts = _Sampler(), [0] * source.pieces

    def measured(read: Iterator[tuple[int, pa.RecordBatch]]) -> Iterator[pa.RecordBatch]:
        for piece, batch in read:
            run.check("Measuring", piece / source.pieces)
            counts[piece] += len(batch)
            yield batch

    def sampled(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[Any, ...]]:
        for values in map(axes.values, joined(batches, _BATCH_BYTES // 16)):
            yield values
            sampler.add(values)
        if not sampler.seen:  # The scale still needs the types of its axes.
            yield axes.values(pa.RecordBatch.from_pylist([], source.schema))

    with closing(ahead(_read(source, axes), run.workers)) as read, in_table_words(axes.names):
        batches = sampled(measured(read))
        scale = scale or Scale.fit_batches(batches, **fitting, workers=1)
        for _ in batches:
            pass
    categories, stored_bytes, reader_bytes = _storage(source)
    run.afford("Reading a page of each column", memory=BASE_MEMORY + reader_bytes)
    cargo, first_rows = Cargo(source.schema, categories), (0, *accumulate(counts))
    row_bytes = max(_row_bytes(source, cargo, counts), stored_bytes / max(1, first_rows[-1]), 1)
    return Survey(scale, cargo, first_rows, row_bytes, reader_bytes, *sampler.sample())


def _storage(source: Source) -> tuple[dict[int, pa.Array], int, int]:
    """What only Parquet's footers can tell."""
    if isinstance(source, ParquetSource):
        return source.categories, source.stored_bytes, source.reader_bytes
    return {}, 0, 0


def _read(source: Source, axes: Axes) -> Iterator[tuple[int, pa.RecordBatch]]:
    for piece in range(source.pieces):
        for batch in source.read(piece, axes.columns, _BATCH_BYTES):
            yield piece, batch


def _row_bytes(source: Source, cargo: Cargo, counts: list[int]) -> float:
    """The mean size of a row in memory, from the starts of a few pieces."""
    filled = [piece for piece, count in enumerate(counts) if count]
    if not (probes := filled[:: len(filled) // _PROBES + 1]):
        return 1.0
    heads = (next(filter(len, source.read(piece, None, _BATCH_BYTES // 4))) for piece in probes)
    sizes = [sum(column.nbytes for column in cargo.loaded(head)) / len(head) for head in heads]
    return float(np.average(sizes, weights=[counts[piece] for piece in probes]))


class _Sampler:
    """Keeps each row with one chance, which halves whenever too many are held."""

    def __init__(self) -> None:
        self.seen = 0
        self._chance, self._random = 1.0, np.random.default_rng(0)
        self._held: list[tuple[NDArray[np.int64], list[Any]]] = []
        self._size = 0

    def add(self, values: tuple[Any, ...]) -> None:
        count = len(values[0])
        size = self._random.binomial(count, self._chance)
        rows = np.sort(self._random.choice(count, size, replace=False, shuffle=False))
        self._held.append((self.seen + rows, [_sampled(axis, rows) for axis in values]))
        self.seen, self._size = self.seen + count, self._size + size
        while self._size > 2 * _SAMPLE:
            rows, sample = self.sample()
            kept = np.flatnonzero(self._random.random(len(rows)) < 0.5)
            self._held = [(rows[kept], [taken(axis, kept) for axis in sample])]
            self._chance, self._size = self._chance / 2, len(kept)

    def sample(self) -> tuple[NDArray[np.int64], list[Any]]:
        rows = np.concatenate([np.empty(0, np.int64), *(rows for rows, _ in self._held)])
        columns = zip(*(values for _, values in self._held), strict=True)
        return rows, [pa.chunked_array(chunks).combine_chunks() for chunks in columns]


def _sampled(values: Any, rows: NDArray[np.int64]) -> pa.Array:
    array = pa.array(values) if isinstance(values, np.ndarray) else values
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    array = taken(movable(array), rows)
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
