"""`recursa expr solve`, `count` and `difficulty`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, get_args

import click

import recursa
from recursa import LimitError, expr
from recursa.cli.command import INTEGER, Callback, Command, in_flags, json_option, run_options
from recursa.cli.expr.options import (
    bounds_json,
    puzzle_argument,
    rule_options,
    style_option,
    target_option,
)
from recursa.cli.output import print_json, print_lines, remark
from recursa.cli.plotting import PictureFile, plot_option
from recursa.cli.progress import clear_progress
from recursa.core.integers import counted, shorten, to_text
from recursa.expr.model.printing import Format
from recursa.expr.model.puzzle import make_puzzle
from recursa.expr.model.values import fraction_text
from recursa.expr.ranking.sameness import Same
from recursa.expr.results.solutions import summarize
from recursa.expr.results.wording import status_of, within


def _same_option(default: Same) -> Callable[[Callback], Callback]:
    return click.option(
        "--same",
        type=click.Choice(get_args(Same)),
        default=default,
        show_default=True,
        help="When two solutions are one: equal with every bracket, equal without needless "
        "brackets, or equal as functions.",
    )


@click.command(
    cls=Command,
    examples=[
        'recursa expr solve "10 ? 9 / 8 ? 7 ? 6 ? 5 ? 4 ? 3 ? 2 ? 1 = 2023"',
        'recursa expr solve "1 ? 2 ? 3 = 6" --same tree --all --format full',
        "recursa expr solve 3 3 8 8 --game 24 --format steps",
    ],
)
@puzzle_argument
@target_option
@_same_option("algebra")
@click.option(
    "--max", "max_solutions", type=INTEGER, metavar="N", help="Show this many.  [default: 10]"
)
@click.option("--all/--no-all", "every", help="Show all. With --same tree they stream, unranked.")
@style_option
@click.option(
    "--closest/--no-closest", default=None, help="Without a solution, give the nearest value."
)
@click.option(
    "--detours/--no-detours",
    default=None,
    help="List solutions with steps that lead nowhere, such as * 1.  [default: only with --all]",
)
@plot_option("the tree of the first solution, or else of the closest")
@json_option
@rule_options
@run_options
def solve(
    puzzle: str | None,
    target: str | None,
    same: Same,
    max_solutions: int | None,
    every: bool,
    style: Format | None,
    closest: bool | None,
    detours: bool | None,
    plot: PictureFile | None,
    as_json: bool,
    rules: Any,
    options: Any,
) -> int:
    """Show the different solutions, simplest first.

    A PUZZLE is bare numbers, in any order, or a template, in which ? is an open gap and an
    operator is pinned. The format is plain by default, and full with --same tree. Without a
    solution the exit status is 1. In JSON only the status impossible is a proof: complete says no
    more than that no limit cut in.
    """
    if every and max_solutions is not None:
        raise click.UsageError("Give --max or --all, not both.")
    most = None if every else 10 if max_solutions is None else max_solutions
    try:
        found = expr.solve(
            puzzle,
            target,
            same=same,
            max_solutions=most,
            closest=closest,
            detours=detours,
            **rules,
            **options,
        )
        listing = _Listing(found, style or ("full" if same == "tree" else "plain"))
    except LimitError as error:
        if not as_json:
            raise
        failure = {"kind": "limit", "message": in_flags(str(error))}
        print_json({"status": "limit", "solutions": [], "complete": False, "error": failure})
        return 3
    if plot:
        _save_tree(plot, found)
    if as_json:
        _print_json(listing)
    else:
        _print_text(listing, same, every)
    return 0 if found else 1


def _save_tree(plot: PictureFile, found: expr.Solutions) -> None:
    if found:
        plot.save(lambda: recursa.plots.tree(found[0]))
    elif closest := found.closest:
        target, value = shorten(fraction_text(found.target)), shorten(fraction_text(closest.value))
        title = f"The closest to {target}:\n{shorten(str(closest), 200)} = {value}"
        plot.save(lambda: recursa.plots.tree(closest, title=title))
    else:
        remark("There is no solution to draw.")


class _Listing:
    """Solutions as text. A limit that is reached while they stream ends the list early."""

    def __init__(self, found: expr.Solutions, style: Format) -> None:
        self.found, self.style, self.cut = found, style, ""

    def __iter__(self) -> Iterator[str]:
        try:
            for solution in self.found:
                yield solution.format(self.style)
        except LimitError as error:
            self.cut = in_flags(str(error))


def _print_json(listing: _Listing) -> None:
    found = listing.found
    clear_progress()
    sys.stdout.write(f'{{"status": "{found.status}", "solutions": [')
    for place, text in enumerate(listing):
        sys.stdout.write((", " if place else "") + json.dumps(text))
    rest = {
        "complete": found.complete and not listing.cut,
        "more": found.more or bool(listing.cut),
        "target": fraction_text(found.target),
        "trees": None if found.trees is None else to_text(found.trees),
        "closest": found.closest and fraction_text(found.closest.value),
        "closest_solution": found.closest and found.closest.format(listing.style),
        "bounds": bounds_json(found.bounds),
    }
    print_lines(["], " + json.dumps(rest)[1:]])


def _print_text(listing: _Listing, same: Same, every: bool) -> None:
    found = listing.found
    if not found:
        print_lines(_refusal(found, listing.style))
        return
    print_lines((text + "\n" for text in listing) if listing.style == "steps" else listing)
    summary = listing.cut or summarize(found, same, more="; --all shows every solution")
    if every:  # Such a list is often piped, and should hold nothing else.
        remark(summary)
    else:
        print_lines([summary])


def _refusal(found: expr.Solutions, style: Format) -> Iterator[str]:
    yield in_flags(str(replace(found, closest=None)))
    if closest := found.closest:
        off = fraction_text(abs(closest.value - found.target))
        nearest = "The closest value found" if found.bounds else "The closest value"
        yield f"{nearest} is {fraction_text(closest.value)}, off by {off}:"
        yield closest.format(style)
    elif not found.complete:
        yield "The closest value was not found within --time-limit and --memory-limit."


@click.command(
    cls=Command,
    examples=[
        'recursa expr count "10 ? 9 / 8 ? 7 ? 6 ? 5 ? 4 ? 3 ? 2 ? 1 = 2023"',
        "recursa expr count 1 2 3 4 --target 24 --same algebra",
    ],
)
@puzzle_argument
@target_option
@_same_option("tree")
@json_option
@rule_options
@run_options
def count(
    puzzle: str | None, target: str | None, same: Same, as_json: bool, rules: Any, options: Any
) -> None:
    """Count the solutions, detours included."""
    solutions = expr.count(puzzle, target, same=same, **rules, **options)
    problem = make_puzzle(puzzle, target, rules)
    if not as_json:
        print_lines([to_text(solutions)])
        if problem.bounds:
            remark(in_flags(f"That counts those{within(problem.bounds)}."))
        return
    answer: dict[str, object] = {"value": to_text(solutions)}
    if problem.template:
        answer["candidates"] = to_text(expr.candidates(puzzle, **rules, **options))
    if bounds := problem.bounds:
        answer |= {"status": status_of(solutions > 0, bounds), "bounds": bounds_json(bounds)}
    print_json({**answer, "same": same})


@click.command(
    cls=Command,
    examples=[
        "recursa expr difficulty 3 3 8 8 --target 24",
        "recursa expr difficulty 25 50 75 100 3 6 --target 952 --game countdown",
    ],
)
@puzzle_argument
@target_option
@json_option
@rule_options
@run_options
def difficulty(
    puzzle: str | None, target: str | None, as_json: bool, rules: Any, options: Any
) -> int:
    """Score how hard a puzzle is for a person.

    Larger is harder. Without a solution the score is inf, and the exit status 1.
    """
    score = expr.difficulty(puzzle, target, **rules, **options)
    if as_json:
        print_json(
            {
                "value": str(score),
                "status": score.status,
                "version": score.version,
                "effort": None if score.effort is None else str(score.effort),
                "rarity": None if score.rarity is None else f"{score.rarity:.2f}",
                "trees": to_text(score.trees),
                "solution": score.solution,
                "needs": score.needs,
                "bounds": bounds_json(score.bounds),
            }
        )
    else:
        print_lines(map(in_flags, _lines(score)))
    return 0 if score.trees else 1


def _lines(score: expr.Difficulty) -> Iterator[str]:
    yield str(score)
    if not score.trees:
        yield f"No expression makes the target{within(score.bounds)}."
        return
    trees = counted(score.trees, "tree")
    yield f"Effort {score.effort}, rarity {score.rarity:.2f}; {trees} in all{within(score.bounds)}."
    yield f"A simple solution: {score.solution}"
    if score.needs:
        yield f"Every solution needs: {' '.join(score.needs)}"
