"""The knight in the long run."""

from benchmarks.harness import Row, best, case
from recursa.walk import Walk


@case
def lanczos():
    ours = best(
        lambda: Walk(1000).survival((1, 1), moves=10**6, exact=False, backend="compiled"), repeat=2
    )
    assert format(ours.result.value, ".8g") == "1.6528325e-15"
    yield Row(
        "Survival, n=1000, k=1e6, 8 digits",
        ours.seconds,
        memory=ours.memory,
        max_seconds=3,
        max_memory=1e9,
    )
