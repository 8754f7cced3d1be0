"""A path through a small grid, in box-drawing characters."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from recursa.cli.terminal import can_print

Place = tuple[int, int]

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_ARMS = {(-1, 0): _UP, (1, 0): _DOWN, (0, -1): _LEFT, (0, 1): _RIGHT}
# Indexed by the sum of a cell's arms. A path gives none more than two.
_BOX, _ASCII = "·╵╷│╴┘┐ ╶└┌ ─", "o|||-++ -++ -"


def line_art(path: Sequence[Place], marks: Mapping[Place, str]) -> list[str]:
    """Lines of text for adjacent places (row, column), some of which bear a one-letter mark."""
    arms = dict.fromkeys(path, 0)
    for ends in pairwise(path):
        for here, there in ends, ends[::-1]:
            arms[here] += _ARMS[there[0] - here[0], there[1] - here[1]]
    signs = _BOX if can_print(_BOX) else _ASCII
    height, width = (max(axis) + 1 for axis in zip(*path, strict=True))

    def cell(place: Place) -> str:
        # A character is about twice as tall as it is wide, so a cell takes two.
        link = signs[_LEFT + _RIGHT] if arms[place] & _RIGHT else " "
        return marks.get(place, signs[arms[place]]) + link

    def link_below(place: Place) -> str:
        return "| " if arms[place] & _DOWN else "  "

    # A plus does not show which way it joins, so ASCII needs a line of links between the rows.
    writers = [cell] if signs == _BOX else [cell, link_below]
    lines = (
        "".join(write((row, column)) for column in range(width)).rstrip()
        for row in range(height)
        for write in writers
    )
    return list(filter(None, lines))
