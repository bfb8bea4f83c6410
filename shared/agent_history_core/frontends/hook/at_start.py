"""At a session's start: the project's chief pitfalls, rules and commands, and a line on unfinished work."""

from itertools import zip_longest

from agent_history_core.caller import Caller
from agent_history_core.extract.text import one_line
from agent_history_core.frontends.hook.facts import Fact
from agent_history_core.index.selection import Selection
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons import phrases
from agent_history_core.queries.common.lessons.encounters import Encounters
from agent_history_core.queries.common.lessons.pitfalls import Found, find_pitfalls
from agent_history_core.queries.common.lessons.rules import standing_rules
from agent_history_core.queries.common.lessons.usual_commands import usual_commands
from agent_history_core.queries.common.project_roots import ProjectRoots
from agent_history_core.queries.common.style import code, count
from agent_history_core.queries.handoff.logic import handoff
from agent_history_core.queries.handoff.types import Handoff, HandoffResult

_MOST_PITFALLS, _MOST_RULES, _MOST_COMMANDS = 4, 3, 4
_MOST_SANDBOXED = 4
_GOAL_CHARS = 110
_STEP_CHARS = 80


def lessons(history: History, roots: ProjectRoots, folders: list[str], agent: str) -> list[Fact]:
    """The first of each kind comes before the second of any, so that a full brief has some of each."""
    selection = Selection(folders)
    rules = [
        Fact(f"rule {rule.quote}", phrases.rule(rule), "The user said")
        for rule in standing_rules(history, selection)[:_MOST_RULES]
    ]
    first_for_each_purpose = {usual.purpose: usual for usual in reversed(usual_commands(history, selection))}
    commands = [
        Fact(f"command {usual.command}", phrases.usual_command(usual), "Commands that passed")
        for usual in sorted(first_for_each_purpose.values(), key=lambda usual: -usual.sessions)[:_MOST_COMMANDS]
    ]
    pitfalls = _pitfalls(find_pitfalls(Encounters(history, roots), selection), agent)
    return [fact for row in zip_longest(pitfalls, rules, commands) for fact in row if fact]


def _pitfalls(found: list[Found], agent: str) -> list[Fact]:
    """What one agent's sandbox forbids is nothing to another agent, and takes a single line for that one."""
    found = [one for one in found if not one.is_of_a_sandbox or any(row.source == agent for row in one.rows)]
    sandboxed = [one for one in found if one.pitfall.cure_kind == "outside_sandbox"][:_MOST_SANDBOXED]
    texts = []
    for one in found:
        if one.pitfall.cure_kind != "outside_sandbox":
            failed, sessions = phrases.command(one.pitfall.failed_command), one.pitfall.sessions
            texts.append(f"Commands like {failed} failed in {sessions} sessions. {phrases.what_worked(one.pitfall)}")
        elif one is sandboxed[0]:
            listed = ", ".join(map(_briefly, sandboxed))
            texts.append(f"Commands like these failed in the sandbox, and worked outside it: {listed}")
    return [Fact(f"pitfall {text}", text, "Pitfalls") for text in texts[:_MOST_PITFALLS]]


def _briefly(found: Found) -> str:
    return f"{code(one_line(found.pitfall.failed_command, _STEP_CHARS))} ({found.pitfall.sessions} sessions)"


def unfinished_work(history: History, last: SessionRow) -> list[Fact]:
    """Edits that no commit took are no sign by themselves, since many people commit by hand."""
    state = handoff(history, Handoff(session_id=last.sid), Caller())
    if not (signs := _signs_of_more_to_do(state)):
        return []
    if state.uncommitted_count:
        signs.append(f"it had not committed {count(state.uncommitted_count, 'edited file')}")
    session = f"{state.source} session {phrases.short_id(state.session_id)} ({(state.updated or 'undated')[:10]})"
    subject = f'Unfinished: the latest work here, {session}, was on "{one_line(state.goal, _GOAL_CHARS)}"'
    text = f"{'; '.join([subject, *signs])}."
    return [Fact(f"unfinished {last.sid}", text)]


def _signs_of_more_to_do(state: HandoffResult) -> list[str]:
    signs = []
    plan, check = state.plan, state.last_check
    if plan and plan.left and not plan.is_outdated and not plan.predates_goal:
        signs.append(
            f'its plan had {count(len(plan.left), "step")} left, first "{one_line(plan.left[0], _STEP_CHARS)}"'
        )
    if check and check.passed is False and not check.edited_since and not check.committed_since:
        signs.append(f"its last check, {code(one_line(check.command, _STEP_CHARS))}, failed")
    if state.ending and not state.ending.finished and (signs or state.uncommitted_count):
        signs.append("its last turn had no closing answer")
    return signs
