"""The layout that a sort left in its files."""

from pathlib import Path

from recursa.core.errors import InputError
from recursa.core.run import Run
from recursa.formats.atomic import PathLike
from recursa.tables.footers import open_parquet
from recursa.tables.layout import METADATA_KEY, Layout
from recursa.tables.listing import as_path, expand, is_parquet


def read_layout(path: PathLike) -> Layout:
    """How a Parquet file, or a glob or folder of them, was sorted."""
    _, files = expand(as_path(path, "The table"), Run())
    texts = {_stored_layout(file): file for file in files}  # Parts share one, which is read once.
    layouts = {Layout.from_json(text): file for text, file in texts.items()}
    if len(layouts) > 1:
        first, second, *_ = layouts.values()
        raise InputError(
            f"{first} and {second} were sorted differently, so their keys cannot be compared. "
            "Name one of them, or sort them together."
        )
    return next(iter(layouts))


def _stored_layout(file: Path) -> bytes:
    if not is_parquet(file):
        raise InputError(
            f"{file} is CSV, or other text, which cannot record how it was sorted. Sort to Parquet."
        )
    with open_parquet(file) as opened:
        metadata = opened.metadata.metadata or {}
    if (stored := metadata.get(METADATA_KEY.encode())) is None:
        raise InputError(f"{file} records no Hilbert order. Sort it with `recursa hilbert sort`.")
    return bytes(stored)
