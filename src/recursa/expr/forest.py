"""The expressions behind the entries of finished tables, one at a time."""

from collections.abc import Iterator
from functools import lru_cache

from recursa.core.run import Run
from recursa.expr.arithmetic import Arithmetic
from recursa.expr.space import Space
from recursa.expr.tables import Node, Tables, Way
from recursa.expr.trees import Tree, grow

_REMEMBERED_NODES = 1 << 14


def ways_of(tables: Tables, node: Node) -> list[Way | Tree]:
    return any_way(tables.space, node[0]) if node[1] is None else tables.ways(node)


def any_way(space: Space, index: int) -> list[Way | Tree]:
    """The ways in which a part makes anything at all."""
    part = space.parts[index]
    return [
        *space.leaves.get(index, ()),
        *((op, ((inner, None),), False) for op, inner in part.wraps),
        *((j.op, ((j.left, None), (j.right, None)), j.mirrored) for j in part.joins),
    ]


class Forest:
    """Without tables, it has only the nodes for any value."""

    def __init__(
        self, space: Space, arithmetic: Arithmetic, run: Run, tables: Tables | None = None
    ) -> None:
        self._arithmetic, self._run = arithmetic, run
        self._ways = lru_cache(_REMEMBERED_NODES)(
            lambda node: ways_of(tables, node) if tables else any_way(space, node[0])
        )

    def trees(self, node: Node) -> Iterator[Tree]:
        """Every expression of a node that has a value, in a fixed order, lazily."""
        self._run.check()
        for way in self._ways(node):
            if isinstance(way, Tree):
                yield way
                continue
            op, nodes, mirrored = way
            if not op:
                yield from self.trees(*nodes)
                continue
            for operands in self._operands(nodes):
                if tree := grow(self._arithmetic, op, *operands):
                    yield tree
                    if mirrored:
                        yield Tree(op, tree.value, operands[::-1])

    def _operands(self, nodes: tuple[Node, ...]) -> Iterator[tuple[Tree, ...]]:
        if len(nodes) == 1:
            return zip(self.trees(nodes[0]))
        return ((left, right) for left in self.trees(nodes[0]) for right in self.trees(nodes[1]))
