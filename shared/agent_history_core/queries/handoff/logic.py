"""handoff: where a session stands, for whoever goes on with it."""

from agent_history_core.caller import Caller
from agent_history_core.extract.text import one_line
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common import checks, named_session, plans
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.last_words import LastWords, last_words
from agent_history_core.queries.handoff import goal
from agent_history_core.queries.handoff.repository import repository_fields
from agent_history_core.queries.handoff.shortening import shortened
from agent_history_core.queries.handoff.timeline import Timeline, Turn
from agent_history_core.queries.handoff.types import (
    Asked,
    Check,
    Ending,
    Handoff,
    HandoffResult,
    InTurn,
    Plan,
    Quote,
    Step,
)
from agent_history_core.sources.events import Kind, Message

_TEXT_CHARS = 4000
_LINE_CHARS = 200
_LISTED = 50  # steps
_LISTED_FAILING = 3
_TURNS_BACK = 10  # in which last words are looked for


def handoff(history: History, request: Handoff, caller: Caller) -> HandoffResult:
    session, agent = named_session.resolve(history, request.session_id, caller, request.project)
    agent = agent or _run_in_its_place(history, session)
    timeline = Timeline(history, session, agent, asking_blocks(history, caller, query=""))
    requests = goal.requests(timeline)
    current = next((asked for asked in requests if asked.role == "goal"), None)
    last_check, failing = _checks(timeline)
    words = _latest_words(history, timeline.turns[-_TURNS_BACK:])
    return HandoffResult(
        **session_fields(session),
        goal=goal.in_words(requests),
        requests=requests,
        turn_count=session.turns,
        instructions=goal.standing_instructions(timeline),
        plan=_plan(timeline, agent),
        **repository_fields(timeline),
        last_check=last_check,
        failing=failing,
        last_words=shortened(words.message.text, _TEXT_CHARS) if words else "",
        last_words_at=InTurn(**timeline.place(words.ref)) if words else None,
        earlier_answer=_earlier_answer(timeline, current, words),
        ending=_ending(timeline),
    )


def _run_in_its_place(history: History, session: SessionRow) -> str:
    """The latest subagent run, if the session has no transcript of its own."""
    runs = [] if session.turns or session.forked_from else history.snapshot.subagent_runs(session.id)
    return runs[-1] if runs else ""


def _plan(timeline: Timeline, agent: str) -> Plan | None:
    plan = plans.latest_plan(timeline.history, timeline.session, agent)
    if not plan:
        return None
    return Plan(
        **timeline.place(plan.ref),
        steps=[Step(one_line(step.text, _LINE_CHARS), step.state) for step in plan.steps[:_LISTED]],
        left=[one_line(step.text, _LINE_CHARS) for step in plan.left[:_LISTED]],
        proposal=shortened(plan.proposal, _TEXT_CHARS),
        approved=not plan.was_declined,
    )


def _checks(timeline: Timeline) -> tuple[Check | None, list[Check]]:
    """The last check, and the others that are still failing."""
    blocks = {id(message): ref for message, ref in timeline.deeds}
    messages = [message for message, _ in timeline.deeds]

    def described(check: checks.Check) -> Check:
        return Check(
            **timeline.place(blocks[id(check.run)]),
            command=one_line(check.command, _LINE_CHARS),
            passed=check.passed,
            reason=one_line(check.reason, _LINE_CHARS) if check.passed is False else "",
            edited_since=check.edited_since,
        )

    last = checks.last_check(messages)
    others = [check for check in checks.still_failing(messages) if last and check.run is not last.run]
    return described(last) if last else None, [described(check) for check in others[-_LISTED_FAILING:]]


def _latest_words(history: History, turns: list[Turn]) -> LastWords | None:
    return next(filter(None, (last_words(history, turn) for turn in reversed(turns))), None)


def _earlier_answer(timeline: Timeline, current: Asked | None, last: LastWords | None) -> Quote | None:
    """After "commit it" the last words say little. What the work came to is in the fullest recent answer."""
    if not last or not current:
        return None
    before = timeline.turns[: timeline.turns.index(timeline.turn_of(last.ref))]
    answers = []
    for turn in reversed(before[-_TURNS_BACK:]):
        if (
            not current.inherited_from
            and turn[0].session == last.ref.session
            and turn[0].session_turn < current.turn - 1
        ):
            break
        if (words := last_words(timeline.history, turn)) and words.closing:
            answers.append(words)
            if len(words.message.text) >= 2 * _LINE_CHARS:
                break
    if not answers:
        return None
    fullest = max(answers, key=lambda words: len(words.message.text))
    return Quote(**timeline.place(fullest.ref), quote=shortened(fullest.message.text, _TEXT_CHARS))


def _ending(timeline: Timeline) -> Ending | None:
    if not timeline.turns:
        return None
    turn = timeline.turns[-1]
    words = last_words(timeline.history, turn)
    finished = bool(words and words.closing)
    steps = [] if finished else [step for message in timeline.history.shown(turn[-1:]) if (step := _step(message))]
    return Ending(**timeline.place(turn[0]), finished=finished, last_step=steps[-1] if steps else "")


def _step(message: Message) -> str:
    """A call in a few words, with how it ended; empty for any other message."""
    if not message.call or message.kind is Kind.THOUGHT:
        return ""
    what = message.text if message.kind is Kind.COMMAND else f"{message.name} {message.path or message.text}"
    outcome = " (failed or refused)" if message.failed else "" if message.settled else " (no result)"
    return one_line(what, _LINE_CHARS) + outcome
