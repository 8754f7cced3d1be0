"""Reward functions for trainers. They hold no thread, file or compiled code, so they may fork."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, Unpack

from recursa.core.errors import InputError, one_of
from recursa.core.integers import shorten
from recursa.datasets.columns import USUAL_NAMES, Columns
from recursa.datasets.stated_rules import rules_of_row, states_rules
from recursa.datasets.transcripts import own_words
from recursa.expr import check
from recursa.expr.checking.verdict import REASONS
from recursa.expr.puzzle import PuzzleLike, PuzzleOptions, make_puzzle
from recursa.expr.reading import Number

_SETTINGS = {"partial", "scores", *PuzzleOptions.__annotations__}
_ROW_KEYS = {
    name.partition(".")[0] for role in ("puzzle", "target", "rules") for name in USUAL_NAMES[role]
}


class Reward:
    """1 for a right answer, `partial` for a wrong one that can be read, and otherwise 0.

    `scores` overrides that for any of the checker's reasons. The methods `verl`, `trl` and
    `reasoning_gym` have the signatures that those libraries call. A bad puzzle raises
    `InputError`, so that a broken dataset is not trained on; an answer never does.

    >>> reward = Reward(partial=0.2, scores={"wrong_numbers": 0}, use="some")
    >>> [reward(answer, [3, 3, 8, 8], 24) for answer in ("3 * 8", "3 + 8", "4 * 6")]
    [1.0, 0.2, 0.0]
    """

    def __init__(
        self,
        *,
        partial: float = 0.1,
        scores: Mapping[str, float] | None = None,
        **rules: Unpack[PuzzleOptions],
    ) -> None:
        make_puzzle([1, 1], None, rules)  # Bad rules fail now, and not an hour into training.
        if not isinstance(scores, Mapping | None):
            raise InputError(f"The scores must map reasons to rewards: {shorten(repr(scores))}.")
        self._rules = rules
        self._settings = {"partial": partial, **({"scores": scores} if scores else {}), **rules}
        self._scores = dict.fromkeys(REASONS, _score(partial)) | {"ok": 1.0, "unreadable": 0.0}
        for reason, score in (scores or {}).items():
            self._scores[one_of("reason", reason, REASONS)] = _score(score)

    def __call__(
        self,
        completion: object,
        puzzle: PuzzleLike,
        target: Number | None = None,
        *,
        prompt: object = None,
    ) -> float:
        """`completion` and `prompt` are text or chat messages; the rest is as for `check`."""
        verdict = check(own_words(completion, prompt), puzzle, target, **self._rules)
        return self._scores[verdict.reason]

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return f"Reward({settings})"

    def verl(
        self,
        data_source: object,
        solution_str: str,
        ground_truth: object,
        extra_info: object = None,
        **_: Any,
    ) -> float:
        """`ground_truth` has `numbers` and `target`, as a mapping or as JSON."""
        return self._of_row(solution_str, {"ground_truth": ground_truth})

    def trl(
        self,
        prompts: Sequence[object] | None = None,
        completions: Sequence[object] = (),
        **columns: Any,
    ) -> list[float]:
        """A reward for each completion. The dataset's `columns` hold the puzzles."""
        lists = {name: cells for name, cells in columns.items() if name in _ROW_KEYS}
        lists["completions"] = completions
        if prompts is not None:
            lists["prompts"] = prompts
        for name, cells in lists.items():
            if isinstance(cells, str | Mapping) or not isinstance(cells, Collection):
                raise InputError(f"{name!r} must be a list, with an item for each completion.")
        if len(lengths := {len(cells) for cells in lists.values()}) > 1:
            raise InputError(f"{', '.join(lists)} must be equally long, not {sorted(lengths)}.")
        rows = (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
        return [self._of_row(row.pop("completions"), row, row.pop("prompts", None)) for row in rows]

    def reasoning_gym(self, answer: str | None, entry: Mapping[str, Any]) -> float:
        """`entry` has `numbers` and `target` in its `metadata`."""
        if not isinstance(entry, Mapping):
            raise InputError(f"The entry must be a dictionary, not {shorten(repr(entry))}.")
        return self._of_row(answer, entry, entry.get("question"))

    def _of_row(self, completion: object, row: Mapping[str, Any], prompt: object = None) -> float:
        """The puzzle is under any of its usual names, and a row may state its rules."""
        columns = Columns([row])
        puzzle, target = columns.find("puzzle"), columns.find("target")
        if puzzle is None:
            raise InputError(
                "A reward needs the puzzle in a field called 'numbers', 'nums' or 'puzzle'. "
                f"The fields are: {columns.names}."
            )
        stated = row.get("rules")
        rules = rules_of_row(stated, self._rules) if states_rules(stated) else self._rules
        answer = own_words(completion, prompt)
        return self._scores[
            check(answer, puzzle.of(row), target and target.of(row), **rules).reason
        ]


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: object,
    extra_info: object = None,
    **settings: Any,
) -> float:
    """`Reward(**settings).verl`, under the name that verl looks for.

    Keywords that are no settings of `Reward` are the trainer's own, and are ignored.
    """
    ours = {name: value for name, value in settings.items() if name in _SETTINGS}
    return Reward(**ours).verl(data_source, solution_str, ground_truth)


def _score(score: object) -> float:
    with suppress(OverflowError):
        if isinstance(score, Real) and math.isfinite(score):
            return float(score)
    raise InputError(f"A reward must be a finite number, not {shorten(repr(score))}.")
