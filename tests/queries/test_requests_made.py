"""A go-ahead gives way to the proposal that it accepted, and no other prompt does."""

import pytest

from agent_history_core.extract.go_aheads import is_go_ahead

FILLER = "The ledger is read once at the start, and every later lookup goes through the same map.\n\n" * 6
OPTIONS = f"{FILLER}1. Keep the totals in a ring buffer\n2. Sum the ledger again on each read\n\nWhich one?"


@pytest.mark.parametrize(
    "prompt",
    [
        *("ok, do that", "Yes please!", "go ahead", "YESSS", "option B", "do 1 and 3", "sounds good", "👍", "contniue"),
        *(
            "ja, mach das",
            "oui, vas-y",
            "sí, hazlo",
            "pode fazer",
            "да, давай",
            "好的\uff0c就这样做",
            "はい、お願いします",
        ),
    ],
)
def test_a_go_ahead(prompt):
    assert is_go_ahead(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "fix lint",
        "fix the build",
        "commit",
        "no",
        "don't do that",
        "is that good?",
        "ok now it works",
        "不要改",
        "/next",
        "",
        "?",
    ],
)
def test_no_go_ahead(prompt):
    assert not is_go_ahead(prompt)


def change_after(machine, answer, prompt):
    machine.claude("s").turn("Why is the ledger so slow to total?", answer).prompt(prompt).edit("ledger.py")
    [change] = machine.ask("file", path="ledger.py")["results"]
    return change


@pytest.mark.parametrize(
    ("answer", "prompt", "shown", "left_out"),
    [
        (f"{FILLER}If you want, I can cache the totals by month.", "ok, do that", "cache the totals by month", "map"),
        (f"{FILLER}An index on the date would do.\n\nShall I?", "ja", "An index on the date", "Why is"),
        (OPTIONS, "let's do 2", "Sum the ledger again", "ring buffer"),
        (f"{FILLER}[V] Validate the ledger [D] Done", "V", "Validate the ledger", "Done"),
        (OPTIONS, "the first one", "ring buffer", "Sum the ledger"),
        ("建议按月缓存总额。要不要这样改\uff1f", "好的", "按月缓存", "Why is"),
    ],
)
def test_the_proposal_stands_for_the_request(machine, answer, prompt, shown, left_out):
    change = change_after(machine, answer, prompt)
    assert shown in change["prompt"] and left_out not in change["prompt"]
    assert (change["go_ahead"], change["proposed"]) == (prompt, True)


def test_a_reply_that_says_more_keeps_its_words(machine):
    change = change_after(machine, "Shall I cache the totals?", "yes, but by week")
    assert (change["prompt"], change["proposed"]) == (
        "yes, but by week (in reply to: Shall I cache the totals?)",
        False,
    )


@pytest.mark.parametrize("prompt", ["fix lint", "perfect"])
def test_a_terse_prompt_is_not_tied_to_an_earlier_one(machine, prompt):
    assert change_after(machine, "It reads the file twice.", prompt)["prompt"] == prompt


def test_search_ties_only_a_go_ahead_to_the_prompt_before(machine):
    machine.claude("s").turn("Total the ledger by month, please").turn("fix lint", "Quokka.").turn("ok", "Wombat.")
    assert machine.search("quokka")["results"][0]["problem"] == "fix lint"
    assert machine.search("wombat")["results"][0]["problem"] == "fix lint (then: ok)"


def test_continue_after_an_interruption_goes_on_with_the_request(machine):
    machine.claude("s").prompt("Total the ledger").answer("Looking.").run("make").prompt("continue").edit("ledger.py")
    [change] = machine.ask("file", path="ledger.py")["results"]
    assert (change["prompt"], change["go_ahead"], change["proposed"]) == ("Total the ledger", "continue", False)


def test_a_plan_is_the_proposal(machine):
    session = machine.claude("s").prompt("Speed it up").call("ExitPlanMode", {"plan": "Cache the totals by month"})
    session.result("User has approved your plan.").prompt("go").edit("ledger.py")
    assert machine.ask("file", path="ledger.py")["results"][0]["prompt"] == "Cache the totals by month"


def test_what_the_person_adds_within_the_turn_follows_the_request(machine):
    session = machine.claude("s").prompt("Total the ledger").edit("ledger.py").call("Bash", {"command": "rm a"})
    session.result("The user doesn't want to. the user said: export it as well", failed=True).edit("export.py")
    prompts = [machine.ask("file", path=path)["results"][0]["prompt"] for path in ("ledger.py", "export.py")]
    assert prompts == ["Total the ledger", "Total the ledger (then: export it as well)"]


def test_a_reply_that_names_a_proposal_is_shown_with_that_one(machine):
    answer = f"Store monthly totals in a side table.\n\n{FILLER}If you want, I can add a warning instead."
    assert "Store monthly" in change_after(machine, answer, "yes, monthly totals in a side table")["prompt"]


def test_a_side_question_does_not_take_the_place_of_the_proposal(machine):
    session = machine.claude("s").turn("It is slow.", "Want me to cache the totals by month?")
    session.turn("Is a cache the same as an index?", "No, an index lives in the database and orders its rows.")
    session.prompt("ok, do it").answer("I am caching the totals for each month.").edit("ledger.py")
    assert machine.ask("file", path="ledger.py")["results"][0]["prompt"] == "Want me to cache the totals by month?"


def test_an_offer_in_answer_to_a_question_replaces_the_earlier_one(machine):
    session = machine.claude("s").turn("It is slow.", "Want me to cache the totals by month?")
    session.turn("Would an index do?", "It would. Shall I add an index on the date?").prompt("yes").edit("ledger.py")
    assert "index on the date" in machine.ask("file", path="ledger.py")["results"][0]["prompt"]


def test_continue_after_a_side_question_goes_on_with_the_work_that_it_cut_off(machine):
    session = machine.claude("s").prompt("Total the ledger").run("make").turn("Why make?", "It builds the parser.")
    session.prompt("continue").edit("ledger.py")
    assert machine.ask("file", path="ledger.py")["results"][0]["prompt"] == "Total the ledger"


@pytest.mark.parametrize("closing", ["Shall I?", "By the way, do you still use the old invoice printer upstairs?"])
def test_a_long_proposal_keeps_the_part_that_the_edit_carried_out(machine, closing):
    answer = f"{FILLER}The cure:\n- Memoise `monthly_total` in ledger.py\n\n{FILLER}{closing}"
    session = machine.claude("s").turn("It is slow.", answer).prompt("yes")
    session.edit("ledger.py", "def monthly_total():", "@memoise\ndef monthly_total():")
    prompt = machine.ask("file", path="ledger.py")["results"][0]["prompt"]
    assert "The cure: - Memoise `monthly_total` in ledger.py … " in prompt and prompt.endswith(closing)


def test_a_long_prompt_keeps_the_sentence_that_asked_for_the_edit(machine):
    session = machine.claude("s").prompt(f"{FILLER}Round `monthly_total` to cents.\n\n{FILLER}")
    session.edit("till.py", "return monthly_total", "return round(monthly_total, 2)")
    prompt = machine.ask("file", path="till.py")["results"][0]["prompt"]
    assert prompt.startswith("The ledger") and "… Round `monthly_total` to cents. …" in prompt and len(prompt) <= 300


@pytest.mark.parametrize(("menu", "key"), [("[Y] Yes [N] No", "Y"), ("[A] All of the above [X] Exit", "A")])
def test_a_menus_yes_stands_for_what_was_offered(machine, menu, key):
    change = change_after(machine, f"Shall I cache the totals?\n\n{menu}", key)
    assert change["proposed"] and "cache the totals" in change["prompt"]


def test_a_prompt_that_names_an_option_is_shown_with_it(machine):
    prompt = change_after(machine, OPTIONS, "option 2, and add a test")["prompt"]
    assert "Sum the ledger again" in prompt and "ring buffer" not in prompt


def test_corrections_to_a_plan_are_shown_with_the_plan(machine):
    plan = "The plan:\n- Debounce the search box input\n- Link the manual\n\nShall I?"
    session = machine.claude("s").turn("Ideas?", plan).prompt("The manual has moved, otherwise all good")
    session.edit("box.js", "search(input)", "debounce(search, input)")
    assert "Debounce the search box" in machine.ask("file", path="box.js")["results"][0]["prompt"]


def test_a_range_of_options(machine):
    prompt = change_after(machine, OPTIONS.replace("\n\nWhich", "\n3. Drop the totals\n\nWhich"), "do 1-3")["prompt"]
    assert "ring buffer 2. Sum the ledger again on each read 3. Drop" in prompt


def test_a_plan_that_the_person_gave_is_not_the_agents_proposal(machine):
    plan = "Cache the totals by month"
    session = machine.claude("s").prompt(f"Implement the following plan:\n\n{plan}", planContent=plan)
    session.prompt("continue").edit("ledger.py")
    [change] = machine.ask("file", path="ledger.py")["results"]
    assert (change["prompt"], change["proposed"]) == (plan, False)


def test_a_question_that_interrupts_is_shown_with_the_request_that_it_cut_off(machine):
    machine.claude("s").prompt("Total the ledger").run("make").prompt("Could we round too?").edit("ledger.py")
    prompt = machine.ask("file", path="ledger.py")["results"][0]["prompt"]
    assert prompt == "Could we round too? (asked during the work on: Total the ledger)"


def test_a_request_in_two_messages(machine):
    machine.claude("s").prompt("Document the ledger on a branch").prompt("not on main").edit("ledger.md")
    prompt = machine.ask("file", path="ledger.md")["results"][0]["prompt"]
    assert prompt == "not on main (sent just before: Document the ledger on a branch)"
