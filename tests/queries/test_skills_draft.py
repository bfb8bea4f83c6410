"""The draft of a skill: its steps, their arguments, and what else it tells."""

import json
import re

import pytest


def drafted(machine):
    [skill] = machine.ask("skills")["results"]
    result = machine.ask("skills", draft=skill["id"])
    return result["results"][0], result["draft"]


def release(session, number, aside=""):
    version = f"2.{number}.0"
    session.prompt("Cut a release").run("gem list -r -e ledger", f"ledger (2.{number - 1}.0)").answer("Shall I?")
    session.prompt("yes").edit("gem/version.rb", "VERSION = '0'", f"VERSION = '{version}'").edit("NEWS.md")
    if number % 2:
        session.edit("docs/upgrading.md")
    if aside:
        session.prompt(aside).answer("It does.")
    session.prompt("ok, go ahead").run(f"git commit -am 'Bump to {version}' && git tag v{version}")
    session.run(f"cd gem && gem push ledger-{version}.gem", "Error: a one-time password is required", 1)
    session.prompt("481516").run(f"cd gem && gem push ledger-{version}.gem")
    return session.run("gem list -r -e ledger", f"ledger ({version})")


def test_a_draft_has_every_shared_step_across_follow_ups(machine):
    for number in range(1, 5):
        release(machine.claude(f"r{number}"), number, aside="Does the licence allow that?" if number == 2 else "")
    skill, draft = drafted(machine)
    assert skill["steps"] == [
        "gem list -r -e ledger",
        "Edit gem/version.rb",
        "Edit NEWS.md",
        "Edit docs/upgrading.md  # optional",
        "git commit -am 'Bump to <version>'",
        "git tag v<version>",
        "gem push ledger-<version>.gem  # in gem",
        "gem list -r -e ledger",
    ]
    assert [step["runs"] for step in skill["outline"]] == [4, 4, 4, 2, 4, 4, 4, 4]
    assert [number for number, step in enumerate(skill["outline"], 1) if step["after_go_ahead"]] == [2, 5]
    assert "Most runs added `VERSION = '<version>'`" in draft
    assert "4. Optional: edit `docs/upgrading.md` (2 of 4 runs)" in draft
    assert re.search(r"Bump to <version>'`\n   - For example, `<version>` = `2\.\d\.0`\n", draft)
    assert "7. `gem push ledger-<version>.gem` in `gem`\n8." in draft
    assert skill["check"] == 8 and "Most runs printed `ledger (<version>)`" in draft.partition("## Check")[2]
    assert "a one-time password is required" in draft.partition("## Pitfalls")[2]
    assert not list(machine.home.rglob("SKILL.md"))


def test_one_command_for_two_stages_is_two_steps(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Roll out the chart").run("helm package chart")
        session.run("helm upgrade shop chart --dry-run").run("helm upgrade shop chart -n staging")
        session.run("helm upgrade shop chart -n live")
    assert drafted(machine)[0]["steps"][1:] == [
        "helm upgrade shop chart --dry-run",
        "helm upgrade shop chart -n staging",
        "helm upgrade shop chart -n live",
    ]


def test_an_argument_that_ever_differed_is_a_placeholder(machine):
    for number, stage in enumerate(["live", "live", "live", "staging"]):
        session = machine.claude(f"s{number}").prompt("Roll out the chart").run("helm package chart")
        session.run(f"helm upgrade shop chart --namespace {stage}{' --force' * (number == 2)}")
    step = drafted(machine)[0]["outline"][1]
    assert step["command"] == "helm upgrade shop chart --namespace <namespace>"
    assert step["examples"] == {"<namespace>": "live"}


def test_a_step_counts_however_it_was_taken(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Publish the crate")
        if number:
            session.edit("Cargo.toml").run("cargo package").run("cargo publish")
        else:
            session.run("sed -i 's/0.1/0.2/' Cargo.toml && cargo package").prompt(
                "<bash-input>cargo publish</bash-input>"
            )
    skill, _ = drafted(machine)
    assert skill["steps"] == ["Edit Cargo.toml", "cargo package", "cargo publish"]
    assert [step["runs"] for step in skill["outline"]] == [3, 3, 3]


def test_an_experiment_in_a_scratch_repository_is_no_step(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Publish the crate").run("cd /tmp/try && git init && git add -A")
        session.run("cargo package").run("cargo publish")
    assert drafted(machine)[0]["steps"] == ["cargo package", "cargo publish"]


def test_like_files_and_like_checks_are_one_step(machine):
    for number, check in enumerate(["pytest", "tox -e unit", "make test"]):
        session = machine.claude(f"s{number}").prompt(f"Add a migration for column c{number}")
        session.run(f"alembic revision -m c{number}").edit(f"versions/{number}_c.py").run("alembic upgrade head")
        session.run(check)
    steps = drafted(machine)[0]["steps"]
    assert (steps[1], steps[3]) == ("Edit versions/<name>.py", "<the project's command to test>")


def test_the_lessons_that_bear_on_it_are_told(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Roll out the chart")
        session.run("helm package chart --dest out", "Error: unknown flag: --dest", 1)
        session.run("helm package chart --destination out", "Successfully packaged").run("helm upgrade shop chart")
    machine.claude("rule").prompt("Never run helm upgrade on a Friday.").answer("Understood.")
    machine.claude("other").prompt("Never upgrade the linter without asking.").answer("Understood.")
    skill, draft = drafted(machine)
    assert skill["steps"][0] == "helm package chart --destination out"
    assert [rule["quote"] for rule in skill["rules"]] == ["Never run helm upgrade on a Friday."]
    assert draft.count("What worked: `helm package chart --destination out`") == 1


@pytest.mark.parametrize(
    "request_", ['Ship "it": <b>now</b> \\ ' + "very " * 300, "チャートを公開して", "🚀🚀 !!", "/ship"]
)
def test_the_front_matter_is_valid_for_any_request(machine, request_):
    for number in range(3):
        machine.claude(f"s{number}").prompt(request_).run("helm package chart").run("helm push chart.tgz")
    front = re.match(r"---\nname: [a-z0-9]+(-[a-z0-9]+)*\ndescription: (\"[^\n<>]+\")\n---\n", drafted(machine)[1])
    assert front and len(json.loads(front[2])) <= 1024 and len(drafted(machine)[0]["slug"]) <= 64


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("helm package chart --version `cat VERSION`", "`` helm package chart --version `cat VERSION` ``"),
        ('helm package "$(dirname "a b|c")" -d \'x  y\'', '`helm package "$(dirname "a b|c")" -d \'x  y\'`'),
        ("STAGE=test timeout 9 helm template a a > all.yml", "`STAGE=test timeout 9 helm template a a > all.yml`"),
        ("cat key | helm registry login --password-stdin", "`cat key | helm registry login --password-stdin`"),
        (f"helm package --set '{'a b ' * 30}'", f"`helm package --set '{'a b ' * 30}'`"),
        (f"helm package --set '{'a b ' * 90}'", "`helm package --set <set>`"),
        ("helm template a | yq .spec | tee a.yml 2>&1 | tail -3", "`helm template a | yq .spec | tee a.yml`"),
        ("helm package a || helm package b", "`helm package a || helm package b`"),
        ("for c in a b\ndo\n helm package $c\ndone", "`for c in a b ; do helm package $c ; done`"),
        ("$made = helm package chart", "`$made = helm package chart`"),
        ("$charts | ForEach-Object { helm package $_ }", "`$charts | ForEach-Object { helm package $_ }`"),
        (r"& 'D:\My Tools\helm.exe' package .\chart", r"`& 'D:\My Tools\helm.exe' package .\chart`"),
    ],
)
def test_a_draft_keeps_what_each_command_means(machine, command, line):
    for number in range(3):
        session = machine.claude(f"d{number}").prompt("Publish the chart").run(command).run("Get-ChildItem")
        session.run("cargo build", "error: no `<main>` in the crate", 1).run("cargo publish")
    [skill] = machine.ask("skills")["results"]
    lines = machine.cli("skills", "--draft", skill["id"]).stdout.split("\n")
    assert f"1. {line}" in lines and "2. `cargo publish`" in lines
    assert any(
        line.startswith("- `` cargo build: error: no `<main>` in the crate `` (3 runs). It never") for line in lines
    )


def read(session, path):
    return session.call("Read", {"file_path": f"{session.cwd}/{path}"}).result("text")


def test_a_file_that_most_runs_read_is_a_step_unless_they_edited_it_at_once(machine):
    for number, look in enumerate(["", "head -20 NEWS.md", "cd docs && sed -n 1,9p ../NEWS.md; cd .."]):
        session = machine.claude(f"s{number}").prompt("Publish the crate")
        (session.run(look) if look else read(session, "NEWS.md")).answer("Shall I add this entry?").prompt("yes")
        read(read(session, f"src/part{number}.rs"), "Cargo.toml").edit("Cargo.toml").edit("NEWS.md")
        session.run("cargo package").run("cargo publish")
    skill, draft = drafted(machine)
    assert skill["steps"] == ["Read NEWS.md", "Edit Cargo.toml", "Edit NEWS.md", "cargo package", "cargo publish"]
    assert "1. Read `NEWS.md`\n" in draft


@pytest.mark.parametrize("look", ["grep version Cargo.toml", "node -p \"require('./Cargo.toml').version\""])
def test_a_look_is_not_optional_if_the_other_runs_read_its_file(machine, look):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Publish the crate")
        (session.run(look) if number else read(session, "Cargo.toml")).run("cargo package").run("cargo publish")
    assert drafted(machine)[0]["steps"] == [look, "cargo package", "cargo publish"]


def wrap_up(session, request, skills=("tidy", "proofread", "save")):
    session.prompt(request)
    for skill in skills:
        session.call("TaskCreate", {"subject": skill}).result("Task #1 created")
    for skill in skills:
        session.call("Skill", {"skill": skill}).result("Launched")
        if skill == "tidy":
            session.edit(f"{session.key('part')}/{session.key('x')}.c").run("make test").run("wc -l /home/ann/a.md")
            session.run("cat /home/ann/style.md")
    return session


def test_a_chain_of_skills(machine):
    request = "Put on your list, and then work through it without a pause: first tidy, then proofread, at last save"
    for number, ending in enumerate(["", " please", " everything"]):
        wrap_up(machine.claude(f"s{number}"), request + ending)
    other = wrap_up(machine.claude("feature"), "/build-feature list", ("proofread", "tidy"))
    for part in range(9):
        other.edit(f"feature/part{part}.c")
    skill, draft = drafted(machine)
    assert (skill["sessions"], skill["slug"]) == (3, "run-tidy-through-save-shop")
    assert skill["when_to_use"][1:] == ['Requests like "tidy proofread save"', f'Requests like "{request}"']
    assert "1. Make a to-do list of the work\n2. Use the skill `tidy`\n3. Use the skill `proofread`\n" in draft
    assert "no further steps: `edit " in draft and "`read style.md`" in draft and "/home/ann" not in draft
    assert "In most runs the skills ran `make test`" in draft.partition("## Check")[2]
