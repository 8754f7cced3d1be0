"""SuperLU's factors of a sparse matrix. Those that take long are kept in a child process."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu

from recursa.core.run import Run
from recursa.walk.child import Child
from recursa.walk.model.matrix import Floats

_MOST_IN_PROCESS = 1e9  # Operations that take about half a second.


class SparseLU:
    """The factors of one matrix at a time."""

    def __init__(self, run: Run) -> None:
        self._run, self._here = run, _Factors()
        self._child: Child | None = None

    def factor(self, system: csr_array) -> bool:
        """Replace the factors by those of `system`. False if it is singular."""
        self._run.check()
        if self._child is None and _operations(system) > _MOST_IN_PROCESS:
            self._here = _Factors()
            self._child = Child(self._here, "Factoring", self._run)
        return bool(self._call("factor", system))

    def solve(self, right: Floats, transposed: bool = False) -> Floats:
        return np.asarray(self._call("solve", right, transposed))

    def _call(self, method: str, *arguments: object) -> Any:
        if self._child:
            return self._child.call(method, *arguments)
        return getattr(self._here, method)(*arguments)


class _Factors:
    def factor(self, system: csr_array) -> bool:
        self._lu: Any = None  # Two sets of factors would double the memory.
        try:
            # Pivots on the diagonal keep every sign, and with it the digits of tiny entries.
            self._lu = splu(system.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        except RuntimeError as error:
            if "singular" not in str(error):
                raise
        return self._lu is not None

    def solve(self, right: Floats, transposed: bool) -> Any:
        return self._lu.solve(right, "T" if transposed else "N")


def _operations(system: csr_array) -> float:
    """The work to eliminate the states in their given order, which SuperLU's order improves on."""
    entries = system.tocoo()
    reach = np.zeros(system.shape[0])
    later = np.maximum(entries.row, entries.col)
    np.maximum.at(reach, later, np.abs(entries.row - entries.col).astype(float))
    return float(reach @ reach + 500 * system.nnz)
