"""A draft must be safe to follow: its gates, its warnings, and the forms of its commands."""

import pytest


def drafted(machine):
    [skill] = machine.ask("skills")["results"]
    result = machine.ask("skills", draft=skill["id"])
    return result["results"][0], result["draft"]


def sessions(machine, count=3, request="Bake the firmware"):
    """Each has taken the two steps that make it a workflow."""
    return [
        machine.claude(f"s{number}").prompt(request).run("fwtool prepare").run("fwtool bake") for number in range(count)
    ]


def test_a_gate_quotes_the_agent_and_counts_a_run_that_ended_there(machine):
    for number, session in enumerate(sessions(machine, 4)):
        session.answer("The image is 2 MB.\n```\nslot: B\n```\nShall I flash it?")
        if number < 2:
            session.prompt("yes").run("fwtool flash")
    skill, draft = drafted(machine)
    assert [step["after_go_ahead"] for step in skill["outline"]] == [False, False, True]
    assert "     ```text\n     The image is 2 MB.\n     slot: B\n     Shall I flash it?\n     ```\n" in draft


@pytest.mark.parametrize("outward", ["git push", "fwtool publish", "gh api repos/a/b/issues/1/comments -f body=done"])
def test_an_outward_step_that_was_asked_for_apart_is_not_taken_unasked(machine, outward):
    for number, session in enumerate(sessions(machine)):
        if number == 0:
            session.answer("Baked.").prompt("Tell the others")
        session.run(outward)
    skill, draft = drafted(machine)
    assert skill["steps"][2] == f"{outward}  # only if asked"
    assert "3. Only if the user asks for this step itself" in draft


def test_an_outward_step_with_no_gate_has_a_warning(machine):
    for session in sessions(machine):
        session.run("fwtool publish --dry-run").run("fwtool publish")
    skill, draft = drafted(machine)
    assert [step["outward"] for step in skill["outline"]] == [False, False, False, True]
    assert "4. `fwtool publish`\n   - This may reach beyond this machine" in draft


def test_no_example_comes_from_a_use_that_failed(machine):
    first, second, third = sessions(machine)
    first.run("fwtool sign --key right", "signed")
    second.run("fwtool sign --key wrong 2>&1 | head", "Unknown key: wrong")
    third.run("fwtool sign --key worse", "Error: no such key", 1)
    skill, _ = drafted(machine)
    assert skill["steps"][2] == "fwtool sign --key right"


@pytest.mark.parametrize(
    ("uses", "step"),
    [
        (["fwtool sign a --force", "fwtool sign a --skip-checks", "fwtool sign a --slot 2"], "fwtool sign a <options>"),
        (["git add -A", "git add a.c b.c", "git add c.c"], "git add <each file that was changed for this>"),
        (["git add boot.c", "git add boot.c", "git add boot.c"], "git add boot.c"),
    ],
)
def test_what_most_uses_lack_is_left_out(machine, uses, step):
    for session, use in zip(sessions(machine), uses, strict=True):
        session.run(use)
    assert drafted(machine)[0]["steps"][2] == step


def test_assignments_are_kept(machine):
    for number, session in enumerate(sessions(machine)):
        session.run(f"export BOARD=rev{number}").run("REV=$(git rev-parse HEAD); fwtool stamp $REV")
    skill, draft = drafted(machine)
    assert skill["steps"][2:] == ["export BOARD=<name>", "REV=$(git rev-parse HEAD)", "fwtool stamp $REV"]
    assert "must run in the same shell" in draft


def test_a_variable_that_each_run_named_otherwise_comes_with_its_assignment(machine):
    for session, name in zip(sessions(machine), ["REV", "SHA", "TIP"], strict=True):
        session.run(f"{name}=$(git rev-parse HEAD)").run(f"fwtool stamp ${name}")
    step = drafted(machine)[0]["outline"][2]
    assert step["needs"] == [f"{step['command'].removeprefix('fwtool stamp $')}=$(git rev-parse HEAD)"]


def test_a_placeholder_has_one_meaning(machine):
    for board, log in [("alpha", "a/one.txt"), ("beta", "b/c/two.log"), ("gamma", "three.out")]:
        session = machine.claude(board).prompt(f"Bake the {board} firmware").run(f"fwtool prepare boards/{board}")
        session.edit(f"boards/{board}/pins.toml").run(f"fwtool bake --board {board}")
        session.run(f"fwtool trace {log}").run(f"fwtool archive {log}.{board}/x{len(log)}")
    skill, _ = drafted(machine)
    assert skill["steps"] == [
        "fwtool prepare boards/<name>",
        "Edit boards/<name>/pins.toml",
        "fwtool bake --board <name>",
        "fwtool trace <path>",
        "fwtool archive <path 2>",
    ]
    assert skill["slug"] == "bake-firmware-shop"


def test_a_command_that_exists_keeps_its_trigger(machine):
    for number, (kind, new) in enumerate([("minor", "1.1.0"), ("patch", "1.0.1"), ("patch", "1.0.1")]):
        session = machine.claude(f"s{number}", cwd=f"/work/p{number}").prompt(f"/bake {kind}")
        session.edit("VERSION", "1.0.0", new).run("fwtool prepare").run("fwtool bake")
    skill, draft = drafted(machine)
    assert (skill["slug"], skill["existing_command"], skill["arguments"]) == ("bake-steps", "/bake", ["patch", "minor"])
    assert '"bake patch"' in skill["description"] and '"/bake' not in skill["description"]
    assert "A command `/bake` already exists" in draft and "`/bake minor: 1.0.0 → 1.1.0`" in draft


def test_what_the_user_had_to_ask_for_is_a_step(machine):
    for number, session in enumerate(sessions(machine, 4)):
        session.edit("NEWS.md").run("cd boot && make test").answer("Shall I seal it?")
        if number == 0:
            session.prompt("You forgot docs/pins.md").edit("docs/pins.md").answer("Shall I seal it?")
            session.prompt("test all of it, boot is too little").run("make test").answer("Shall I seal it?")
        if number == 1:
            session.prompt("Don't touch vendor/hal.c").edit("vendor/hal.c").answer("Shall I seal it?")
        session.prompt("yes").run("fwtool seal")
    machine.claude("rule").prompt("Always update BOARDS.md when you bake the firmware.").answer("Understood.")
    skill, draft = drafted(machine)
    assert [step["file"] for step in skill["outline"] if step["file"]] == ["NEWS.md", "docs/pins.md", "BOARDS.md"]
    assert draft.partition("\n## ")[2].startswith(
        "What the user had to add or correct\n\n"
        '- "You forgot docs/pins.md": update `docs/pins.md` (step 4)\n'
        '- "Always update BOARDS.md when you bake the firmware.": update `BOARDS.md` (step 5)\n'
        '- "test all of it, boot is too little": run `make test` in the project\'s folder (step 6)\n'
    )
    assert skill["steps"][5:] == ["make test", "fwtool seal"]


def test_a_rule_that_follows_a_run_bears_on_it(machine):
    sessions(machine)[0].answer("Baked.").prompt("Never hand out firmware without a checksum.").answer("Understood.")
    assert [rule["quote"] for rule in drafted(machine)[0]["rules"]] == ["Never hand out firmware without a checksum."]


def test_a_bare_code_comes_with_its_explanation_and_its_cure(machine):
    for session in sessions(machine):
        session.run("fwtool seal", "error: code E77\nthe vault is locked", 1).run("fwtool seal --unlock", "sealed")
    [setback] = drafted(machine)[0]["setbacks"]
    assert setback["error"].endswith("the vault is locked") and setback["cure"] == "fwtool seal --unlock"


def test_tests_do_not_show_that_open_ended_work_is_done(machine):
    for session, path in zip(sessions(machine), ["a/x.c", "b/y.h", "z.py"], strict=True):
        session.edit(path).run("make test")
    assert drafted(machine)[0]["check"] is None


def test_a_gate_keeps_only_the_lines_that_most_runs_had(machine):
    for session, aside in zip(sessions(machine), ["Odd pins.", "Two warnings.", "Slow linker."], strict=True):
        session.answer(f"Size: 2 MB\n{aside}\n\n---\nShall I flash it?").prompt("yes").run("fwtool flash")
    assert drafted(machine)[0]["outline"][2]["question"] == "Size: 2 MB\n[…]\nShall I flash it?"


def test_what_a_proposal_left_out_is_checked_before_its_gate(machine):
    for number, session in enumerate(sessions(machine)):
        session.answer("Shall I note it in NEWS.md?")
        if number == 0:
            session.prompt("You forgot docs/pins.md").answer("Shall I change both?")
        session.prompt("yes").edit("NEWS.md")
        if number == 0:
            session.edit("docs/pins.md")
    assert "3. Check what must change in `docs/pins.md`. Show the user" in drafted(machine)[1]


def test_an_opening_look_says_what_to_expect(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Bake the firmware").run("git branch --show-current", "trunk")
        session.run("git status --short", f"?? notes{number}.txt").run("git describe", f"v1.{number}.0")
        session.run("fwtool prepare").run("fwtool bake").run("git stash list")
    skill, draft = drafted(machine)
    assert [step["precondition"] for step in skill["outline"]] == [True, True, False, False, False, False]
    assert "Most runs printed `trunk`. If you see otherwise, stop and ask" in draft
    assert "Most runs printed nothing but untracked files. If you see otherwise, stop and ask" in draft


def test_the_check_covers_an_outward_step_that_follows_it(machine):
    for number, session in enumerate(sessions(machine)):
        session.run("fwtool verify", "sound").run("fwtool publish", f"image {number} is live")
    check = drafted(machine)[1].partition("## Check")[2]
    assert "Step 3, `fwtool verify`" in check
    assert "Nothing checks step 4, so read its own output. Most runs printed `image <number> is live`" in check


def test_an_argument_counts_if_the_agent_called_the_command(machine):
    sessions(machine, request="/bake debug")
    session = machine.claude("called").prompt("Get it ready").call("Skill", {"skill": "bake", "args": "signed"})
    session.result("Launched").run("fwtool prepare").run("fwtool bake")
    assert drafted(machine)[0]["arguments"] == ["debug", "signed"]
