"""suggest_skills, with its fact planted among decoys."""

import re

import pytest

pytestmark = pytest.mark.usefixtures("failing_decoys")


def deploy(session, number, extra=False):
    session.prompt(f"Ship version {number} to staging").run("git status").run(f"docker build -t shop:{number} .").run(
        "ls"
    )
    session.run(f"docker push shop:{number}", "Error: denied by the registry", 1).run(f"docker push shop:{number}")
    if extra:
        session.run("helm lint chart")
    return session.run(f"kubectl rollout restart deploy/shop-{number}").answer("Shipped.")


def test_a_workflow_in_three_sessions_becomes_one_skill(machine):
    for number in range(4):
        deploy((machine.codex if number % 2 else machine.claude)(f"d{number}"), number, extra=number > 0)
    [skill] = machine.ask("skills")["results"]
    assert skill["steps"] == [
        "docker build -t <tag> .",
        "docker push <name:tag>",
        "kubectl rollout restart <path>",
    ]
    assert (skill["agents"], skill["failures"]) == (["claude", "codex"], ["docker push: Error: denied by the registry"])
    assert len(skill["evidence"]) == skill["sessions"] >= 3 and 0 < skill["confidence"] < 1
    deploy(machine.claude("d9"), 9, extra=True)
    assert machine.ask("skills")["results"][0]["id"] == skill["id"]
    draft = machine.cli("skills", "--draft", skill["id"]).stdout
    assert (
        re.match(r'---\nname: [a-z0-9-]{1,64}\ndescription: "[^\n]+"\n---\n', draft)
        and "1. `docker build -t <tag> .`" in draft
    )
    assert not list(machine.home.rglob("SKILL.md"))


def test_forks_and_everyday_commands_are_no_evidence(machine):
    parent = deploy(machine.claude("p"), 1)
    for number in range(3):
        deploy(parent.fork(f"f{number}"), number + 2)
    deploy(machine.claude("other"), 7)
    assert machine.ask("skills")["results"] == []


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("helm package chart --version `cat VERSION`", "`` helm package chart --version `cat VERSION` ``"),
        ('helm package "$(dirname "a b|c")" -d \'x  y\'', '`helm package "$(dirname "a b|c")" -d \'x  y\'`'),
        ("STAGE=test timeout 9 helm template a a > all.yml", "`STAGE=test timeout 9 helm template a a > all.yml`"),
        ("cat key | helm registry login --password-stdin", "`<input> | helm registry login --password-stdin`"),
        (f"helm package --set '{'a b ' * 30}'", f"`helm package --set '{'a b ' * 30}'`"),
        (f"helm package --set '{'a b ' * 90}'", "`helm package --set <set>`"),
        (r"& 'D:\My Tools\helm.exe' package .\chart", r"`& 'D:\My Tools\helm.exe' package .\chart`"),
    ],
)
def test_a_draft_keeps_what_each_command_means(machine, command, line):
    for number in range(3):
        session = machine.claude(f"d{number}").prompt("Publish the chart").run(command).run("Get-ChildItem")
        session.run("cargo build", "error: no `<main>` in the crate", 1).run("cargo publish")
    [skill] = machine.ask("skills")["results"]
    lines = machine.cli("skills", "--draft", skill["id"]).stdout.split("\n")
    assert f"1. {line}" in lines and "2. `cargo build`" in lines
    assert "- `` cargo build: error: no `<main>` in the crate ``" in lines
