"""Survival after very many moves of a reversible walk, in some sqrt(k) steps in place of k.

A walk is reversible here if each step has the weight of its opposite, and there is no goal and no
jump. Under a drift no method of this kind is safe: the powers of P are then far from what its
eigenvalues suggest. `krylov` has the mathematics; this module loads nothing until a plan runs.
"""

import math
from collections.abc import Sequence
from functools import partial

from recursa.core.run import Run
from recursa.walk.model import chain
from recursa.walk.model.cells import Cell, volume
from recursa.walk.model.piece import is_balanced
from recursa.walk.model.rules import Rules, fits_doubles
from recursa.walk.model.symmetry import Symmetry
from recursa.walk.planning import SCIPY_SECONDS, Plan, bounded
from recursa.walk.results.approximation import Approximation
from recursa.walk.results.rounding import DOUBLE_ROUNDING

_FEWEST_MOVES = 1000  # Below this, stepping is about as quick, and its error is proven.
_MOST_MOVES = 10**12  # The power multiplies the rounding of an eigenvalue by the number of moves.


def plans(
    rules: Rules, start: Cell | None, moves: int, group: Sequence[Symmetry], run: Run
) -> list[Plan[Approximation]]:
    """Plans, one for each backend, for the chance to be standing still after so many moves.

    There are none unless the board is finite, the walk reversible, and the moves many. Without a
    start the chance is the mean over every cell but the traps; no grid of them is found.

    The error is an estimate, of at least 1e-15 for each move. A plan returns None unless both the
    chance and its complement are nearly that good: so it does when the piece has hardly begun
    to fall, or when it starts in a nook from which it survives far less often than elsewhere.
    """
    if not (rules.board.finite and is_reversible(rules) and _FEWEST_MOVES <= moves <= _MOST_MOVES):
        return []
    if not fits_doubles(rules):
        return []
    size = chain.estimate(rules, None, moves, group)
    places = bounded(volume(rules.board.box))
    products = _likely_products(rules, moves, size)
    building = SCIPY_SECONDS + 1e-7 * places + 2e-7 * size.links + 3e-5 * products
    memory = 50 * places + 100 * size.links
    solve = partial(_survival, rules, start, moves, group, run)
    return [
        Plan("lanczos", False, building + link * size.links * products, memory, work, kernels)
        for link, work, kernels in (
            (2.5e-9, partial(solve, compiled=False), None),
            (6e-10, partial(solve, compiled=True), "recursa.walk.moves.krylov_kernel"),
        )
    ]


def is_reversible(rules: Rules) -> bool:
    """Whether the move from one cell to another always has the weight of the move back."""
    return is_balanced(rules.piece) and not rules.goals and not rules.jumps


def _enough_products(moves: int) -> int:
    """The degree at which a polynomial matches x^k on [-1, 1] to within exp(-50)."""
    return math.ceil(10 * math.sqrt(moves))


def _likely_products(rules: Rules, moves: int, size: chain.Size) -> float:
    """Once the piece has had time to cross the board, only the slowest mode has to be found."""
    crossing = size.states if rules.board.mask else max(rules.board.shape)
    return min(_enough_products(moves), 3 * crossing + 20)


def _survival(
    rules: Rules,
    start: Cell | None,
    moves: int,
    group: Sequence[Symmetry],
    run: Run,
    *,
    compiled: bool,
) -> Approximation | None:
    import numpy as np

    from recursa.walk.model import matrix
    from recursa.walk.model.classes import states_after
    from recursa.walk.moves import krylov

    built = matrix.build(rules, group, run)
    chances = built.chances()
    if start is None:
        starts, states = built.sizes / built.sizes.sum(), np.flatnonzero(built.sizes)
    else:
        # Only the start's own part of the board: another, that lasts longer, would drown it.
        starts = (np.arange(len(built.sizes)) == built.states[start]).astype(float)
        states = states_after(chances, built.states[start])
    run.check()
    measure = (built.sizes * built.totals)[states]
    operator = krylov.Operator(chances[states][:, states], measure)
    if compiled:
        from recursa.walk.moves.krylov_kernel import compiled_step

        step = compiled_step(operator)
    else:
        step = krylov.plain_step(operator)
    products = _enough_products(moves)
    found = krylov.power(step, measure, starts[states], moves, products, run)
    return found if found and _is_sharp(found, moves) else None


def _is_sharp(standing: Approximation, moves: int) -> bool:
    """Whether the chance, and its complement, have nearly all the digits that the method gives."""
    tolerance = min(max(1e-9, 200 * moves * DOUBLE_ROUNDING), 5e-3)
    chance = float(standing)
    return standing.error <= tolerance and standing.error * chance <= tolerance * (1 - chance)
