"""The space of a puzzle: its grammar, with the puzzle's own numbers at the leaves."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from recursa.core.run import Run
from recursa.expr.grammar import Members, grammar_of, splits_of
from recursa.expr.literals import literals, may_coincide
from recursa.expr.puzzle import Puzzle
from recursa.expr.trees import Tree, grow


class Space:
    def __init__(self, puzzle: Puzzle, run: Run, most: int | None = None) -> None:
        """Where not all numbers must be used, `most` cuts the space down to so many."""
        self.puzzle = puzzle
        rules = puzzle.rules
        numbers, hands = _hands(puzzle, most or len(puzzle.numbers))
        spell_first = may_coincide(numbers, rules)
        if spell_first:
            numbers, hands = _spelled_hands(numbers, hands, puzzle, run)
        gaps = puzzle.gaps if any(puzzle.gaps) else ()
        self.grammar = grammar_of(tuple(hands), gaps, rules, not spell_first, run)
        self.parts = self.grammar.parts
        self.roots = {
            root: used
            for root, used in zip(self.grammar.roots, hands.values(), strict=True)
            if root is not None
        }
        """How many given numbers each root uses, fewest first."""
        self.leaves: dict[int, list[Tree]] = {}
        self._written: dict[int, int] = {}
        for index, part in enumerate(self.parts):
            if part.signs:
                run.check()
                given = [numbers[member] for member in part.members]
                leaves = self.leaves[index] = given if spell_first else literals(given, rules, run)
                self._written[index] = len(leaves) * len(part.signs)
                if "neg" in part.signs:
                    leaves += filter(None, [grow(puzzle.arithmetic, "neg", x) for x in leaves])

    def candidates(self) -> int:
        """How many expressions there are, with a value or without."""
        counts: list[int] = []
        for index, part in enumerate(self.parts):
            joined = sum(counts[j.left] * counts[j.right] << j.mirrored for j in part.joins)
            wrapped = sum(counts[wrap.inner] for wrap in part.wraps)
            counts.append(self._written.get(index, 0) + joined + wrapped)
        return sum(counts[root] for root in self.roots)


def _hands(puzzle: Puzzle, most: int) -> tuple[list[Tree], dict[Members, int]]:
    """The distinct numbers, and each selection of them that a candidate may use, with its size."""
    copies = Counter(puzzle.numbers)
    free = puzzle.rules.order == "any"
    numbers = sorted(copies, key=lambda leaf: (-copies[leaf], leaf)) if free else list(copies)
    members = [numbers.index(leaf) for leaf in puzzle.numbers]
    hand = tuple(sorted(members) if free else members)
    return numbers, _selections(hand, most) if puzzle.rules.use == "some" else {hand: len(hand)}


@lru_cache(maxsize=32)
def _selections(hand: Members, most: int) -> dict[Members, int]:
    chosen: dict[Members, None] = {(): None}
    for member in hand:
        chosen |= {(*selection, member): None for selection in chosen if len(selection) < most}
    return {selection: len(selection) for selection in sorted(chosen, key=len) if selection}


def _spelled_hands(
    numbers: list[Tree], hands: dict[Members, int], puzzle: Puzzle, run: Run
) -> tuple[list[Tree], dict[Members, int]]:
    """Hands of finished literals. They share fewer parts, but no literal can arise twice."""
    free, places = puzzle.rules.order == "any", dict[Tree, int]()

    def spell(members: Members) -> Iterator[Members]:
        run.check()
        if not members:
            yield ()
            return
        for first, rest in [(members, ()), *splits_of(members, free)]:
            if first[0] == members[0]:
                for leaf in literals([numbers[member] for member in first], puzzle.rules, run):
                    place = places.setdefault(leaf, len(places))
                    yield from ((place, *others) for others in spell(rest))

    spelled: dict[Members, int] = {}
    for hand, used in hands.items():
        for members in spell(hand):
            spelled.setdefault(tuple(sorted(members)) if free else members, used)
    return list(places), spelled
