"""Sorting files: survey, cut into buckets, move, write."""

import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recursa.core.errors import InputError
from recursa.core.integers import as_integer
from recursa.core.run import Backend, Run, RunOptions
from recursa.formats.atomic import PathLike
from recursa.hilbert import Scale
from recursa.hilbert.scale import Method
from recursa.tables import files, gain, writing
from recursa.tables.job import Job, Rows
from recursa.tables.layout import METADATA_KEY, Layout
from recursa.tables.local import move_locally
from recursa.tables.source import Axes, Source, key_array, key_field
from recursa.tables.survey import Survey, survey

_BASE_MEMORY = 300e6  # The interpreter, Arrow and Numba.
_LEAST_WORKING_MEMORY = 30e6
_GROUP_ROWS, _PART_BYTES = 1 << 17, 512e6
_LARGEST_BUCKET = 1e9  # Arrow's 32-bit offsets end at 2 GB.
# Small buckets sort in the cache, but many of them make for small parcels.
_QUICK_BUCKET, _QUICK_BUCKETS = 32e6, 200
_EXTRA_ROW_BYTES = 40  # A row's key, its origin, and its index in a sort.


@dataclass(frozen=True)
class Sorted:
    """What a sort wrote, and what it gained."""

    value: int
    """How many rows were written."""
    missing: int
    """How many rows had no point, and so went last."""
    files: tuple[Path, ...]
    row_groups: int
    layout: Layout
    touched_before: float
    """The share of row groups that a box of 1% of the extent touches, on average."""
    touched_after: float
    boxes_before: NDArray[np.int64] = field(repr=False, compare=False)
    """The low and the high cell of each row group that has a point: (row groups, 2, dims)."""
    boxes_after: NDArray[np.int64] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return (
            f"{self.value:,} rows in {self.row_groups:,} row groups. A box of 1% of the extent "
            f"touches {self.touched_after:.1%} of them; before, {self.touched_before:.1%}."
        )


def sort(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    by: str | Sequence[str] | None = None,
    order: int | None = None,
    bounds: Any = None,
    method: Method | Sequence[Method] = "auto",
    scale: Scale | None = None,
    clip: bool = False,
    key_column: str | None = None,
    bbox: bool = False,
    format: str | None = None,
    row_group_rows: int | None = None,
    part_rows: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    client: Any = None,
    **options: Unpack[RunOptions],
) -> Sorted:
    """Write the rows of Parquet, GeoParquet or CSV files in Hilbert order.

    `inputs` are files, globs or folders. `output` is one file if it has a known suffix, and
    otherwise a folder of parts. `order`, `bounds`, `method`, `scale` and `clip` are as for
    `hilbert.keys`. Given a Dask `client`, its cluster moves the rows.
    """
    run, path = Run(**options), Path(output)
    for name, rows in (("row group", row_group_rows), ("part", part_rows)):
        if rows is not None:
            as_integer(rows, f"The number of rows in a {name}", minimum=1)
    source = files.open_source(inputs, by=_names(by), bbox=bbox, encoding=encoding)
    axes = checked_axes(source.axes(_names(by)), order, bounds, method, scale)
    make_sink, is_folder = files.choose_sink(output, format, source)
    if part_rows and not is_folder:
        raise InputError(f"{path} is one file. For parts, give a folder as the output.")
    budget = _budget(run)
    with writing.staged(path, is_folder, overwrite) as draft:
        found = survey(
            source, axes, scale, {"order": order, "bounds": bounds, "method": method}, run
        )
        group_rows = row_group_rows or max(1, min(_GROUP_ROWS, int(budget.batch / found.row_bytes)))
        group_rows = min(group_rows, part_rows or group_rows)
        job = _job(source, axes, found, clip, group_rows, budget, run)
        layout = Layout(axes.names, found.scale, clip, key_column)
        schema = source.schema
        if key_column is not None:
            schema = schema.append(key_field(key_column, schema, found.scale))
        sink = make_sink(source, schema, {METADATA_KEY: layout.to_json()})
        if client is not None:
            from recursa.tables.cluster import move_on_cluster

            moved = move_on_cluster(job, run, client)
        else:
            fits = found.rows * (found.row_bytes + _EXTRA_ROW_BYTES) < budget.working / 3
            moved = move_locally(job, run, None if fits else draft.parent, budget.threads)
        tally = _Tally(job, schema, found.rows, run)
        with closing(moved):
            groups = writing.row_groups(map(tally.finish, moved), group_rows)
            if is_folder:
                groups_each = max(
                    1, (part_rows or int(_PART_BYTES / found.row_bytes)) // group_rows
                )
                written = [
                    path / name for name in writing.write_parts(sink, draft, groups, groups_each)
                ]
            else:
                writing.write_file(sink, draft, groups)
                written = [path]
    after = math.ceil(found.rows / group_rows)
    before = source.pieces if source.has_row_groups else after
    shares = tally.before.share_touched(before), tally.after.share_touched(after)
    boxes = tally.before.boxes(), tally.after.boxes()
    return Sorted(found.rows, tally.missing, tuple(written), after, layout, *shares, *boxes)


def _names(by: str | Sequence[str] | None) -> list[str] | None:
    return None if by is None else by.split(",") if isinstance(by, str) else list(by)


def checked_axes(
    axes: Axes, order: int | None, bounds: Any, method: Any, scale: Scale | None
) -> Axes:
    """Refuse what would otherwise fail only after a pass over the input."""
    dims = len(axes.names)
    if not 2 <= dims <= 8:
        raise InputError(f"--by takes 2 to 8 columns, not {dims}.")
    if scale is not None and (order, bounds is None, method) != (None, True, "auto"):
        raise InputError("Give a scale, or an order, bounds and method, but not both.")
    if scale is not None and scale.dims != dims:
        raise InputError(f"The scale has {scale.dims} axes, and the table is sorted by {dims}.")
    order = scale.order if scale else order
    if order is not None and as_integer(order, "The order", minimum=0) * dims > 64:
        raise InputError(
            f"Keys may have 64 bits, so by {dims} columns the order may be up to {64 // dims}."
        )
    return axes


class _Budget(NamedTuple):
    """Bytes. Rows are held several times over while they are read, sorted and written."""

    working: float
    batch: int
    bucket: int
    threads: int


def _budget(run: Run) -> _Budget:
    run.afford("A sort", memory=_BASE_MEMORY + _LEAST_WORKING_MEMORY)
    working = run.memory_limit - _BASE_MEMORY
    threads = max(1, min(run.workers, int(working / 150e6)))
    return _Budget(
        working,
        int(min(32e6, working / 10 / threads)),
        int(min(_LARGEST_BUCKET, working / 7)),
        threads,
    )


def _job(
    source: Source,
    axes: Axes,
    found: Survey,
    clip: bool,
    group_rows: int,
    budget: _Budget,
    run: Run,
) -> Job:
    # Each batch alone is too small to be worth loading the kernels for.
    compiled = run.compiled("recursa.hilbert.kernels", found.rows * 6e-6)
    backend: Backend = "compiled" if compiled else "python"
    job = Job(source, axes, found.scale, clip, backend, found.first_rows, budget.batch, group_rows)
    size = found.rows * (found.row_bytes + _EXTRA_ROW_BYTES)
    buckets = math.ceil(max(size / budget.bucket, min(size / _QUICK_BUCKET, _QUICK_BUCKETS)))
    return replace(job, cuts=job.cut(found, buckets))


class _Tally:
    """Sees every row on its way out."""

    def __init__(self, job: Job, schema: pa.Schema, rows: int, run: Run) -> None:
        self.before, self.after = gain.GroupBoxes(job.scale.dims), gain.GroupBoxes(job.scale.dims)
        self.missing = self._done = 0
        self._job, self._schema, self._rows, self._run = job, schema, rows, run

    def finish(self, rows: Rows) -> pa.Table:
        """The table to write: with its keys, if they are kept."""
        self._run.check("Writing", self._done / self._rows)
        present = len(rows.keys) - int(rows.missing.sum())  # The missing come last.
        cells = gain.cells_of(rows.keys[:present], self._job.scale, self._job.backend)
        self.before.add(rows.origins[:present], cells)
        self.after.add(np.arange(self._done, self._done + present) // self._job.group_rows, cells)
        self._done += len(rows.keys)
        self.missing += len(rows.keys) - present
        if len(self._schema) == rows.table.num_columns:
            return rows.table
        key = self._schema.field(-1)
        return rows.table.append_column(key, key_array(rows.keys, rows.missing, key))
