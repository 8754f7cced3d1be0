"""A game in progress: the deal, and the tiles that are left after the player's moves."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from recursa import datasets, expr
from recursa.core.errors import InputError
from recursa.core.run import RunOptions
from recursa.datasets.saving.worksheet import STEP_RULES, instructions
from recursa.expr.model import printing
from recursa.expr.model.puzzle import Puzzle, make_puzzle
from recursa.expr.model.trees import Tree, grow
from recursa.expr.model.values import value_text
from recursa.web import fields
from recursa.web.recipes import call, command, recipe

LEVELS = ["easy", "medium", "hard", "fiendish"]
THRESHOLDS = {
    "24": (10.1, 11.6, 16.5),
    "make10": (7.8, 9.9, 14.4),
    "countdown": (18.2, 19.5, 22.0),
    "krypto": (12.8, 15.3, 20.8),
    "compte-est-bon": (18.2, 19.6, 22.1),
    "nyt-digits": (17.8, 18.6, 19.8),
}
"""The difficulties between the levels. 30%, 60% and 90% of a game's puzzles are easier."""

MOST_SEED = 10**9
_MOST_TILES = 6
_MOVE = re.compile(r"([0-9])([-+*/])([0-9])")


def play(
    run: RunOptions,
    *,
    game: str = "24",
    level: str = "easy",
    deal: str = "1",
    hand: str = "",
    moves: str = "",
    hint: str = "",
) -> dict[str, Any]:
    """A `hand` such as `3 3 8 8 = 24` takes the place of the deal.

    A move such as `0*2` names two tiles by their places, and leaves its result on the second.
    """
    fields.choice("game", game, THRESHOLDS)
    asked = ",".join([game, level, deal, hand])
    hand = fields.line(hand) or _dealt(game, level, fields.integer("deal", deal, 1, MOST_SEED))
    with fields.field("hand"):
        puzzle = make_puzzle(hand, None, {"game": game})
        if puzzle.template or not 2 <= len(puzzle.numbers) <= _MOST_TILES or not puzzle.target:
            raise InputError(f"Give 2 to {_MOST_TILES} numbers and a target, as in 3 3 8 8 = 24.")
    tiles: dict[int, Tree] = dict(enumerate(puzzle.numbers))
    steps, advice = list[str](), None
    try:
        steps.extend(_move(puzzle, tiles, move) for move in moves.split())
    except InputError as error:  # The game goes on from the last good move.
        advice = str(error)
    texts = (printing.plain(tile, puzzle.arithmetic) for tile in tiles.values())
    solution = next((text for text in texts if expr.check(text, hand, game=game)), None)
    if fields.switch("hint", hint) and not solution:
        left, goal = [Fraction(*tile.value) for tile in tiles.values()], Fraction(*puzzle.target)
        step = expr.hint(left, goal, game=game, **(run | {"backend": "python"}))
        stuck = "These tiles cannot make it. Undo a step." if steps else "This hand is impossible."
        advice = f"Try {printing.typeset(step)}." if step else stuck
    return {
        "puzzle": asked,
        "target": printing.typeset(value_text(puzzle.target)),
        "rules": printing.typeset(instructions(puzzle.rules.keywords)),
        "tiles": [
            printing.typeset(value_text(tiles[place].value)) if place in tiles else None
            for place in range(len(puzzle.numbers))
        ],
        "signs": {op: printing.sign(op) for op in puzzle.rules.ops},
        "steps": list(map(printing.typeset, steps)),
        "solution": solution and printing.typeset(solution),
        "moves": moves.split()[: len(steps)],
        "advice": advice,
        **_recipe("; ".join(steps), hand, game),
    }


def difficulties(game: str, level: str) -> dict[str, Any]:
    """A level as filters for `generate`."""
    bounds = [None, *THRESHOLDS[game], None]
    place = LEVELS.index(fields.choice("level", level, LEVELS))
    return {"min_difficulty": bounds[place], "max_difficulty": bounds[place + 1]}


@lru_cache(maxsize=64)  # Every move asks again.
def _dealt(game: str, level: str, seed: int) -> str:
    puzzles = datasets.generate(
        1, game=game, seed=seed, **difficulties(game, level), backend="python", workers=1
    )
    puzzle = next(puzzles)
    return f"{' '.join(map(str, puzzle.shuffled))} = {puzzle.target}"


def _move(puzzle: Puzzle, tiles: dict[int, Tree], move: str) -> str:
    """Change the tiles, and give the step as text."""
    match = _MOVE.fullmatch(move)
    if not match or len(tiles.keys() & {int(match[1]), int(match[3])}) < 2:
        raise InputError("A move needs two different tiles, and a sign between them.")
    first, op, second = int(match[1]), match[2], int(match[3])
    if op == "/" and not tiles[second].value[0]:
        raise InputError("Nothing can be divided by 0.")
    if not (made := grow(puzzle.arithmetic, op, tiles[first], tiles[second])):
        raise InputError(f"That is not allowed. {STEP_RULES[puzzle.rules.values]}")
    del tiles[first]
    tiles[second] = made
    return printing.steps(made).splitlines()[-1]


def _recipe(steps: str, hand: str, game: str) -> dict[str, str]:
    if not steps:
        python = f"print({call('expr.hint', hand, game=game)})"
        return recipe(command("expr hint", hand, game=game), "expr", python)
    return recipe(
        command("expr check", steps, hand, game=game, hint=True),
        "expr",
        f"verdict = {call('expr.check', steps, hand, game=game, hint=True)}",
        "print(verdict, verdict.hint)",
    )
