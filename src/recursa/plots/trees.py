"""An expression as a tree. Lengths are in ems: one unit is the size of the font."""

from dataclasses import dataclass, field
from fractions import Fraction

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle, FancyBboxPatch

from recursa.core.errors import LimitError
from recursa.core.integers import shorten
from recursa.expr import Expression
from recursa.expr.model import printing
from recursa.plots import canvas
from recursa.plots.colours import BLUE, GREY, INK, PALE_BLUE, PALE_ORANGE, PAPER
from recursa.plots.lettering import CHARACTER_WIDTH, write
from recursa.plots.numerals import whole

MAX_NODES = 400

_WIDEST, _WIDEST_IN_ONE_LINE = 40, 13
_GAP, _LINE, _RADIUS = 1.0, 1.3, 0.72
_EMS_PER_INCH, _MOST_INCHES = 6.2, 24


@dataclass
class _Node:
    lines: list[str]
    """A value, or its numerator and denominator."""
    operator: str | None
    children: list[tuple[float, "_Node"]] = field(default_factory=list)
    """Each with its offset to the right."""
    outline: list[tuple[float, float]] = field(default_factory=list)
    """How far the subtree reaches to the left and the right, on each of its levels."""

    @property
    def width(self) -> float:
        return max(CHARACTER_WIDTH * max(map(len, self.lines)) + 0.9, 1.8)

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + 0.35


def tree(expression: Expression, *, title: str | None = None, ax: Axes | None = None) -> Axes:
    """An expression as a tree, with the exact value at each node and its operator below.

    Args:
        expression: An `expr.Expression`. A number of over 40 digits shows its ends and its length.
        title: In place of the usual one.
        ax: The Axes to draw on. By default, those of a new figure.

    >>> from matplotlib.figure import Figure
    >>> from recursa import expr
    >>> picture = tree(expr.solve([3, 3, 8, 8], 24)[0], ax=Figure().subplots())
    """
    canvas.check(ax, title)
    if not isinstance(expression, Expression):
        hint = "Take one of the solutions, as in solutions[0]."
        raise canvas.wrong_type("The subject of a tree", "an Expression", expression, hint)
    _check_size(expression)
    root = _lay_out(expression)
    places = _places(root)
    left, right = min(end for end, _ in root.outline), max(end for _, end in root.outline)
    bottom = min(y - node.height for node, _, y in places)
    width, height = max(right - left + 1, 20), max(1 - bottom, 10)
    ems = max(_EMS_PER_INCH, max(width, height) / _MOST_INCHES)
    usual = f"{shorten(str(expression), 200)} = {'/'.join(_lines(expression.value))}"
    ax = canvas.prepare(ax, (max(width / ems, 5), height / ems + 0.7), title, usual)
    ax.set_xlim((left + right - width) / 2, (left + right + width) / 2)
    ax.set_ylim((bottom - height) / 2, (bottom + height) / 2)
    ax.set_aspect("equal")
    ax.set_axis_off()
    for node, x, y in places:
        _draw_value(ax, node, x, y, is_root=node is root)
        _draw_operator(ax, node, x, y, _drop(places, y))
    return ax


def _check_size(expression: Expression) -> None:
    nodes = [expression]
    for node in nodes:
        nodes += node.operands
        if len(nodes) > MAX_NODES:
            raise LimitError(f"A tree may have up to {MAX_NODES} nodes, and this has more.")


def _lines(value: Fraction) -> list[str]:
    if value.denominator == 1:
        return [whole(value.numerator, _WIDEST)]
    parts = [whole(value.numerator, _WIDEST), whole(value.denominator, _WIDEST)]
    return parts if len(line := "/".join(parts)) > _WIDEST_IN_ONE_LINE else [line]


def _lay_out(expression: Expression) -> _Node:
    """Push two subtrees together until they touch on some level, and centre their parent."""
    node = _Node(_lines(expression.value), expression.operator)
    if not node.operator and "." in str(expression):  # As it was given: .4, not 2/5.
        node.lines = [shorten(str(expression).strip("()"), _WIDEST)]
    children = list(map(_lay_out, expression.operands))
    offsets = [0.0] * len(children)
    if len(children) == 2:
        levels = zip(children[0].outline, children[1].outline, strict=False)
        apart = max(left[1] - right[0] for left, right in levels) + _GAP
        offsets = [-apart / 2, apart / 2]
    node.children = list(zip(offsets, children, strict=True))
    node.outline = [(-node.width / 2, node.width / 2)]
    for level in range(max((len(child.outline) for child in children), default=0)):
        ends = [
            offset + end
            for offset, child in node.children
            if level < len(child.outline)
            for end in child.outline[level]
        ]
        node.outline.append((min(ends), max(ends)))
    return node


def _places(root: _Node) -> list[tuple[_Node, float, float]]:
    """Each node with the middle of its top edge. The nodes of a level share that height."""
    places: list[tuple[_Node, float, float]] = []
    level = [(root, 0.0, 0.0)]
    while level:
        places += level
        below = level[0][2] - _drop(level, level[0][2])
        level = [(child, x + dx, below) for node, x, _ in level for dx, child in node.children]
    return places


def _drop(places: list[tuple[_Node, float, float]], y: float) -> float:
    """From the top of the level at `y` to the top of the next."""
    return max(node.height for node, _, top in places if top == y) + 2 * _RADIUS + 0.75


def _draw_value(ax: Axes, node: _Node, x: float, y: float, is_root: bool) -> None:
    fill = PALE_ORANGE if is_root else PALE_BLUE if node.operator else PAPER
    corner, size = (x - node.width / 2, y - node.height), (node.width, node.height)
    box = FancyBboxPatch(corner, *size, "round,pad=0,rounding_size=0.4", zorder=2)
    box.set(facecolor=fill, edgecolor="none" if node.operator else INK)
    ax.add_patch(box)
    for row, line in enumerate(node.lines):
        write(ax, x, y - 0.2 - _LINE * (row + 0.5), line, (1, 1), color=INK, fontsize=24)
    if len(node.lines) == 2:
        reach, middle = node.width / 2 - 0.4, y - node.height / 2
        ax.hlines(middle, x - reach, x + reach, INK, linewidth=0.7, zorder=3)


def _draw_operator(ax: Axes, node: _Node, x: float, y: float, drop: float) -> None:
    if not node.operator:
        return
    hub = y - drop + _RADIUS + 0.6
    branches = [
        [(x, y - 1), (x, hub), (x + dx, hub), (x + dx, y - drop)] for dx, _ in node.children
    ]
    ax.add_collection(LineCollection(branches, colors=GREY, linewidths=1, zorder=1))
    ax.add_patch(Circle((x, hub), _RADIUS, facecolor=BLUE, edgecolor="none", zorder=2))
    sign = printing.sign(node.operator)
    write(ax, x, hub + 0.03, sign, (1.05, 1.05), color=PAPER, fontsize=25, fontweight="bold")
