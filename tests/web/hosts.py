"""The two ways to have the page, and a browser to open it in. The benchmarks use these too."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright


@contextmanager
def served(**how):
    """The process of `recursa serve`, with its `address`."""
    command = [sys.executable, "-P", "-m", "recursa", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how) as process:
        try:
            process.address = json.loads(process.stdout.readline())["value"]
            yield process
        finally:
            process.terminate()


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # A tab was closed in the middle of a download.
            super().handle()


@contextmanager
def hosted(site):
    """The address of an exported site, under a sub-path of a plain file server."""
    handler = partial(QuietFiles, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Install Chromium, or name it in $CHROMIUM."
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program) as browser,
    ):
        yield browser
