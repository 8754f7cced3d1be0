"""The input of a programming contest's judge: a count of cases, then one case to a line."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from recursa.core.errors import InputError
from recursa.core.integers import shorten, to_text
from recursa.formats.inputs import Line
from recursa.formats.rows import Row, read_table


def read_cases(lines: Iterable[Line], fields: Sequence[str]) -> Iterator[Row]:
    """The cases, each with a number for each of two or more `fields`.

    The count may be left out. If it is there it must be right, since it shows a file cut short.
    """
    rows, layout = iter(read_table(lines, [fields]).rows), " ".join(fields)
    if (first := next(rows, None)) is None:
        raise InputError(f"The input is empty. Give a count of cases, then '{layout}' for each.")
    count, found = first.numbers[0] if len(first.numbers) == 1 else None, 0
    for case in chain([first], rows) if count is None else rows:
        if len(case.numbers) != len(fields):
            raise InputError(
                f"{case.place}: A case is {len(fields)} numbers, '{layout}', "
                f"not {len(case.numbers)}."
            )
        if found == count:
            raise _miscounted(first, f"more. {case.place} is the first too many")
        found += 1
        yield case
    if count not in (None, found):
        raise _miscounted(first, f"{found:,}")


def _miscounted(count: Row, found: str) -> InputError:
    stated = shorten(to_text(count.numbers[0]))
    return InputError(f"{count.place}: The count of cases is {stated}, but the input has {found}.")
