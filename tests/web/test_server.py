"""`recursa serve`, as a process on a port of its own."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from recursa.web.workers import Workers
from tests.web.hosts import served

ROOT = Path(__file__).parents[2]
HOUSES = json.dumps({"ask": "houses"})
ENDLESS = json.dumps(
    {"ask": "teach", "game": "countdown", "level": "", "unary": "sqrt,fact", "count": "60"}
)


@pytest.fixture(scope="module")
def server():
    with served() as process:
        yield process


@contextmanager
def sent(server, path="/ask", body=HOUSES, **headers):
    with closing(HTTPConnection(urlsplit(server.address).netloc, timeout=60)) as connection:
        headers = {"content-type": "application/json"} | {
            k.replace("_", "-"): v for k, v in headers.items()
        }
        connection.request("POST" if path == "/ask" else "GET", path, body, headers)
        with connection.getresponse() as response:
            yield response


def status(server, *arguments, **headers):
    with sent(server, *arguments, **headers) as response:
        return response.status


def metres(server):
    with sent(server) as response:
        return json.loads(response.readlines()[-1])["answer"]["metres"]


def test_it_listens_on_this_machine_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert [x.laddr.ip for x in sockets if x.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


def test_other_hosts_and_origins_are_refused(server):
    own = server.address.rstrip("/")
    assert status(server, origin=own) == 200
    assert status(server, host="localhost:9", origin="http://localhost:9") == 200
    for host in "example.test", "localhost.example.test", "":
        assert status(server, host=host) == status(server, "/", None, host=host) == 400
    for origin in "http://example.test", "null", "http://127.0.0.1:1", f"{own}.example.test":
        assert status(server, origin=origin) == 403
    assert status(server, content_type="text/plain") == 415


@pytest.mark.parametrize("path", ["/../api.py", "/%2e%2e/api.py", "/views/../../api.py", "/views/"])
def test_only_the_pages_own_files_are_served(server, path):
    assert (status(server, path, None), status(server, "/views/solve.js", None)) == (404, 200)


def test_a_large_request_is_refused_however_it_is_sent(server):
    assert status(server, body=" " * 70_000) == 413
    assert status(server, body=iter([b" " * 35_000] * 2)) == 413


def test_a_request_of_several_lines_or_of_no_text_is_one_request(server):
    for body in '{\n"ask":\n"keys"}\n', b"\xff\n\xfe":
        with sent(server, body=body) as response:
            assert len(response.readlines()) == 1
        assert metres(server) == 30


def test_a_question_reports_progress_and_ends_with_its_connection(server):
    children = psutil.Process(server.pid).children()
    with sent(server, body=ENDLESS) as response:
        assert json.loads(response.readline())["progress"]["doing"]
        assert metres(server) == 30
    for _ in range(600):
        if ended := [child for child in children if not child.is_running()]:
            break
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(0.05)
    assert (len(ended), metres(server)) == (1, 30)


@pytest.mark.parametrize(
    ("limit", "words"), [({"seconds": 0.5}, "too long"), ({"memory": 1}, "memory")]
)
def test_a_worker_that_passes_a_limit_is_ended(limit, words):
    async def ask():
        workers = Workers(1, **limit)
        await workers.start()
        try:
            return [line async for line in workers.ask(ENDLESS)]
        finally:
            await workers.close()

    before = set(psutil.Process().children())
    assert words in json.loads(asyncio.run(ask())[-1])["fault"]
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_server(how):
    with served(stderr=subprocess.PIPE) as server, sent(server, body=ENDLESS) as response:
        response.readline()
        children = psutil.Process(server.pid).children()
        server.send_signal(how)
        assert "Traceback" not in server.stderr.read()  # The workers hold this open too.
        assert (server.wait(), len(children)) == (-how if how == signal.SIGKILL else 128 + how, 3)


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "--port", port := taken.getsockname()[1])
    assert outcome.status == 2
    assert f"port {port}: Address already in use. Give another --port." in outcome.err


def test_the_wheel_serves_the_page_without_node(tmp_path):
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, ROOT]
    subprocess.run(pip, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    static = Path("recursa/web/static")
    files = [x.relative_to(ROOT / "src" / static) for x in (ROOT / "src" / static).rglob("*.*")]
    (tmp_path / static / "unpacked.txt").touch()
    with served(cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path), "PATH": ""}) as server:
        assert {status(server, f"/{x}", None) for x in [*files, "unpacked.txt"]} == {200}
        assert metres(server) == 30
