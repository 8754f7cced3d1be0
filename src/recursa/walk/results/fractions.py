"""Very long fractions and powers, by flint: Python's own gcd and products are too slow."""

import numbers
from fractions import Fraction
from typing import NamedTuple, cast

from recursa.core.run import Run
from recursa.walk.stoppable import placed


@numbers.Rational.register
class _Coprime(NamedTuple):
    """`Fraction` trusts another rational to be in lowest terms, and so takes no gcd of it."""

    numerator: int
    denominator: int


def coprime(numerator: int, denominator: int) -> Fraction:
    """The fraction of two numbers that are known to share no factor."""
    return Fraction(cast(Fraction, _Coprime(numerator, denominator)))


def lowest_terms(numerator: int, denominator: int, run: Run) -> Fraction:
    """`Fraction(numerator, denominator)`."""
    if denominator.bit_length() < 20_000:
        return Fraction(numerator, denominator)
    seconds = 3e-9 * _odd_bits(denominator) ** 1.3
    return coprime(*placed(_reduced, seconds, "Reducing", run)(numerator, denominator))


def power(base: int, exponent: int, run: Run) -> int:
    """`base**exponent`."""
    if base == 1 or exponent * base.bit_length() < 100_000:
        return int(base**exponent)
    seconds = 1e-8 * exponent * _odd_bits(base)
    return int(placed(_power, seconds, "Squaring", run)(base, exponent))


def _odd_bits(number: int) -> int:
    """The length that costs time: factors of two are only shifts."""
    return number.bit_length() - (number & -number).bit_length()


def _reduced(numerator: int, denominator: int) -> tuple[int, int]:
    from flint import fmpq

    reduced = fmpq(numerator, denominator)
    return int(reduced.p), int(reduced.q)


def _power(base: int, exponent: int) -> int:
    from flint import fmpz

    return int(fmpz(base) ** exponent)
