"""The errors that belong to a subject, as against those that any work meets."""

import re
from collections import defaultdict

from agent_history_core.extract import entities, failures, shell_errors
from agent_history_core.extract.causes import Cause, cause
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.check_steps import Purpose, check_steps
from agent_history_core.queries.graph import occurrences
from agent_history_core.queries.graph.occurrences import Occurrence, is_a_chore, working_steps
from agent_history_core.queries.graph.shares import ALL_WORDS, SOME_WORDS
from agent_history_core.queries.graph.subject import Subject
from agent_history_core.queries.graph.types import SubjectError
from agent_history_core.sources.events import Kind, Message

_ONLY_SAYS_IT_FAILED = re.compile(r"(?:command|task|process|script) (?:failed|exited)|^exit (?:code|status)", re.I)
_POINTS_INTO_CODE = re.compile(r"\S{1,200}[:(]\d+[:,]\d+")  # as a compiler's does
_WORD = re.compile(r"[a-z0-9]+")
_OPENING_WORDS = 2
_WAS_THERE = 2  # an error from before the first edit is the problem itself, and weighs so much more


def subject_errors(history: History, subject: Subject) -> list[list[Occurrence]]:
    """Each error's occurrences, with the closest error first. One that may be a slip on the way must recur."""
    seen: dict[str, list[Occurrence]] = defaultdict(list)
    sure: set[str] = set()
    edited: set[BlockRef] = set()  # the stretches in which something has been changed so far
    for stretch, spot, message in occurrences.messages(history, subject):
        if message.kind is Kind.EDIT:
            edited.add(stretch.ref)
        elif lines := entities.errors(message):
            line = max(lines, key=lambda line: subject.shares.of_text(failures.signature(line)))
            signature = failures.signature(line)
            own_share, was_there = subject.shares.of_text(signature), stretch.ref not in edited
            is_tied = stretch.is_about_it or own_share >= subject.enough_by_itself
            if own_share >= ALL_WORDS or (is_tied and not _is_routine(line, message, was_there, own_share)):
                weight = occurrences.weighed(subject, stretch, spot, own_share) * (_WAS_THERE if was_there else 1)
                seen[signature].append(Occurrence(line, weight, spot, message, signature))
                if was_there or own_share >= SOME_WORDS:
                    sure.add(signature)
    return occurrences.closest_first(group for signature, group in seen.items() if signature in sure or len(group) > 1)


def described(history: History, seen: list[Occurrence]) -> SubjectError:
    last = seen[-1]
    place = history.place(last.spot.ref, last.message.time)
    return SubjectError(**place, error=last.text, occurrences=len(seen), sessions=occurrences.sessions(seen))


def _is_routine(line: str, message: Message, was_there: bool, own_share: float) -> bool:
    """True of what goes wrong in any work, such as a mistyped command, a refusal, or a slip in a new edit."""
    if message.kind is not Kind.COMMAND:
        return False
    if all(map(is_a_chore, working_steps(message))) or command_runs.passed(message):
        return True
    if cause(line) in (Cause.BLOCKED, Cause.USAGE) or shell_errors.common_wording(line):
        return True
    is_of_the_code = bool(check_steps(message.text)) and not _is_of_the_tool(line, message)
    if _ONLY_SAYS_IT_FAILED.search(line) or (own_share < SOME_WORDS and not is_of_the_code):
        return True
    is_a_slip = bool(_POINTS_INTO_CODE.match(line)) or (_ran(message, "lint") and not _ran(message, "test"))
    return is_a_slip and not was_there


def _is_of_the_tool(line: str, run: Message) -> bool:
    """A line that begins by naming the program that was run is that program's complaint, and not the project's."""
    opening = _WORD.findall(line.lower())[:_OPENING_WORDS]
    return any(step.name.partition(" ")[0] in opening for step in working_steps(run))


def _ran(message: Message, purpose: Purpose) -> bool:
    return any(check.purpose == purpose for check in check_steps(message.text))
