"""The one function through which the page reaches the engines.

A request is `{"ask": "houses", "order": "3", ...}`. A reply is `{"answer": {...}}`, or
`{"error": {"message": ..., "field": ...}}`. Reports of `{"progress": {...}}` may come before it.
"""

import inspect
import json
import math
import re
import time
from collections.abc import Callable, Collection
from typing import Any

from recursa.core import costs, methods, processes
from recursa.core.errors import InputError, LimitError, one_of
from recursa.core.run import Backend, Progress, RunOptions
from recursa.web.fields import RULES, FieldError, clean, field
from recursa.web.questions import CHOICES, QUESTIONS

MOST_CHARACTERS = 2**16
MOST_SECONDS = 60
MOST_BYTES = 10**9
TOO_MUCH = "The command line can go further than this page."

_SECONDS_BETWEEN_REPORTS = 0.1
_SECONDS_WORTH_COMPILING = 3.0  # No ordinary question should risk a wait for the compiler.
_ARGUMENT = re.compile(r"`(\w+)(?:=\w+)?`")


def answer(
    request: str, report: Callable[[str], object] = lambda _: None, backend: Backend = "auto"
) -> str:
    """The reply to a request. While the work goes on, `report` is called with its progress."""
    run = RunOptions(
        backend=backend,
        workers=1,
        time_limit=MOST_SECONDS,
        memory_limit=MOST_BYTES,
        progress=_paced(report),
    )
    fields: dict[str, str] = {}
    methods.forget_plain_work()
    try:
        question, fields = _read(request)
        return json.dumps({"answer": question(run, **fields)})
    except FieldError as error:
        return _refusal(_reworded(error.cause, fields), error.field)
    except (InputError, LimitError) as error:
        return _refusal(_reworded(error, fields))
    except MemoryError:
        return _refusal(f"The memory ran out. {TOO_MUCH}")


def catalogue() -> dict[str, Any]:
    """All that the page needs to draw itself, and its founding problems, without a back end."""
    # In plain Python, so that the first start does not wait for the compiler.
    openings = {name: answer(json.dumps({"ask": name}), backend="python") for name in QUESTIONS}
    return {
        "choices": CHOICES,
        "defaults": {name: _defaults(question) for name, question in QUESTIONS.items()},
        "openings": {name: json.loads(reply) for name, reply in openings.items()},
    }


def become_worker() -> None:
    """Suit this process to answering one request after another."""
    processes.MOST_SECONDS = math.inf  # It is stopped by being killed, so it needs no children.
    costs.LOAD_NUMBA = _SECONDS_WORTH_COMPILING


def _read(request: str) -> tuple[Callable[..., object], dict[str, str]]:
    if len(request) > MOST_CHARACTERS:
        raise InputError(f"A question may have up to {MOST_CHARACTERS:,} characters.")
    try:
        given = json.loads(request)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict) or not all(isinstance(x, str) for x in given.values()):
        raise InputError("A request must be a JSON object whose values are text.")
    question = QUESTIONS[one_of("question", given.pop("ask", ""), QUESTIONS)]
    fields = _defaults(question)
    for name, text in given.items():
        with field(one_of("field", name, fields)):
            fields[name] = clean(text)
    return question, fields


def _defaults(question: Callable[..., object]) -> dict[str, str]:
    signature = inspect.getfullargspec(question)
    return (signature.kwonlydefaults or {}) | dict.fromkeys(RULES if signature.varkw else (), "")


def _refusal(message: str, field: str | None = None) -> str:
    return json.dumps({"error": {"message": message, "field": field}})


def _reworded(error: Exception, fields: Collection[str]) -> str:
    """The library's message, without its advice on arguments for which the page has no field."""
    first, *advice = re.split(r"(?<=\.) (?=[A-Z])", str(error).partition("\n")[0])
    kept = [text for text in advice if set(_ARGUMENT.findall(text)) <= set(fields)]
    if isinstance(error, LimitError) and kept != advice:
        kept.append(TOO_MUCH)
    return _ARGUMENT.sub(lambda name: f"“{name[1].replace('_', ' ')}”", " ".join([first, *kept]))


def _paced(report: Callable[[str], object]) -> Progress:
    last = time.monotonic()

    def progress(doing: str, done: float) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            report(json.dumps({"progress": {"doing": doing, "done": float(done)}}))

    return progress
