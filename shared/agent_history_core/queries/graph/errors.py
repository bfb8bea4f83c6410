"""The errors that belong to a subject, as against those that any work meets."""

import re
from collections import Counter, defaultdict

from agent_history_core.extract import entities, failures, shell_errors
from agent_history_core.extract.causes import Cause, cause
from agent_history_core.extract.check_steps import Purpose, check_steps
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.bare_failures import only_says_it_failed
from agent_history_core.queries.common.history import History
from agent_history_core.queries.graph import occurrences
from agent_history_core.queries.graph.occurrences import Occurrence, is_a_chore, working_steps
from agent_history_core.queries.graph.shares import ALL_WORDS, SOME_WORDS, Spot
from agent_history_core.queries.graph.subject import Subject
from agent_history_core.queries.graph.types import SubjectError
from agent_history_core.sources.events import Kind, Message

_POINTS_INTO_CODE = re.compile(r"\S{1,200}[:(]\d+[:,]\d+")  # as a compiler's does
_WORD = re.compile(r"[a-z0-9]+")
_OPENING_WORDS = 2
_SURE = 2
_WAS_THERE = 2  # an error from before the first edit is the problem itself, and weighs so much more


def subject_errors(history: History, subject: Subject) -> list[list[Occurrence]]:
    """Each error's occurrences, with the closest error first."""
    seen: dict[str, list[Occurrence]] = defaultdict(list)
    evidence: Counter[str] = Counter()
    edited: set[BlockRef] = set()  # the stretches in which something has been changed so far
    for stretch, spot, message in occurrences.messages(history, subject):
        if message.kind is Kind.EDIT:
            edited.add(stretch.ref)
        elif lines := entities.errors(message):
            line = max(lines, key=lambda line: subject.shares.of_text(failures.signature(line)))
            signature = failures.signature(line)
            own_share, was_there = subject.shares.of_text(signature), stretch.ref not in edited
            if stretch.is_about_it or own_share >= subject.enough_by_itself:
                weight = occurrences.weighed(subject, stretch, spot, own_share) * (_WAS_THERE if was_there else 1)
                seen[signature].append(Occurrence(line, weight, spot, message, signature))
                evidence[signature] += _evidence(history, seen[signature][-1], own_share, was_there)
    return occurrences.closest_first(group for signature, group in seen.items() if evidence[signature] >= _SURE)


def described(history: History, seen: list[Occurrence]) -> SubjectError:
    last = seen[-1]
    place = history.place(last.spot.ref, last.message.time)
    return SubjectError(**place, error=last.text, occurrences=len(seen), sessions=occurrences.sessions(seen))


def _evidence(history: History, met: Occurrence, own_share: float, was_there: bool) -> int:
    """That an error is the subject's. One that may be a slip on the way has half of what is needed, and must recur."""
    if own_share >= ALL_WORDS:
        return _SURE
    is_tied = own_share >= SOME_WORDS or _led_to_an_edit(history, met.spot, met.message)
    if _is_routine(met.text, met.message, was_there, is_tied):
        return 0
    return _SURE if was_there or is_tied else _SURE // 2


def _led_to_an_edit(history: History, spot: Spot, run: Message) -> bool:
    """Whether a command failed and the agent changed a file before it ran another."""
    following = history.messages(spot.ref.id)[spot.position + 1 :]
    done = next((message for message in following if message.kind is Kind.EDIT or working_steps(message)), None)
    return run.failed and done is not None and done.kind is Kind.EDIT


def _is_routine(line: str, message: Message, was_there: bool, is_tied: bool) -> bool:
    """True of what goes wrong in any work, such as a mistyped command, a refusal, or a slip in a new edit."""
    if message.kind is not Kind.COMMAND:
        return False
    if all(map(is_a_chore, working_steps(message))) or command_runs.passed(message):
        return True
    if cause(line) in (Cause.BLOCKED, Cause.USAGE) or shell_errors.common_wording(line):
        return True
    is_of_the_code = bool(check_steps(message.text)) and not _is_of_the_tool(line, message)
    if only_says_it_failed(line) or not (is_tied or is_of_the_code):
        return True
    is_a_slip = bool(_POINTS_INTO_CODE.match(line)) or (_ran(message, "lint") and not _ran(message, "test"))
    return is_a_slip and not was_there


def _is_of_the_tool(line: str, run: Message) -> bool:
    """A line that begins by naming the program that was run is that program's complaint, and not the project's."""
    opening = _WORD.findall(line.lower())[:_OPENING_WORDS]
    return any(step.name.partition(" ")[0] in opening for step in working_steps(run))


def _ran(message: Message, purpose: Purpose) -> bool:
    return any(check.purpose == purpose for check in check_steps(message.text))
