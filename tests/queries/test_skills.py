"""suggest_skills: which workflows it finds, and which it leaves out."""

import pytest

from agent_history_core.errors import HistoryError
from agent_history_core.queries.skills import tasks

pytestmark = pytest.mark.usefixtures("failing_decoys")


def deploy(session, number, request="Ship version {} to staging"):
    session.prompt(request.format(number)).run(f"docker build -t shop:{number} .").run("ls")
    session.run(f"docker push shop:{number}", "Error: denied by the registry", 1).run(f"docker push shop:{number}")
    return session.run(f"kubectl rollout restart deploy/shop-{number}").answer("Shipped.")


def skills(machine, **arguments):
    return machine.ask("skills", **arguments)["results"]


def test_a_workflow_of_two_agents_becomes_one_skill(machine):
    for number in range(4):
        deploy((machine.codex if number % 2 else machine.claude)(f"d{number}"), number)
    [skill] = skills(machine)
    assert skill["steps"] == [
        "docker build -t shop:<number> .",
        "docker push shop:<number>",
        "kubectl rollout restart deploy/shop-<number>",
    ]
    assert (skill["title"], skill["slug"]) == ("Ship version to staging (shop)", "ship-version-to-staging-shop")
    assert (skill["agents"], skill["failures"]) == (["claude", "codex"], ["docker push: Error: denied by the registry"])
    assert len(skill["evidence"]) == skill["sessions"] == 4 and 0 < skill["confidence"] < 1


def test_the_id_stays_when_a_session_joins(machine):
    for number in range(3):
        deploy(machine.claude(f"d{number}"), number)
    [before] = skills(machine)
    deploy(machine.claude("a"), 9, "Roll out build {}").run("helm lint chart")
    [after] = skills(machine)
    assert (after["id"], after["sessions"]) == (before["id"], 4)
    assert skills(machine, draft=after["slug"])[0]["id"] == after["id"]
    with pytest.raises(HistoryError, match="no suggestion has the id"):
        skills(machine, draft="0badc0de")


def test_forks_are_no_evidence(machine):
    parent = deploy(machine.claude("p"), 1)
    for number in range(3):
        deploy(parent.fork(f"f{number}"), number + 2)
    deploy(machine.claude("other"), 7)
    assert skills(machine) == []


def test_a_withdrawn_turn_is_no_evidence(machine):
    for number in range(2):
        deploy(machine.claude(f"d{number}"), number)
    session = deploy(machine.codex("taken-back"), 2)
    assert len(skills(machine)) == 1
    session.write("event_msg", {"type": "thread_rolled_back", "num_turns": 1})
    session.prompt("Explain the cart").answer("It holds items.")
    assert skills(machine) == []


def test_what_any_agent_does_unasked_is_left_out(machine):
    for number in range(5):
        session = machine.claude(f"s{number}").prompt("Test, commit and open a pull request")
        session.run(f"git checkout -b topic-{number}").edit("src/cart.py").run("npm install").run("npm run lint")
        session.run("npm test").run("git add -A && git commit -m wip && git push").run("gh pr create --fill")
    assert skills(machine) == []


def test_development_in_the_same_files_is_no_workflow(machine):
    for number, request in enumerate(["Round the cart total", "The cart forgets coupons", "Speed up the cart page"]):
        machine.claude(f"s{number}").prompt(request).edit("cart.py").edit("test_cart.py").run("pytest")
    assert skills(machine) == []


def test_edits_alone_are_a_workflow_if_they_are_asked_for_alike(machine):
    for number, word in enumerate(["basket", "voucher", "receipt"]):
        session = machine.claude(f"s{number}").prompt(f"Add a translation key for {word}")
        session.edit("locales/en.json").edit("locales/de.json").run("npm test")
    assert skills(machine)[0]["steps"] == ["Edit locales/en.json", "Edit locales/de.json", "npm test"]


def test_a_rare_workflow_is_found_among_commoner_and_later_ones(machine, monkeypatch):
    monkeypatch.setattr(tasks, "_LATEST_TURNS", 2)
    for number, request in enumerate(["Put the chart on the cluster", "QA needs tonight's build", "mach ein Update"]):
        session = (machine.codex if number else machine.claude)(f"a{number}").prompt(request).run("helm lint chart")
        session.run("helm package chart").run(f"helm upgrade shop shop-1.{number}.0.tgz --wait")
    for number in range(6):
        session = machine.claude(f"z{number}")
        for tool in range(20):
            session.prompt(f"Chore {tool}").run(f"tool{tool} prepare").run(f"tool{tool} finish")
    [skill] = [skill for skill in skills(machine, limit=50) if "helm" in skill["steps"][0]]
    assert skill["steps"] == ["helm lint chart", "helm package chart", "helm upgrade shop shop-<version>.tgz --wait"]


def test_steps_that_only_look_can_be_a_workflow(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Why is the worker crashing?").run("kubectl get pods -n jobs")
        session.run(f"kubectl logs worker-{number} -n jobs --previous")
    assert skills(machine)[0]["steps"] == [
        "kubectl get pods -n jobs",
        "kubectl logs worker-<number> -n jobs --previous",
    ]


def test_the_one_that_saves_more_comes_first_in_any_order_of_indexing(machine):
    for number in (2, 0, 1):
        deploy(machine.claude(f"d{number}"), number)
        session = machine.claude(f"s{number}").prompt("Restore the backup").run("dropdb shop")
        session.run("createdb shop").run("pg_restore -d shop last.dump").run("alembic upgrade head")
        skills(machine)
    assert [skill["slug"] for skill in skills(machine)] == ["restore-backup-shop", "ship-version-to-staging-shop"]
    machine.assert_equals_fresh_build("backup")


def test_two_projects_keep_their_own_ways(machine):
    for number in range(3):
        for project, before in (("shop", ["make assets", "make manifest"]), ("blog", ["hugo mod", "hugo deploy"])):
            session = machine.claude(f"{project}{number}", cwd=f"/work/{project}").prompt("Publish the site")
            for command in [*before, "cdnctl purge", "cdnctl warm"]:
                session.run(command)
    assert {skill["slug"]: skill["steps"][0] for skill in skills(machine)} == {
        "publish-site-shop": "make assets",
        "publish-site-blog": "hugo mod",
    }


@pytest.mark.parametrize(
    ("failing", "cure"),
    [
        ("stackctl apply", ["vault login", "stackctl apply"]),
        ("stack-ctl up", ["stack ctl up"]),
        ("forge --make out", ["git submodule update", "forge -C --make out", "forge --make out"]),
    ],
)
def test_a_shared_pitfall_and_its_cure_are_no_workflow(machine, failing, cure):
    for number, request in enumerate(["Round the cart total", "Translate the footer", "Why is login slow?"]):
        session = machine.claude(f"s{number}").prompt(request).run(failing, "Error: it cannot be done", 1)
        for command in cure:
            session.run(command)
    assert skills(machine) == []


def test_fetching_the_work_is_not_the_work(machine):
    for number, path in enumerate(["cart/total.py", "web/footer.ts", "login.go"]):
        session = machine.claude(f"s{number}").prompt("Handle the ticket's feedback").run(f"tickets show {number}")
        session.run(f"tickets list --related {number}").edit(path).run("make test")
    assert skills(machine) == []


def test_a_review_is_not_its_few_commands(machine):
    for number, name in enumerate(["cart", "footer", "login"]):
        session = machine.claude(f"s{number}").prompt("Audit the proposal").run(f"tickets show {number}")
        session.run(f"tickets diff {number}")
        for part in ("view", "model", "store", "rules"):
            session.run(f"cat {name}/{part}.py")
    assert skills(machine) == []


def test_calls_of_skills_and_tools_are_steps(machine):
    for number in range(3):
        session = machine.claude(f"s{number}").prompt("Wrap up: tidy, proofread, save, and tell the tracker")
        for skill in ({"skill": "tidy"}, {"skill": "proofread", "args": "strict"}, {"skill": "save"}):
            session.call("Skill", skill).result("Launched")
        session.run(f"git commit -m 'step {number}'").answer("Shall I tell the tracker?").prompt("yes")
        session.call("mcp__tracker__close_ticket", {"id": f"T-{number}"}).result("closed")
    [skill] = skills(machine)
    assert skill["steps"] == [
        "Skill tidy",
        "Skill proofread strict",
        "Skill save  # includes git commit",
        "Tool mcp__tracker__close_ticket",
    ]
    assert skill["title"] == "Run tidy through save (shop)" and skill["outline"][3]["outward"]


def test_the_same_tools_for_unlike_requests_are_no_workflow(machine):
    for number, request in enumerate(["Round the cart total", "Translate the footer", "Why is login slow?"]):
        session = machine.claude(f"s{number}").prompt(request)
        for tool in ("open", "click", "type"):
            session.call(f"mcp__browser__{tool}", {}).result("ok")
    assert skills(machine) == []
