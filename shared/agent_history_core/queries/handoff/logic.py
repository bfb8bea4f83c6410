"""handoff: where a session stands, for whoever goes on with it."""

from agent_history_core.caller import Caller
from agent_history_core.extract.text import one_line
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common import named_session
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.progress import plans
from agent_history_core.queries.common.progress.last_words import LastWords, last_words
from agent_history_core.queries.handoff import goal
from agent_history_core.queries.handoff.checked import check_fields
from agent_history_core.queries.handoff.repository import repository_fields
from agent_history_core.queries.handoff.shortening import bounded, by_its_ends
from agent_history_core.queries.handoff.timeline import Timeline, Turn
from agent_history_core.queries.handoff.types import (
    Asked,
    Ending,
    Handoff,
    HandoffResult,
    InTurn,
    Plan,
    Quote,
    Step,
)
from agent_history_core.sources.events import Kind, Message

_ONLY_THE_LATEST = "This session is long: its commits, edits and checks are those of its latest part."
_LINE_CHARS = 200
_SAYS_IT_ALL_CHARS = 2000  # last words of this length need no other answer beside them
_FULL_ANSWER_CHARS = 400
_LISTED = 50  # steps
_TURNS_BACK = 10  # in which last words are looked for


def handoff(history: History, request: Handoff, caller: Caller) -> HandoffResult:
    session, agent = named_session.resolve(history, request.session_id, caller, request.project)
    agent = agent or _run_in_its_place(history, session)
    timeline = Timeline(history, session, agent, asking_blocks(history, caller, query=""))
    repository = repository_fields(timeline)
    requests = goal.requests(timeline, [*repository["commits"], *repository["pull_requests"]])
    words = _latest_words(history, timeline.turns[-_TURNS_BACK:])
    return HandoffResult(
        **session_fields(session),
        goal=goal.in_words(requests),
        requests=requests,
        turn_count=session.turns,
        instructions=goal.standing_instructions(timeline),
        plan=_plan(timeline, requests),
        **repository,
        **check_fields(timeline),
        last_words=bounded(words.message.text) if words else "",
        last_words_at=InTurn(**timeline.place(words.ref)) if words else None,
        earlier_answer=_earlier_answer(timeline, requests, words),
        ending=_ending(timeline),
        notes=[_ONLY_THE_LATEST] if timeline.is_cut else [],
    )


def _run_in_its_place(history: History, session: SessionRow) -> str:
    """The latest subagent run, if the session has no transcript of its own."""
    runs = [] if session.turns or session.forked_from else history.snapshot.subagent_runs(session.id)
    return runs[-1] if runs else ""


def _plan(timeline: Timeline, requests: list[Asked]) -> Plan | None:
    plan = plans.plan_in(timeline.history, [ref for turn in timeline.turns for ref in turn])
    if not plan:
        return None
    subject = next((asked for asked in requests if asked.role != "other"), None)
    return Plan(
        **timeline.place(plan.ref),
        predates_goal=bool(subject and timeline.position_at(plan.ref) < timeline.position_of(subject)),
        steps=[Step(one_line(step.text, _LINE_CHARS), step.state) for step in plan.steps[:_LISTED]],
        left=[one_line(step.text, _LINE_CHARS) for step in plan.left[:_LISTED]],
        proposal=bounded(plan.proposal),
        approved=not plan.was_declined,
    )


def _latest_words(history: History, turns: list[Turn]) -> LastWords | None:
    return next(filter(None, (last_words(history, turn) for turn in reversed(turns))), None)


def _earlier_answer(timeline: Timeline, requests: list[Asked], last: LastWords | None) -> Quote | None:
    """After "commit it" the last words say little. What the work came to is in the latest full answer before them."""
    subject = next((asked for asked in requests if asked.role != "other"), None)
    if not last or not subject or len(last.message.text) > _SAYS_IT_ALL_CHARS:
        return None
    end = timeline.position_at(last.ref)
    start = timeline.position_of(subject) - 1  # the answer before a request may be what it refers to
    turns = timeline.turns[max(0, start, end - _TURNS_BACK) : end]
    answers = [words for turn in reversed(turns) if (words := last_words(timeline.history, turn)) and words.closing]
    chosen = max(answers, key=lambda words: min(len(words.message.text), _FULL_ANSWER_CHARS), default=None)
    return Quote(**timeline.place(chosen.ref), quote=bounded(chosen.message.text)) if chosen else None


def _ending(timeline: Timeline) -> Ending | None:
    if not timeline.turns:
        return None
    turn = timeline.turns[-1]
    words = last_words(timeline.history, turn)
    finished = bool(words and words.closing)
    steps = [] if finished else [step for message in timeline.history.shown(turn[-1:]) if (step := _step(message))]
    return Ending(**timeline.place(turn[0]), finished=finished, last_step=steps[-1] if steps else "")


def _step(message: Message) -> str:
    """A call in a few words, with how it ended; empty for other messages, and for the upkeep of a plan."""
    if not message.call or message.plan:
        return ""
    what = message.text if message.kind is Kind.COMMAND else f"{message.name} {message.path or message.text}"
    outcome = " (failed or refused)" if message.failed else "" if message.settled else " (no result)"
    return by_its_ends(what, _LINE_CHARS) + outcome
