"""Each question takes the run's options and its fields, and returns what its view draws."""

from collections.abc import Callable
from typing import Any

from recursa.hilbert.boxes.sql import DIALECTS
from recursa.web.fields import RULES
from recursa.web.questions import boards, curves, matrices, playing, solving, teaching, walks

QUESTIONS: dict[str, Callable[..., dict[str, Any]]] = {
    question.__name__: question
    for question in (
        *(solving.solve, solving.reach, playing.play, teaching.teach),
        *(boards.board, matrices.matrix, matrices.paste),
        *(curves.houses, curves.keys, curves.ranges, curves.rectangle),
    )
}

CHOICES = {
    "examples": solving.EXAMPLES,
    "games": list(playing.THRESHOLDS),
    "levels": playing.LEVELS,
    "pieces": {name: piece.slides for name, piece in boards.ALL_PIECES.items()},
    "dialects": sorted(DIALECTS),
    "rules": RULES,
    "files": list(boards.FILES),
    "most": {
        "moves": walks.MOST_MOVES,
        "states": matrices.MOST_STATES,
        "order": curves.MOST_ORDER,
        "side": curves.LONGEST_SIDE,
    },
}
"""What the forms offer."""
