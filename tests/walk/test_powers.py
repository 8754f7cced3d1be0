from decimal import Context, Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recursa import InputError, LimitError
from recursa.core.run import Run
from recursa.walk import Walk
from recursa.walk.counts import polynomials
from recursa.walk.model import chain
from recursa.walk.model.symmetry import symmetries
from recursa.walk.moves import powers
from recursa.walk.results.answer import decimal_text, read_digits
from recursa.walk.results.fractions import lowest_terms
from recursa.walk.results.rounding import MAX_DIGITS
from tests.walk.oracle import questions


def survival(walk, start, moves, digits=None):
    """Each method's way to the chance of being in any state but the fallen one."""
    rules, run = walk._rules, Run()
    group = symmetries(rules)
    size = chain.estimate(rules, start, moves, group)
    explored = chain.explore(rules, start, moves, group, run)
    leap = powers.Leap(size, lambda: explored, moves, 3, digits or MAX_DIGITS, run)
    plans = leap.chance_plans(lambda: range(1, len(explored.rows)))
    return {plan.method: plan.solve for plan in plans}


def assert_certified(approximation, truth, digits):
    shown = Decimal(str(approximation))
    length = len(shown.as_tuple().digits)
    assert shown == Context(length).divide(truth.numerator, truth.denominator)
    assert length in (digits, digits + 1) or shown == truth
    middle = Fraction(approximation.significand) * Fraction(10) ** approximation.exponent
    assert abs(middle - truth) <= middle * Fraction(approximation.error)


@settings(max_examples=60)
@given(questions(), st.sampled_from([1, 2, 20, 400]))
def test_every_method_agrees_with_the_oracle(question, digits):
    game, start, moves = question
    truth, methods = game.survival(start, moves), survival(game.walk(), start, moves, digits)
    assert methods.pop("recurrence")() == (truth, 1 - truth)
    for solve in methods.values():
        inside, outside = solve()
        assert_certified(inside, truth, digits)
        assert_certified(outside, 1 - truth, digits)


def test_the_chessboard_after_very_many_moves():
    exact = survival(Walk(8), (1, 1), 10**5)["recurrence"]().inside
    assert decimal_text(exact) == "1.1327653232897986e-12417"
    methods = survival(Walk(8), (1, 1), 5000, 500)
    assert_certified(methods["squaring"]().inside, methods["recurrence"]().inside, 500)
    certified = survival(Walk(8), (1, 1), 10**18, 20)["squaring"]().inside
    assert str(certified) == "1.3570991601006465235e-124167782575974979"


def test_a_tiny_complement_has_digits_of_its_own():
    fallen = survival(Walk(401, steps="1 -1:2"), (200,), 201, 30)["balls"]().outside
    assert_certified(fallen, Fraction(1 + 2**201, 3**201), 30)


def test_a_value_midway_between_roundings_shows_one_digit_more():
    walk = Walk(1, steps="0:3 1:17")
    assert str(survival(walk, (0,), 1, 1)["squaring"]().inside) == "0.15"


def test_a_prime_that_hides_part_of_a_recurrence_is_passed_over():
    unlucky = next(polynomials._primes())
    terms = [2**k + unlucky * 3**k for k in range(4)]
    assert polynomials.least_polynomial(terms, Run()) == [6, -5, 1]


def test_a_recurrence_that_only_one_prime_obeys_is_not_believed():
    root = next(polynomials._primes()) + 2
    assert polynomials.least_polynomial([1, root], Run()) == [-root, 1]


def test_a_long_fraction_is_reduced():
    reduced = lowest_terms(6 * 7**9000, 4 * 21**9000, Run())
    assert (type(reduced), reduced.numerator, reduced.denominator) == (Fraction, 1, 2 * 3**8999)


def test_digits_are_checked():
    with pytest.raises(InputError, match="at least 1"):
        read_digits(0)
    with pytest.raises(InputError, match="not both"):
        read_digits(5, exact=True)
    with pytest.raises(LimitError, match="100,000"):
        read_digits(10**9)
