import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from recursa import hilbert


def middle(page, x, y, side):
    """Where the cell is on the screen."""
    square = page.locator(".plane").bounding_box()
    size = square["width"] / side
    return square["x"] + (x + 0.5) * size, square["y"] + (side - y - 0.5) * size


def drag(page, start, end, side):
    page.mouse.move(*middle(page, *start, side))
    page.mouse.down()
    page.mouse.move(*middle(page, *end, side), steps=5)
    page.mouse.up()


def test_two_houses_are_picked_and_dragged(visit):
    page = visit.open("houses")
    page.mouse.click(*middle(page, 0, 7, 8))
    page.mouse.click(*middle(page, 0, 0, 8))
    expect(page.get_by_text("70 metres apart")).to_be_visible()
    drag(page, (0, 0), (3, 3), 8)
    expect(page.get_by_text("50 metres apart")).to_be_visible()
    expect(page.get_by_label("House A", exact=True)).to_have_value("1")
    page.get_by_label("Order").fill("1")
    expect(page.get_by_label("House B", exact=True)).to_have_value("4")
    expect(page.get_by_text("10 metres apart", exact=True)).to_be_visible()


def test_a_key_and_its_cell_point_at_each_other(visit):
    page = visit.open("keys")
    page.mouse.move(*middle(page, 0, 4, 8))
    expect(page.get_by_text("16 ↔ 0,4")).to_be_visible()
    page.mouse.click(*middle(page, 7, 7, 8))
    expect(page.get_by_text("recursa hilbert encode 7,7")).to_be_visible()
    line = page.get_by_label("The line of keys")
    line.hover(position={"x": 1, "y": 10})
    expect(page.get_by_text("0 ↔ 0,0")).to_be_visible()
    line.press("ArrowRight")
    page.mouse.move(0, 0)
    expect(page.get_by_text("Key 1 is cell 0,1")).to_be_visible()
    page.get_by_label("Order").fill("6")
    page.get_by_label("A key, or a cell").fill("4095")
    expect(page.get_by_text("Key 4095 is cell 63,0")).to_be_visible()
    for _ in range(20):
        line.press("ArrowLeft")
    expect(page.get_by_text("Key 4075 is")).to_be_visible()


def test_the_sql_of_a_dragged_box_selects_just_its_cells(visit):
    page = visit.open("ranges")
    drag(page, (12, 9), (5, 2), 16)
    expect(page.get_by_text("The keys of 64 cells in the box.")).to_be_visible()
    sql = visit.settle().locator(".code", has_text="SQL").locator("pre").first.inner_text()
    with closing(sqlite3.connect(":memory:")) as db:
        keys = [
            k
            for k in range(256)
            if db.execute(f"SELECT {sql} FROM (SELECT ? AS key)", [k]).fetchone()[0]
        ]
    assert {hilbert.decode(k, order=4) for k in keys} == {
        (x, y) for x in range(5, 13) for y in range(2, 10)
    }
    page.get_by_label("Most ranges").fill("2")
    expect(page.get_by_role("list", name="Ranges").locator("li")).to_have_count(2)


def test_any_rectangle_is_drawn(visit):
    page = visit.open("rectangle")
    page.get_by_label("Width").fill("100")
    page.get_by_label("Height").fill("99")
    expect(page.get_by_text("9,900 cells")).to_be_visible()
    lines = page.locator(".curve polyline").evaluate_all(
        "all => all.map(x => x.getAttribute('points'))"
    )
    drawn = list(dict.fromkeys(" ".join(lines).split()))
    assert drawn == [f"{x},{-y}" for x, y in hilbert.path((100, 99)).cells()]
