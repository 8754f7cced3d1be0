"""The columns of a file of puzzles: ours, and those that training tools expect."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from recursa.core.errors import one_of
from recursa.datasets.generating.batches import GeneratedPuzzle
from recursa.datasets.generating.wording import instructions
from recursa.expr import appraisal
from recursa.formats.writing import Columns, Record

LayoutName = Literal["recursa", "tinyzero", "verl", "reasoning-gym"]

FORMAT_VERSION = 1
"""Rises when a column of our layout goes, or changes its meaning."""

_TASK = "countdown"  # The name by which TinyZero and reasoning-gym choose their scorer.

Rules = Mapping[str, Any]


class Layout(NamedTuple):
    columns: Callable[[Rules], Columns]
    record: Callable[[GeneratedPuzzle, int], Record]
    """From a puzzle and its index in the file."""


def _question(puzzle: GeneratedPuzzle) -> str:
    numbers = ", ".join(map(str, puzzle.numbers))
    return f"Make {puzzle.target} from the numbers {numbers}. {instructions(puzzle.rules)}"


def _own_columns(rules: Rules) -> Columns:
    return {
        "numbers": [int],
        "target": int,
        "solution": str,
        "difficulty": float,
        "trees": int,
        "needs": [str],
        "split": str,
        "rules": {name: type(value) for name, value in rules.items()},
        "format_version": int,
        "difficulty_version": int,
    }


def _own_record(puzzle: GeneratedPuzzle, index: int) -> Record:
    return vars(puzzle) | {
        "rules": dict(puzzle.rules),
        "format_version": FORMAT_VERSION,
        "difficulty_version": appraisal.VERSION,
    }


def _tinyzero_columns(rules: Rules) -> Columns:
    return {"target": int, "nums": [int]}


def _tinyzero_record(puzzle: GeneratedPuzzle, index: int) -> Record:
    return {"target": puzzle.target, "nums": puzzle.numbers}


def _verl_columns(rules: Rules) -> Columns:
    return {
        "data_source": str,
        "prompt": [{"role": str, "content": str}],
        "ability": str,
        "reward_model": {"style": str, "ground_truth": {"target": int, "numbers": [int]}},
        "extra_info": {"split": str, "index": int, "solution": str, "difficulty": float},
    }


def _verl_record(puzzle: GeneratedPuzzle, index: int) -> Record:
    closing = "Reason as long as you need, then put one expression between <answer> and </answer>."
    return {
        "data_source": _TASK,
        "prompt": [{"role": "user", "content": f"{_question(puzzle)} {closing}"}],
        "ability": "math",
        "reward_model": {
            "style": "rule",
            "ground_truth": {"target": puzzle.target, "numbers": puzzle.numbers},
        },
        "extra_info": {
            "split": puzzle.split,
            "index": index,
            "solution": puzzle.solution,
            "difficulty": puzzle.difficulty,
        },
    }


def _gym_columns(rules: Rules) -> Columns:
    source = {"source_dataset": str, "source_index": int}
    puzzle: Columns = {"numbers": [int], "target": int, "expression": str}
    return {"question": str, "answer": str, "metadata": {**source, **puzzle}}


def _gym_record(puzzle: GeneratedPuzzle, index: int) -> Record:
    return {
        "question": f"{_question(puzzle)} Reply with one expression, and nothing else.",
        "answer": puzzle.solution,
        "metadata": {
            "source_dataset": _TASK,
            "source_index": index,
            "numbers": puzzle.numbers,
            "target": puzzle.target,
            "expression": puzzle.solution,
        },
    }


_LAYOUTS = {
    "recursa": Layout(_own_columns, _own_record),
    "tinyzero": Layout(_tinyzero_columns, _tinyzero_record),
    "verl": Layout(_verl_columns, _verl_record),
    "reasoning-gym": Layout(_gym_columns, _gym_record),
}


def find_layout(name: str) -> Layout:
    return _LAYOUTS[one_of("layout", name, _LAYOUTS)]
