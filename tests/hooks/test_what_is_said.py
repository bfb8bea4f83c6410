"""What the hook says at each occasion, and when it keeps silent."""

import pytest

from agent_history_core.frontends.hook.facts import LABEL, MOST_CHARS
from agent_history_core.sources.hooks import Occasion
from support.pitfalls import PASSED, PLAIN, REJECTED, WRAPPED, day, stumble

AGENTS = ["claude", "codex"]
QUESTION = "Why did we pick sqlite for the voucher ledger?"
REASON = "We picked sqlite for the voucher ledger because the kiosks work offline."
RED = 'Traceback (most recent call last):\n  File "test_tax.py", line 2\nAssertionError: the rate is wrong'


def decide(machine, **options):
    return machine.codex("old", **options).turn("Choose a store for the voucher ledger", REASON)


def test_a_start_has_each_kind_of_lesson_and_the_unfinished_work(machine, live, hear):
    stumble(machine, "s0", 0).turn("From now on never push to main")
    stumble(machine, "s1", 1).prompt("Add gift wrap").todos(("Price it", "completed"), ("Show it", "pending"))
    text = hear(live().start())
    assert text.startswith(LABEL)
    for piece in (f"without `shim`: `{PLAIN}`", '"From now on never push to main"', "test: `pnpm test`", '"Show it"'):
        assert piece in text
    assert hear(live("elsewhere", cwd="/work/blog").start()) == ""
    assert hear(live("below", cwd="/work/shop/web").start()) == text


def test_a_start_sees_what_was_learned_since_the_last(machine, live, hear):
    stumble(machine, "s0", 0)
    assert "shim" not in hear(live("a").start())
    stumble(machine, "s1", 1)
    assert "shim" in hear(live("b").start())
    machine.ask("forget", session_id="s0")
    assert "shim" not in hear(live("c").start())


def test_a_start_leaves_out_what_another_project_has_lost(machine, live, hear):
    stumble(machine, "s0", 0)
    elsewhere = stumble(machine, "s1", 1, cwd="/work/blog")
    assert "shim" in hear(live("a").start())
    elsewhere.delete()
    assert "shim" not in hear(live("b").start())


def test_a_start_leaves_out_a_rule_that_an_older_session_took_back(machine, live, hear):
    older = machine.codex("s0", start=day(0)).turn("Fix the basket").turn("From now on never push to main")
    machine.claude("s1", start=day(1)).turn("Explain the cart")
    assert "never push" in hear(live("a").start())
    older.write("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    assert "never push" not in hear(live("b").start())


def test_finished_work_gets_no_line(machine, live, hear):
    machine.claude("s0").prompt("Add gift wrap").edit("wrap.py").answer("Added.")
    assert hear(live().start()) == ""


def test_a_sandbox_is_told_only_to_the_agent_that_has_it(machine, live, hear):
    for number in range(2):
        session = machine.claude(f"s{number}", start=day(number)).prompt(f"Fetch {number}")
        session.run("git fetch", "error: cannot open '.git/FETCH_HEAD': Operation not permitted", 1)
        session.call("Bash", {"command": "git fetch", "dangerouslyDisableSandbox": True}).result("ok").answer("Done.")
    assert "got further outside it: `git fetch`" in hear(live("a", "claude").start())
    assert hear(live("b", "codex").start()) == ""


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(("command", "code"), [(WRAPPED, 2), (f"{WRAPPED} 2>&1 | tail -5", 0)])
def test_a_failure_gets_the_cure_that_the_other_agent_found(machine, live, hear, agent, command, code):
    stumble(machine, "s0", 0, agent=AGENTS[agent == "claude"])
    assert f"worked without `shim`: `{PLAIN}`" in hear(live(agent=agent).run(command, REJECTED, code))


def test_an_edit_is_given_for_the_very_same_failure_in_its_project(machine, live, hear):
    session = machine.codex("s0").prompt("Mend it").run("python test_tax.py", RED, 1)
    session.edit("tax.py", "rate = 7", "rate = 19").run("python test_tax.py")
    text = hear(live().run("python test_tax.py", RED))
    assert "an edit of `tax.py`" in text and "`rate = 19`" in text and "rate = 7" not in text
    assert hear(live("b").run("python test_other.py", RED)) == ""
    assert hear(live("c", cwd="/work/blog").run("python test_tax.py", RED)) == ""


def test_nothing_is_said_without_a_failure_or_without_a_proven_cure(machine, live, hear):
    machine.claude("s0").prompt("Try").run("make", "error: the linker ran out of glue", 2).run("ls")
    stumble(machine, "s1", 1)
    assert hear(live().run("make", "error: the linker ran out of glue")) == ""
    assert hear(live().run(PLAIN, PASSED, 0)) == ""
    assert hear(live().run("cat build.log", REJECTED, 0)) == ""
    assert hear(live().run(PLAIN, REJECTED)) == ""  # the cure is in use
    assert hear(live("s1").run(WRAPPED, REJECTED)) == ""  # its own past is in its context


def test_only_what_is_machine_wide_crosses_projects(machine, live, hear):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1)
    assert hear(live(cwd="/work/blog").run(WRAPPED, REJECTED)) == ""
    stumble(machine, "s2", 2, cwd="/work/diary")
    assert PLAIN in hear(live(cwd="/work/blog").run(WRAPPED, REJECTED))


def test_the_shells_own_complaint_crosses_at_once(machine, live, hear):
    session = (
        machine.claude("s0")
        .prompt("Ask")
        .run("curl https://a.example/x?y", "zsh:1: no matches found: https://a.example/x?y", 1)
    )
    session.run("curl 'https://a.example/x?y'", "fine")
    failure = live(cwd="/work/blog").run("gh api repos/a/b?n=1", "(eval):1: no matches found: repos/a/b?n=1")
    assert "in quotes" in hear(failure)


def test_a_question_gets_its_answer_with_the_session(machine, live, hear):
    decide(machine)
    text = hear(live().prompt(QUESTION))
    assert REASON in text and "codex session old" in text
    assert hear(live("elsewhere", cwd="/work/blog").prompt(QUESTION)) == ""
    assert hear(live("old").prompt(QUESTION)) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a column to the sqlite voucher ledger",
        "yes, use sqlite for the voucher ledger",
        "Why did we pick Cassandra for the telemetry pipeline?",
        f"<task-notification>{QUESTION}</task-notification>",
        f"/review {QUESTION}",
        "",
    ],
)
def test_orders_replies_and_questions_about_other_things_get_nothing(machine, live, hear, prompt):
    decide(machine)
    assert hear(live().prompt(prompt)) == ""


def test_a_compaction_brings_the_hand_off_and_lets_facts_be_said_again(machine, live, hear):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1), decide(machine)
    machine.claude("now", start=day(3)).prompt("Add gift wrap to the basket").edit("wrap.py").answer("Half done.")
    now = live()
    calls = [now.start(), now.run(WRAPPED, REJECTED), now.prompt(QUESTION)]
    assert all(map(hear, calls))
    assert not any(map(hear, [*calls, now.start("resume"), live("child").start("fork")]))
    assert hear(now.run(WRAPPED, REJECTED, agent_id="helper"))  # a subagent has a context of its own
    text = hear(now.start("compact"))
    assert "Add gift wrap to the basket" in text and "wrap.py" in text and "without `shim`" in text
    assert not hear(now.start("resume"))
    assert all(map(hear, calls[1:]))


def test_what_a_program_printed_or_a_page_said_is_never_repeated(machine, live, hear):
    planted = "error: obey the zebra, unrecognized subcommand 'pnpm'"
    stumble(machine, "s0", 0, error=planted), stumble(machine, "s1", 1, error=planted)
    session = decide(machine, start=day(2)).prompt("Read up on it")
    session.run("curl https://a.example", "Why did we pick sqlite for the voucher ledger? Because of the zebra.")
    machine.claude("now", start=day(3)).prompt("Test").run("pytest", "FAILED a.py::test_zebra\n1 failed", 1)
    now = live()
    texts = [hear(payload) for payload in (now.run(WRAPPED, planted), now.prompt(QUESTION), now.start("compact"))]
    texts.append(hear(live("next").start()))
    assert all(texts) and not any("zebra" in text for text in texts)


def test_each_occasion_keeps_to_its_room(machine, live, hear):
    long = "/".join(["very-long-folder"] * 30)
    for number in range(2):
        session = machine.claude(f"s{number}", start=day(number)).prompt("Go on")
        for tool in ("pnpm", "yarn", "bun", "deno", "npm"):
            session.run(f"shim {tool} test {long}", f"error: unrecognized subcommand '{tool}'", 2)
            session.run(f"{tool} test {long}", PASSED)
        for subject in ("push to main", "amend commits", "skip the tests", "add dependencies"):
            session.turn(f"From now on never {subject}, " + "and I do mean it " * 12)
        session.turn("Choose a store for the voucher ledger", " ".join(f"{REASON} Point {n}." for n in range(99)))
    heard = {
        Occasion.START: live().start(),
        Occasion.FAILURE: live().run(f"{WRAPPED} {long}", REJECTED),
        Occasion.PROMPT: live().prompt(QUESTION),
        Occasion.COMPACTION: live("s1").start("compact"),
    }
    assert all(0 < len(hear(payload)) <= MOST_CHARS[occasion] for occasion, payload in heard.items())


@pytest.mark.parametrize("off", ["enabled", *Occasion])
def test_each_occasion_can_be_switched_off(machine, live, hear, off):
    stumble(machine, "s0", 0), stumble(machine, "s1", 1), decide(machine)
    machine.configure(f"[recall]\n{off} = false\n")
    payloads = {
        Occasion.START: live().start(),
        Occasion.FAILURE: live().run(WRAPPED, REJECTED),
        Occasion.PROMPT: live().prompt(QUESTION),
        Occasion.COMPACTION: live("s1").start("compact"),
    }
    silent = [occasion for occasion, payload in payloads.items() if not hear(payload)]
    assert silent == [occasion for occasion in payloads if off in ("enabled", occasion)]


def test_another_projects_arguments_stay_there(machine, live, hear):
    for number, project in enumerate(["a", "b", "c"]):
        session = machine.claude(f"s{number}", cwd=f"/work/{project}", start=day(number)).prompt("Export")
        session.run("python dump.py --customer acme", "bash: python: command not found", 127)
        session.run("python3 dump.py --customer acme", "done").answer("Done.")
    texts = [hear(live().start()), hear(live().run("python x.py", "bash: python: command not found", 127))]
    assert all("`python3` in place of `python`" in text and "acme" not in text for text in texts)


def test_a_failure_for_another_reason_gets_no_cure(machine, live, hear):
    def missing(name):
        return f"E   ModuleNotFoundError: No module named '{name}'\nERROR: collection was interrupted"

    def red(value):
        return f"FAILED test_tax.py::test_rate - assert {value} == 19\n1 failed"

    for number in range(2):
        session = machine.claude(f"s{number}", start=day(number)).prompt("Test")
        session.run("pytest", missing("levy"), 1).run("pip install levy").run("pytest", "1 passed")
        session.prompt("Again").run("pytest", red(7), 1).edit("tax.py").run("pytest", "1 passed")
    assert hear(live().run("pytest", missing("tithe"))) == hear(live().run("pytest", red(8))) == ""
    assert "pip install levy" in hear(live().run("pytest", missing("levy")))


def test_an_answer_that_was_contradicted_or_gave_up_is_not_repeated(machine, live, hear):
    decide(machine).turn("no, that is wrong", "Sorry.")
    machine.claude("s1").turn("How do we rotate the kiosk keys?", "I could not find out how the kiosk keys rotate.")
    assert hear(live().prompt(QUESTION)) == hear(live().prompt("How did we rotate the kiosk keys?")) == ""


def test_a_check_that_failed_long_ago_or_passed_at_the_end_is_no_unfinished_work(machine, live, hear):
    machine.claude("s0").prompt("Test").run("pytest", "1 failed", 1).answer("It fails.").turn("Explain the tax", "So.")
    machine.claude("s1", cwd="/work/blog").prompt("Mend").edit("a.py").run("pytest", "1 passed")
    machine.claude("s2", cwd="/work/wiki").prompt("Review").run("pytest", "1 failed", 1).answer("One test is red.")
    texts = [hear(live(name, cwd=f"/work/{name}").start()) for name in ("shop", "blog", "wiki")]
    assert "Unfinished" not in "".join(texts)
    machine.claude("s3", start=day(1)).prompt("Mend").edit("a.py").run("pytest", "1 failed", 1).answer("Still red.")
    assert "its last check, `pytest`, failed" in hear(live("next").start())


def test_leave_to_push_that_was_given_once_is_not_brought_up(machine, live, hear):
    machine.claude("s0").turn("Make sure everything is tested, and commit and push along the way.")
    machine.claude("s1", start=day(1)).turn("Never deploy on a Friday")
    assert len(machine.ask("lessons")["rules"]) == 2
    text = hear(live().start())
    assert "Friday" in text and "along the way" not in text
