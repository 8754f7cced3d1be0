"""The solutions of a puzzle, and the targets that its numbers reach."""

from fractions import Fraction
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from recursa import expr
from recursa.core.errors import InputError
from recursa.core.run import RunOptions
from recursa.expr.model.printing import sign, typeset
from recursa.expr.model.puzzle import make_puzzle
from recursa.expr.model.ranges import read_targets
from recursa.expr.model.reading import read_number
from recursa.expr.model.values import fraction_text
from recursa.expr.results.solutions import latex_equation, summarize
from recursa.formats.text import normalize
from recursa.web import fields
from recursa.web.recipes import call, command, recipe

_FOUNDING = "10 ? 9 / 8 ? 7 ? 6 ? 5 ? 4 ? 3 ? 2 ? 1"
EXAMPLES = [
    ("", _FOUNDING, "2023"),
    ("24", "3 3 8 8", "24"),
    ("make10", "1 1 5 8", "10"),
    ("countdown", "25 50 75 100 3 6", "952"),
    ("krypto", "2 4 7 13 21", "17"),
    ("komachi", "1 2 3 4 5 6 7 8 9", "100"),
    ("four-fours", "4 4 4 4", "31"),
    ("year", "2027", "42"),
    ("compte-est-bon", "1 4 7 9 25 75", "818"),
    ("nyt-digits", "3 5 9 11 20 25", "437"),
]
"""The games that the page offers, each with the numbers and target on which it opens."""

_MOST_SOLUTIONS, _MOST_TARGETS, _BLOCK = 100, 1000, 100
_BOUNDED = "These rules allow endless expressions, so “not found” is no proof."


def solve(
    run: RunOptions,
    *,
    game: str = "",
    puzzle: str = _FOUNDING,
    target: str = "2023",
    most: str = "10",
    **given: str,
) -> dict[str, Any]:
    puzzle = fields.line(puzzle)
    rules = fields.rules(game, given)
    shown = fields.integer("most", most, 1, _MOST_SOLUTIONS)
    with fields.field("puzzle"):
        make_puzzle(puzzle, None, rules)
        with fields.field("target"):
            goal = fields.line(target) or None
            make_puzzle(puzzle, goal, rules).need_target()
        found = expr.solve(puzzle, goal, max_solutions=shown, closest=True, **rules, **run)
    wanted = typeset(fraction_text(found.target))
    if found:
        title, summary = f"Making {wanted}", summarize(found, "algebra")
        summary += " Trees count each order and bracketing apart." * (found.trees is not None)
    else:
        title = f"No way to make {wanted} was found" if found.bounds else f"{wanted} cannot be made"
        summary = _BOUNDED if found.bounds else "Every expression was ruled out."
    if found.closest:
        off = fraction_text(abs(found.closest.value - found.target))
        summary += f" The nearest miss is off by {off}."
    elif not found and not found.complete:
        summary += " The nearest miss would take longer to find than this page allows."
    how: dict[str, Any] = rules | {"closest": None if found else True}
    more = None if shown == 10 else shown
    return {
        "title": title,
        "summary": summary,
        "solutions": list(map(_solution, [found.closest] if found.closest else found)),
        "more": str(_MOST_SOLUTIONS) if found.more and shown < _MOST_SOLUTIONS else None,
        **recipe(
            command("expr solve", puzzle, target=goal, max=more, **how),
            "expr",
            f"print({call('expr.solve', puzzle, target=goal, max_solutions=more, **how)})",
        ),
    }


def reach(
    run: RunOptions,
    *,
    game: str = "",
    puzzle: str = _FOUNDING,
    target: str = "2023",
    targets: str = "",
    **given: str,
) -> dict[str, Any]:
    """Without `targets`, they are the hundred around the target."""
    numbers, _, typed = normalize(fields.line(puzzle)).partition("=")
    numbers = numbers.strip()
    rules = fields.rules(game, given)
    with fields.field("puzzle"):
        make_puzzle(numbers, None, rules)
    with fields.field("target"):
        goal = Fraction(*read_number(typed.strip() or target.strip() or 0, "The target").value)
    with fields.field("targets"):
        span = fields.line(targets) or _span(goal // _BLOCK * _BLOCK, _BLOCK)
        if len(wanted := read_targets(span)) > _MOST_TARGETS:
            raise InputError(f"The grid has room for {_MOST_TARGETS:,}, not {len(wanted):,}.")
        found = expr.reach(numbers, span, solutions=False, **rules, **run)
    missing = "not found" if found.bounds else "impossible"
    status = dict.fromkeys(found.made, "made") | dict.fromkeys(found.missing, missing)
    summary = f"{found.value:,} of these {len(wanted):,} can be made."
    summary += " The others are struck out." * bool(found.missing)
    summary += " Those with a dotted edge took too long." * bool(found.undecided)
    return {
        "summary": f"{summary} {_BOUNDED}" if found.status == "not_found" else summary,
        "targets": [(str(number), status.get(number, "undecided")) for number in wanted],
        "span": span,
        "earlier": _span(wanted[0] - len(wanted), len(wanted)),
        "later": _span(wanted[-1] + 1, len(wanted)),
        **recipe(
            command("expr reach", numbers, range=span, solutions=False, **rules),
            "expr",
            f"print({call('expr.reach', numbers, span, solutions=False, **rules)})",
        ),
    }


def _span(first: int, count: int) -> str:
    return f"{fraction_text(Fraction(first))}..{fraction_text(Fraction(first + count - 1))}"


def _solution(solution: expr.Expression) -> dict[str, Any]:
    return {
        "text": f"{typeset(str(solution))} = {typeset(fraction_text(solution.value))}",
        "math": _markup(convert_to_element(latex_equation(solution), display="block")),
        "steps": typeset(solution.format("steps")).splitlines(),
        "tree": _tree(solution),
    }


def _tree(node: expr.Expression) -> dict[str, Any]:
    # A given number stays as it was written: .4, and not 2/5.
    is_decimal = not node.operator and "." in str(node) and node.value >= 0
    return {
        "value": typeset(str(node) if is_decimal else fraction_text(node.value)),
        "sign": node.operator and sign(node.operator),
        "operands": list(map(_tree, node.operands)),
    }


def _markup(element: Element) -> dict[str, Any]:
    """MathML as the nodes of `static/dom.js`, so that the page parses no markup."""
    props = {name: value for name, value in element.items() if name != "xmlns"}
    children = [unescape(element.text)] if element.text else list(map(_markup, element))
    return {"tag": element.tag, "props": props, "children": children}
