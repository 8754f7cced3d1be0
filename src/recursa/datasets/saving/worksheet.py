"""Puzzles in words: the rules as instructions, and a page to print with its answer key."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any

from recursa.datasets.generating.batches import GeneratedPuzzle
from recursa.expr import solve
from recursa.expr.checking.matching import Matcher
from recursa.expr.checking.referee import Referee
from recursa.expr.checking.solvability import first_step
from recursa.expr.model import printing
from recursa.expr.model.operators import OPERATORS
from recursa.expr.model.puzzle import Puzzle
from recursa.expr.model.reading import read_number
from recursa.expr.model.rules import read_rules

MOST_PUZZLES = 10_000
IF_IMPOSSIBLE = 'If it cannot be done, write "impossible" instead.'

_TASK = "Make each target from its numbers."
STEP_RULES = {
    "rational": "Steps may give fractions and negative numbers.",
    "integer": "Every step must give an integer.",
    "nonnegative": "Every step must give zero or a positive whole number.",
    "positive": "Every step must give a positive whole number.",
}

_BOX = "□"
_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
@page {{ margin: 18mm }}
body {{ font: 13pt/1.4 system-ui, sans-serif; max-width: 180mm; margin: auto }}
h1 {{ font-size: 18pt; margin: 0 }}
table {{ width: 100%; border-collapse: collapse }}
tr {{ break-inside: avoid }}
th, td {{ padding: 1mm 2.5mm; text-align: left; border-bottom: 1px solid #999 }}
td:first-child {{ color: #555 }}
/* Each column is as narrow as its text, within a bound, and the last takes the rest. */
td:not(:last-child) {{ width: 0 }}
td > div {{ width: max-content; max-width: 80mm }}
#puzzles td {{ height: 11mm }}
.numbers {{ word-spacing: 0.6em }}
.box {{ display: inline-block; width: 7mm; height: 7mm; margin: 1mm;
  vertical-align: middle; border: 1px solid #000; font-size: 0 }}
#key {{ break-before: page; font-size: 10pt }}
#key td {{ vertical-align: top }}
#key span {{ display: inline-block; margin-right: 1.5em }}
@media screen {{ section {{ margin: 2em 1em 5em }} }}
</style>
<section id="puzzles">
<h1>{title}</h1>
<p>Name: ______________________________ Date: ______________</p>
<p>{instructions}</p>
{puzzles}
</section>
<section id="key">
<h1>Answer key</h1>
<p>For “{title}”. A puzzle may have other solutions too. The higher its difficulty, the harder
it is: in the 24 game, 5 is easy and 20 is hard.</p>
{key}
</section>
</html>
"""


def worksheet(puzzles: Sequence[GeneratedPuzzle], title: str) -> str:
    """One HTML file that loads nothing else."""
    rules, puzzles = puzzles[0].rules, _easiest_first(puzzles)
    has_boxes = rules.get("order") == "fixed" and rules.get("use") != "some"
    task = "Put a sign in each box to make the sum true." if has_boxes else _TASK
    task += f" {instructions(rules)}"
    if has_boxes and rules.get("concat"):
        task += " To join two numbers, leave their box empty."
    if any(puzzle.solution is None for puzzle in puzzles):
        task += f" {IF_IMPOSSIBLE}"
    if has_boxes:
        sheet = _table(["Puzzle"], [[_with_boxes(puzzle)] for puzzle in puzzles])
    else:
        sheet = _table(["Numbers", "Target", "Your answer"], [[*_posed(p), ""] for p in puzzles])
    return _PAGE.format(
        title=escape(title),
        instructions=_typeset(task),
        puzzles=sheet,
        key=_table(
            ["Puzzle and hint", "Difficulty", "Solution and steps"], list(map(_worked, puzzles))
        ),
    )


def _easiest_first(puzzles: Sequence[GeneratedPuzzle]) -> list[GeneratedPuzzle]:
    """Impossible ones keep their random places, since being last would give them away."""
    solvable = iter(sorted((p for p in puzzles if p.solution), key=lambda p: p.difficulty or 0))
    return [next(solvable) if puzzle.solution else puzzle for puzzle in puzzles]


def _posed(puzzle: GeneratedPuzzle) -> list[str]:
    numbers, target = _typeset(" ".join(map(str, puzzle.numbers))), _typeset(str(puzzle.target))
    return [f'<span class="numbers">{numbers}</span>', f"<b>{target}</b>"]


def _with_boxes(puzzle: GeneratedPuzzle) -> str:
    template = f" {_BOX} ".join(read_number(number).text for number in puzzle.numbers)
    if puzzle.rules.get("leading_minus"):
        template = f"{_BOX} {template}"
    return _typeset(f"{template} = {puzzle.target}").replace(
        _BOX, f'<span class="box">{_BOX}</span>'
    )


def _worked(puzzle: GeneratedPuzzle) -> list[str]:
    """Its row in the key."""
    if not (solution := puzzle.solution):
        return [_typeset(str(puzzle)), "", "impossible"]
    steps, (opening, result) = _steps(puzzle, solution)
    if "/" in result or "-" in result:  # The simplest solution has these only if it must.
        solution = str(solve(puzzle.numbers, puzzle.target, max_solutions=1, **puzzle.rules)[0])
        steps, (opening, result) = _steps(puzzle, solution)
    hint = f"Hint: start with {opening}" if opening else "Hint: it takes no step"
    worked = "".join(f"<span>{_typeset(step)}</span>" for step in steps)
    return [
        f"{_typeset(str(puzzle))}<br><i>{_typeset(hint)}</i>",
        f"{puzzle.difficulty:.1f}",
        f"<b>{_typeset(solution)}</b><br>{worked}",
    ]


def _steps(puzzle: GeneratedPuzzle, solution: str) -> tuple[list[str], tuple[str, str]]:
    """All of them, and the two sides of the one to start with."""
    posed, goal = Puzzle.of_hand(puzzle.numbers, read_rules(puzzle.rules)), (puzzle.target, 1)
    tree = Referee(posed).tree(solution, Matcher(posed.numbers, posed.rules), goal)
    opening, _, result = first_step(tree, goal).partition(" = ")
    return printing.steps(tree).splitlines(), (opening, result)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    body = ""
    for place, (*cells, last) in enumerate(rows, 1):
        narrow = "".join(f"<td><div>{cell}</div>" for cell in cells)
        body += f"<tr><td>{place}.{narrow}<td>{last}\n"
    head = f"<thead><tr><td><th>{'<th>'.join(headings)}</thead>"
    return f"<table>\n{head}\n<tbody>\n{body}</tbody>\n</table>"


def _typeset(text: str) -> str:
    return escape(printing.typeset(text))


@lru_cache(maxsize=16)
def instructions(keywords: Mapping[str, Any]) -> str:
    """Whatever `expr.check` would hold an answer to."""
    rules = read_rules(keywords)
    how_often = "exactly once" if rules.use == "all" else "at most once"
    order = "in any order" if rules.order == "any" else "in the order given"
    brackets = "with brackets where you like" if rules.brackets else "but no brackets"
    sentences = [
        f"Use each number {how_often}, {order}.",
        f"You may use {' '.join(rules.ops)}, {brackets}.",
    ]
    if rules.concat:
        sentences.append("Given numbers may be joined, as 1 and 2 into 12.")
    if rules.decimals:
        sentences.append("A decimal point may be put in, as in .4.")
    if rules.repeating:
        sentences.append("The last digits after a point may repeat, as in .(4) for 4/9.")
    if rules.leading_minus:
        sentences.append("The first number may take a minus sign.")
    if unary := ", ".join(OPERATORS[name].plural for name in rules.active_unary):
        sentences.append(f"Also allowed, up to {rules.max_unary} in a row: {unary}.")
    if rules.values != "rational" or "/" in rules.ops:
        sentences.append(STEP_RULES[rules.values])
    if rules.max_value:
        sentences.append(f"No step may give a numerator or denominator above {rules.max_value}.")
    return " ".join(sentences)
