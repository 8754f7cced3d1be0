"""How soon the page answers, from `recursa serve` and as an exported site in Chromium."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from benchmarks.harness import Row, case
from recursa.web.export import export
from tests.web.hosts import chromium, hosted, served

ORDINARY = {
    "The 2023 puzzle": {"ask": "solve"},
    "Its grid of 100 targets": {"ask": "reach"},
    "A Countdown hand": {
        "ask": "solve",
        "game": "countdown",
        "puzzle": "25 50 75 100 3 6",
        "target": "952",
    },
    "Its grid": {
        "ask": "reach",
        "game": "countdown",
        "puzzle": "25 50 75 100 3 6",
        "target": "952",
    },
    "A move and a hint in the 24 game": {"ask": "play", "moves": "0*1", "hint": "yes"},
    "A worksheet of 12": {"ask": "teach"},
    "A knight after 50 moves, with a trap": {"ask": "board", "moves": "50", "traps": "c4"},
    "Its lifetimes": {"ask": "board", "question": "lifetime", "traps": "c4"},
    "The long run of a matrix": {"ask": "matrix"},
    "A box at order 6": {"ask": "ranges", "order": "6", "high": "50,60"},
}


def _seconds(connection: HTTPConnection, request: dict[str, str]) -> float:
    started = time.perf_counter()
    connection.request("POST", "/ask", json.dumps(request), {"content-type": "application/json"})
    assert "answer" in json.loads(connection.getresponse().read().splitlines()[-1])
    return time.perf_counter() - started


@case
def server() -> Iterator[Row]:
    with served() as process, closing(HTTPConnection(urlsplit(process.address).netloc)) as link:
        for work, request in ORDINARY.items():
            seconds = statistics.median(_seconds(link, request) for _ in range(9))
            yield Row(f"{work}, served", seconds, max_seconds=0.1)


@case
def exported() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        export(site := Path(folder, "site"))
        with hosted(site) as address, chromium() as browser:
            page = browser.new_page()

            def seconds(words: str, view: str, **fields: str) -> float:
                started = time.perf_counter()
                page.goto(f"{address}#{view}?{urlencode(fields)}")
                page.wait_for_function(
                    "words => document.body.innerText.includes(words)", arg=words
                )
                return time.perf_counter() - started

            yield Row(
                "The exported site, to its opening answer",
                seconds("Making 2023", "solve"),
                max_seconds=1,
            )
            yield Row("Then to Python's first answer", seconds("Key 5 ", "keys", at="5"))
            yield Row("Then 3 3 8 8", seconds("Making 24", "solve", puzzle="3 3 8 8", target="24"))
            yield Row("Then a knight after 50 moves", seconds("after 50", "board", moves="50"))
            lifetime = seconds("Expected moves until", "board", question="lifetime")
            yield Row("Then its lifetimes, which load NumPy and flint", lifetime)
