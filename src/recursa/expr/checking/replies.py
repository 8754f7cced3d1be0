"""Finding the answer in a reply, and telling one expression from a list of steps.

Every search here is linear in the reply, however hostile. Only one answer is ever taken from a
reply, so offering several gains nothing.
"""

import re
from itertools import islice

from recursa.expr.checking.verdict import FaultError
from recursa.formats.text import normalize

MOST_CHARACTERS = 10_000
"""In the answer itself. The reply around it may be of any length."""

_SIMPLE = re.compile(r"[0-9(][-+*/()=0-9 ]{0,200}(?<=[0-9)])")
_OPEN, _CLOSE = b"<answer>", b"</answer>"
# With `.*` in front, a pattern is sought from the end.
_LAST_LABEL = re.compile(rb".*(?:answer|solution)[* ]{0,3}(?:is:?|:)", re.DOTALL)
_LAST_BOX = re.compile(r".*\\((?:boxed|fbox) ?\{)", re.DOTALL)
_BRACE = re.compile(r"[{}]")
_DECORATION = re.compile(
    r"\(left:[^()\n]{0,200}\)|\\(?:begin|end)\{[a-z*]{1,12}\}|```[a-z]{0,12}|(?<!\\)\\[][()]"
    r"|[$`\"“”]|&(?= ?=)|\\(?=\*)|\\(?:boxed|fbox)",
    re.IGNORECASE,
)
_STEP_BREAK = re.compile(r"[\r\n;]|\\\\|,(?= )")
_STEP_LABEL = re.compile(r"step ?\d{1,3} ?[:.)]|\d{1,3}[.):] |[-•*] ", re.IGNORECASE)
# A list, because any other word could be an operator: "minus 3", "floor (7/2)", "twice 4".
_OPENING_WORDS = re.compile(
    r"(?:(?:and|then|so|thus|therefore|first|next|finally|we|i|can|use|get|have|the|one|an?"
    r"|expression|equation|is)[,:]? {1,3}){1,12}",
    re.IGNORECASE,
)
_PROSE = re.compile(r"[a-z ,.!']*", re.IGNORECASE)


def equations(reply: str) -> list[list[str]]:
    """The sides of each step in a reply's answer. A single expression is one step."""
    # Most answers are simple, and none of the rest applies to them.
    if _SIMPLE.fullmatch(text := reply) or _SIMPLE.fullmatch(text := _answer_in(reply).strip()):
        return [text.split("=")]
    if len(text) > MOST_CHARACTERS:
        raise FaultError("unreadable", f"The answer is longer than {MOST_CHARACTERS:,} characters.")
    text = _DECORATION.sub(" ", normalize(text))
    lines = [line for line in map(_bare, _STEP_BREAK.split(text)) if not _is_prose(line)]
    if len(lines) > 1 and all("=" in line[1:] for line in lines):
        return [_sides(_after(_STEP_LABEL, line)) for line in lines]
    return [_sides(lines[0] if len(lines) == 1 else _bare(text))]


def _answer_in(reply: str) -> str:
    """The last of what is marked as the answer: in tags, else in a box, else after "Answer:"."""
    reply = _tagged(reply.rpartition("</think>")[2] or reply)
    if (boxed := _boxed(reply)) is not None:
        return boxed
    if label := _LAST_LABEL.match(_folded(reply)):
        return reply[label.end() :].lstrip("* \t\r\n").partition("\n\n")[0]
    return reply


def _tagged(reply: str) -> str:
    """What the last pair of tags holds; without a pair, what follows an open tag, or all."""
    folded = _folded(reply)
    paired = folded.rfind(_OPEN, 0, max(folded.rfind(_CLOSE), 0))
    if paired >= 0:
        return reply[paired + len(_OPEN) : folded.find(_CLOSE, paired)]
    unpaired = folded.rfind(_OPEN)
    return reply[unpaired + len(_OPEN) :] if unpaired >= 0 else reply


def _boxed(reply: str) -> str | None:
    """What the last box holds, if it is closed. For `4 * 6 = \\boxed{24}`, the whole equation."""
    if not (box := _LAST_BOX.match(reply)):
        return None
    depth = 1
    for brace in islice(_BRACE.finditer(reply, box.end()), MOST_CHARACTERS):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            boxed, before = reply[box.end() : brace.start()], reply[: box.start(1) - 1]
            if before.rstrip(" ").endswith("=") and boxed.strip().removeprefix("-").isdigit():
                return reply[before.rfind("\n") + 1 : brace.end()]
            return boxed
    return None


def _folded(text: str) -> bytes:
    """In lower case, a byte for each character. Far quicker to search than with IGNORECASE."""
    return text.encode("ascii", "replace").lower()


def _bare(line: str) -> str:
    """Without the full stop and the asterisks of bold type."""
    line = line.strip().removesuffix(".").removesuffix("。").rstrip()
    return line.removeprefix("**").removesuffix("**").strip()


def _is_prose(line: str) -> bool:
    return bool(_PROSE.fullmatch(line.removesuffix(":")))


def _after(opening: re.Pattern[str], line: str) -> str:
    match = opening.match(line)
    return line[match.end() :].lstrip() if match else line


def _sides(line: str) -> list[str]:
    return [side.strip() for side in _after(_OPENING_WORDS, line).split("=")]
