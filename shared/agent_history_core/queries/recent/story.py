"""What was asked and answered in a session, and what its last turn leaves open. All of it is quoted."""

from itertools import takewhile

from agent_history_core.extract import paths, shell
from agent_history_core.extract.text import gist, one_line
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress import checks
from agent_history_core.queries.common.requests_made import request_made
from agent_history_core.queries.recent import goals, loose_ends, quotations
from agent_history_core.queries.recent.exchanges import Exchange, asks, chief, exchanges
from agent_history_core.queries.recent.turns import Turn
from agent_history_core.queries.recent.types import Earlier, Work
from agent_history_core.sources.events import Kind, Message

_MOST_GOALS = 20
_MOST_EARLIER = 12
_GOAL_CHARS = 220
_REQUEST_CHARS = 120
_BARE_CHARS = 80  # so short an answer, such as "Applied.", does not say what was done
_LINE_CHARS = 160
_NARRATION_CHARS = 300
_OUTCOME_CHARS = 800
_FINDINGS_CHARS = 1000  # for the outcome of a session that changed nothing, since its words are its work
_EARLIER_CHARS = 500
_ALL_EARLIER_CHARS = 2400


def add_story(work: Work, history: History, turns: list[Turn]) -> None:
    parts = exchanges(turns)
    work.subagents_only = bool(turns[0].first.agent)
    _add_goals(work, history, turns)
    if answered := [part for part in parts if part.telling]:
        last = next(turn for turn in reversed(turns) if turn.closing)
        _add_outcome(work, last, answered[-1], is_alone=len(parts) == 1 and last is turns[-1])
        work.outcome_request = _request(work, answered[-1])
        _add_earlier(work, history, answered, last)
    _add_ending(work, parts[-1])


def _add_goals(work: Work, history: History, turns: list[Turn]) -> None:
    opening = next((turn for turn in turns if turn.prompt), None)
    asked = [goals.worded(turn.prompt, _GOAL_CHARS) for turn in turns if asks(turn)]
    if opening and not asks(opening):  # the period may begin with a go-ahead for something older
        asked.insert(0, request_made(history, opening.first, _GOAL_CHARS).text)
    asked = list(dict.fromkeys(asked))
    work.goals, work.goals_total = asked[:_MOST_GOALS], len(asked)


def _add_outcome(work: Work, last: Turn, part: Exchange, is_alone: bool) -> None:
    room = _OUTCOME_CHARS if work.files or work.commits else _FINDINGS_CHARS
    work.outcome = quotations.main_points(last.closing, room, part.last_request)
    work.outcome_turn = None if is_alone else last.number


def _add_earlier(work: Work, history: History, parts: list[Exchange], last: Turn) -> None:
    candidates = [part for part in parts if part.telling is not last and _is_news(part)]
    shown = chief(candidates, _MOST_EARLIER)
    room = min(_EARLIER_CHARS, _ALL_EARLIER_CHARS // max(1, len(shown)))
    for part in shown:
        if part.telling and (answer := quotations.lasting_points(part.telling.closing, room, part.last_request)):
            is_bare = not part.requests and len(answer) < _BARE_CHARS
            request = _accepted(history, part.turns[0]) if is_bare else _request(work, part)
            is_committed = _is_committed(part, parts[parts.index(part) + 1 :])
            work.earlier.append(Earlier(part.telling.number, request, answer, part.edits, is_committed))
    work.earlier_total = len(work.earlier) + len(candidates) - len(shown)


def _is_news(part: Exchange) -> bool:
    """A short answer without edits is none if it only reports a commit, or replies to a go-ahead by doing nothing."""
    if part.edits or any(len(turn.closing) > _EARLIER_CHARS for turn in part.turns):
        return True
    return not part.commits and bool(part.requests or part.steps)


def _is_committed(part: Exchange, later: list[Exchange]) -> bool:
    """Whether a commit followed before other edits did."""
    return any(one.commits for one in [part, *takewhile(lambda one: not one.edits, later)])


def _request(work: Work, part: Exchange) -> str:
    """Its first and last request, without the one that stands as the session's goal."""
    asked = [prompt for prompt in part.requests if goals.worded(prompt, _GOAL_CHARS) not in work.goals[:1]]
    ends = dict.fromkeys(goals.worded(prompt, _REQUEST_CHARS) for prompt in asked[:1] + asked[-1:])
    return ", then: ".join(ends)


def _accepted(history: History, turn: Turn) -> str:
    """A go-ahead, with the proposal that it accepted."""
    made = request_made(history, turn.first, _REQUEST_CHARS)
    return f"{made.go_ahead} (in reply to: {made.text})" if made.is_proposal else ""


def _add_ending(work: Work, part: Exchange) -> None:
    """What the last turn leaves to be answered or done."""
    last = part.turns[-1]
    if last.closing:
        if (asked := loose_ends.question(last.closing)) and not work.subagents_only:
            work.unanswered.append(f"The agent asked: {asked}")
        work.open += [f"The agent said: {said}" for said in loose_ends.undone(last.closing)]
        work.blocked += [f"The agent said: {said}" for said in loose_ends.obstacles(last.closing)]
    elif last.goes_on:
        work.open.append(f"Turn {last.number} was still under way")
    else:
        _add_broken_off(work, part)


def _add_broken_off(work: Work, part: Exchange) -> None:
    """The turns since the last closing answer."""
    unanswered = list(takewhile(lambda turn: not turn.closing, reversed(part.turns)))[::-1]
    begun = [turn for turn in unanswered if turn.was_taken_up]
    last = unanswered[-1]
    if begun:
        so_far = Exchange(unanswered if last.was_taken_up else unanswered[:-1])
        request = _request(work, so_far) if so_far.requests else gist(begun[-1].prompt, _LINE_CHARS)
        work.open.append(_unfinished(begun[-1], request))
    if not last.was_taken_up and not last.prompt.startswith("/"):
        work.unanswered.append(gist(last.prompt, _LINE_CHARS))


def _unfinished(turn: Turn, request: str) -> str:
    last = turn.messages[-1]
    asked = f' ("{request}")' if request else ""
    if last.plan and last.plan.proposal:
        plan = gist(last.plan.proposal, _NARRATION_CHARS)
        return f"Turn {turn.number}{asked} ends with a plan that was not begun in this session: {plan}"
    parts = [f"Turn {turn.number}{asked} breaks off in the transcript."]
    if turn.narration:
        parts.append(f'Last said: "{quotations.last_said(turn.narration, _NARRATION_CHARS)}"')
    elif report := _subagents_report(turn):
        parts.append(f'A subagent said: "{quotations.main_points(report, _EARLIER_CHARS)}"')
    since_it_spoke = list(takewhile(lambda message: message.kind is not Kind.ANSWER, reversed(turn.messages)))
    if (check := checks.last_check(reversed(since_it_spoke))) and check.passed and not check.edited_since:
        parts.append(f"Then `{one_line(check.command, _LINE_CHARS)}` passed.")
    elif turn.narration and last.kind is Kind.EDIT and last.settled and not last.failed:
        parts.append(f"Then it edited {paths.file_name(last.path)}.")
    awaited = takewhile(_lacks_result, reversed(turn.messages))
    if lines := [f"`{one_line(run.text, _LINE_CHARS)}`" for run in awaited if not shell.only_looks(run.text)]:
        parts.append(f"No result is recorded for {' or '.join(reversed(lines[:2]))}")
    return " ".join(parts)


def _subagents_report(turn: Turn) -> str:
    """The result of the task with which a turn ends, or the last note after a task."""
    last = turn.messages[-1]
    has_delegated = any(message.kind is Kind.NOTE and message.call for message in turn.messages)
    if not has_delegated or last.kind is not Kind.NOTE or last.failed:
        return ""
    return last.output if last.call else last.text


def _lacks_result(message: Message) -> bool:
    return message.kind is Kind.COMMAND and not (message.settled or message.output)
