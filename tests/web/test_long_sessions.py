"""A long session is loaded as one scrolls, in both directions, with nothing lost or shown twice."""

import re

import pytest
from playwright.sync_api import expect

from support.machine import Machine, until
from support.web import Site

TURNS = 20_000
STEPS = 400


@pytest.fixture(scope="module")
def site(tmp_path_factory, browser):
    machine = Machine(tmp_path_factory.mktemp("home"))
    long, busy = machine.claude("long"), machine.claude("busy").turn("Warm up", "Warm.").prompt("Fire every pot")
    for number in range(1, TURNS + 1):
        long.turn(f"Fire pot {number}", f"Pot {number} is fired.")
    for number in range(STEPS):
        busy.run(f"fire --pot {number}", "a hairline fracture" if number == 300 else f"pot {number} is done")
    busy.answer("All are fired.\n\n" + "Each one rings true.\n\n" * 900 + "The celadon is the best.")
    machine.ask("refresh")
    yield Site(machine)
    machine.close()


def loaded(page):
    return [int(text.split()[-1]) for text in page.locator(".prompt .prose").all_inner_texts()]


def scroll_until(tab, pixels, condition):
    until(lambda: tab.page.evaluate(f"void scrollBy(0, {pixels})") or (tab.settled() and condition()), 120)


def test_it_opens_with_a_few_turns_and_goes_on_as_one_scrolls(visit, site):
    tab = visit(site)
    page = tab.open("/session/long")
    assert len(loaded(page)) < 200 and page.locator(".outline [data-turn]").count() < 300
    scroll_until(tab, 5000, lambda: len(loaded(page)) > 250)
    assert (turns := loaded(page)) == list(range(1, len(turns) + 1))


def test_any_turn_opens_in_place_and_earlier_ones_come_above_it(visit, site):
    tab = visit(site)
    page = tab.open("/session/long")
    page.get_by_label("Go to turn").fill("12345")
    page.keyboard.press("Enter")
    expect(page.locator("#turn-12341")).to_be_attached()
    tab.settled()
    assert 0 < page.locator("#turn-12345").bounding_box()["y"] < 120
    expect(page.locator(".outline [aria-current]")).to_contain_text("Fire pot 12345")
    scroll_until(tab, -700, lambda: loaded(page)[0] < 12320)
    assert (turns := loaded(page)) == list(range(turns[0], turns[-1] + 1))
    tab.follow(page.get_by_role("link", name="Last"))
    expect(page.get_by_text("End of the session")).to_be_in_viewport()
    expect(page.get_by_text(f"Pot {TURNS} is fired.")).to_be_in_viewport()


def test_in_a_narrow_window_the_outline_stays_at_hand(visit, site):
    page = visit(site, viewport={"width": 360, "height": 700}).open("/session/long?turn=500")
    expect(page.locator(".outline > summary")).to_be_in_viewport()
    page.locator(".outline > summary").click()
    page.locator('.outline [data-turn="503"]').click()
    expect(page.locator(".outline nav")).to_be_hidden()
    expect(page.locator("#turn-503")).to_be_in_viewport()


def test_home_lists_long_sessions_and_leaves_their_report_to_a_click(site):
    assert "These sessions are long" in site.get("/").text


def test_back_returns_to_the_turn_that_was_being_read(visit, site):
    tab = visit(site)
    page = tab.open("/session/long")
    page.locator("#turn-40").evaluate("heading => heading.scrollIntoView()")
    expect(page).to_have_url(re.compile(r"\?turn=40$"))
    tab.follow(page.get_by_role("link", name="Status"))
    page.go_back()
    expect(page.locator("#turn-40")).to_be_in_viewport()


def test_back_reaches_the_start_from_a_page_that_was_opened_again_further_down(visit, site):
    tab = visit(site)
    page = tab.open("/session/long")
    page.locator('.outline [data-turn="50"]').click()
    page.reload()
    expect(page.locator("#turn-50")).to_be_in_viewport()
    page.evaluate("history.back()")
    expect(page.locator("#turn-1")).to_be_in_viewport()


def test_a_passage_deep_in_a_turn_is_opened_and_the_turn_fills_in_around_it(visit, site):
    tab = visit(site)
    page = tab.follow(tab.open("/search?q=hairline+fracture").locator(".passage", has_text="hairline").first)
    expect(page.locator(".target .output mark").first).to_be_in_viewport()
    scroll_until(tab, -3000, lambda: page.locator("#turn-1").count())
    scroll_until(tab, 3000, lambda: page.locator(".end").count() and not page.locator(".turns .part").count())
    assert page.locator(".command summary code").all_inner_texts() == [f"fire --pot {n}" for n in range(STEPS)]
    assert page.locator(".turn > h2").count() == 2


def test_a_long_message_says_that_it_is_cut_and_a_hit_in_its_end_is_shown(visit, site):
    tab = visit(site)
    page = tab.open("/session/busy?turn=2")
    scroll_until(tab, 5000, lambda: page.locator(".rest").count())
    expect(tab.follow(page.locator(".rest")).locator("pre")).to_contain_text("The celadon is the best.")
    tab.follow(tab.open("/search?q=celadon").locator(".passage", has_text="celadon"))
    expect(page.locator(".target mark")).to_be_in_viewport()


def test_a_passage_is_found_where_rendering_has_shortened_its_message(visit, machine):
    links = "".join(f"- [pot](https://a.example/{'shelf/' * 20}{number})\n" for number in range(50))
    passage = "When the **glaze** crazes, cool the kiln slowly."
    machine.claude("s1").turn("List the pots", f"{links}\n{passage}\n\n" + "So it goes.\n\n" * 300 + "A glaze.")
    tab = visit(Site(machine))
    page = tab.follow(tab.open("/search?q=glaze+crazes").locator(".passage", has_text="crazes").first)
    expect(page.locator(".target p", has_text="cool the kiln")).to_be_in_viewport(ratio=1)


def test_a_passage_in_a_wide_table_is_brought_into_a_narrow_window(visit, machine):
    rows = ["| " + "earthenware | " * 8 + "note |", "|-" * 9 + "|", "| " + "1 | " * 8 + "celadon |"]
    machine.claude("s1").turn("Compare the pots", "\n".join(rows))
    tab = visit(Site(machine), viewport={"width": 360, "height": 700})
    expect(tab.open("/session/s1?at=d1.0.0.1.0.0&mark=celadon").locator(".target mark")).to_be_in_viewport(ratio=0.9)


def test_a_part_that_cannot_be_loaded_says_why(visit, machine):
    session = machine.claude("s1")
    for number in range(1, 200):
        session.turn(f"Fire pot {number}", "Fired.")
    tab = visit(Site(machine))
    page = tab.open("/session/s1")
    machine.close()
    page.evaluate("void scrollTo(0, document.body.scrollHeight)")
    expect(page.locator(".turns .failed")).to_contain_text("The server does not answer")
