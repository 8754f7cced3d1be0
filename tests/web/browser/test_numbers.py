import json
import re

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def move(page, first, sign, second):
    page.get_by_role("group", name="Tiles").get_by_label(first, exact=True).first.click()
    button(page, sign).click()
    page.locator(f'.tiles [aria-label="{second}"][aria-pressed="false"]').first.click()


def test_a_typed_puzzle_is_solved_as_mathematics_steps_and_a_tree(visit):
    page = visit.open("solve")
    page.get_by_label("Numbers", exact=True).fill("3 3 8 8 = 24")
    expect(button(page, "8 ÷ (3 − 8 ÷ 3) = 24").locator("mfrac")).to_have_count(2)
    expect(page.get_by_label("Steps").locator("li").last).to_have_text("8 ÷ (1/3) = 24")
    expect(page.locator(".node.given")).to_have_text(["8", "3", "8", "3"])
    expect(page.locator("pre").first).to_have_text("recursa expr solve '3 3 8 8 = 24'")


def test_the_grid_of_a_game_leads_to_a_solution_or_the_nearest_miss(visit):
    page = visit.open("solve")
    page.get_by_label("Game").select_option("countdown")
    expect(page.get_by_text("80 of these 100 can be made")).to_be_visible()
    page.get_by_role("gridcell", name="952, made").focus()
    for key in "ArrowUp", "ArrowLeft", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_label("Target", exact=True)).to_have_value("941")
    page.get_by_role("gridcell", name="impossible").first.click()
    expect(page.get_by_text("The nearest miss is off by 1.")).to_be_visible()
    button(page, "Show earlier targets").click()
    expect(page.get_by_role("gridcell").first).to_have_text("800")


def test_picking_a_game_keeps_the_numbers_that_were_typed(visit):
    page = visit.open("solve?puzzle=1+5+5+5&target=24")
    page.get_by_label("Game").select_option("countdown")
    expect(page.get_by_text("--game countdown").first).to_be_visible()
    expect(page.get_by_label("Numbers", exact=True)).to_have_value("1 5 5 5")


def test_the_tiles_of_the_last_deal_take_no_taps(new_visit):
    visit = new_visit()
    page = visit.open("play")
    page.evaluate("""() => {  // All in one turn, so before any reply.
      const buttons = [...document.querySelectorAll("button")];
      for (const text of ["Skip", "6", "×", "4"]) buttons.find((x) => x.innerText === text).click();
    }""")
    expect(visit.settle().get_by_text("Puzzle 2.")).to_be_visible()
    expect(page.get_by_label("Your steps").locator("li")).to_have_count(0)


def test_rules_change_the_answer(visit):
    page = visit.open("solve?puzzle=3+3+8+8&target=24")
    page.get_by_text("Rules", exact=True).click()
    page.get_by_label("Values on the way").select_option("integer")
    expect(page.get_by_role("heading", name="24 cannot be made")).to_be_visible()


def test_a_game_is_played_with_undo_and_hints(visit):
    page = visit.open("play?hand=3+3+8+8+%3D+24")
    move(page, "8", "+", "8")
    button(page, "Hint").click()
    expect(page.get_by_text("These tiles cannot make it")).to_be_visible()
    button(page, "Undo").click()
    visit.settle()
    button(page, "Hint").click()
    expect(page.get_by_text("Try 8 ÷ 3 = 8/3.")).to_be_visible()
    for step in ("8", "÷", "3"), ("3", "−", "8/3"), ("8", "÷", "1/3"):
        move(page, *step)
        visit.settle()
    expect(page.get_by_text("Solved: 8 ÷ (3 − 8 ÷ 3) = 24")).to_be_visible()


def test_a_game_is_played_by_keyboard_and_refuses_a_step_against_its_rules(visit):
    page = visit.open("play?game=countdown&hand=3+7+%3D+21")
    button(page, "3").focus()
    for key in "Enter", "-", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_text("That is not allowed.")).to_be_visible()
    for key in "*", "Shift+Tab", "Space":
        page.keyboard.press(key)
    expect(page.get_by_text("Solved: 7 × 3 = 21")).to_be_visible()


def test_progress_and_the_timer_survive_a_reload(new_visit):
    visit = new_visit()
    page = visit.open("play")
    expect(page.get_by_role("timer")).to_have_count(0)
    page.get_by_label("Timer").check()
    move(page, "6", "×", "4")
    expect(page.get_by_role("timer")).not_to_have_text("0:00")
    page.reload()
    expect(page.get_by_label("Your steps")).to_have_text("6 × 4 = 24")
    assert page.get_by_role("timer").inner_text() != "0:00"
    for step in ("10", "−", "10"), ("24", "+", "0"):
        move(page, *step)
        visit.settle()
    button(page, "Next").click()
    page.get_by_label("Hard", exact=True).check()
    expect(page.get_by_text("Puzzle 1. Solved at this level: 0.")).to_be_visible()
    page.get_by_label("Easy").check()
    visit.settle()
    page.goto(visit.address)
    page.get_by_role("link", name="Play").click()
    expect(page.get_by_text("Puzzle 2. Solved at this level: 1.")).to_be_visible()


def test_progress_of_version_1_opens(visit):
    stored = {
        "solved": {"krypto hard": ["1", "2"]},
        "fields": {
            "game": "krypto",
            "level": "hard",
            "deal": "3",
            "hand": "",
            "moves": "0+1",
            "hint": "",
        },
        "isTimed": True,
        "seconds": {"krypto,hard,3,": 3600, "24,easy,1,": 5},
    }
    visit.open("solve").evaluate(
        "text => localStorage['recursa.play.1'] = text", json.dumps(stored)
    )
    page = visit.open("play")
    expect(page.get_by_text("Puzzle 3. Solved at this level: 2.")).to_be_visible()
    expect(page.get_by_role("timer")).to_contain_text("01:0")
    expect(page.locator("button.tile[aria-label]")).to_have_count(4)


def test_a_worksheet_and_its_key_print_alone_on_two_pages(visit):
    page = visit.open("teach")
    page.get_by_label("Title").fill("Class 7")
    page.get_by_label("Game").select_option("countdown")
    page.get_by_label("Puzzles", exact=True).fill("5")
    expect(page.locator("#puzzles tbody tr")).to_have_count(5)
    expect(page.locator("#key")).to_contain_text("For “Class 7”")
    first = page.locator("#puzzles").inner_text()
    button(page, "Another sheet").click()
    expect(page.locator("#puzzles")).not_to_have_text(first, use_inner_text=True)
    visit.settle().evaluate("() => { print = () => document.title = 'printed' }")
    button(page, "Print").click()
    assert page.title() == "printed"
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 2
    page.emulate_media(media="print")
    assert page.locator("input:visible, button:visible, nav:visible, pre:visible").count() == 0
    page.emulate_media(media="null")
