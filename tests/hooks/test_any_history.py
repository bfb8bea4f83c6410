"""No mixture of commands and errors makes the lessons, the skills or a hook fail."""

import random

import pytest

from support.pitfalls import day

WORDS = "make pnpm test git push add cd web sudo X=1 export env && ; | & 'a b' \"$(x)\" === *.py -f tail ( ) <<EOF \n"
OUTPUTS = [
    "error: unrecognized subcommand 'pnpm'",
    "error: cannot open '.git/index': Operation not permitted",
    "zsh:1: no matches found: *.py",
    "(eval):1: == not found",
    "bash: make: command not found",
    "fatal: pathspec 'web/a' did not match any files",
    "--- FAIL: TestA (0.1s)\n    a_test.go:3: no key",
    "it went wrong somehow",
]


def command(chance):
    return " ".join(chance.choices(WORDS.split(" "), k=chance.randint(1, 6)))


@pytest.mark.parametrize("seed", range(3))
def test_random_failures_and_retries(machine, live, hear, seed):
    chance = random.Random(seed)
    failures = [(command(chance), f"{chance.choice(OUTPUTS)}", chance.choice([0, 1])) for _ in range(25)]
    retries = [
        chance.choice([f"{command(chance)} {text}", f"{text} {command(chance)}", text]) for text, _, _ in failures
    ]
    for number in range(2):
        session = machine.claude(f"s{number}", start=day(number))
        for failure, retry in zip(failures, retries, strict=True):
            session.prompt("Go on").run(*failure)
            session.call("Bash", {"command": retry, "dangerouslyDisableSandbox": len(retry) % 3 == 0}).result("ok")
    assert all(one["cure"] and one["failed_command"] for one in machine.ask("lessons")["pitfalls"])
    texts = [hear(live().start()), *(hear(live(f"n{n}").run(*failure)) for n, failure in enumerate(failures))]
    assert any(texts) and not any("``." in text for text in texts)


@pytest.mark.parametrize("seed", range(3))
def test_random_workflows(machine, seed):
    chance = random.Random(seed)
    programs = ["helm upgrade", "terraform apply", "npm publish", "kubectl rollout", "flyctl deploy", "twine upload"]
    steps = [f"{program} {command(chance)}" for program in programs] + [command(chance) for _ in range(4)]
    chance.shuffle(steps)
    steps.append("vault login")  # it fails each time, without a word
    for number in range(4):
        session = machine.claude(f"s{number}", start=day(number)).prompt(f"Ship version {number} to staging")
        for step in steps:
            fails = step == steps[-1] or chance.random() < 0.15
            session.run(step, chance.choice(OUTPUTS) if fails and step != steps[-1] else "", int(fails))
        session.answer("Shipped.")
    [skill] = machine.ask("skills")["results"]
    assert "vault login" in machine.ask("skills", draft=skill["id"])["draft"]
