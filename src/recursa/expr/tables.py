"""The search: for each part, a table from value to the number of expressions that have it.

Tables grow some sixfold with each number, so only the *short* parts, with up to half of the
numbers, get a whole one. A *long* part is asked only about the values that are *wanted* of it:

1. Fill the tables of the short parts, shortest first.
2. Go backwards from the targets through the long parts, longest first. If w is wanted of
   `long + short`, then w - v is wanted of `long` for each v in the table of `short`.
3. Fill the tables of the long parts, shortest first, with their wanted values alone. A join
   relates three tables (left, right, wanted): run through the two smaller, and look in the third.

The cost is that of two tables of a third of the numbers each, where going forwards alone costs
one of all the numbers, and going backwards alone some two thirds of them in a single pass.

Zero needs care. If 0 is wanted of `long * short` and `short` can be 0, any value of `long` will
do, and `long` is called *loose*. Where only a division by zero is undefined, its number of
expressions follows from the zeros of its own parts. Under other rules it gets a whole table.

`plain` does this in exact pairs of Python integers, and `compiled` in machine words.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, Protocol

from recursa.expr.arithmetic import Arithmetic, Value
from recursa.expr.space import Space
from recursa.expr.trees import Tree

Node = tuple[int, Hashable]
"""A part and one entry of its table. The entry None stands for any value of a loose part."""


Way = tuple[str, tuple[Node, ...], bool]
"""How a node's expressions are made: an operator on an expression of each of some nodes, and
whether it is mirrored. A bare tuple, as ranking spends much of its time on making them."""


class Hit(NamedTuple):
    """A root that makes a target."""

    node: Node
    numbers: int
    """How many of the given numbers it uses."""
    trees: int


class Tables(Protocol):
    """A finished search. Both kinds list hits and ways in the same order."""

    space: Space
    arithmetic: Arithmetic

    def hits(self, targets: Iterable[Value]) -> dict[Value, list[Hit]]:
        """The roots, fewest numbers first, for each of the searched targets that is made."""

    def ways(self, node: Node) -> list[Way | Tree]:
        """The leaves that have the node's value, and every other way to make it."""

    def integers(self) -> set[int]:
        """The integers that are made, after a search for everything."""
