"""The checker: reply -> answer -> postfix -> verdict. No text is ever run as code."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Unpack

from recursa.expr.arithmetic import Value
from recursa.expr.checking.hints import next_step
from recursa.expr.checking.numbers import Matcher
from recursa.expr.checking.parsing import parse
from recursa.expr.checking.referee import Referee
from recursa.expr.checking.replies import equations
from recursa.expr.checking.steps import Position, StepJudge
from recursa.expr.checking.verdict import FaultError, Verdict
from recursa.expr.puzzle import Options, PuzzleLike, prepare
from recursa.expr.reading import MOST_NUMBERS, Number, read_number
from recursa.expr.rules import as_switch
from recursa.expr.trees import Tree

__all__ = ["Verdict", "check"]


def check(
    answer: str,
    puzzle: PuzzleLike = None,
    target: Number | None = None,
    *,
    hint: bool = False,
    **options: Unpack[Options],
) -> Verdict:
    """Judge an expression, a list of steps, or a reply that holds either.

    Only a bad puzzle or bad rules raise; whatever the answer, it gets a verdict. With `hint`, a
    list of steps that is unfinished or goes wrong is also told whether, and how, it can go on.

    >>> check("8/(3-8/3)", [3, 3, 8, 8], 24).valid
    True
    >>> print(check("4*6+1/2", [1, 2, 4, 6], 24))
    wrong_value: The answer makes 49/2, not 24: it is off by 1/2.
    """
    if hint is False and (hand := _plain_hand(puzzle, target, options)):
        return _judge(answer, *hand, as_steps=False)[0]
    hint = as_switch(hint, "hint")
    problem, run = prepare(puzzle, target, options)
    verdict, position = _judge(
        answer, Referee(problem), problem.numbers, problem.need_target(), hint
    )
    if verdict or not hint:
        return verdict
    step = next_step(problem, position, run)
    return replace(verdict, solvable=step is not None, hint=step or None)


def _judge(
    answer: object, referee: Referee, numbers: Sequence[Tree], target: Value, as_steps: bool
) -> tuple[Verdict, Position]:
    try:
        if not isinstance(answer, str):
            raise FaultError("unreadable", "The answer is not text.")
        found, given = equations(answer), Matcher(numbers, referee.rules)
        if len(found) > 1 or (as_steps and len(found[0]) > 1):
            return StepJudge(referee, given, target).judge(found)
        text, *others = found[0]
        if others and _is_integer(text) and not _is_integer(others[0]):
            text = others[0]  # As in "24 = 4 * 6".
        return referee.judge(parse(text), given, target), _START
    except FaultError as error:
        return Verdict(*error.fault), _START


def _is_integer(text: str) -> bool:
    return text.strip().removeprefix("-").isdigit()


_START = Position()
_small_leaf = lru_cache(maxsize=4096)(read_number)


def _plain_hand(puzzle: Any, target: Any, options: Any) -> tuple[Referee, list[Tree], Value] | None:
    """A few small integers under rules that were seen before need none of the usual preparation."""
    if type(puzzle) not in (list, tuple) or not 1 < len(puzzle) <= MOST_NUMBERS:
        return None
    for number in puzzle:
        if type(number) is not int or number.bit_length() > 64:
            return None
    try:
        referee, own_target = _shared_referee(**options)
    except TypeError:  # An option that cannot be hashed.
        return None
    goal = own_target if target is None else (target, 1) if type(target) is int else None
    return (referee, list(map(_small_leaf, puzzle)), goal) if referee and goal else None


@lru_cache(maxsize=64, typed=True)
def _shared_referee(**options: Unpack[Options]) -> tuple[Referee | None, Value | None]:
    """None where the bound on values depends on the numbers."""
    puzzle, _ = prepare([1, 1], None, options)
    return Referee(puzzle) if puzzle.max_value == puzzle.rules.max_value else None, puzzle.target
