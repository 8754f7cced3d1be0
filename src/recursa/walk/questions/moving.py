"""Questions about where the piece is after so many moves."""

from typing import Unpack

from recursa.core.run import Run, RunOptions
from recursa.walk.model.cells import CellLike
from recursa.walk.moves.position import position
from recursa.walk.moves.survival import Survival, survival
from recursa.walk.planning import read_exact
from recursa.walk.questions.ruled import Ruled, read_moves
from recursa.walk.results.answer import Answer, Number, read_digits


class Moving(Ruled):
    def survival(
        self,
        start: CellLike | None = None,
        *,
        moves: int,
        exact: bool | None = True,
        digits: int | None = None,
        **options: Unpack[RunOptions],
    ) -> Survival:
        """The chance to be on the board still after so many moves.

        Without a `start`, `cells` has the chance from every cell but the traps, and the value is
        their mean. Where the limits allow the mean but not every cell, `cells` is None.

        The value is a `Fraction` if `exact`, and otherwise an `Approximation`; `exact=None` is
        exact wherever that is quick. `digits` asks instead for so many certified digits.
        """
        moves = read_moves(moves)
        exact, digits = _read_accuracy(exact, digits)
        return survival(
            self._rules, self._rules.read_start(start), moves, exact, digits, Run(**options)
        )

    def position(
        self,
        start: CellLike | None = None,
        *,
        moves: int,
        to: CellLike | None = None,
        exact: bool | None = True,
        digits: int | None = None,
        **options: Unpack[RunOptions],
    ) -> Answer[Number]:
        """The chance to stand on the cell `to` after so many moves.

        Without `to`, `cells` has the chance for each cell, and the value is their total; with no
        `start` either, the piece begins on any cell but the traps, each as likely. With `to` alone,
        `cells` has the chance from each cell, and the value is their mean.

        `exact` and `digits` are as for `survival`.
        """
        moves = read_moves(moves)
        exact, digits = _read_accuracy(exact, digits)
        end = None if to is None else self._rules.board.cell(to, "the destination")
        return position(
            self._rules, self._rules.read_start(start), end, moves, exact, digits, Run(**options)
        )


def _read_accuracy(exact: bool | None, digits: int | None) -> tuple[bool | None, int | None]:
    exact, digits = read_exact(exact), read_digits(digits)
    return (False if digits else exact), digits
