"""`sparse` on the matrix of a whole finite board, which NumPy builds far sooner than a chain.

Importing this module loads SciPy and Numba.
"""

from decimal import Decimal

import numpy as np

from recursa.walk.model import matrix
from recursa.walk.model.cells import Box
from recursa.walk.model.chain import FALLEN
from recursa.walk.model.matrix import Floats, Indices, Mask, Matrix
from recursa.walk.moves import grid, sparse
from recursa.walk.moves.charts import Chart
from recursa.walk.moves.course import Course
from recursa.walk.results.approximation import Approximation, approximate
from recursa.walk.results.arraymap import ArrayMap
from recursa.walk.results.rounding import compounded, wide_decimals
from recursa.walk.results.wide import Wide

_READING = compounded(256)  # The roundings of a sum over the states, or of a share of one.


def chart(course: Course, box: Box, backwards: bool) -> Chart:
    """As `charts.forwards` or `charts.backwards`. The weights must fit doubles."""
    rules = course.rules
    built = matrix.build(rules, course.group, course.run)
    source = course.apart if backwards else course.start
    if source is None:
        first = (built.sizes > 0 if backwards else built.sizes).astype(float)
    else:
        first = (np.arange(len(built.sizes)) == built.states[source]) * (built.sizes > 0) * 1.0
    held, error = _moved(course, built, first, backwards)
    error += _READING * (1 + error)
    mantissas, exponents = held
    starts = int(built.sizes.sum() if backwards else first.sum())

    def total(counts: Indices | Mask) -> Approximation:
        with wide_decimals():
            return approximate(
                Wide.of(mantissas * counts, exponents).total() / Decimal(starts), error
            )

    states = grid.reframed(built.states, rules.board.box, box)
    is_standing = built.sizes > 0
    shares = mantissas * is_standing / (1 if backwards else starts * built.sizes.clip(1))
    present = states != FALLEN if backwards else grid.cells_in(rules.board, box)
    chances, powers = np.where(present, shares[states], np.nan), (exponents * (shares > 0))[states]
    cells = ArrayMap(rules.board, box, chances, powers, error, bound=True)
    if backwards:
        return Chart(cells, total(built.sizes))
    return Chart(cells, total(is_standing), fallen=total(~is_standing))


def _moved(course: Course, built: Matrix, first: Floats, backwards: bool) -> tuple[Wide, float]:
    links = built.chances()
    course.run.check()
    links = links if backwards else links.T.tocsr()
    course.run.check()
    links.sort_indices()
    sources, chances = links.indices.astype(np.int64), links.data
    for part in (sources, chances):  # `FALLEN` is the first state, and its own link must be last.
        part[: links.indptr[1]] = part[: links.indptr[1]][::-1]
    course.run.check()
    firsts = links.indptr.astype(np.int64)
    return sparse.moved(Wide.of(first), firsts, sources, Wide.of(chances), course.moves, course.run)
