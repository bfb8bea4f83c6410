"""`--oneline`, and `--unfinished`, with which another picker can search as one types."""

import pytest

from agent_history_core.frontends.mcp.tools import declared
from agent_history_core.queries.common.rows import fitted, project_name
from agent_history_core.queries.common.style import cells
from support.machine import CLI

FERRY, TIDES = "7c1e0a52-93b4-4c7e-8d21-5a6f0e9b1c34", "tides-1"


@pytest.fixture(autouse=True)
def history(machine):
    machine.claude(FERRY, cwd="/work/渡し\t船").turn("The ferry\tis\nlate \x1b[41m" + "悬空引用 " * 12, "Rescheduled.")
    machine.codex(TIDES).turn("Predict the tides for the ferry", "Done.").turn("And the timetable?", "Timetable made.")


@pytest.fixture(params=["inline", "by the daemon"])
def served(request, machine):
    if request.param == "by the daemon":
        machine.daemon()


def rows(done):
    return [line.split("\t") for line in done.stdout.splitlines()]


def test_a_pipe_gets_one_line_of_fields_for_each_result(machine, served):
    done = machine.cli("list", "--oneline")
    fields = ("session_id", "updated", "source", "project", "title")
    listed = machine.json("list")["results"]
    assert rows(done) == [[" ".join(session[name].split()) for name in fields] for session in listed]
    assert len(listed) == 2 and not done.stderr and "\x1b" not in done.stdout
    [hit] = rows(machine.cli("search", "timetable", "--oneline"))
    assert (hit[0], hit[5]) == (TIDES, "turn 2") and "timetable" in hit[6].lower()


def test_all_that_is_no_result_goes_to_standard_error(machine, served):
    done = machine.cli("search", "fery", "zeppelin", "--oneline", "--limit", "1")
    assert len(rows(done)) == 1
    assert all(said in done.stderr for said in ("ferry (for fery)", "weak", "More hits: --offset 1."))
    assert machine.cli("list", "--oneline", "--limit", "1").stderr == "1 of 2 sessions. More: --offset 1.\n"
    done = machine.cli("list", "--oneline", "--project", "nowhere")
    assert (done.stdout, done.stderr) == ("", "No indexed session belongs to the project 'nowhere'.\nNo sessions.\n")


def test_it_does_not_go_with_json(machine, served):
    assert "not allowed with" in machine.cli("list", "--oneline", "--json", code=2).stderr


@pytest.mark.posix
@pytest.mark.parametrize("columns", [30, 80])
def test_on_a_terminal_each_line_fits_and_begins_with_an_id(machine, columns):
    from support.terminal import Terminal

    screen = Terminal([*CLI, "search", "ferry", "--oneline"], machine.env, machine.home, columns)
    assert screen.exit_code() == 0
    shown = [machine.json("show", line.split()[0])["session_id"] for line in screen.lines if line]
    assert sorted(shown) == [FERRY, TIDES] and "…" in screen.text


@pytest.mark.posix
def test_on_a_terminal_a_long_title_leaves_room_for_the_match(machine):
    from support.terminal import Terminal

    machine.claude("s3").turn("Look over the harbour " * 9, "All is well. " * 9 + "The capstan is stuck. " + "So. " * 9)
    screen = Terminal([*CLI, "search", "capstan", "--oneline"], machine.env, machine.home, 100)
    assert screen.exit_code() == 0 and "Look over" in screen.lines[0] and "capstan" in screen.lines[0]


@pytest.mark.parametrize(
    "folder, name",
    [
        ("/work/shop/.worktrees/1", "shop"),
        ("/work/shop/.worktrees/feature/tides", "shop"),
        ("C:\\work\\shop-worktrees\\2", "shop"),
        ("/home/sam/.terminal/worktrees/shop/issue-50", "shop"),
        ("/home/sam/.codex/worktrees/a1b2/shop", "shop"),
        ("/home/sam/.worktrees/tides", "tides"),
        ("/work/shop/", "shop"),
        ("/", "/"),
        ("", ""),
    ],
)
def test_a_worktree_goes_by_its_repositorys_name(folder, name):
    assert project_name(folder) == name


@pytest.mark.parametrize("width", range(12))
def test_a_fitted_text_takes_exactly_its_width(width):
    assert cells(fitted("a渡し\n船🚢", width)) == width


def test_an_unfinished_word_is_completed_only_on_request(machine):
    machine.claude("s3").turn("The timer of the time lock")
    result = machine.json("search", "--unfinished", "timet")
    assert result["corrections"] == [{"word": "timet", "correction": "timetable"}]
    assert result["results"] == machine.search("timetable")["results"]
    assert machine.found("resch", unfinished=True) == [FERRY] and machine.found("resch") == []
    for finished in ("resch ", '"resch"', "time", "the", "7resch"):
        assert machine.search(finished, unfinished=True) == machine.search(finished)
    assert not any("unfinished" in tool.input_schema["properties"] for tool in declared())
