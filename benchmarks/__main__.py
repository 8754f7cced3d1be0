"""Run the cases whose names start with an argument (all, given none) and print a Markdown table."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from benchmarks import costs
from benchmarks.harness import CASES, Row

for module in (
    "expr",
    "games",
    "sweep",
    "generate",
    "check",
    "difficulty",
    "walk",
    "walk_powers",
    "walk_absorbing",
    "walk_chains",
    "hilbert",
    "hilbert_floats",
    "hilbert_ranges",
    "hilbert_path",
    "tables",
    "page",
    "stopping",
    "figures",
):
    import_module(f"benchmarks.{module}")


def duration(seconds: float) -> str:
    for unit, length in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= length * 0.9995:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def cells(row: Row) -> list[str]:
    ratio = row.peer_seconds / row.seconds if row.peer_seconds else 0
    bars = {}
    if row.max_seconds:
        bars[duration(row.max_seconds)] = row.seconds / row.per <= row.max_seconds
    if row.min_ratio:
        bars[f"{row.min_ratio:,g}x"] = ratio >= row.min_ratio
    if row.max_memory:
        bars[f"{row.max_memory / 1e6:,.0f} MB"] = (row.memory or 0) <= row.max_memory
    return [
        row.work,
        duration(row.seconds / row.per),
        f"{row.memory / 1e6:,.0f} MB" if row.memory else "",
        f"{row.peer}: {duration(row.peer_seconds / row.per)}" if row.peer_seconds else "",
        (f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x") if ratio else "",
        ", ".join(bar if met else f"{bar} MISSED" for bar, met in bars.items()),
    ]


def measure(name: str) -> list[Row]:
    return list(CASES[name]())


def main(prefixes: list[str]) -> None:
    names = [name for name in CASES if name.startswith(tuple(prefixes) or "")]
    if not names:
        sys.exit(f"No such case. The cases are: {', '.join(CASES)}.")
    print("| Work | Recursa | Peak memory | Peer | Ratio | Bar |\n|---|---|---|---|---|---|")
    for name in names:
        # A fresh process, so that one case's memory and loaded kernels do not count in the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            for row in pool.submit(measure, name).result():
                print("|", " | ".join(cells(row)), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["costs"]:
        costs.main(sys.argv[2:])
    else:
        main(sys.argv[1:])
