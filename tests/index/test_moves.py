"""Homes that move, that have two paths, that are away, and that are no longer wanted."""

import json
import shutil
from pathlib import Path

import pytest

from sources.claude.writers import Claude
from sources.codex.writers import Codex
from support.machine import Machine, ids, sql, until

pytestmark = pytest.mark.posix


def configure(machine, *homes, archive=False, agent="claude"):
    machine.configure(f"archive = {json.dumps(archive)}\n[roots]\n{agent} = {json.dumps(list(map(str, homes)))}\n")


def indexed_homes(machine):
    return {Path(home.decode()) for (home,) in sql(machine.index, "SELECT home FROM files WHERE NOT archived")}


def as_an_earlier_release_left_it(machine):
    sql(machine.index, "DELETE FROM meta WHERE key = 'homes'")


def carry(home, target, *sessions):
    """Have the sessions' writers go on in another home."""
    for session in sessions:
        session.path = target / session.path.relative_to(home)


def copy_and_delete(home, target):
    shutil.copytree(home, target)
    shutil.rmtree(home)


def linked_back(machine, agent, home, target, move):
    move(home, target)
    home.symlink_to(target)


def named_by_a_variable(machine, agent, home, target, move):
    move(home, target)
    setattr(machine, f"{agent}_home", target)


def named_by_the_settings(machine, agent, home, target, move):
    move(home, target)
    archive = "archive = true" in (machine.data / "config.toml").read_text()
    configure(machine, target, archive=archive, agent=agent)


@pytest.mark.parametrize("archive", [False, True], ids=["plain", "archive"])
@pytest.mark.parametrize("is_recorded", [True, False], ids=["recorded", "earlier release"])
@pytest.mark.parametrize("move", [Path.rename, copy_and_delete])
@pytest.mark.parametrize("way", [linked_back, named_by_a_variable, named_by_the_settings])
@pytest.mark.parametrize(("agent", "writer"), [("claude", Claude), ("codex", Codex)])
def test_a_moved_home_is_followed(machine, agent, writer, way, move, is_recorded, archive):
    home, target = machine.home_of(agent), machine.home / "moved"
    kept, deleted = writer(home, "kept").turn("ferry"), writer(home, "deleted").turn("gangway")
    configure(machine, archive=archive)
    machine.ask("refresh")
    if not is_recorded:
        as_an_earlier_release_left_it(machine)
    way(machine, agent, home, target, move)
    carry(home, target, kept, deleted)
    kept.answer("one more thing").turn("bollard")
    assert machine.found("bollard") == ["kept"]
    assert (indexed_homes(machine), machine.problems()) == ({target}, {})
    deleted.path.unlink()
    assert [hit["archived"] for hit in machine.search("gangway")["results"]] == [True] * archive
    shown = machine.ask("show", session_id="kept")
    assert (shown["turn_count"], shown["archived"]) == (2, False)


@pytest.mark.parametrize("way", [linked_back, named_by_a_variable, named_by_the_settings])
def test_a_renamed_home_is_not_read_again_and_a_deletion_on_the_way_counts(machine, way):
    machine.claude("kept").turn("ferry")
    deleted = machine.claude("deleted").turn("gangway")
    configure(machine)
    machine.ask("refresh")
    deleted.path.unlink()
    way(machine, "claude", machine.claude_home, machine.home / "moved", Path.rename)
    done = machine.ask("refresh")
    assert (done["bytes_read"], done["files_removed"], machine.found("gangway")) == (0, 1, [])


@pytest.mark.parametrize("is_in_settings", [False, True])
def test_a_running_daemon_follows_a_link_to_a_copy(machine, is_in_settings):
    link = machine.home / "link" if is_in_settings else machine.claude_home
    original, copy = machine.home / "original", machine.home / "copy"
    kept, deleted = Claude(original, "kept").turn("ferry"), Claude(original, "deleted").turn("gangway")
    link.symlink_to(original)
    configure(machine, *[link] * is_in_settings)
    machine.daemon()
    shim = machine.shim()
    until(lambda: "deleted" in shim.call("search_history", query="gangway"))
    shutil.copytree(original, copy)
    link.unlink()
    link.symlink_to(copy)
    carry(original, copy, kept, deleted)
    kept.answer("one more thing").turn("bollard")
    deleted.path.unlink()
    assert "kept" in shim.call("search_history", query="bollard")
    assert "No matches" in shim.call("search_history", query="gangway")
    assert (machine.json("show", "kept")["turn_count"], machine.json("status")["mode"]) == (2, "daemon")
    assert indexed_homes(machine) == {copy}


@pytest.mark.parametrize("move", [Path.rename, copy_and_delete, shutil.copytree])
def test_the_whole_home_folder_moves_with_the_index(machine, move):
    machine.claude("kept").turn("ferry")
    deleted = machine.codex("deleted").turn("gangway")
    machine.codex("other").turn("bollard")
    machine.ask("refresh")
    move(machine.home, machine.home.with_name("other-user"))
    moved = Machine(machine.home.with_name("other-user"))
    carry(machine.home, moved.home, deleted)
    deleted.path.unlink()
    assert sorted(ids(moved.ask("list"))) == ["kept", "other"]
    assert indexed_homes(moved) == {moved.claude_home, moved.codex_home}


def test_an_index_that_holds_both_paths_already_is_mended(machine):
    home, target = machine.claude_home, machine.home / "moved"
    session = machine.claude("s1").turn("ferry")
    shutil.copytree(home, target)
    configure(machine, target)
    machine.ask("refresh")
    as_an_earlier_release_left_it(machine)
    configure(machine)
    shutil.rmtree(home)
    home.symlink_to(target)
    session.turn("gangway")
    assert machine.found("gangway") == ["s1"] and indexed_homes(machine) == {target}
    machine.assert_equals_fresh_build("ferry")


@pytest.mark.parametrize("name", ["a", ".a"], ids=["sorts later", "sorts earlier"])
def test_a_copy_that_lags_behind_adds_no_turn(machine, name):
    session = machine.claude("s1").turn("ferry").turn("gangway")
    shutil.copytree(machine.claude_home, machine.home / name)
    configure(machine, machine.home / name)
    machine.ask("refresh")
    session.answer("one more thing").turn("bollard")
    assert [turn["prompt"] for turn in machine.ask("show", session_id="s1")["turns"]] == ["ferry", "gangway", "bollard"]
    machine.assert_equals_fresh_build("thing")


def test_a_deletion_counts_in_another_callers_home_that_links_to_the_same_folder(machine):
    usual, second = machine.claude_home, machine.home / "second"
    kept, deleted = machine.claude("kept").turn("ferry"), machine.claude("deleted").turn("gangway")
    second.mkdir()
    (second / "projects").symlink_to(usual / "projects")
    for machine.claude_home in (second, usual):
        machine.ask("refresh")
    deleted.path.unlink()
    kept.answer("one more thing").turn("bollard")
    assert machine.found("gangway") == []
    assert machine.ask("show", session_id="kept")["turn_count"] == 2


@pytest.mark.parametrize("is_in_settings", [False, True])
def test_a_home_that_is_away_loses_nothing_even_of_what_it_shared(machine, is_in_settings):
    usual, second = machine.claude_home, machine.home / "disk" / "second"
    shared = machine.claude("shared").turn("ferry")
    shutil.copytree(usual, second)
    Claude(second, "own").turn("gangway")
    configure(machine, *[second] * is_in_settings)
    for machine.claude_home in (usual,) if is_in_settings else (second, usual):
        machine.ask("refresh")
    second.parent.rename(machine.home / "unmounted")
    machine.ask("refresh")
    shared.path.unlink()
    assert sorted(ids(machine.ask("list"))) == ["own", "shared"]


def test_an_older_backup_does_not_replace_a_home_that_is_away(machine):
    session = machine.claude("s1").turn("ferry")
    shutil.copytree(machine.claude_home, machine.home / "backup")
    session.turn("gangway")
    machine.ask("refresh")
    machine.claude_home.rename(machine.home / "unmounted")
    configure(machine, machine.home / "backup")
    assert machine.found("gangway") == ["s1"]


def test_a_root_behind_a_link_that_is_away_with_it_stays(machine):
    Claude(machine.home / "disk" / "real", "s1").turn("ferry")
    (machine.home / "disk" / "link").symlink_to("real")
    configure(machine, machine.home / "disk" / "link")
    machine.ask("refresh")
    (machine.home / "disk").rename(machine.home / "unmounted")
    assert machine.found("ferry") == ["s1"]


def test_a_link_that_switches_between_two_accounts_keeps_both(machine):
    for account in ("one", "two"):
        Claude(machine.home / account, account).turn(f"ferry {account}")
        machine.claude_home.unlink(missing_ok=True)
        machine.claude_home.symlink_to(machine.home / account)
        machine.ask("refresh")
    assert sorted(machine.found("ferry")) == ["one", "two"]


@pytest.mark.parametrize("archive", [False, True], ids=["plain", "archive"])
@pytest.mark.parametrize("is_away", [False, True], ids=["present", "away"])
def test_a_root_that_is_taken_out_of_the_settings_leaves(machine, archive, is_away):
    synced = machine.home / "synced"
    Claude(synced, "s1").turn("ferry")
    configure(machine, synced, archive=archive)
    machine.ask("refresh")
    if is_away:
        synced.rename(machine.home / "unmounted")
    configure(machine, archive=archive)
    assert [hit["archived"] for hit in machine.search("ferry")["results"]] == [True] * archive
    assert (indexed_homes(machine), machine.problems().keys() - {"no_history"}) == (set(), set())


def test_a_home_that_a_variable_named_too_stays_until_it_is_dropped(machine):
    second = machine.home / "second"
    Claude(second, "s1").turn("ferry")
    machine.claude("s2").turn("gangway")
    configure(machine, second)
    machine.cli("refresh", env={"CLAUDE_CONFIG_DIR": str(second)})
    assert "read again" in machine.cli("drop", "second", code=1).stderr
    configure(machine)
    assert machine.found("ferry") == ["s1"]
    assert "nothing is indexed" in machine.cli("drop", "third", code=1).stderr
    assert machine.cli("drop", "second/projects").stdout == f"Dropped 1 file of {second}.\n"
    assert ids(machine.ask("list")) == ["s2"]


def test_status_advises_dropping_a_missing_home_and_the_archive_keeps_it(machine):
    machine.claude("s1").turn("ferry")
    configure(machine, archive=True)
    machine.ask("refresh")
    shutil.rmtree(machine.claude_home)
    machine.daemon()
    problem = machine.problems()["missing_root"]
    assert "agent-history drop PATH" in problem["advice"]
    assert machine.json("drop", *problem["paths"])["files_removed"] == 1
    assert [hit["archived"] for hit in machine.json("search", "ferry")["results"]] == [True]
    assert machine.problems() == {}
