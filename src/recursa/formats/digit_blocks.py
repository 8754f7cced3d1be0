"""Lines of bare digits, as programs write them, parsed thousands at a time."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from recursa.formats.inputs import Line

_BLOCK_CHARACTERS = 2**16
_NUMBER = "[0-9]{1,99}+"  # `int` reads so many at once, whatever its own limit on digits.


class Block(NamedTuple):
    """The numbers of consecutive lines, which all have as many."""

    first_line: int
    numbers: list[tuple[int, ...]]


def leading_blocks(
    lines: Iterator[Line], delimiter: str, width: int, columns: Sequence[int]
) -> Generator[Block, None, Iterator[Line]]:
    """The `columns` of lines of `width` numbers, while there are only such. It returns the rest."""
    row = rf"{_NUMBER}(?:{re.escape(delimiter)}{_NUMBER}){{{width - 1}}}"
    rows = re.compile(rf"{row}(?:\n{row})*+")
    while chunk := _chunk(lines):
        if not rows.fullmatch(text := "\n".join([line.rstrip("\r\n") for _, line in chunk])):
            break
        fields = text.replace(delimiter, " ").split()
        picked = (map(int, fields[column::width]) for column in columns)
        yield Block(chunk[0][0], list(zip(*picked, strict=True)))
    return chain(chunk, lines)


def _chunk(lines: Iterator[Line]) -> list[Line]:
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        if (size := size + len(line[1])) >= _BLOCK_CHARACTERS:
            break
    return chunk
