"""The one place that chooses how a question is answered, by the estimates of `costs`.

`solve` chooses among methods whose digits or names differ, by the question and the run options
alone. `use_kernels` chooses between twins with identical results, and so may heed earlier calls.
"""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Generic, Literal, TypeVar

from recursa.core import costs
from recursa.core.errors import LimitError
from recursa.core.run import Run

Result = TypeVar("Result")

QUICK_SECONDS = 1.0
"""When the caller leaves it open, an answer is exact if that should take no longer than this."""

_plain_seconds: defaultdict[Hashable, float] = defaultdict(float)


@dataclass(frozen=True)
class Cost:
    """An estimate of seconds and bytes."""

    seconds: float = 0
    memory: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, self.memory + other.memory)

    def __rmul__(self, times: float) -> "Cost":
        return Cost(times * self.seconds, times * self.memory)

    def afford(self, run: Run, what: str, hint: str = "") -> None:
        run.afford(what, seconds=self.seconds, memory=self.memory, hint=hint)


@dataclass(frozen=True)
class Plan(Generic[Result]):
    """One method, ready to run on one question."""

    method: str
    solve: Callable[[], Result | None]
    """Returns None if it turns out unable to vouch for its digits. The next plan then runs."""
    cost: Cost
    exact: bool = False
    loads: tuple[Literal["scipy", "numba"], ...] = ()
    """The libraries that it needs and that take long to import. `cost` leaves that out.
    `backend="compiled"` prefers a plan that has any."""
    compiled: bool = False
    """Whether `backend="python"` avoids it though it needs no Numba."""

    def fits(self, run: Run) -> bool:
        is_affordable = self.cost.seconds <= run.patience and run.has_room(self.cost.memory)
        return is_affordable and _may_run(self, run)

    def is_quick(self, run: Run) -> bool:
        return self.cost.seconds <= QUICK_SECONDS and self.fits(run)


def solve(
    plans: Sequence[Plan[Result]], run: Run, what: str, exact: bool | None, hint: str = ""
) -> tuple[Result, str]:
    """The result of the best plan that is as `exact` as was asked, and its method.

    In a refusal, `what` names the question, and `hint` may add a way to an easier exact one.
    """
    if exact is None:
        exact = any(plan.exact and plan.is_quick(run) for plan in plans)
    work, advice = f"{'Exact' if exact else 'Approximate'} {what}", hint if exact else ""
    if exact and not all(plan.exact for plan in plans):
        advice = f"Or ask for an approximation, with `exact=False`. {hint}"
    usable = (plan for plan in plans if plan.exact == exact and _may_run(plan, run))
    for plan in sorted(usable, key=lambda plan: _rank(plan, run)):
        if exact:  # Memory first: no patience helps an answer that cannot be held.
            run.afford(work, memory=plan.cost.memory, hint=advice)
        plan.cost.afford(run, work, advice)
        if (result := plan.solve()) is not None:
            return result, plan.method
    raise LimitError(f"No method could give the {what} to any certain digit.")


def use_scipy(run: Run, plain_seconds: float) -> bool:
    """Whether SciPy should do work that takes so long on the plain path, whatever ran before."""
    is_wanted = run.backend == "compiled" or plain_seconds > costs.LOAD_SCIPY
    return is_wanted and run.backend != "python" and _is_installed("scipy")


def bounded(count: int) -> float:
    """A count as a float for estimates: products of a few of these do not overflow."""
    return float(min(count, 10**60))


def _may_run(plan: Plan[Result], run: Run) -> bool:
    if "numba" in plan.loads and (run.backend == "python" or not can_compile()):
        return False
    return all(map(_is_installed, plan.loads))


def _rank(plan: Plan[Result], run: Run) -> tuple[bool, bool, float]:
    """Plans that fit the limits come first, and among them the quickest on the wanted backend.

    A library is charged for even if it is loaded, so that earlier calls change no answer.
    """
    if run.backend == "compiled":
        return not plan.fits(run), not plan.loads, plan.cost.seconds
    loading = {"scipy": costs.LOAD_SCIPY, "numba": costs.LOAD_NUMBA}
    seconds = plan.cost.seconds + sum(loading[name] for name in plan.loads)
    return not plan.fits(run), plan.compiled and run.backend == "python", seconds


@cache
def _is_installed(library: str) -> bool:
    return find_spec(library) is not None


def use_kernels(run: Run, kernels: Hashable, plain_seconds: float) -> bool:
    """Whether compiled code should do work that takes so long on the plain path.

    The plain path serves until, over all calls, it has cost as much as loading these `kernels`
    would, which is never more than twice the best in hindsight. That depends on earlier calls, so
    this is only for two paths whose results are identical.
    """
    if run.backend == "python":
        return False
    _plain_seconds[kernels] += math.inf if run.backend == "compiled" else plain_seconds
    return _plain_seconds[kernels] > costs.LOAD_NUMBA and can_compile()


def forget_plain_work() -> None:
    """Let only a call that is large by itself load kernels, as a server's small ones must not."""
    for kernels, seconds in list(_plain_seconds.items()):
        if seconds <= costs.LOAD_NUMBA:
            del _plain_seconds[kernels]


@cache
def can_compile() -> bool:
    is_disabled = os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0")
    return not is_disabled and find_spec("numba") is not None
