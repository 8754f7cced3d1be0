"""Numbers of any size, written briefly."""

import math

from recursa.core.integers import to_text


def whole(number: int, digits: int = 12) -> str:
    """In full up to so many digits. Past that, its two ends and its length."""
    text = to_text(abs(number))
    if len(text) > max(digits, 22):  # The short form is about that long itself.
        text = f"{text[:5]}…{text[-5:]} ({len(text):,} digits)"
    return "−" * (number < 0) + text


def counted(number: int, noun: str) -> str:
    """As in `1 cell`, `4,096 cells` and `1.84e19 cells`."""
    return f"{amount(number)} {noun}{'s' * (number != 1)}"


def amount(number: int) -> str:
    return f"{number:,}" if number < 10**12 else power(math.log10(number))


def brief(number: float) -> str:
    """Three significant digits."""
    if 999.5 <= abs(number) < 99_999.5:
        return f"{number:.0f}"
    digits, _, exponent = f"{number:.3g}".partition("e")
    return f"{digits}e{int(exponent)}" if exponent else digits


def power(log: float, shift: int = 0) -> str:
    """10 to the power `log + shift`, to three digits."""
    if abs(log + shift) < 300:
        return brief(10 ** (log + shift))
    if abs(log) > 1e9:  # A double has no room left for the digits.
        return f"10^({brief(log + shift)})"
    digits, carry = f"{10 ** (log % 1):.2e}".split("e")
    return f"{float(digits):g}e{math.floor(log) + shift + int(carry)}"
