"""Making a message fit to be stored: scrubbed, within its limits, and with the result of its call."""

from functools import lru_cache

from agent_history_core.extract import paths
from agent_history_core.extract.text import scrub_start, scrub_within
from agent_history_core.sources.events import REFUSED_COMMAND, Facts, Kind, Message, Outcome, Plan, PlanStep
from agent_history_core.sources.own_calls import is_anothers
from agent_history_core.system import limits

_KEPT_WHOLE = (Kind.PROMPT, Kind.ANSWER, Kind.COMMAND, Kind.REMARK, Kind.NOTE)
_PATH_CHARS = 4096
_BRANCH_CHARS = 300
_NAME_CHARS = 200
_STEP_CHARS = 1000
_MOST_STEPS = 200
_scrub_name = lru_cache(maxsize=256)(scrub_start)  # the same few paths and tools recur


def clean_path(path: str) -> str:
    return _scrub_name(path, _PATH_CHARS)


def clean_branch(branch: str) -> str:
    return _scrub_name(branch, _BRANCH_CHARS)


def clean_plan(plan: Plan) -> Plan:
    steps = [
        PlanStep(scrub_within(step.text, _STEP_CHARS), step.state, _scrub_name(step.key, _NAME_CHARS))
        for step in plan.steps[:_MOST_STEPS]
    ]
    return Plan(steps, plan.is_change, scrub_within(plan.proposal, limits.MESSAGE_CHARS))


def clean(message: Message, facts: Facts) -> None:
    limit = limits.OUTPUT_CHARS
    if message.kind in _KEPT_WHOLE:
        limit = limits.MESSAGE_CHARS
        if len(message.text) > limit:
            facts.oversized += 1
    message.text = scrub_within(message.text, limit)
    if message.output:  # a source may give a call together with its result
        message.output = scrub_within(message.output, limits.OUTPUT_CHARS)
    message.time = message.time or facts.time
    if message.path or message.name:
        message.path, message.name = clean_path(message.path), _scrub_name(message.name, _NAME_CHARS)
    if message.folder:
        is_usual = message.folder == facts.cwd or paths.portable(message.folder) == paths.portable(facts.cwd)
        message.folder = "" if is_usual else clean_path(message.folder)
    if message.plan:
        message.plan = clean_plan(message.plan)


def take_result(message: Message, outcome: Outcome) -> None:
    if message.kind is Kind.LOOKUP and outcome.final and is_anothers(message, outcome.output):
        message.kind = Kind.TOOL
    message.settled = outcome.final or message.kind is Kind.LOOKUP
    message.exit_code, message.failed = outcome.exit_code, outcome.failed
    message.name = outcome.action or message.name
    if outcome.refused:
        _never_ran(message)
    if outcome.step_key and message.plan:
        for step in message.plan.steps:
            step.key = _scrub_name(outcome.step_key, _NAME_CHARS)
    if message.kind is Kind.LOOKUP:
        message.text = ""
    elif outcome.output and (message.kind is not Kind.EDIT or outcome.failed):
        output = outcome.output if outcome.replace else message.output + outcome.output
        message.output = scrub_within(output, limits.OUTPUT_CHARS)


def _never_ran(message: Message) -> None:
    """A call is written before it is refused. Its kind is no part of its hash, so that can still change."""
    if message.kind is Kind.COMMAND:
        message.kind, message.name = Kind.TOOL, REFUSED_COMMAND
        message.exit_code, message.unsandboxed = None, False
    elif message.kind is Kind.TOOL:
        message.plan = None
