"""Moving mass along any chain, compiled, with an exponent for every state.

One exponent for all states is not enough. Under a drift towards the edge, the few walks that
survive run through cells whose mass is, for a while, 1e-400 of the largest.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recursa.core.jit import kernel
from recursa.core.run import Run
from recursa.walk.model.chain import FALLEN, Chain
from recursa.walk.results.rounding import compounded
from recursa.walk.results.wide import ZERO, Wide

_LINKS_PER_CALL = 2_000_000
_HALVINGS = np.array([0.5**n for n in range(128)] + [0.0])  # Any smaller term is lost in a sum.


def masses(
    chain: Chain, moves: int, run: Run, ends: Sequence[int] | None = None
) -> tuple[Wide, float]:
    """As `stepping.decimal_masses`, in doubles."""
    totals = [sum(weight for _, weight in row) for row in chain.rows]
    links = [
        (source, target, weight, totals[source])
        for source in reversed(range(len(chain.rows)))  # `FALLEN` last.
        for target, weight in chain.rows[source]
    ]
    if ends is None:
        starts = sum(chain.starts)
        now = _ratios([(count, starts) for count in chain.starts])
    else:
        links = [(target, source, weight, total) for source, target, weight, total in links]
        now = _ratios([(end, 1) for end in ends])
    links.sort(key=lambda link: link[1])
    sources = np.array([link[0] for link in links])
    arrivals = np.bincount([link[1] for link in links], minlength=len(chain.rows))
    firsts = np.concatenate(([0], np.cumsum(arrivals)))
    chances = _ratios([link[2:] for link in links])
    return moved(now, firsts, sources, chances, moves, run)


def moved(
    now: Wide,
    firsts: NDArray[np.int64],
    sources: NDArray[np.int64],
    chances: Wide,
    moves: int,
    run: Run,
) -> tuple[Wide, float]:
    """The masses after so many moves, and a bound on the relative error of any sum of them.

    The links into a state run from its entry in `firsts` up to the next. Among those into `FALLEN`
    its own must be the last, so that what has already fallen rounds once in a move.
    """
    spare = Wide(now.mantissas.copy(), now.exponents.copy())
    batch = max(1, _LINKS_PER_CALL // len(sources))
    for done in range(0, moves, batch):
        run.check("Moving", done / moves)
        count = min(batch, moves - done)
        _advance(now, spare, firsts, sources, chances, _HALVINGS, count)
        if count % 2:
            now, spare = spare, now
    arrivals = np.diff(firsts)
    per_move = int(np.delete(arrivals, FALLEN).max()) + 2
    return now, compounded(moves * per_move + int(arrivals[FALLEN]) + 4)


def _ratios(pairs: list[tuple[int, int]]) -> Wide:
    """Fractions of at most 1, each rounded once, however small."""
    shifts = [bottom.bit_length() - top.bit_length() for top, bottom in pairs]
    scaled = [(top << shift) / bottom for (top, bottom), shift in zip(pairs, shifts, strict=True)]
    mantissas = np.array(scaled)
    return Wide(mantissas, np.where(mantissas > 0, -np.array(shifts, np.int64), ZERO))


@kernel
def _advance(
    now: Wide,
    then: Wide,
    firsts: NDArray[np.int64],
    sources: NDArray[np.int64],
    chances: Wide,
    halvings: NDArray[np.float64],
    moves: int,
) -> None:
    """Each move reads one of `now` and `then` and fills the other."""
    for _ in range(moves):
        for state in range(len(firsts) - 1):
            top = ZERO
            for link in range(firsts[state], firsts[state + 1]):
                top = max(top, now.exponents[sources[link]] + chances.exponents[link])
            total = 0.0
            for link in range(firsts[state], firsts[state + 1]):
                source = sources[link]
                below = min(
                    top - now.exponents[source] - chances.exponents[link], len(halvings) - 1
                )
                total += now.mantissas[source] * chances.mantissas[link] * halvings[below]
            mantissa, exponent = math.frexp(total)
            then.mantissas[state] = mantissa
            then.exponents[state] = top + exponent if total else ZERO
        now, then = then, now
