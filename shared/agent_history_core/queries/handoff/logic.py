"""handoff: where a session stands, for whoever goes on with it."""

from agent_history_core.caller import Caller
from agent_history_core.extract import paths
from agent_history_core.extract.text import one_line
from agent_history_core.index.store.snapshot import SessionRow
from agent_history_core.queries.common import named_session
from agent_history_core.queries.common.asking_turn import asking_blocks
from agent_history_core.queries.common.history import History, session_fields
from agent_history_core.queries.common.progress import plans
from agent_history_core.queries.common.progress.commit_state import is_temporary
from agent_history_core.queries.common.progress.last_words import closing_answer
from agent_history_core.queries.handoff import goal, wording
from agent_history_core.queries.handoff.answers import answer_fields
from agent_history_core.queries.handoff.checked import check_fields
from agent_history_core.queries.handoff.constraints import standing_instructions, stated_wishes
from agent_history_core.queries.handoff.repository import repository_fields
from agent_history_core.queries.handoff.shortening import bounded
from agent_history_core.queries.handoff.timeline import Timeline
from agent_history_core.queries.handoff.types import Asked, Handoff, HandoffResult, InTurn, Plan, Step
from agent_history_core.sources.events import Kind

_ONLY_THE_LATEST = "This session is long: its commits, edits and checks are those of its latest part."
_LINE_CHARS = 200
_LISTED = 50  # steps


def handoff(history: History, request: Handoff, caller: Caller) -> HandoffResult:
    session, agent = named_session.resolve(history, request.session_id, caller, request.project)
    agent = agent or _run_in_its_place(history, session)
    timeline = Timeline(history, session, agent, asking_blocks(history, caller, query=""))
    repository = repository_fields(timeline)
    requests = goal.requests(timeline, [*repository["commits"], *repository["pull_requests"]])
    return HandoffResult(
        **session_fields(session),
        last_folder=_last_folder(timeline),
        goal=goal.in_words(requests),
        requests=requests,
        request_count=max(len(requests), sum(bool(exchange.words) for exchange in timeline.exchanges)),
        turn_count=session.turns,
        instructions=standing_instructions(timeline),
        wishes=stated_wishes(timeline),
        plan=_plan(timeline, requests),
        **repository,
        **check_fields(timeline),
        **answer_fields(timeline),
        notes=[_ONLY_THE_LATEST] if timeline.is_cut else [],
    )


def _run_in_its_place(history: History, session: SessionRow) -> str:
    """The latest subagent run, if the session has no transcript of its own."""
    runs = [] if session.turns or session.forked_from else history.snapshot.subagent_runs(session.id)
    return runs[-1] if runs else ""


def _last_folder(timeline: Timeline) -> str:
    """The work may have moved to another checkout, or the project's folder been renamed."""
    commands = [message for message, _ in timeline.deeds if message.kind is Kind.COMMAND]
    folder = paths.portable(commands[-1].folder) if commands else ""
    has_moved = not paths.is_within(folder, paths.portable(timeline.session.project))
    return folder if has_moved and not is_temporary(f"{folder}/") else ""


def _plan(timeline: Timeline, requests: list[Asked]) -> Plan | None:
    plan = plans.plan_in(timeline.history, [ref for turn in timeline.turns for ref in turn])
    if not plan:
        return None
    subject = next((asked for asked in requests if asked.is_goal), None)
    edits = [entry for entry in timeline.deeds if entry.message.kind is Kind.EDIT and not entry.message.failed]
    last_edit = max((message.time or ref.started for message, ref in edits), default=0)
    position = timeline.position_at(plan.ref)
    return Plan(
        **timeline.place(plan.ref),
        steps=[Step(one_line(step.text, _LINE_CHARS), step.state) for step in plan.steps[:_LISTED]],
        left=[one_line(step.text, _LINE_CHARS) for step in plan.left[:_LISTED]],
        is_outdated=last_edit > plan.time and bool(closing_answer(timeline.history, timeline.turns[position])),
        predates_goal=bool(subject and position < timeline.position_of(subject)),
        proposal=bounded(plan.proposal, wording.binds),
        proposed_at=InTurn(**timeline.place(plan.proposed_in)) if plan.proposed_in else None,
        work_followed=bool(plan.proposal) and last_edit > plan.proposed_time,
        approved=not plan.was_declined,
    )
