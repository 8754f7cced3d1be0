"""Every test here runs twice: against `recursa serve`, and against the exported site."""

import pytest
from playwright.sync_api import expect

from recursa.web.export import export
from tests.web.hosts import chromium, hosted, served

PATIENCE = 120_000  # Milliseconds. Python starts slowly in a browser that shares a busy machine.
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session", params=["served", "exported"])
def address(request, tmp_path_factory):
    if request.param == "served":
        with served() as server:
            yield server.address
    else:
        export(site := tmp_path_factory.mktemp("host") / "recursa")
        with hosted(site) as address:
            yield address


@pytest.fixture(scope="module")
def browser():
    # Not for longer: its event loop would be in the way of other tests' own.
    with chromium() as browser:
        yield browser


class Visit:
    """A tab, and whatever went wrong in it."""

    def __init__(self, context, address):
        self.address, self.faults = address, []
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda r: r.url.startswith(address) or self.faults.append(r.url))
        self.page = page = context.new_page()
        page.on("pageerror", self.faults.append)
        page.on("dialog", self.faults.append)
        page.on("console", lambda message: message.type != "error" or self.faults.append(message))

    def open(self, place=""):
        """Follow a link within the tab, which keeps its Python running."""
        if self.page.url == "about:blank":
            self.page.goto(f"{self.address}#{place}")
        else:
            self.page.evaluate(
                "place => { history.pushState(null, '', '#' + place);"
                "dispatchEvent(new HashChangeEvent('hashchange')) }",
                place,
            )
        return self.settle()

    def settle(self):
        self.page.locator("main:not([data-busy])").wait_for()
        return self.page


@pytest.fixture(scope="module")
def tab(browser, address):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield Visit(context, address)


@pytest.fixture
def visit(tab):
    """No test may log an error, open a dialog, or ask for anything outside the page's folder."""
    yield tab
    faults, tab.faults[:] = tab.faults[:], []
    assert faults == []


@pytest.fixture
def new_visit(browser, address):
    """For a test that needs a browser of its own kind, or one that has never been here."""
    visits = []

    def make(**kind):
        visits.append(Visit(browser.new_context(**kind), address))
        return visits[-1]

    yield make
    for each in visits:
        each.page.context.close()
    assert [fault for each in visits for fault in each.faults] == []
