"""Derived output changes only with its version, or else existing indexes would keep the old output."""

from agent_history_core.extract import redact, shell
from agent_history_core.sources.cline import tasks
from support import fingerprints


def unversioned_changes(machine):
    recorded, current = fingerprints.recorded(), fingerprints.current(machine)
    return [name for name in current if name in recorded and current[name].needs_a_new_version(recorded[name])]


def test_derived_output_has_not_changed_without_its_version(machine):
    assert not unversioned_changes(machine), "raise the version of these, and run scripts/record_fingerprints.py"


def test_the_recording_is_up_to_date(machine):
    assert fingerprints.current(machine) == fingerprints.recorded(), "run scripts/record_fingerprints.py"


def test_a_change_to_redaction_is_laid_to_the_derivation(machine, monkeypatch):
    monkeypatch.setattr(redact, "MARK", "[HIDDEN]")
    assert "derivation" in unversioned_changes(machine)


def test_a_change_to_extraction_is_laid_to_its_projection(machine, monkeypatch):
    monkeypatch.setattr(shell, "without_target", str.upper)
    assert "projection commands" in unversioned_changes(machine)


def test_a_change_to_a_parser_is_laid_to_its_source(machine, monkeypatch):
    monkeypatch.setattr(tasks, "id_of", lambda path: "another")
    assert "source cline tasks" in unversioned_changes(machine)
