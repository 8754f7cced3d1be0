"""The five questions that the page asks of a board and of a matrix alike."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from recursa.core.integers import counted
from recursa.core.run import RunOptions
from recursa.walk import Approximation, CellMap
from recursa.walk.questions import Questions
from recursa.walk.results.numbers import Quantity, decimal_text, nearest_double, number_text
from recursa.web import fields
from recursa.web.recipes import call, recipe

MOST_MOVES = 100
_SPREAD = ("value", "cells")
_SHORT = 5  # The characters that a cell has room for.


@dataclass(frozen=True)
class Subject:
    """A walk from a start, and how to write it down."""

    walk: Questions
    start: str
    targets: list[str]
    states: list[str]
    noun: str
    """What a state is called."""
    command: Callable[..., str]
    """Takes a command's name and its own flags."""
    imports: str
    python: str
    goals: Collection[str] = ()


@dataclass(frozen=True)
class _Finding:
    asked: tuple[str, dict[str, Any]]
    """The question that gave it, and that one's arguments."""
    figures: Mapping[str, Quantity | None]
    legend: str
    cells: CellMap | None
    note: str = ""
    attributes: tuple[str, ...] = ("value",)
    """Those of the library's answer that are shown."""


def ask(subject: Subject, question: str, moves: str, run: RunOptions) -> dict[str, Any]:
    """Some figures about the start, and a number for each state."""
    find = _QUESTIONS[fields.choice("question", question, _QUESTIONS)]
    found = find(subject, fields.integer("moves", moves, 0, MOST_MOVES), run)
    name, arguments = found.asked
    cells = {x: found.cells[x] for x in subject.states if x in found.cells} if found.cells else {}
    # Only JSON has the whole fraction of a `probability`.
    flags = {"exact": name != "decay" or None, "json": "probability" in found.attributes or None}
    keywords = {key: set(x) if isinstance(x, list) else x for key, x in arguments.items()}
    return {
        "figures": [{"name": k, **_number(x)} for k, x in found.figures.items() if x is not None],
        "legend": found.legend,
        "note": found.note,
        "cells": _shaded(cells, subject.goals),
        **recipe(
            subject.command(f"walk {name}", start=subject.start, **arguments, **flags),
            subject.imports,
            f"walk = {subject.python}",
            f"answer = {call(f'walk.{name}', subject.start, **keywords)}",
            *(f"print(answer.{attribute})" for attribute in found.attributes),
        ),
    }


def _position(subject: Subject, moves: int, run: RunOptions) -> _Finding:
    found, after = subject.walk.position(subject.start, moves=moves, **run), _after(moves)
    figures = {f"Chance not to have fallen {after}": found.value}
    legend = f"The chance to be on each {subject.noun} {after}."
    return _Finding(("position", {"moves": moves}), figures, legend, found.cells, "", _SPREAD)


def _survival(subject: Subject, moves: int, run: RunOptions) -> _Finding:
    cells, after = subject.walk.survival(moves=moves, **run).cells, _after(moves)
    figures = {f"Chance not to have fallen {after}": cells[subject.start] if cells else None}
    legend = f"The chance not to have fallen {after}, from each {subject.noun}."
    return _Finding(("survival", {"moves": moves}), figures, legend, cells)


def _lifetime(subject: Subject, _: int, run: RunOptions) -> _Finding:
    cells = subject.walk.lifetime(**run).cells
    own = cells[subject.start] if cells else None
    legend = (
        f"The expected moves until the walk falls or is held for good, from each {subject.noun}."
    )
    note = "Some walks never end." * (own == math.inf)
    return _Finding(("lifetime", {}), {"Expected moves until the end": own}, legend, cells, note)


def _hitting(subject: Subject, _: int, run: RunOptions) -> _Finding:
    targets, asked = set(subject.targets), ("hitting", {"to": subject.targets})
    place = subject.targets[0] if len(targets) == 1 else "a goal"
    deed = f"return to {place}" if targets == {subject.start} else f"reach {place}"
    found = subject.walk.hitting(to=targets, **run)
    if found.cells and (own := found.cells[subject.start]) != math.inf:
        legend = f"The expected moves to land on {place}, from each {subject.noun}."
        return _Finding(asked, {f"Expected moves to {deed}": own}, legend, found.cells)
    one = subject.walk.hitting(subject.start, to=targets, **run)
    figures = {f"Chance to {deed}": one.probability, "Expected moves if it does": one.given_arrival}
    legend = f"The chance ever to land on {place}, from each {subject.noun}."
    return _Finding(
        asked, figures, legend, found.probabilities, "", ("probability", "given_arrival")
    )


def _long_run(subject: Subject, _: int, run: RunOptions) -> _Finding:
    found = subject.walk.stationary(subject.start, **run)
    if found.classes:
        legend = f"The share of its time that the walk spends on each {subject.noun}."
        note = f"Its period is {found.period}, so these are means over time." * (found.period > 1)
        figures = {"Chance never to fall": found.value}
        return _Finding(("stationary", {}), figures, legend, found.cells, note, _SPREAD)
    last = subject.walk.decay(subject.start, **run)
    legend = "Where the last survivors are." if last.cells else "No survivors can be shown."
    note = "The walk is certain to fall. These numbers are rounded, as most are irrational."
    return _Finding(
        ("decay", {}),
        {"Share that survives each move": last.value},
        legend,
        last.cells,
        note,
        _SPREAD,
    )


_QUESTIONS = {
    "position": _position,
    "survival": _survival,
    "lifetime": _lifetime,
    "hitting": _hitting,
    "stationary": _long_run,
}


def _after(moves: int) -> str:
    return f"after {counted(moves, 'move')}"


def _shaded(cells: Mapping[str, Quantity], goals: Collection[str]) -> list[dict[str, Any]]:
    sizes = list(map(nearest_double, cells.values()))
    # Goals gather so much that all else would look blank beside them.
    others = (size for state, size in zip(cells, sizes, strict=True) if state not in goals)
    top = max(filter(math.isfinite, others), default=0) or 1
    texts = list(map(_number, cells.values()))
    all_fit = all(len(text["whole"]) <= _SHORT for text in texts)
    return [
        {
            "name": state,
            **text,
            "short": text["whole"] if all_fit else _short(cells[state]),
            "shade": round(min(size / top, 1) ** 0.5, 3),  # The root lets small chances show.
        }
        for state, text, size in zip(cells, texts, sizes, strict=True)
    ]


def _number(number: Quantity) -> dict[str, str]:
    """In full, and for a fraction also as a decimal."""
    if isinstance(number, Approximation) and number != 0:
        return {"whole": f"≈ {decimal_text(number, 8)}", "decimal": ""}
    whole = "∞" if number == math.inf else number_text(number)
    if "/" not in whole:
        return {"whole": whole, "decimal": ""}
    decimal = decimal_text(number, 8)
    return {"whole": whole, "decimal": f"{'=' if Fraction(decimal) == number else '≈'} {decimal}"}


def _short(number: Quantity) -> str:
    """Rounding never makes a chance look like 0 or 1."""
    if number in (0, 1, math.inf):
        return _number(number)["whole"].removeprefix("≈ ")
    if not 0.001 <= (size := nearest_double(number)) < 999:
        return f"{Decimal(decimal_text(number, 1)):.0e}".replace("+", "")
    if size >= 0.995:
        return ">.99" if size <= 1 else f"{size:#.3g}".rstrip(".")
    return f"{size:.{2 if size >= 0.1 else 3}f}".removeprefix("0")
