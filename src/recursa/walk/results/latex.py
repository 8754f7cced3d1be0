"""Numbers and sums as LaTeX. They come as our own plain text, which holds no markup."""

import re
from collections.abc import Iterable

MOST_DIGITS = 40
"""A longer run of digits has its middle left out."""

_MOST_TERMS = 10


def number_latex(text: str) -> str:
    """`3/8`, `1.5e-12`, `inf` or a whole number."""
    if text in ("inf", "unknown"):
        return r"\infty" if text == "inf" else r"\text{unknown}"
    if "/" in text:
        return r"\frac{{{}}}{{{}}}".format(*map(_digits, text.split("/")))
    digits, _, exponent = text.partition("e")
    if not exponent:
        return _digits(digits)
    power = f"10^{{{_digits(exponent)}}}"
    return power if digits == "1" else rf"{_digits(digits)} \times {power}"


def sum_latex(text: str) -> str:
    """`1 - x + 3*x^2`, or `a(k-1) + 2*a(k-2)`. A long one has its middle left out."""
    terms = re.split(r" (?=[-+] )", text)
    if len(terms) > _MOST_TERMS:
        terms[_MOST_TERMS - 2 : -1] = [r"+ \cdots"]
    text = re.sub(r"a\(([^)]*)\)", r"a_{\1}", " ".join(terms))
    text = re.sub(r"\^(\d+)", r"^{\1}", text.replace("*", r"\,"))
    return re.sub(r"\d+", lambda run: _digits(run[0]), text)


def list_latex(texts: Iterable[str], more: bool) -> str:
    return r",\ ".join([*map(number_latex, texts), *[r"\ldots"] * more])


def _digits(text: str) -> str:
    if len(text) <= MOST_DIGITS:
        return text
    return rf"{text[:12]}\ldots{{}}{text[-12:]}"
