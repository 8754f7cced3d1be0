"""Questions about the long run."""

from typing import Unpack

from recursa.core.run import Run, RunOptions
from recursa.walk.endings.solvers import Precision, require_finite
from recursa.walk.long_run.decay import Decay, decay
from recursa.walk.long_run.stationary import Stationary, stationary
from recursa.walk.model.cells import CellLike
from recursa.walk.planning import read_exact
from recursa.walk.questions.ruled import Ruled
from recursa.walk.results.answer import read_digits


class Settling(Ruled):
    def stationary(
        self,
        start: CellLike | None = None,
        *,
        exact: bool | None = True,
        digits: int | None = None,
        **options: Unpack[RunOptions],
    ) -> Stationary:
        """The share of its time that the piece spends on each cell, in the long run.

        The shares, in `cells`, add up to the chance never to fall. Without a `start`, every cell
        but the traps is as likely a one. `exact` and `digits` are as for `survival`.
        """
        require_finite(self._rules, "stationary")
        precision = Precision.read(exact, digits)
        return stationary(self._rules, self._rules.read_start(start), precision, Run(**options))

    def decay(
        self,
        start: CellLike | None = None,
        *,
        exact: bool | None = False,
        digits: int | None = None,
        **options: Unpack[RunOptions],
    ) -> Decay:
        """The factor by which survival shrinks with each move, and where the last survivors are.

        Most rates are irrational, so the value is an `Approximation`, with so many certified
        `digits` if they are asked for. `exact=None` gives a `Fraction` where the rate is quickly
        proven to be one, and `exact=True` refuses a rate that is not.
        """
        require_finite(self._rules, "decay")
        digits = read_digits(digits, exact := read_exact(exact))
        precision = Precision(False if digits else exact, digits)
        return decay(self._rules, self._rules.read_start(start), precision, Run(**options))
