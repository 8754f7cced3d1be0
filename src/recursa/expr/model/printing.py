"""The four ways to write an expression."""

import re
from typing import Literal

from recursa.core.integers import to_text
from recursa.expr.model.operators import ATOM, OPERATORS, PRECEDENCE, Arithmetic
from recursa.expr.model.trees import Tree, subtrees
from recursa.expr.model.values import Value, value_text

Format = Literal["plain", "full", "steps", "latex"]

_SIGNS = str.maketrans("-*", "−×")
_DIVISION = re.compile("(?<= )/")  # A fraction keeps its stroke.


def plain(tree: Tree, arithmetic: Arithmetic) -> str:
    """With only the brackets that matter."""
    op, _, operands, text = tree
    if not op:
        return text
    texts: list[str] = []
    for operand in operands:
        if not (text := operand.text):  # A literal has its own brackets, if it needs any.
            text = plain(operand, arithmetic)
            text = f"({text})" if _needs_brackets(tree, len(texts), text, arithmetic) else text
        texts.append(text)
    return OPERATORS[op].text % tuple(texts)


def full(tree: Tree) -> str:
    """With brackets around every operation."""
    op, _, operands, text = tree
    if not op:
        return text
    if len(operands) == 2:
        return f"({full(operands[0])} {op} {full(operands[1])})"
    inner = full(operands[0])
    if PRECEDENCE[op] != ATOM:
        return f"({OPERATORS[op].text % inner})"
    return OPERATORS[op].text % (inner[1:-1] if inner[0] == "(" else inner)


def steps(tree: Tree) -> str:
    """One operation a line, in the order of evaluation."""
    lines = [
        f"{OPERATORS[op].text % tuple(map(_operand, operands))} = {value_text(value)}"
        for op, value, operands, _ in subtrees(tree)
        if op
    ]
    return "\n".join(lines) or tree.text


def latex(tree: Tree, arithmetic: Arithmetic) -> str:
    if not tree.op:
        return _latex_literal(tree.text)
    template, texts = OPERATORS[tree.op].latex, []
    for place, operand in enumerate(tree.operands):
        text, in_braces = latex(operand, arithmetic), template.split("%s")[place].endswith("{")
        bracketed = not in_braces and _needs_brackets(tree, place, text, arithmetic)
        texts.append(rf"\left({text}\right)" if bracketed else text)
    return template % tuple(texts)


def latex_value(value: Value) -> str:
    p, q = value
    return to_text(p) if q == 1 else rf"{'-' * (p < 0)}\frac{{{to_text(abs(p))}}}{{{to_text(q)}}}"


def typeset(text: str) -> str:
    """Plain text or steps, with the signs of a schoolbook."""
    return _DIVISION.sub("÷", text).translate(_SIGNS).replace("sqrt", "√")


def sign(op: str) -> str:
    """An operator by itself, typeset."""
    operator = OPERATORS[op]
    return typeset(operator.text % (("",) * len(operator.loosest))).strip("() ")


def _needs_brackets(tree: Tree, place: int, text: str, arithmetic: Arithmetic) -> bool:
    """Whether the operand at `place`, which reads `text`, does."""
    operator, precedence = OPERATORS[tree.op], PRECEDENCE[tree.operands[place].op]
    if precedence < operator.loosest[place]:
        return True
    if place < len(tree.operands) - 1:
        return False
    if text[0] == "-":
        return operator.precedence != ATOM  # Not needed, but 2 - -3 is hard to read.
    if precedence != operator.precedence or not operator.commutes or arithmetic.is_field:
        return False
    # a + (b + c) may be written a + b + c only if the rules admit the value of a + b.
    return _carried_on(tree.operands[0].value, tree.op, tree.operands[1], arithmetic) is None


def _carried_on(total: Value, op: str, tree: Tree, arithmetic: Arithmetic) -> Value | None:
    """`total op tree`, worked from left to right as if `tree` had no brackets around it."""
    if not OPERATORS[op].commutes or PRECEDENCE[tree.op] != PRECEDENCE[op]:
        return arithmetic.apply(op, total, tree.value)
    so_far = _carried_on(total, op, tree.operands[0], arithmetic)
    return so_far and _carried_on(so_far, tree.op, tree.operands[1], arithmetic)


def _operand(tree: Tree) -> str:
    p, q = tree.value
    text = tree.text or value_text(tree.value)
    return text if tree.text or (p >= 0 and q == 1) else f"({text})"


def _latex_literal(text: str) -> str:
    if text[0] != "(":
        return text.replace("(", r"\overline{").replace(")", "}")
    sign, (top, slash, bottom) = "-" * ("-" in text), text.strip("(-)").partition("/")
    number = rf"\frac{{{top}}}{{{bottom}}}" if slash else top
    return rf"\left({sign}{number}\right)"
