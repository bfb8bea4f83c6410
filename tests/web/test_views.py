"""Each view of the sample, used in a real browser."""

import re

import pytest
from playwright.sync_api import expect

BAKERY = "/project?project=/home/sam/bakery"
SHOWCASE = "5e8b0ded-76b9-42bb-9ba7-eeb67a71b249"
VIEWS = ["/", "/search?q=redis+timeout", f"/session/{SHOWCASE}", BAKERY, "/fixes?error=ParseFloatError", "/status"]
VIEWS += ["/sessions", "/recent", "/projects", "/lessons", "/skills", "/file?path=receipt.py", f"/handoff/{SHOWCASE}"]


def test_the_token_leaves_the_address_and_home_shows_activity_projects_and_recent_work(sample):
    page = sample.settled()
    assert page.url == sample.site.origin + "/"
    expect(page.get_by_role("link", name="trailmap").first).to_be_visible()
    expect(page.locator("article").first).to_contain_text("It now expires after 30 seconds")
    sample.follow(page.get_by_role("link", name="Mon 9 Mar 2026: 2 turns"))
    expect(page.locator("article h3")).to_have_text(["Fix the Redis timeout at checkout"])


def test_a_search_with_filters_leads_to_the_passage_and_back(sample):
    page = sample.open("/")
    page.get_by_role("searchbox").fill("connection pool")
    page.get_by_text("Filters").click()
    page.locator("[name=source]").select_option("claude")
    page.locator("[name=project]").fill("bakery")
    sample.follow(page.get_by_role("button", name="Search"))
    results = page.url
    assert results.endswith("/search?q=connection+pool&project=bakery&source=claude")
    assert set(page.locator(".hit .tag").all_inner_texts()) == {"claude"} and not page.locator(".notice").count()
    passage = page.locator(".passage", has_text="They now share one")
    expect(passage.locator("mark").first).to_have_text("connection")
    sample.follow(passage)
    expect(page.locator(".target")).to_contain_text("They now share one")
    expect(page.locator(".target mark").first).to_be_in_viewport()
    page.go_back()
    assert page.url == results
    expect(page.locator("[name=project]")).to_have_value("bakery")


def test_a_weak_match_and_a_correction_are_said(sample):
    expect(sample.open("/search?q=zeppelin+quarantine+redis").locator(".notice")).to_contain_text("Weak match")
    expect(sample.open("/search?q=redis+timout").locator(".aside").first).to_contain_text("timeout in place of timout")


def test_a_session_has_markdown_diffs_folded_commands_and_its_compaction(sample):
    page = sample.open(f"/session/{SHOWCASE}")
    expect(page.locator(".outline [data-turn]")).to_have_count(9)
    expect(page.locator(".answer table").first).to_be_visible()
    assert page.locator(".answer pre .t-k").count() and page.locator(".compaction").count() == 1
    colours = [
        page.locator(f".line.{look}").first.evaluate("e => getComputedStyle(e).color") for look in ("added", "removed")
    ]
    assert colours[0] != colours[1]
    failed = page.locator("details.command", has=page.locator(".tag", has_text="exit 1")).first
    expect(failed.locator(".output")).to_be_hidden()
    failed.locator("summary").click()
    expect(failed.locator(".output")).to_contain_text("1 failed")
    expect(failed.locator(".output")).to_be_visible()
    expect(page.locator("summary", has_text="refused, never run")).to_have_count(1)


def test_the_outline_and_a_subagent_run_can_be_entered_and_left(sample):
    page = sample.open(f"/session/{SHOWCASE}")
    page.locator('.outline [data-turn="3"]').click()
    expect(page.locator("#turn-3")).to_be_in_viewport()
    sample.follow(page.locator('.turn[data-turn="3"] .subagent'))
    expect(page.locator(".prompt")).to_contain_text("Find every caller")
    page.go_back()
    expect(page.locator("#turn-3")).to_be_in_viewport()
    page.evaluate("history.back()")
    expect(page.locator("h1")).to_be_in_viewport()


def test_the_resume_command_and_the_hand_off_are_copied(sample, machine):
    page = sample.open(f"/session/{SHOWCASE}")
    assert sample.copied(page.get_by_text("Copy the resume command")) == f"claude --resume {SHOWCASE}"
    brief = machine.cli("--sample", "handoff", SHOWCASE).stdout
    assert sample.copied(page.get_by_text("Copy the hand-off")) + "\n" == brief


def test_a_project_has_lessons_and_a_draft_to_copy(sample, machine):
    page = sample.open(BAKERY)
    lessons = machine.json("--sample", "lessons", "--project", "bakery")
    for text in (lessons["pitfalls"][0]["error"], lessons["rules"][0]["quote"], lessons["commands"][0]["command"]):
        expect(page.locator("main")).to_contain_text(text.replace("`", ""))
    page.get_by_text("Read the draft").first.click()
    skill = machine.json("--sample", "skills", "--project", "bakery")["results"][0]["id"]
    draft = machine.json("--sample", "skills", "--project", "bakery", "--draft", skill)["draft"]
    assert page.locator(".copyable pre").first.text_content() == draft
    assert sample.copied(page.get_by_text("Copy the draft of SKILL.md").first) == draft
    page.locator(".further summary").first.click()
    sample.follow(page.locator(".further a").first)
    expect(page.locator(".target .output")).to_contain_text(lessons["pitfalls"][0]["error"])


def test_a_changed_file_leads_to_its_history_and_on_to_the_turn(sample):
    page = sample.open(BAKERY)
    row = page.locator("#files li").first
    turns = int(re.search(r"(\d+) turns", row.inner_text())[1])
    sample.follow(row.locator("a"))
    expect(page.locator("article")).to_have_count(turns)
    diff = page.locator("article .diff").first.text_content()
    sample.follow(page.locator("article h3 a").first)
    expect(page.locator(".target .diff")).to_be_in_viewport()
    assert page.locator(".target .diff").text_content() == diff


@pytest.mark.parametrize(("kind", "view"), [("file", "/file"), ("session", "/session"), ("error", "/fixes")])
def test_each_node_of_the_graph_leads_somewhere(sample, kind, view):
    page = sample.open(BAKERY)
    assert page.locator(".node").count() <= 22
    node = page.locator(f'[data-node="{kind}-0"]')
    node.hover()
    assert 0 < page.locator("path.linked").count() < page.locator("path").count()
    sample.follow(node)
    assert page.url.startswith(sample.site.origin + view) and page.locator("article, .turn").count()


def test_each_line_of_the_graph_ends_at_its_two_nodes(sample):
    gaps = sample.open(BAKERY).evaluate("""[...document.querySelectorAll('[data-joins]')].flatMap(line =>
        line.dataset.joins.split(' ').map((name, end) => {
            const point = line.getPointAtLength(end * line.getTotalLength()).matrixTransform(line.getScreenCTM());
            const box = document.querySelector(`[data-node="${name}"]`).getBoundingClientRect();
            const across = Math.min(Math.abs(point.x - box.left), Math.abs(point.x - box.right));
            return across + Math.abs(point.y - box.top - box.height / 2);
        }))""")
    assert len(gaps) > 10 and max(gaps) < 2


def test_a_pasted_error_finds_its_cure(sample):
    page = sample.open("/fixes")
    page.get_by_role("textbox").first.fill(
        "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"
    )
    page.keyboard.press("Control+Enter")
    expect(page.locator("article").first).to_contain_text(re.compile("cured by.*pyyaml", re.DOTALL | re.IGNORECASE))
    sample.follow(page.locator("article h3 a").first)
    expect(page.locator(".target .output mark")).to_be_in_viewport()
    expect(sample.open("/fixes?error=SMTPAuthenticationError").locator(".notice")).to_contain_text(
        "no cure can be named"
    )


def test_the_status_counts_the_sample(sample, machine):
    expect(sample.open("/status").locator(".facts")).to_contain_text(f"{machine.json('--sample', 'list')['total']} (")


def test_it_can_be_used_by_keyboard_alone(sample):
    page = sample.open("/status")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("pickup slots")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    for key in "jjk":
        page.keyboard.press(key)
    expect(page.locator(".hit h3 a").first).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert f"/session/{SHOWCASE}" in page.url
    days = sample.open("/").locator("a.day")
    days.last.focus()
    page.keyboard.press("ArrowLeft")
    expect(days.nth(-2)).to_be_focused()


def brightness(page):
    return sum(map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[:3])) / 3


@pytest.mark.parametrize(("width", "theme"), [(360, "dark"), (1280, "light")])
def test_each_view_fits_the_window_and_follows_the_theme(visit, sample_site, width, theme):
    tab = visit(sample_site, viewport={"width": width, "height": 800}, color_scheme=theme)
    for path in VIEWS:
        page = tab.open(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert (brightness(page) < 60) == (theme == "dark") and not page.locator(".failure, .failed, .empty").count()
    page.locator("#theme").click()
    assert (brightness(tab.open("/")) < 60) == (theme == "light")
