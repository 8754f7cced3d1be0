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
    level = [found]
    for _ in range(MAX_DEPTH):
        nested = (
            x.values() if isinstance(x, dict) else x for x in level if isinstance(x, dict | list)
        )
        level = [item for items in nested for item in items]
    return found if isinstance(found, dict) and not level else None
