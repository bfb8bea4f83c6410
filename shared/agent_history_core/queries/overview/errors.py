"""The errors that a project's sessions met, as far as they are worth looking up."""

import re
from itertools import islice
from typing import NamedTuple

from agent_history_core.extract import entities, failures, shell
from agent_history_core.extract.causes import Cause, cause
from agent_history_core.index.projections import entities as entity_index
from agent_history_core.index.projections import symptoms
from agent_history_core.index.projections.symptoms import Complaint
from agent_history_core.index.selection import Selection
from agent_history_core.index.store import provenance
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.bare_failures import only_says_it_failed
from agent_history_core.queries.common.history import History

_EXAMINED = 40  # each may cost the unpacking of a block
_LONGEST_LINE = 300
# The reason is on another line: a heading, an exit code, an assertion without its values such as `expect(a).toBe(b)`.
_NEEDS_CONTEXT = re.compile(r":$|exited with (?:code|status) \d+$|\bexpect\(\w+\)[.\w]+\(\w*\)$")


class MetError(NamedTuple):
    """One line of an error, and the sessions that met it in any form."""

    line: str
    sessions: set[int]


def met_errors(history: History, selection: Selection, limit: int) -> list[MetError]:
    """Those of the most sessions first. One failure prints many lines, so a block gives only one."""
    snapshot = history.snapshot
    copies = provenance.copied_blocks(snapshot, provenance.originals(snapshot))
    by_block: dict[int, MetError] = {}
    for complaint in islice(filter(_reads_well, symptoms.commonest(snapshot, selection, copies)), _EXAMINED):
        if complaint.block not in by_block and _is_of_a_failure(history, complaint):
            sessions = entity_index.sessions_mentioning(snapshot, f"error:{complaint.key}", selection, copies)
            by_block[complaint.block] = MetError(complaint.line, sessions)
        if len(by_block) == limit:
            break
    return sorted(by_block.values(), key=lambda error: -len(error.sessions))


def _reads_well(complaint: Complaint) -> bool:
    """Whether the line says by itself what is wrong, to a person and to `fix`. A command mistyped once is a slip."""
    line = complaint.line
    if len(line) > _LONGEST_LINE or only_says_it_failed(line) or _NEEDS_CONTEXT.search(line):
        return False
    if complaint.sessions == 1 and cause(line) is Cause.USAGE:
        return False
    return failures.signature(line) == complaint.key and failures.error_lines(line, failed=True) == [line]


def _is_of_a_failure(history: History, complaint: Complaint) -> bool:
    """Not so if the run passed and only logged it, or if a look at some file found none."""
    run = history.messages(complaint.block)[complaint.position]
    lookers = tuple(f"{step.name}: " for step in shell.steps(run.text) if step.looks)
    if shell.only_looks(run.text) or complaint.line.startswith(lookers):
        return False
    return complaint.line in entities.errors(run) and command_runs.passed(run) is False
