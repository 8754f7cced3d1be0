"""Reading a form's text, so that each message can stand beside the field that caused it."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from recursa.core.errors import InputError, LimitError, one_of
from recursa.core.integers import brief, parse_integer
from recursa.expr.model.games import GAMES
from recursa.expr.model.puzzle import make_rules
from recursa.formats.text import normalize

RULES = ("order", "use", "values", "ops", "unary", "concat", "decimals", "brackets")
"""The fields of a question that takes `**rules`. A blank one leaves the rule to the game."""

_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SWITCHES = {"yes": True, "no": False}


@dataclass
class FieldError(Exception):
    field: str
    cause: InputError | LimitError


@contextmanager
def field(name: str) -> Iterator[None]:
    """Blame this field for whatever is refused within, unless an inner one has the blame."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise FieldError(name, error) from None


def clean(text: str) -> str:
    """Text from a link ends up in a command, and must not act on the terminal that gets it."""
    if control := _CONTROL.search(text):
        raise InputError(f"This holds the control character U+{ord(control[0]):04X}. Remove it.")
    return text


def line(text: str) -> str:
    return " ".join(text.split())


def integer(name: str, text: str, least: int, most: int) -> int:
    with field(name):
        if not text.strip():
            raise InputError(f"Give a whole number from {least:,} to {most:,}.")
        number = parse_integer(normalize(text), "This")
        if not least <= number <= most:
            raise InputError(f"This must be from {least:,} to {most:,}, not {brief(number)}.")
    return number


def choice(name: str, text: str, choices: Collection[str]) -> Any:
    with field(name):
        return one_of(name, text, choices)


def switch(name: str, text: str) -> bool:
    return _SWITCHES[choice(name, text or "no", _SWITCHES)]


def rules(game: str, given: Mapping[str, str]) -> Any:
    """The game and the rules that are not left blank, as keyword arguments."""
    known = GAMES[choice("game", game, GAMES)] if game else None
    chosen: Any = {}
    for name, text in given.items():
        if text := line(text):
            chosen[name] = _SWITCHES.get(text, text)
            with field(name):
                make_rules(known, chosen)
    return {"game": game, **chosen} if game else chosen
