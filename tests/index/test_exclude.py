"""`exclude`, and the notion of a project that it shares with the project filter and with `recent`."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from agent_history_core.caller import Caller, Freshness
from agent_history_core.engine import Engine
from agent_history_core.index import checkouts
from agent_history_core.index.projections.text import Text
from agent_history_core.index.refresh import Refresher
from agent_history_core.requests import Search
from agent_history_core.system import timeouts
from support.machine import ids

PRIVATE = "zanzibarqx"


def exclude(machine, *patterns):
    quoted = ", ".join(f"'{pattern}'" for pattern in patterns)
    machine.configure(f"archive = true\nexclude = [{quoted}]")


def assert_kept_out(machine, but=()):
    assert sorted(ids(machine.ask("list"))) == sorted(but)
    assert PRIVATE.encode()[1:] not in machine.stored_bytes()
    assert not machine.problems()


def worktree(main, tree, record=".git/worktrees/tree"):
    """As git leaves them on disk."""
    (main / record).mkdir(parents=True, exist_ok=True)
    tree.mkdir(parents=True)
    (tree / ".git").write_text(f"gitdir: {main / record}\n")
    return str(tree)


@pytest.mark.parametrize(
    "pattern",
    [
        *("~/jobs/vault/*", "~/jobs/vault/**", "~/jobs/vault/**/*", "~/JOBS/Vault", "~/**/vault", "~/jobs/**/vault"),
        *("$HOME/jobs/vault", "${HOME}/jobs/vault", r"%USERPROFILE%\jobs\vault", r"$env:USERPROFILE\jobs\vault"),
        *("**/vault/**", "**/vault", "*/vault/*", "jobs/vault", "./jobs/vault", "vau?t"),
    ],
)
def test_each_way_to_write_a_folder_serves_exclude_and_the_filter(machine, pattern):
    machine.claude("top", cwd=f"{machine.home}/jobs/vault").turn(PRIVATE)
    machine.codex("below", cwd=f"{machine.home}/jobs/vault/api").turn(PRIVATE)
    machine.claude("beside", cwd=f"{machine.home}/jobs/vaults").turn("open words")
    here = Caller(cwd=str(machine.home), patient=True)
    assert sorted(ids(machine.ask("list", here, project=pattern))) == ["below", "top"]
    exclude(machine, pattern)
    assert_kept_out(machine, but=["beside"])


@pytest.mark.parametrize(
    ("pattern", "folders"),
    [
        (r"D:\Jobs\Vault", [r"\\?\D:\Jobs\Vault", r"d:\jobs\VAULT\api", "/mnt/d/Jobs/Vault", "/d/jobs/vault"]),
        (r"\\?\D:\Jobs\Vault", [r"D:\Jobs\Vault"]),
        (r"\\nas\jobs\vault", [r"\\?\UNC\nas\jobs\vault", r"\\NAS\Jobs\vault"]),
        ("/Users/sam/Vault", ["/Users/sam/vault", "/Users/sam/Vault"]),
        ("/work/[old] vault", ["/work/[old] vault/api"]),
    ],
)
def test_each_spelling_of_a_folder_is_one_project(machine, pattern, folders):
    for number, folder in enumerate(folders):
        machine.codex(f"c{number}", cwd=folder).turn(PRIVATE)
    assert len(machine.found(PRIVATE, project=pattern)) == len(folders)
    exclude(machine, pattern)
    assert_kept_out(machine)


def test_case_and_prefix_part_neither_a_report_nor_a_files_history(machine):
    for number, folder in enumerate([r"E:\Code\Dock", r"\\?\E:\Code\Dock", r"e:\code\dock"]):
        machine.codex(f"c{number}", cwd=folder).prompt("moor the boat").edit("Rope.py" if number else "rope.py")
    assert [len(project["sessions"]) for project in machine.ask("recent")["projects"]] == [3]
    assert len(machine.ask("file", path=r"E:\CODE\dock\ROPE.py")["results"]) == 3


def test_folders_that_differ_in_case_stay_apart_where_case_counts(machine):
    machine.claude("small", cwd="/work/dock").prompt("moor").edit("rope.py")
    machine.codex("large", cwd="/work/Dock").prompt("moor").edit("Rope.py")
    assert machine.found("moor", project="/work/Dock") == ["large"]
    assert ids(machine.ask("file", path="rope.py")) == ["small"]


@pytest.mark.posix
@pytest.mark.parametrize("removed", [False, True])
@pytest.mark.parametrize("pattern", ["~/jobs/vault", "~/jobs", "vault"])
def test_a_worktree_goes_with_its_project_even_after_it_is_removed(machine, pattern, removed):
    main = machine.home / "jobs/vault"
    trees = [worktree(main, machine.home / place) for place in ("hotfix", ".codex/worktrees/7a/vault")]
    for number, folder in enumerate(trees):
        machine.codex(f"c{number}", cwd=folder + "/api").turn(PRIVATE)
    machine.ask("refresh")
    for folder in trees if removed else ():
        shutil.rmtree(folder)
        checkouts.look_at_the_disk_again()
    assert len(machine.found(PRIVATE, project=str(main))) == 2
    exclude(machine, pattern)
    assert_kept_out(machine)
    machine.ask("refresh", rebuild=True)
    assert_kept_out(machine)


@pytest.mark.posix
def test_a_bare_repositorys_worktree_and_a_link_go_with_their_project(machine):
    main = machine.home / "vault.git"
    machine.codex("bare", cwd=worktree(main, machine.home / "feature", "worktrees/feature")).turn(PRIVATE)
    (machine.home / "shortcut").symlink_to(main)
    machine.claude("linked", cwd=str(machine.home / "shortcut")).turn(PRIVATE)
    assert len(machine.found(PRIVATE, project=str(main))) == 2
    exclude(machine, main)
    assert_kept_out(machine)


@pytest.mark.posix
def test_links_and_repositories_inside_a_worktree_or_below_a_wildcard_count(machine):
    tree = machine.home / "feature"
    worktree(machine.home / "jobs/vault", tree)
    (tree / "vendor/.git").mkdir(parents=True)
    (machine.home / "shortcut").symlink_to(tree / "vendor")
    (machine.home / "disk").mkdir()
    (machine.home / "jobs/safe").symlink_to(machine.home / "disk")
    for number, folder in enumerate(["feature/vendor", "shortcut", "disk"]):
        machine.claude(f"s{number}", cwd=str(machine.home / folder)).turn(PRIVATE)
    exclude(machine, "~/jobs/*")
    assert_kept_out(machine)


@pytest.mark.posix
def test_a_folder_that_has_just_become_an_excluded_worktree_counts(machine):
    exclude(machine, "~/vault")
    machine.claude("main", cwd=str(machine.home / "vault")).turn(PRIVATE)
    folder = worktree(machine.home / "dock", machine.home / "review")
    machine.claude("before", cwd=folder).turn("open words")
    assert machine.found("open") == ["before"]
    shutil.rmtree(folder)
    machine.claude("after", cwd=worktree(machine.home / "vault", machine.home / "review")).turn(PRIVATE)
    assert machine.found(PRIVATE) == []


def test_an_unreadable_forgotten_list_holds_up_no_exclusion(machine):
    machine.claude("s1", cwd="/work/vault").turn(f"{PRIVATE} plans")
    machine.claude("s2").turn("open plans")
    machine.ask("refresh")
    (machine.data / "history_graph.forgotten.json").write_text("{")
    exclude(machine, "/work/vault")
    result = machine.search("plans")
    assert ids(result) == ["s2"] and "forgotten.json" in result["index"]["reason"]


@pytest.mark.posix
def test_settings_that_link_to_nothing_stop_queries(machine):
    machine.data.mkdir()
    (machine.data / "config.toml").symlink_to(machine.home / "unmounted/config.toml")
    assert "links to a file that is missing" in machine.cli("list", code=1).stderr


def test_a_worktree_that_was_never_seen_goes_with_the_checkout_of_its_name(machine):
    exclude(machine, "/home/u/jobs")
    machine.codex("tree", cwd="/home/u/.codex/worktrees/7a/vault").turn(PRIVATE)
    machine.ask("refresh")
    machine.claude("main", cwd="/home/u/jobs/vault").turn(PRIVATE)
    assert_kept_out(machine)


@pytest.mark.parametrize("first", ["session", "subagent", "both"])
@pytest.mark.parametrize("excluded", ["/work/vault", "/tmp/build"])
def test_a_session_and_its_subagents_go_together_in_any_order(machine, excluded, first):
    exclude(machine, excluded)
    session = machine.claude("s1", cwd="/work/vault")
    agent = session.subagent("a1")
    agent.cwd = "/tmp/build"
    for transcript in (agent, session) if first == "subagent" else (session, agent):
        transcript.turn(PRIVATE)
        if first != "both":
            machine.ask("refresh")
    assert_kept_out(machine)
    exclude(machine, excluded, "/work/vault/other")
    assert machine.found(PRIVATE) == []
    exclude(machine)
    assert machine.ask("list")["results"][0]["subagents"] == 1


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_session_that_changes_folder_belongs_to_both(machine, agent):
    session = getattr(machine, agent)("s1").turn("early words")
    machine.ask("refresh")
    session.cwd = "/work/vault"
    if agent == "codex":
        session.write("turn_context", {"cwd": session.cwd})
    session.turn(PRIVATE)
    assert machine.found(PRIVATE, project="/work/vault") == machine.found("early", project="/work/shop") == ["s1"]
    assert machine.found("early", project="/work/vault") == []
    assert ids(machine.ask("list", project="vault")) == ["s1"]
    assert [found["project"] for found in machine.ask("recent", project="vault")["projects"]] == ["/work/vault"]
    exclude(machine, "/work/vault")
    assert_kept_out(machine)


def test_a_session_that_moves_into_an_excluded_folder_leaves_the_index_and_the_archive(machine):
    exclude(machine, "/work/vault")
    session = machine.claude("s1").turn(f"early {PRIVATE}")
    machine.ask("refresh")
    session.cwd = "/work/vault"
    session.turn(PRIVATE)
    assert_kept_out(machine)


def test_a_move_inside_a_turn_counts_and_so_does_a_command_that_is_sent_to_the_folder(machine):
    session = machine.claude("moved").prompt("early words")
    session.cwd = "/work/vault"
    session.answer(PRIVATE)
    machine.codex("sent").prompt("look").function("exec_command", {"cmd": "make", "workdir": "/work/vault"}, PRIVATE)
    assert machine.found(PRIVATE, project="/work/vault") == ["moved"]
    exclude(machine, "/work/vault")
    assert_kept_out(machine)


def test_a_folder_whose_name_is_redacted_can_be_found_and_excluded(machine):
    folder = "/work/ghp_" + "Zq7" * 12
    machine.claude("s1", cwd=folder).turn(PRIVATE)
    assert machine.found(PRIVATE, project=folder) == ["s1"]
    exclude(machine, folder)
    assert_kept_out(machine)


@pytest.mark.parametrize("indexed", [False, True])
def test_status_names_each_pattern_that_matches_nothing(machine, indexed):
    machine.claude("s1", cwd="/work/vault").turn(PRIVATE)
    machine.claude("s2").turn("open words")
    exclude(machine, "/work/vault", "/work/vualt", "$JOBS/vault")
    if indexed:
        machine.ask("refresh")
    messages = [problem["message"] for problem in machine.ask("status")["problems"]]
    assert messages == [f"the exclude pattern `{bad}` matches no session" for bad in ("/work/vualt", "$JOBS/vault")]


def test_an_exclusion_holds_while_another_process_has_the_write_lock(machine, monkeypatch):
    monkeypatch.setattr(timeouts, "WRITER_BUSY", 0.1)
    machine.claude("s1", cwd="/work/vault").turn(f"{PRIVATE} plans")
    machine.claude("s2").turn("open plans")
    machine.ask("refresh")
    exclude(machine, "/work/vault")
    with closing(machine.store().database) as database, database.lock("write.lock"):
        result = machine.search("zanzibarqz plans")
    assert ids(result) == ["s2"] and result["index"]["stale"] and PRIVATE not in str(result)
    assert_kept_out(machine, but=["s2"])


def test_a_reader_that_keeps_its_snapshot_has_the_purge_done_once_and_its_last_step_later(machine, monkeypatch):
    machine.claude("s1", cwd="/work/vault").turn(PRIVATE)
    machine.ask("refresh")
    purges, purge = [], Text.purge
    monkeypatch.setattr(Text, "purge", lambda text: purges.append(purge(text)))
    exclude(machine, "/work/vault")
    with closing(sqlite3.connect(machine.index)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT 1 FROM files").fetchall()
        assert [machine.found(PRIVATE) for _ in range(3)] == [[]] * 3
        assert len(purges) == 1 and list(machine.problems()) == ["unerased"]
        with closing((store := machine.store()).database):
            assert not Engine(Refresher(store)).run(Search(query=PRIVATE), Caller(), None, Freshness.AS_IS).results
    assert_kept_out(machine)


def test_a_disk_with_no_room_for_a_rewrite_holds_up_neither_the_exclusion_nor_indexing(machine, monkeypatch):
    machine.claude("s1", cwd="/work/vault").turn(PRIVATE)
    machine.ask("refresh")
    exclude(machine, "/work/vault")
    machine.claude("s2").turn("open words")
    with monkeypatch.context() as full:
        usage = shutil.disk_usage(machine.home)._replace(free=1000)
        full.setattr(shutil, "disk_usage", lambda path: usage)
        assert ids(machine.ask("list")) == ["s2"] and list(machine.problems()) == ["unerased"]
    assert_kept_out(machine, but=["s2"])


@pytest.mark.posix
def test_a_launchd_job_never_looks_into_a_folder_that_macos_guards(machine, monkeypatch):
    tree = worktree(machine.home / "Documents/dock", machine.home / "Documents/feature")
    machine.codex("c1", cwd=tree).prompt("moor the boat").edit("rope.py")
    exclude(machine, "~/Documents/vault")
    machine.claude("s1", cwd=str(machine.home / "Documents/vault")).turn(PRIVATE)
    monkeypatch.setenv("XPC_SERVICE_NAME", "local.agent-history")
    monkeypatch.setattr("agent_history_core.system.guarded_folders.sys", type(sys)("sys"))
    monkeypatch.setattr("agent_history_core.system.guarded_folders.sys.platform", "darwin", raising=False)
    looked_at = []
    for name in ("stat", "lstat", "open"):
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda path, *rest, real=real, **more: looked_at.append(path) or real(path, *rest, **more)
        )
    here = Caller(cwd=tree, patient=True)
    assert ids(machine.ask("search", here, query="moor", project=".")) == ids(machine.ask("file", here, path="rope.py"))
    assert machine.ask("recent")["total"] == 1 and machine.ask("handoff", here)["session_id"] == "c1"
    assert list(machine.problems()) == ["guarded"]
    assert not [path for path in looked_at if "/Documents" in str(path)]
