"""What holds in every view."""

import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from recursa.web.api import catalogue

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
OPENINGS = {
    "solve": "Making 2023",
    "play": "Tap a tile.",
    "teach": "A worksheet of 12 puzzles",
    "board": "= 0.5",
    "matrix": "= 0.2",
    "houses": "30 metres apart",
    "keys": "Key 62 is cell 7,1",
    "ranges": "12 ranges",
    "rectangle": "84 cells",
}
ENDLESS = "teach?game=countdown&level=&unary=sqrt,fact&count=60"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize(
    ("scheme", "width", "height"),
    [("light", 320, 640), ("dark", 1920, 1080)],
    ids=["phone", "projector"],
)
def test_every_view_opens_answered_and_accessible_without_python(new_visit, scheme, width, height):
    visit = new_visit(color_scheme=scheme, viewport={"width": width, "height": height})
    visit.page.context.route("**/ask", lambda route: route.abort())
    visit.page.context.route(
        "**/worker.js", lambda route: route.fulfill(content_type="text/javascript", body="")
    )
    for view, words in OPENINGS.items():
        page = visit.open(view)
        expect(page.get_by_text(words).first).to_be_visible()
        expect(page.locator(".recipe pre").first).to_contain_text("recursa ")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view
        page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate("axe.run({ preload: false })")["violations"]
        visit.faults += [(view, x["id"], x["nodes"][0]["html"]) for x in found]


def test_a_link_a_reload_and_back_keep_the_question(visit):
    page = visit.open("houses")
    page.get_by_label("House A", exact=True).fill("1")
    expect(page.get_by_text("81 metres apart")).to_be_visible()
    assert page.url.endswith("#houses?order=3&first=1&second=48")
    page.get_by_role("link", name="Walks").click()
    expect(page.get_by_role("grid")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.get_by_text("81 metres apart")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("30 metres apart")).to_be_visible()
    expect(page.get_by_label("House A", exact=True)).to_have_value("63")


def test_back_returns_to_all_that_was_typed_however_quickly(visit):
    page = visit.open("houses?order=6")
    page.get_by_label("House A", exact=True).click(click_count=3)
    for key in *"1234", "Tab", "5":
        page.keyboard.press(key)
    page.go_back()
    expect(page.get_by_label("House B", exact=True)).to_have_value("48")
    expect(page.get_by_label("House A", exact=True)).to_have_value("1234")


def test_bad_input_stays_with_its_message_beside_it(visit):
    page = visit.open("solve")
    field = page.get_by_label("Numbers", exact=True)
    field.fill("3 3 eight")
    expect(field).to_have_accessible_description(re.compile("not 'eight'"))
    expect(field).to_have_value("3 3 eight")
    expect(field).to_be_focused()
    expect(page.locator(".solutions li")).to_have_count(0)


@pytest.mark.parametrize("view", OPENINGS)
def test_text_from_a_link_stays_text_in_every_field(visit, view):
    for name in catalogue()["defaults"][view]:
        text = f"{MARKUP}\t1" if name == "matrix" else MARKUP
        page = visit.open(f"{view}?{urlencode({'to': '0', name: text})}")
        assert page.locator("main img").count() == 0
        # It is refused, shown as it is, or of no account to the question.
        assert page.locator(".error:not(:empty), .recipe pre").count() > 0, name


def test_a_slow_question_shows_progress_and_can_be_stopped(visit):
    page = visit.open("houses")
    page.goto(f"{visit.address}#{ENDLESS}")
    expect(page.locator("progress")).to_be_visible()
    expect(page.get_by_role("status")).not_to_contain_text("Starting")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_contain_text("Stopped.")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Try again")).to_be_focused()
    expect(visit.open("houses?first=2").get_by_text("76 metres apart")).to_be_visible()


def test_a_newer_question_does_not_wait_for_a_slow_one(visit):
    page = visit.open("houses")
    page.goto(f"{visit.address}#{ENDLESS}")
    expect(page.locator("progress")).to_be_visible()
    expect(visit.open("teach?count=2").locator("#puzzles tbody tr")).to_have_count(2)


def test_a_late_reply_never_replaces_a_newer_one(visit):
    seen = visit.open("houses").evaluate("""async () => {
      const { Channel } = await import("./channel.js");
      const waiting = [], seen = [];
      const ask = (request) => new Promise((then) => waiting.push(() => then({ answer: request })));
      const known = new Map([["known", { answer: "known" }]]);
      const channel = new Channel({ ask, patience: 1e9 }, known, () => {});
      const look = async () => {
        waiting.shift()();
        await new Promise((then) => setTimeout(then));
        seen.push(channel.reply.answer);
      };
      channel.ask("slow"); channel.ask("known"); await look();
      channel.ask("a"); channel.ask("b"); channel.ask("c"); await look(); await look();
      channel.ask("d"); channel.stop(); await look();
      return [seen, waiting.length];
    }""")
    assert seen == [["known", "a", "c", None], 0]
