"""Every kernel, compiled afresh with bounds checks and for the least capable processor."""

import pytest

from tests.robustness.processes import python
from tests.robustness.workload import JOBS


@pytest.mark.parametrize("engine", JOBS)
def test_kernels_keep_within_bounds_on_a_generic_processor(engine, tmp_path):
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": 1, "NUMBA_CACHE_DIR": tmp_path}
    assert python("-m", "tests.robustness.workload", engine, **settings) == ""
