import pytest
from playwright.sync_api import expect

PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def cell(page, name):
    return page.locator(f'td[aria-label="{name}"], td[aria-label^="{name},"]')


def figure(page):
    return page.locator(".headline .quantity").first


def test_the_chances_spread_as_the_moves_are_dragged(visit):
    page = visit.open("board")
    cell(page, "a1").click()
    page.get_by_label("Moves").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(figure(page)).to_have_text("1/8")
    cell(page, "b3").hover()
    expect(page.locator(".reading .quantity")).to_have_text("1/64")
    page.get_by_label("Moves").fill("100")
    expect(page.locator(".headline .digits")).to_contain_text(" / ")


def test_holes_traps_and_goals_are_painted_by_drag_tap_and_keyboard(visit):
    page = visit.open("board?piece=king&rows=3&columns=3&start=b2")
    expect(figure(page)).to_have_text("1")
    page.get_by_label("Hole", exact=True).check()
    cell(page, "a1").hover()
    page.mouse.down()
    for name in "a3", "a1":  # It skips a2, and ends where it began.
        cell(page, name).hover()
    page.mouse.up()
    expect(figure(page)).to_have_text("5/8")
    cell(page, "a2").click()
    expect(figure(page)).to_have_text("3/4")
    page.get_by_label("Trap").first.check()
    cell(page, "b2").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(cell(page, "c2")).to_have_attribute("aria-label", "c2, trap")
    expect(figure(page)).to_have_text("5/8")
    page.get_by_label("Goal").first.check()
    cell(page, "c3").click()
    page.get_by_label("Hitting").check()
    expect(page.get_by_text("Chance to reach c3")).to_be_visible()
    page.get_by_label("Columns").fill("2")
    expect(page.get_by_text("Chance to return to b2")).to_be_visible()
    page.get_by_label("Columns").fill("3")
    expect(page.get_by_text("Chance to reach c3")).to_be_visible()


def test_a_finger_paints_too(new_visit):
    page = new_visit(has_touch=True, is_mobile=True, viewport={"width": 375, "height": 740}).open(
        "board"
    )
    page.get_by_label("Trap").first.tap()
    cell(page, "d8").tap()
    expect(figure(page)).to_have_text("3/8")
    page.get_by_label("Start", exact=True).tap()
    screen = page.context.new_cdp_session(page)
    for kind, name in ("Start", "b7"), ("Move", "c6"), ("Move", "d5"), ("Move", "e4"), ("End", ""):
        boxes = [cell(page, name).bounding_box()] if name else []
        points = [{"x": box["x"] + 15, "y": box["y"] + 15} for box in boxes]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(cell(page, "e4")).to_have_attribute("aria-label", "e4, start, 0")


def test_lifetime_hitting_and_the_long_run(visit):
    page = visit.open("board?start=a1")
    page.get_by_label("Lifetime").check()
    expect(figure(page)).to_have_text("101338/51901")
    page.get_by_label("Long run").check()
    expect(figure(page)).to_contain_text("≈ 0.75133257")
    page.get_by_label("At an edge").select_option("legal")
    cell(page, "a1").hover()
    expect(page.locator(".reading .quantity")).to_have_text("1/168")
    page.get_by_label("Hitting").check()
    expect(figure(page)).to_have_text("168")


@pytest.mark.parametrize("question", ["position", "survival", "lifetime", "hitting", "stationary"])
def test_the_largest_board_answers_without_any_symmetry(visit, question):
    place = "rows=12&columns=12&moves=100&piece=king&edge=legal&traps=c4&holes=f9"
    page = visit.open(f"board?{place}&question={question}")
    expect(page.locator(".board .number:not(:empty)")).to_have_count(142)


def test_a_matrix_is_edited_beside_its_diagram(visit):
    page = visit.open("matrix")
    page.get_by_label("Hitting").check()
    expect(figure(page)).to_have_text("10/3")
    page.get_by_label("From nice to nice").fill("1")
    expect(page.locator(".move")).to_have_count(9)
    expect(page.locator("#matrix-error")).to_contain_text("Row 'nice' of the matrix adds up to 2")
    expect(figure(page)).to_have_count(0)
    page.get_by_label("Normalize").check()
    expect(figure(page)).to_have_text("4")
    page.get_by_role("button", name="Add a state").click()
    expect(page.locator(".states dt")).to_have_text(["rain", "nice", "snow", "A"])


def test_a_matrix_is_pasted_from_a_spreadsheet(visit):
    page = visit.open("matrix")
    page.get_by_label("From rain to rain").evaluate(
        PASTE, "\tdry\twet\r\ndry\t90%\t10%\r\nwet\t0,5\t0,5\r\n"
    )
    expect(page.locator(".states .quantity")).to_have_text(["5/6", "1/6"])
    page.get_by_label("Or paste").fill("1\t0\t0\n0\t1\t0")
    expect(page.locator("#text-error")).to_contain_text("must be square")
    expect(page.get_by_label("Name of state 1")).to_have_value("dry")
    rows = ("\t".join(str((i * j) % 7 + 1) for j in range(24)) for i in range(24))
    page.get_by_label("Or paste").fill("\n".join(rows))
    page.get_by_label("Normalize").check()
    expect(page.locator(".states dt")).to_have_count(24)


def test_a_paste_is_one_step_of_back_and_never_replaces_a_later_edit(visit):
    page = visit.open("matrix")
    page.get_by_label("Or paste").evaluate(PASTE, "\t1\n1\t")
    expect(page.locator(".states .quantity")).to_have_text(["1/2", "1/2"])
    page.go_back()
    expect(page.locator(".states dt")).to_have_text(["rain", "nice", "snow"])
    page.get_by_label("Name of state 1").evaluate(f"""input => {{
      ({PASTE})(input, "1\\t\\n\\t1");
      input.value = "hail\\t0\\t1\\t0";
      input.dispatchEvent(new Event("input"));
    }}""")
    expect(visit.settle().locator(".states dt")).to_have_text(["hail", "nice", "snow"])
    expect(page.get_by_label("From hail to nice")).to_have_value("1")
