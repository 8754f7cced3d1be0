"""`recursa hilbert houses`, `encode` and `decode`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from recursa import InputError, hilbert
from recursa.cli.command import FILE, INTEGER, Command, json_option, run_options, with_options
from recursa.cli.output import print_lines, remark
from recursa.core.integers import shorten, to_text
from recursa.core.run import Run
from recursa.formats.digit_blocks import Block
from recursa.formats.inputs import Line, open_input
from recursa.formats.judge import read_cases
from recursa.formats.rows import (
    MAX_ROW_CHARACTERS,
    Row,
    naming,
    read_arguments,
    read_table,
    rows_of,
)

if TYPE_CHECKING:
    from recursa.core.run import RunOptions

_FEW_ROWS = 10_000  # Fewer are converted one by one before NumPy would have loaded.
_BATCH_BITS = 2**21  # Of the numbers that are converted at once, and of their answers.
_BLOCK_ANSWER_BITS = 512  # Rows with answers no longer than this are converted a block at a time.
_MAX_JSON_ORDER = 53  # Past this, a reader that takes numbers as doubles would round coordinates.

HOUSES_EXAMPLE = r"printf '2\n2 3 8\n3 63 48\n' | recursa hilbert houses"
ENCODE_EXAMPLE = "recursa hilbert encode --order 3 7,1 0,4"
DECODE_EXAMPLE = "recursa hilbert decode --order 3 62 16"

_conversion_options = with_options(
    click.option("--order", type=INTEGER, required=True, help="2^ORDER cells along each axis."),
    click.option("--input", "path", type=FILE, help="Read them from a file, one to a line."),
    json_option,
    run_options,
)


@click.command(cls=Command, examples=[HOUSES_EXAMPLE, "recursa hilbert houses cases.txt --json"])
@click.argument("file", type=FILE, default="-")
@json_option
@run_options
def houses(file: str, as_json: bool, options: RunOptions) -> None:
    """Distances between houses along the curve.

    FILE, or else standard input, holds a count of cases and then a line 'n a b' for each: the
    order, and two houses. Houses count from 1 and stand 10 metres apart. The answer is the
    straight line, to the nearest metre.
    """
    run = Run(**options)
    answers, cells = _Answers(run, as_json), _Answers(run, as_json)
    with _lines(file, run) as lines:
        for number, case in enumerate(read_cases(lines, ("n", "a", "b")), 1):
            order, first, second = case.numbers
            with naming(case.place):
                distance = hilbert.house_distance(first, second, order=order)
            metres = to_text(distance.value)
            answers.add([metres if as_json else f"#{number} {metres}"])
            if as_json:
                cells.add([[_json_point(cell, order) for cell in distance.cells]])
    if as_json:
        print_lines([f'{{"value": [{answers}], "cells": [{cells}]}}'])
    else:
        answers.print()


@click.command(
    cls=Command, examples=[ENCODE_EXAMPLE, "recursa hilbert encode --order 16 --input points.csv"]
)
@click.argument("points", nargs=-1)
@_conversion_options
def encode(
    points: Sequence[str], order: int, path: str | None, as_json: bool, options: RunOptions
) -> None:
    """The key of each point.

    A point is written 7,1. With no POINTS they are read from standard input, one to a line.
    """
    run = Run(**options)
    answers = _Answers(run, as_json)
    with _parts(points, path, [("x", "y", "z"), ("x", "y")], run) as parts:
        head = list(islice(parts, 1))
        first = [next(iter(rows_of(part))) for part in head]
        dims = len(first[0].numbers) if first else 2
        if dims < 2:
            raise InputError(f"{first[0].place}: A point is two or more numbers, such as 7,1.")
        hilbert.decode(0, order=order, dims=dims)  # A bad option is no line's fault.
        rule = f"The first point has {dims} coordinates"
        batches = _batches(chain(head, parts), dims, rule, order * dims)
        for keys in _converted(partial(hilbert.encode, order=order), batches, run):
            answers.add(map(to_text, keys))
    answers.print()


@click.command(
    cls=Command, examples=[DECODE_EXAMPLE, "seq 0 15 | recursa hilbert decode --order 2"]
)
@click.argument("keys", nargs=-1)
@click.option("--dims", type=INTEGER, default=2, show_default=True, help="The number of axes.")
@_conversion_options
def decode(
    keys: Sequence[str], dims: int, order: int, path: str | None, as_json: bool, options: RunOptions
) -> None:
    """The point of each key.

    Keys count from 0. With no KEYS they are read from standard input, one to a line.
    """
    hilbert.decode(0, order=order, dims=dims)  # A bad option is no line's fault.
    run = Run(**options)
    answers = _Answers(run, as_json)
    with _parts(keys, path, [("key",)], run) as parts:
        rule = "A key is one number, without separators"
        batches = _batches(parts, 1, rule, (order + 8) * dims)
        for points in _converted(partial(hilbert.decode, order=order, dims=dims), batches, run):
            answers.add(
                _json_point(point, order) if as_json else ",".join(map(to_text, point))
                for point in points
            )
    answers.print()


class _Answers:
    """Held back as text, so that a bad line leaves none printed."""

    def __init__(self, run: Run, as_json: bool) -> None:
        self._run, self._as_json, self._text = run, as_json, bytearray()

    def __str__(self) -> str:
        return self._text.decode()

    def add(self, answers: Iterable[Any]) -> None:
        self._text += (b", " if self._as_json else b"\n") * bool(self._text)
        text = json.dumps(list(answers))[1:-1] if self._as_json else "\n".join(answers)
        self._text += text.encode()
        self._run.afford("The answers", memory=4 * len(self._text))  # Printing copies them.
        self._run.check()

    def print(self) -> None:
        if self._as_json:
            print_lines([f'{{"value": [{self}]}}'])
        elif self._text:
            print_lines([str(self)])


@contextmanager
def _lines(path: str, run: Run) -> Iterator[Iterator[Line]]:
    if path == "-" and sys.stdin and sys.stdin.isatty():
        remark("Reading standard input. End it with Ctrl-D.")
    with open_input(path, run) as file:
        # Only numbers are read, so names in a code page need not be legible.
        yield file.lines(errors="replace", longest=MAX_ROW_CHARACTERS)


@contextmanager
def _parts(
    arguments: Sequence[str], path: str | None, names: Iterable[Sequence[str]], run: Run
) -> Iterator[Iterator[Block | Row]]:
    if arguments and path is not None:
        raise InputError("Give either arguments or --input, not both.")
    if arguments and list(arguments) != ["-"]:
        yield iter(read_arguments(arguments))
        return
    with _lines("-" if path is None else path, run) as lines:
        table = read_table(lines, names)
        if table.names:
            remark(f"Columns read: {shorten(', '.join(table.names), 200)}.")
        yield iter(table.parts)


class _Batch(NamedTuple):
    numbers: list[tuple[int, ...]]
    rows: Iterable[Row]
    """The same with their places, which a block works out only if they are asked for."""


def _batches(
    parts: Iterator[Block | Row], width: int, rule: str, answer_bits: int
) -> Iterator[_Batch]:
    """Rows of `width` numbers, a few tens of milliseconds' work at a time."""
    is_short = answer_bits <= _BLOCK_ANSWER_BITS
    for part in parts:
        if is_short and isinstance(part, Block) and len(part.numbers[0]) == width:
            yield _Batch(part.numbers, rows_of(part))
            continue
        rest = chain.from_iterable(map(rows_of, chain([part], parts)))
        for rows in _grouped(rest, width, rule, answer_bits):
            yield _Batch([row.numbers for row in rows], rows)


def _grouped(rows: Iterable[Row], width: int, rule: str, answer_bits: int) -> Iterator[list[Row]]:
    batch, bits = [], 0
    for row in rows:
        if len(row.numbers) != width:
            raise InputError(f"{row.place}: {rule}, but this has {len(row.numbers)}.")
        batch.append(row)
        bits += 64 + answer_bits + sum(map(int.bit_length, row.numbers))
        if bits > _BATCH_BITS:
            yield batch
            batch, bits = [], 0
    if batch:
        yield batch


def _converted(
    convert: Callable[..., Any], batches: Iterable[_Batch], run: Run
) -> Iterator[list[Any]]:
    """`convert` of each point or key. A failure names its row."""
    seen = 0
    for batch in batches:
        values = [numbers if len(numbers) > 1 else numbers[0] for numbers in batch.numbers]
        seen += len(values)
        if seen >= _FEW_ROWS or run.backend == "compiled":
            with suppress(InputError):  # It names an index. Going one by one finds the line.
                yield convert(values, backend=run.backend, workers=run.workers).tolist()
                continue
        results = []
        for row, value in zip(batch.rows, values, strict=True):
            run.check()
            with naming(row.place):
                results.append(convert(value))
        yield results


def _json_point(point: Iterable[int], order: int) -> list[int] | list[str]:
    return list(point) if order <= _MAX_JSON_ORDER else list(map(to_text, point))
