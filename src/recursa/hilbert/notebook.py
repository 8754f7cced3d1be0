"""Tables for notebooks. They hold numbers and our own words, and so need no escaping."""

from collections.abc import Iterable

from recursa.core.integers import shorten, to_text


def table(caption: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    body = "".join(_row("td", row) for row in rows)
    head = _row("th", header)
    return f"<table><caption>{caption}</caption><thead>{head}</thead><tbody>{body}</tbody></table>"


def number(value: int) -> str:
    return shorten(to_text(value))


def _row(tag: str, cells: Iterable[object]) -> str:
    texts = (number(cell) if isinstance(cell, int) else cell for cell in cells)
    return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"
