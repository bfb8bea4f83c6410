"""The picker's rows, preview and notices, on a real pseudo-terminal."""

import re
from datetime import timedelta

import pytest

from agent_history_core.queries.common.style import cells
from support.terminal import BACKSPACE, DOWN, ENTER, ESCAPE, PAGE_DOWN, PAGE_UP, TAB, UP, control
from support.transcripts import START

KEYS = "Enter resume  Tab all projects  ^R read  ^O hand off  ^X print id  Esc quit"
UUID = "7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34"
HOSTILE = "\x1b]0;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b[41m\x1bP+q\x1b\\\x9b41m\x07\x00\x01\u202e\x1bc<b>{0}%s</b>"


def selected(screen):
    return next((line for line in screen.lines if line.startswith("> ")), "")


@pytest.mark.parametrize("served", ["inline", "by the daemon"])
def test_it_opens_on_this_projects_sessions_and_follows_the_typing(machine, history, pick, served):
    if served == "by the daemon":
        machine.daemon()
    screen = pick().shows("This project · 2 sessions", "Turn 1, you", "Fed the starter twice.", KEYS)
    assert re.fullmatch(r"> +\d+\w+  codex     shop {11}The sourdough is flat", screen.lines[2])
    assert re.fullmatch(r" +\d+\w+  claude    shop {11}The ferry timetable is upside down", screen.lines[3])
    screen.press("gangw").shows("1 hit for [gangw] · gangw → gangway", "its hinge has rusted")
    assert "sourdough" not in screen.text
    assert set(re.findall("gangway|.", "".join(cell.data for cell in screen.cells() if cell.underscore))) == {"gangway"}
    screen.press(control("u")).shows("2 sessions", "sourdough")


def test_tab_switches_between_this_project_and_all(history, pick):
    screen = pick("spring", "tides").shows("No match in this project. Tab looks in all projects.")
    screen.press(TAB).shows("All projects · 1 hit", "harbour", "lunar calendar", "Tab this project")
    screen.press(TAB).shows("This project · 0 hits")


def test_it_begins_with_all_projects_where_there_are_no_sessions(history, pick):
    pick(cwd="/usr").shows("All projects · 3 sessions")


def test_a_weak_match_and_a_correction_are_named(history, pick):
    pick("sourdouhg zeppelin ").shows("sourdouhg → sourdough", "Weak match: the best hit lacks zeppelin.")


def test_punctuation_and_an_open_quote_are_no_errors(history, pick):
    screen = pick().press('"(*').shows('Search: "(*').press(DOWN).shows("last answer", "hinge has rusted")
    screen.press(BACKSPACE * 2, "sourdough is").shows('1 hit for ["sourdough is]')
    assert b"punctuation" not in screen.written and b"error" not in screen.written


def test_a_paste_stays_on_one_line_and_presses_no_key(history, pick):
    pick().press("\x1b[200~ferry\r\n\ttimetable\x18\x1b[201~").shows("Search: ferry  timetable", "1 hit")


def test_alt_keys_edit_the_line_and_do_not_quit(history, pick):
    pick("timetable").press(ESCAPE + "z", ESCAPE + "b", "ferry ").shows("for [ferry timetable]")


@pytest.mark.parametrize("query", ["", "lighthouse"])
def test_more_rows_come_as_one_moves_past_the_end(machine, pick, query):
    for number in range(60):
        machine.claude(f"s{number}", start=START - timedelta(hours=number)).turn(f"Paint lighthouse {number}")
    ranked = machine.search(query, limit=60) if query else machine.ask("list", limit=60)
    screen = pick(query).press(DOWN * 45)
    screen.until(lambda: selected(screen).endswith(ranked["results"][45]["title"]))
    screen.press(DOWN * 45, UP)
    screen.until(lambda: selected(screen).endswith(ranked["results"][58]["title"]))


def test_a_later_hit_gets_its_answering_passages_too(machine, pick):
    for number in range(4):
        session = machine.claude(f"s{number}").turn("Why is the buoy adrift?", "I will look.")
        session.turn("And?", f"It is adrift because chain {number} broke.")
    last = machine.search("why buoy adrift")["results"][3]
    assert "chain" not in str(last)
    pick("why buoy adrift").press(DOWN * 3).shows(f"because chain {last['session_id'][1]} broke")


def test_the_status_line_has_a_number_only_for_the_total_and_cuts_the_query_at_a_word(machine, pick):
    for number in range(20):
        machine.claude(f"s{number}").turn("Paint the lighthouse with weatherproof varnish")
    screen = pick("lighthouse").shows("All projects · best hits first for [lighthouse]")
    screen.press(DOWN * 19).shows("20 hits for [lighthouse]")
    screen.press(" weatherproof varnish" * 3).shows("for […weatherproof varnish weatherproof varnish]")


def test_a_word_that_a_good_hit_lacks_is_named(machine, history, pick):
    query = "gangway jams hinge rusted flat "
    assert machine.search(query)["confidence"] == "strong"
    pick(query).shows("The best hit lacks flat.")


def test_an_id_finds_its_session_in_any_project_and_a_hash_is_searched(machine, history, pick):
    machine.claude(UUID, cwd="/work/harbour").turn("Dredge the channel", "Dredged in commit 4be91f07.")
    machine.claude("7c1e9999").turn("Moor the barge")
    screen = pick(UUID).shows("Found by its id", "Dredged in commit")
    screen.press(control("u"), "7c1e").shows("The ids of several sessions begin with 7c1e.")
    screen.press("0").shows("1 session for [7c1e0]", "Dredge the channel")
    screen.press(control("u"), TAB, "4be91f07").shows("1 hit for [4be91f07]")
    assert screen.press(control("u"), "tides-1 ", control("x")).exit_code() == 0
    assert screen.written.endswith(b"tides-1\r\n")


def test_a_folder_without_sessions_is_named(history, pick):
    pick(cwd="/usr").shows("3 sessions").press(TAB).shows("No indexed session belongs to the project '/usr'.")


def test_titles_stay_in_their_column_and_keep_their_room_in_a_narrow_window(history, pick):
    screen = pick(cwd="/usr").shows("3 sessions")
    column = screen.lines[3].index("The sourdough")
    assert screen.press("sourdough").shows("1 hit for [sourdough]").lines[2].index("The sourdough") == column
    screen.resize(40, 24).shows("> shop      The sourdough is flat")


def test_without_history_it_says_where_it_looked(pick):
    screen = pick().shows("No sessions.", "No history found. Looked in")
    screen.press(ENTER, DOWN, PAGE_DOWN, *map(control, "rox"))
    assert screen.press(control("c")).exit_code() == 130


def test_an_error_is_shown_and_the_next_keystroke_tries_again(machine, history, pick):
    machine.configure("archive = maybe")
    screen = pick().shows("config.toml")
    machine.configure("")
    screen.press("ferry").shows("1 hit")


def test_columns_line_up_with_wide_and_combining_characters(machine, pick):
    for number, project in enumerate(["渡し船", "🚢dock", "ท่า", "plain", "港" * 30]):
        machine.claude(f"s{number}", cwd=f"/work/{project}").turn("@ " + "悬空引用🚢" * 30)
    screen = pick().shows("5 sessions", "Turn 1, you")
    starts = {[screen.screen.buffer[y][x].data for x in range(80)].index("@") for y in range(2, 7)}
    assert len(starts) == 1 and all(line.endswith("…") for line in screen.lines[2:7])


def test_nothing_in_a_transcript_commands_the_terminal(machine, pick):
    session = machine.claude("s1", cwd=f"/work/{HOSTILE}", branch=HOSTILE).title(f"kraken {HOSTILE}")
    session.prompt(f"kraken {HOSTILE}").run(f"echo {HOSTILE}", HOSTILE, 1).edit(f"a{HOSTILE}.py")
    session.answer(f"kraken {HOSTILE}\r" + "x" * 3000 + "\n" + "e\u0301\u0302" * 200)
    screen = pick().shows("last answer", "<b>{0}%s</b>").press("kraken").shows("1 hit")
    screen.press(control("r")).shows("turn 1 of 1", "$ echo").press(ENTER).shows("not on PATH")
    screen.press(control("o")).shows("Hand off: ")
    assert screen.press(control("c")).exit_code() == 130
    without_the_pickers_own = re.sub(r"\x1b\[[?\d;]*[A-DHJKhlm]|[\r\n\b]", "", screen.written.decode())
    assert without_the_pickers_own.isprintable()
    assert b"[41m" not in screen.written and screen.screen.title == ""


def test_it_survives_any_size(history, pick):
    screen = pick("ferry").shows("1 hit", KEYS)
    for keys, sign in [("", "Search:"), (control("r"), "turn 1 of 2"), (control("o"), "Hand off:")]:
        screen.press(keys).shows(sign)
        for size in [(30, 10), (12, 4), (3, 2), (1, 1), (200, 1), (200, 60)]:
            drawn = len(screen.written)
            screen.resize(*size).press(PAGE_DOWN, PAGE_UP).until(lambda drawn=drawn: len(screen.written) > drawn)
        screen.until(lambda: "Esc" in screen.lines[59] and any(cells(line) == 200 for line in screen.lines))
        screen.resize(80, 24)  # the old frame loses its first line, and the keys may take two
        screen.until(lambda sign=sign: sign in screen.lines[0] and "Esc" in screen.lines[22] + screen.lines[23])
    assert screen.press(control("c")).exit_code() == 130


@pytest.mark.parametrize("env, is_coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_used_unless_it_is_unwanted(history, pick, env, is_coloured):
    screen = pick("gangway", env=env).shows("hinge has rusted", KEYS)
    assert any(cell.fg != "default" for cell in screen.cells()) == is_coloured
    assert all(cell.bg == "default" for cell in screen.cells()) and any(cell.underscore for cell in screen.cells())
