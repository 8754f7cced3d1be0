"""Long library calls run in a child process, which never outlives the question."""

import os
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from scipy.sparse import csr_array

from recursa import LimitError
from recursa.core.run import Run
from recursa.walk import Walk
from recursa.walk.child import Child
from recursa.walk.endings import sparse_lu


def children():
    return {child.pid for child in psutil.Process().children()}


def test_factors_in_a_child_solve_as_numpy_does(monkeypatch):
    monkeypatch.setattr(sparse_lu, "_MOST_IN_PROCESS", 0)
    before, factors = children(), sparse_lu.SparseLU(Run())
    assert not factors.factor(csr_array(np.ones((2, 2))))
    system, right = np.array([[3.0, -1], [-2, 5]]), np.array([1.0, 2])
    assert factors.factor(csr_array(system))
    np.testing.assert_allclose(factors.solve(right), np.linalg.solve(system, right))
    np.testing.assert_allclose(factors.solve(right, True), np.linalg.solve(system.T, right))
    assert len(children() - before) == 1
    del factors
    assert children() <= before


def test_ctrl_c_ends_the_child_at_once():
    before, armed = children(), False

    def interrupt(doing, done):
        if armed:
            raise KeyboardInterrupt

    child = Child(time.sleep, "Waiting", Run(progress=interrupt))
    armed, began = True, time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        child.call("__call__", 60)
    assert time.monotonic() - began < 5
    assert children() <= before


def test_a_child_that_dies_is_a_limit():
    with pytest.raises(LimitError, match="Solving was cut short"):
        Child(os._exit, "Solving", Run()).call("__call__", 1)


@pytest.mark.slow
def test_a_decay_rate_is_the_same_from_a_child(monkeypatch):
    expected = Walk(60).decay()
    assert expected.method == "iteration"
    monkeypatch.setattr(sparse_lu, "_MOST_IN_PROCESS", 0)
    assert Walk(60).decay().value == expected.value


@pytest.mark.slow
def test_a_time_limit_while_factoring_exits_cleanly():
    line = "-m recursa walk decay --board 500 --time-limit 2"
    done = subprocess.run([sys.executable, *line.split()], capture_output=True, check=False)
    assert done.returncode == 3
