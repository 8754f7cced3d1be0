"""The JSON that files carry in their metadata, which any program may have written."""

import json
from typing import Any

MAX_DEPTH = 64
"""A CRS nests about ten deep. Far deeper JSON could be read, but then not compared or written."""


def read_object(text: object) -> dict[str, Any] | None:
    """None unless the text is a JSON object, nested no deeper than the limit."""
    try:
        found = json.loads(text)  # type: ignore[arg-type]
    except (RecursionError, TypeError, ValueError):
        return None
    return found if isinstance(found, dict) and _is_shallow(found) else None


def _is_shallow(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        if not (nested := [item for item in level if isinstance(item, dict | list)]):
            return True
        level = [item for x in nested for item in (x.values() if isinstance(x, dict) else x)]
    return False
