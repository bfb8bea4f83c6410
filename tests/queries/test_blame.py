"""blame of symbols, commits and pull requests, and the reason that it quotes."""

from datetime import timedelta

import pytest

from agent_history_core.caller import Caller
from agent_history_core.errors import HistoryError
from support.machine import ids
from support.transcripts import START

PAGE = "https://github.com/ann/shop/pull/12"


def blame(machine, target, cwd="/", **arguments):
    return machine.ask("blame", Caller(cwd=cwd), target=target, **arguments)


def roles(result):
    return [(origin["turn"], origin["role"]) for origin in result["results"]]


@pytest.mark.parametrize(
    "definition",
    [
        "async def netPrice(order):",
        "func (c *Cart) netPrice() int {",
        "pub fn netPrice(order: &Order) -> u32 {",
        "export const netPrice = (order) => {",
        "    public static decimal netPrice(Order order)",
        "  netPrice(order: Order): number {",
        "netPrice() {",
    ],
)
def test_a_symbols_definition_comes_before_its_uses(machine, definition):
    session = machine.claude("s").prompt("Call it").edit("till.x", "a", "    total = netPrice(order);")
    session.prompt("Document it").edit("README.md", "a", definition).prompt("Write it").edit("cart.x", "a", definition)
    for target in ("netPrice", "netPrice()", "Cart.netPrice", "cart.x:netPrice"):
        assert roles(blame(machine, target)) == [(3, "defined")]


def test_a_symbol_that_was_changed_only_used_or_never_seen(machine):
    session = machine.claude("s").prompt("Add it").edit("a.py", "", "def net_price(order):\n    return round_up(order)")
    session.prompt("Tax it").edit("a.py", "def net_price(order):", "def net_price(order, tax):")
    assert roles(blame(machine, "net_price")) == [(1, "defined"), (2, "changed")]
    assert roles(blame(machine, "round_up")) == [(1, "used")]
    assert blame(machine, "net_price_of")["notes"] == ["No agent's edit in the history wrote net_price_of."]


def test_the_callers_project_comes_first(machine):
    for name in ("shop", "mill"):
        machine.claude(name, cwd=f"/work/{name}").prompt("Add it").edit("a.py", "", "class Ledger:")
    assert ids(blame(machine, "Ledger", cwd="/work/mill/src")) == ["mill"]
    assert ids(blame(machine, "Ledger", cwd="/work/mill", project="shop")) == ["shop"]


@pytest.fixture
def shipped(machine):
    session = machine.claude("s").prompt("Add the tax").edit("tax.py", "", "RATE = 19\nROUNDING = 2")
    session.prompt("Start on shipping").edit("shipping.py", "", "PER_KILO = 3").edit("/tmp/a.txt", "", "SCRATCH = 1")
    session.prompt("Commit the tax").run("git add tax.py").run("git commit -m Tax", "[tax 1a2b3c4] Tax")
    session.prompt("And the rest").run("git add -A && git commit -qm Shipping -m 'Couriers bill by weight.'")
    session.prompt("Open a pull request").run("git log --oneline", "1a2b9999 Shipping\n1a2b3c4 Tax")
    return session.run("gh pr create --title 'Add prices'", PAGE)


def test_a_commit_leads_to_the_turns_whose_edits_it_holds(machine, shipped):
    for target in ("1a2b3", "1A2B3C4", "commit 1a2b3c4" + "0" * 33, "https://github.com/ann/shop/commit/1a2b3c4"):
        assert roles(blame(machine, target)) == [(1, "changed"), (3, "committed")]
    changed, committed = blame(machine, "1a2b9999")["results"]
    assert (changed["request"], changed["diff"], changed["other_paths"]) == ("Start on shipping", "+PER_KILO = 3", [])
    assert (committed["turn"], committed["reason"]) == (4, "Couriers bill by weight.")
    assert blame(machine, "PER_KILO")["results"][0]["commit"]["hash"] == "1a2b9999"
    assert blame(machine, "SCRATCH")["results"][0]["commit"] is None
    assert "No session" in blame(machine, "1a2b3c5")["notes"][0]
    with pytest.raises(HistoryError, match="ambiguous"):
        blame(machine, "1a2b")


def test_an_amended_commit_holds_the_earlier_edits_too(machine):
    session = machine.claude("s").prompt("Add the tax").edit("tax.py").run("git commit -am Tax", "[main 1111aaa] Tax")
    session.prompt("Reword it").run("git commit --amend -m 'Add tax'", "[main 2222bbb] Add tax")
    assert roles(blame(machine, "2222bbb")) == [(1, "changed"), (2, "committed")]


@pytest.mark.parametrize("target", ["#12", "PR 12", "pr#12", "12", "ann/shop#12", PAGE + "/files"])
def test_a_pull_request_leads_to_its_changes_and_its_fate(machine, shipped, target):
    later = START + timedelta(days=1)
    machine.codex("merger", start=later).prompt("Merge it").run("gh pr merge 12 --squash")
    machine.claude("other", cwd="/work/mill").prompt("Open").run("gh pr create --fill", PAGE.replace("shop", "mill"))
    result = blame(machine, target, cwd="/work/shop")
    assert roles(result) == [(1, "changed"), (2, "changed"), (5, "opened"), (1, "merged")]
    assert result["results"][2]["pull_request"] == f"{PAGE} Add prices"
    assert "No session" in blame(machine, "#13")["notes"][0]


WHY = "Floats lose cents, so the total is kept as a Decimal."


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (WHY, "Done.", WHY),
        ("Now let me update the cart:", WHY, WHY),
        ("Now let me update the cart:", "Done. All tests pass.", ""),
        ("Applying the change now.", "Want me to commit this, since the tests pass?", ""),
    ],
)
def test_the_reason_explains_and_does_not_merely_narrate(machine, before, after, reason):
    machine.claude("s").prompt("Fix the total").answer(before).edit("cart.py", "", "TOTAL = Decimal(0)").answer(after)
    assert blame(machine, "TOTAL")["results"][0]["reason"] == reason


def test_the_reason_for_another_edit_is_not_borrowed(machine):
    session = machine.claude("s").prompt("Tidy up").answer("till.py crashes because its drawer is never closed.")
    session.edit("till.py").edit("cart.py", "", "TOTAL = 0").answer("Done.")
    assert blame(machine, "TOTAL")["results"][0]["reason"] == ""


def test_the_command_prints_a_long_edits_hunk_and_says_what_it_cut(machine):
    body = "\n".join(f"PRICE_{number} = {number}" for number in range(60))
    machine.claude("s").turn("Prices?", "Shall I list them?").prompt("ok").edit("prices.py", "", body)
    text = machine.cli("blame", "PRICE_30").stdout
    assert "+PRICE_30 = 30" in text and "PRICE_5 " not in text and "… 26 more changed lines" in text
    assert 'the agent said "Shall I list them?", and the user gave the go-ahead "ok"' in text


def test_a_persons_commit_with_the_same_subject_is_not_the_agents(machine):
    session = machine.claude("s").prompt("Tidy").run("git commit -am Tidy", "[main 1111aaa] Tidy")
    session.prompt("What is new?").run("git log --oneline", "2222bbb Tidy\n1111aaa Tidy")
    assert blame(machine, "2222bbb")["results"] == []


def test_an_edit_that_a_person_committed_is_not_given_the_agents_next_commit(machine):
    session = machine.claude("s").prompt("Add it").edit("a.py", "", "FIRST = 1").edit("new/b.py", "", "SECOND = 2")
    session.prompt("Commit the rest").run("git status --short", "?? new/")
    session.run("git add -A && git commit -m Rest", "[main 1a2b3c4] Rest")
    assert blame(machine, "FIRST")["results"][0]["commit"] is None
    assert blame(machine, "SECOND")["results"][0]["commit"]["hash"] == "1a2b3c4"


def test_a_file_that_was_written_anew_is_compared_with_what_was_read(machine):
    old = "# Changes\nUnreleased\n- Tax\n- Shipping"
    session = machine.claude("s").prompt("Release").call("Read", {"file_path": "/work/shop/NEWS"}).result(old)
    session.call("Write", {"file_path": "/work/shop/NEWS", "content": old.replace("Unreleased", "1.0")})
    session.result("ok", toolUseResult={"type": "update"}).run("git commit -am Release", "[main 1a2b3c4] Release")
    assert blame(machine, "1a2b3c4")["results"][0]["diff"] == " # Changes\n-Unreleased\n+1.0\n - Tax\n - Shipping"


def test_of_the_closing_words_on_one_file_those_on_the_target_are_its_reason(machine):
    session = machine.claude("s").prompt("Tidy").edit("cart.py", "pass", "drawer_key = open_drawer(till_number)")
    session.edit("cart.py", "pass", "net_total = sum_of(line_items, till_number)").edit("till.py")
    drawer = "- In cart.py `drawer_key` comes from `open_drawer`, because `till_number` was stale"
    total = "- In cart.py `net_total` now sums the `line_items`"
    session.answer("\n".join([drawer, total, *["- The manual has a new heading on one more of its pages"] * 9]))
    [origin] = blame(machine, "net_total")["results"]
    assert (origin["reason"], origin["reason_from"]) == (total, "closing")


def test_words_on_checking_an_earlier_edit_are_no_reason(machine):
    session = machine.claude("s").prompt("Tidy").answer("I'm checking the totals now, so that nothing is missing.")
    session.edit("cart.py", "", "TOTALS = 0").answer("Done.")
    assert blame(machine, "TOTALS")["results"][0]["reason"] == ""
