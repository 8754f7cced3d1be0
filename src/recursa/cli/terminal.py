"""What standard output can show, and colour for when it can."""

import os
import sys

import click

# Blues of the 256-colour palette. They differ in lightness, so every reader can tell them apart.
_DARK, _LIGHT = (17, 18, 19, 25, 26), (32, 38, 74, 117, 153, 195)
_SHADES = _DARK + _LIGHT
_WHITE, _BLACK = 231, 16


def has_colour() -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not plain


def can_print(text: str) -> bool:
    try:
        text.encode(sys.stdout.encoding or "ascii")
    except UnicodeError:
        return False
    return True


def shaded(text: str, share: float) -> str:
    """`text` on a ground that runs from dark at a share of 0 to light at 1."""
    ground = _SHADES[round(share * (len(_SHADES) - 1))]
    return click.style(text, fg=_WHITE if ground in _DARK else _BLACK, bg=ground)
