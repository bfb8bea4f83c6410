"""What the picker shows of the selected row."""

import re

import pytest

from agent_history_mcp.picker.markdown import plain
from support.terminal import DOWN, PAGE_DOWN, PAGE_UP

RAMBLING = "I have been thinking about this for a long while and cannot tell. " * 12
LISTED = "**Two steps** remain:\n\n- oil the hinge\n- paint the rail\n\n```sh\nmake oil\n```"
LABEL = re.compile(r"Turn \d+, ")


def preview(screen):
    """Between the line of facts and the keys."""
    rule = next(number for number, line in enumerate(screen.lines) if line.startswith("── "))
    return [line for line in screen.lines[rule + 2 : -1] if line]


@pytest.mark.parametrize("query", ["", "capstan"])
def test_the_answer_comes_first_with_its_lines_and_a_long_prompt_is_cut(machine, pick, query):
    machine.claude("s1").prompt(f"{RAMBLING}Is the capstan sound? {RAMBLING}").answer("Looking.").answer(LISTED)
    screen = pick(query).shows("  Two steps remain:\n  - oil the hinge\n  - paint the rail\n  make oil", "1, you")
    lines = preview(screen)
    prompt = lines[lines.index("Turn 1, you") + 1 :]
    assert lines[0].endswith("answer") and len(prompt) <= 2 and query in " ".join(prompt) and "…" in " ".join(prompt)


def test_each_text_is_there_once(machine, pick):
    machine.claude("s1").turn("Why is the **capstan** stuck?", f"The **capstan** is stuck with salt.\n\n{RAMBLING}")
    text = "\n".join(preview(pick("capstan stuck", lines=50).shows("turn 1 of 1")))
    assert [text.count(part) for part in ("Why is the", "with salt", "Turn 1, you", "Turn 1, answer")] == [1] * 4


def test_an_earlier_hit_is_followed_by_the_last_answer(machine, pick):
    session = machine.claude("s1").turn("Which rope for the capstan?", "Hemp suits the capstan.")
    session.turn("It frayed", "I see.").turn("Try something else", "Nylon it is.")
    screen = pick("capstan").shows("turn 1 of 3")
    assert preview(screen)[-2:] == ["Turn 3, last answer", "  Nylon it is."]
    screen = pick("nylon").shows("turn 3 of 3")
    assert screen.text.count("Nylon it is.") == 1 and "last answer" not in screen.text


def test_it_scrolls_and_never_ends_on_a_label(machine, pick):
    machine.claude("s1").turn("List the berths", "\n".join(f"Berth {number} is free." for number in range(9)))
    screen = pick().shows("PgUp/PgDn 1-11 of 13", "last answer")
    assert not LABEL.match(preview(screen)[-1])
    screen.press(PAGE_DOWN).shows("Turn 1, you\n  List the berths")
    screen.press(PAGE_UP).shows("PgUp/PgDn 1-")


def test_a_folder_that_is_gone_is_marked_however_long_it_is(machine, shop, pick):
    machine.claude("a1", cwd=str(shop)).turn("Here", "Done.").turn("Again", "Done.")
    machine.claude("a2", cwd="/work" + "/far" * 30 + "/dock").turn("There", "Done.")
    screen = pick(cwd="/usr").shows("2 turns · ~/shop · main")
    screen.press(DOWN).shows("/far/dock (gone)")


@pytest.mark.parametrize(
    "text, shown",
    [
        ("## Plan\n\n---\n**Use `a`** and *not* [b.py](/work/b.py)", "Plan\nUse `a` and not b.py"),
        ("**A** or **B**", "A or B"),
        ("**Done.", "Done."),
        ("all done.** Next", "all done. Next"),
        ("```python\n## a\n\n  f(**b**)\n```\n**c**", "## a\n  f(**b**)\nc"),
        *((text, text) for text in ("`**a**`", "f(*args, **options)", "2**8 * 3**2", "src/**/*.py", "* one", "__a__")),
    ],
)
def test_markdown_loses_its_marks_and_code_keeps_its_stars(text, shown):
    assert plain(text) == shown
