"""Threads and forks, as servers and data loaders use them."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from recursa import datasets, expr, hilbert
from recursa.walk import Walk
from tests.robustness.processes import python
from tests.robustness.workload import THREADED, texts

KNIGHT = Walk(200)
POINTS = np.random.default_rng(0).integers(0, 2**16, (1_000_000, 2))


def answers(seed):
    """From every engine, on work that is large enough to be split among threads."""
    return [
        expr.count(" ? ".join(map(str, range(11, 0, -1))), 2000 + seed, **THREADED),
        texts(expr.solve([25, 50, 75, 100, 3, 6], 950 + seed, game="countdown", **THREADED)),
        list(datasets.generate(20, game=24, seed=seed, **THREADED)),
        str(KNIGHT.survival((1, 1), moves=300 + seed, exact=False, **THREADED)),
        str(Walk(8).survival((1, 1), moves=10**9 + seed, digits=20 + 30 * seed)),
        str(Walk(12 + seed).lifetime((1, 1), digits=10 + 30 * seed)),
        hilbert.encode(POINTS[seed:], order=16, **THREADED).tobytes(),
    ]


def test_calls_from_several_threads_give_what_they_give_alone():
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(answers, range(4)))
    assert together == list(map(answers, range(4)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_after_threaded_calls_can_make_them_too():
    script = f"""
import multiprocessing, threading
from {__name__} import answers
expected = answers(1)
assert threading.active_count() > 1
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(answers, [1]).get(timeout=600) == expected)
"""
    assert python("-W", "ignore::DeprecationWarning", "-c", script) == "True\n"
