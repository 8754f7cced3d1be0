"""The answer to a puzzle."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import overload

from recursa.core.errors import LimitError
from recursa.core.integers import counted, shorten
from recursa.expr.model.printing import latex_value
from recursa.expr.model.values import fraction_text
from recursa.expr.results import wording
from recursa.expr.results.expression import Expression
from recursa.expr.results.wording import Status, status_of, within

_MOST_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Solutions:
    """A sequence of `Expression`, simplest first. It is true if there is a solution.

    Where every tree was asked for, each is built only when it is reached. A notebook shows the
    first 20 as mathematics.

    Attributes:
        target: The value that was sought.
        trees: How many solutions there are as trees, or None if the search was only partial.
        bounds: The values of `max_unary` and `max_value`, where they may have hidden a solution.
        complete: No time or memory limit cut in, so those listed are the simplest within the
            `bounds`. It is no proof that there are none: only `status` says that.
        more: There are different solutions beyond those listed.
        closest: Without a solution, and if asked: the simplest expression with the nearest value.
    """

    target: Fraction
    trees: int | None
    bounds: Mapping[str, int]
    complete: bool = True
    more: bool = False
    closest: Expression | None = None
    _length: int = field(kw_only=True)
    _source: Callable[[], Iterable[Expression]] = field(kw_only=True)

    @property
    def status(self) -> Status:
        """`"solved"`; `"impossible"`, which is a proof; or `"not_found"` within the `bounds`."""
        return status_of(self.trees != 0, self.bounds)

    def __iter__(self) -> Iterator[Expression]:
        return iter(self._source())

    def __len__(self) -> int:
        if self._length > sys.maxsize:
            raise LimitError("There are too many solutions for len(). `trees` has their number.")
        return self._length

    def __bool__(self) -> bool:
        return self.status == "solved"

    @overload
    def __getitem__(self, index: int) -> Expression: ...
    @overload
    def __getitem__(self, index: slice) -> list[Expression]: ...
    def __getitem__(self, index: int | slice) -> Expression | list[Expression]:
        chosen = range(self._length)[index]
        if isinstance(chosen, int):
            return next(islice(self, chosen, None))
        rising = chosen if chosen.step > 0 else chosen[::-1]
        found = list(islice(self, rising.start, rising.stop, rising.step)) if rising else []
        return found if chosen.step > 0 else found[::-1]

    def __str__(self) -> str:
        if self:
            return "\n".join(self._preview(_MOST_SHOWN))
        return self._refusal(lambda closest: f"{closest} = {fraction_text(closest.value)}")

    def __repr__(self) -> str:
        closest = f", closest {shorten(fraction_text(self.closest.value))}" if self.closest else ""
        return f"<Solutions {self.status}: [{shorten(', '.join(self._preview(3)), 200)}]{closest}>"

    def _repr_markdown_(self) -> str:
        if not self:
            return self._refusal(_equation)
        shown = self._first(_MOST_SHOWN)
        notes = [wording.markdown_table(("", "Solution"), enumerate(map(_equation, shown), 1))]
        if len(shown) < self._length:
            notes.append(f"These are the first {len(shown)} of {self._length:,}.")
        if self.more:
            notes.append("There are more: raise `max_solutions`.")
        if not self.complete:
            notes.append("A limit cut in, so there may be simpler ones.")
        return "\n\n".join(notes)

    def _refusal(self, write: Callable[[Expression], str | None]) -> str:
        verdict = "Not found" if self.bounds else "Impossible"
        target = shorten(fraction_text(self.target))
        refusal = f"{verdict}: no expression makes {target}{within(self.bounds)}."
        closest = self.closest and write(self.closest)
        return f"{refusal} The closest is {closest}." if closest else refusal

    def _preview(self, most: int) -> list[str]:
        shown = self._first(most)
        return [*map(str, shown), *["..."] * (self._length > len(shown))]

    def _first(self, most: int) -> list[Expression]:
        shown: list[Expression] = []
        with suppress(LimitError):  # A stream ends at its time limit, and must still print.
            shown.extend(islice(self, most))
        return shown


def summarize(found: Solutions, same: str, more: str = "") -> str:
    """How many there are, and whether those listed are all. `more` says how to get the rest."""
    if found.trees is None:
        return "The search was not complete: there may be more solutions, and simpler ones."
    trees = counted(found.trees, "tree")
    if not found.complete:
        return (
            f"{trees} in all. The ranking was not complete: these are the simplest of those seen."
        )
    if found.more:
        return f"{trees} in all. These are the simplest{more}."
    if same == "tree":
        return f"{trees} in all."
    return f"{counted(len(found), 'different solution')}; {trees} in all."


def latex_equation(solution: Expression) -> str:
    return f"{solution.format('latex')} = {latex_value(solution.value.as_integer_ratio())}"


def _equation(solution: Expression) -> str | None:
    return wording.formula(latex_equation(solution))
