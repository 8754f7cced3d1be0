"""A worksheet and its key."""

from typing import Any

from recursa import datasets
from recursa.core.errors import InputError
from recursa.core.integers import counted
from recursa.core.run import RunOptions
from recursa.datasets.saving.worksheet import worksheet
from recursa.expr.model.ranges import read_integers
from recursa.web import fields
from recursa.web.questions.playing import MOST_SEED, THRESHOLDS, difficulties
from recursa.web.recipes import call, command, recipe

_MOST_PUZZLES, _MOST_NUMBERS, _LONGEST_TITLE = 60, 6, 200
_IMPOSSIBLE = 0.2


def teach(
    run: RunOptions,
    *,
    title: str = "Number puzzles",
    game: str = "24",
    level: str = "easy",
    count: str = "12",
    seed: str = "1",
    needs: str = "",
    impossible: str = "",
    numbers: str = "",
    size: str = "",
    targets: str = "",
    **given: str,
) -> dict[str, Any]:
    with fields.field("title"):
        if len(title := fields.line(title)) > _LONGEST_TITLE:
            raise InputError(f"A title may have up to {_LONGEST_TITLE} characters.")
    how: dict[str, Any] = fields.rules(fields.choice("game", game, THRESHOLDS), given)
    how |= difficulties(game, level) if level else {}
    for name, text in {"numbers": numbers, "targets": targets}.items():
        if text := fields.line(text):
            with fields.field(name):
                read_integers(text, f"The {name}")
            how[name] = text
    if size.strip():
        how["size"] = fields.integer("size", size, 2, _MOST_NUMBERS)
    if needs:
        how["needs"] = fields.choice("needs", needs, [*"+-*/", "fraction", "brackets"])
    if fields.switch("impossible", impossible):
        how["impossible"] = _IMPOSSIBLE
    how["seed"] = fields.integer("seed", seed, 0, MOST_SEED)
    wanted = fields.integer("count", count, 1, _MOST_PUZZLES)
    with fields.field("level" if level else "needs" if needs else "count"):  # If too few fit.
        puzzles = list(datasets.generate(wanted, **how, **run))
    return {
        "summary": f"A worksheet of {counted(wanted, 'puzzle')}, and its key on a new page.",
        "html": worksheet(puzzles, title),
        **recipe(
            command("expr generate", count=wanted, **how, title=title, output="worksheet.html"),
            "datasets",
            f"puzzles = {call('datasets.generate', wanted, **how)}",
            f"datasets.save(puzzles, 'worksheet.html', title={title!r})",
        ),
    }
