"""What went wrong in a workflow's runs, and which of the project's lessons bear on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import entities, shell
from agent_history_core.extract.causes import Cause
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.curing.cures import messages_after, sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule
from agent_history_core.queries.skills import request_words, step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.types import SkillFailure
from agent_history_core.queries.skills.workflows import Workflow
from agent_history_core.sources.events import Kind, Message

_MOST_FAILURES = 3
_MOST_TRACED = 4
_MOST_LESSONS = 4
_CURE_CHARS = 200


class _Failed(NamedTuple):
    """One failure of a step."""

    run: int
    action: Action
    failure: FailedRun


def failures_in(history: History, runs: list[list[Action]], columns: list[Column]) -> list[SkillFailure]:
    """Those that several runs met, or that a distinctive step met, the commonest first. A red check is none."""
    alike: dict[tuple[str, str], list[_Failed]] = defaultdict(list)
    for failed in _failed_steps(history, runs, {column.key for column in columns}):
        assert failed.action.step
        alike[shell.without_target(failed.action.step.name), failed.failure.signature].append(failed)
    counts = {name: len({failed.run for failed in group}) for name, group in alike.items()}
    telling = [name for name in alike if counts[name] > 1 or step_keys.is_distinctive(alike[name][0].action.keys[0])]
    return [
        SkillFailure(*name, counts[name], _cure(history, alike[name]))
        for name in sorted(telling, key=lambda name: (-counts[name], name))[:_MOST_FAILURES]
    ]


def _failed_steps(history: History, runs: list[list[Action]], keys: set[str]) -> Iterator[_Failed]:
    for run, actions in enumerate(runs):
        for action in actions:
            if action.keys[0] in keys and action.failed and (errors := entities.errors(action.message)):
                failure = FailedRun(action.message, errors[0], history.session(action.ref.session).project)
                is_red = failure.is_a_failed_test or (failure.cause is Cause.CODE and len(action.keys) > 1)
                if failure.suspects == [action.step] and not is_red:
                    yield _Failed(run, action, failure)


def _cure(history: History, group: list[_Failed]) -> str:
    """The commands that were seen to get past it, in the latest run that shows any."""
    for _, action, failure in group[:_MOST_TRACED]:
        earlier = history.messages(action.ref.id)[: action.position]
        sequel = sequel_of(failure, messages_after(history, action.ref, action.position), earlier)
        if sequel.outcome != "cured" or not sequel.retry or sequel.kind not in ("command", "changed_command"):
            continue
        cures = [*sequel.steps, sequel.retry.run] if sequel.retry_is_the_cure else sequel.steps
        text = " ; ".join(cure.text.strip() for cure in cures)
        if all(cure.kind is Kind.COMMAND for cure in cures) and one_line(text, _CURE_CHARS) == text:
            return text
    return ""


def pitfalls_of(workflow: Workflow, columns: list[Column], pitfalls: list[Pitfall]) -> list[Pitfall]:
    """Those whose failed command is one of the steps. An everyday step has many, so there a run must have met it."""
    keys, turns = {column.key for column in columns}, _turns(workflow)

    def applies(pitfall: Pitfall) -> bool:
        steps = keys.intersection(_suspected_keys(pitfall))
        was_met = any((place.session_id, place.turn) in turns for place in pitfall.evidence)
        return bool(steps) and (was_met or any(map(step_keys.is_distinctive, steps)))

    return list(filter(applies, pitfalls))[:_MOST_LESSONS]


def _turns(workflow: Workflow) -> set[tuple[str, int]]:
    return {(turn.ref.sid, turn.ref.session_turn) for task in workflow.tasks for turn in task.turns}


def _suspected_keys(pitfall: Pitfall) -> list[str]:
    suspects = FailedRun(Message(Kind.COMMAND, pitfall.failed_command, failed=True), pitfall.error).suspects
    return [step_keys.command_key(shell.without_target(step.name), step.words) for step in suspects if not step.looks]


def rules_of(workflow: Workflow, rules: list[Rule]) -> list[Rule]:
    """Those that were given in one of its runs, or that name it or one of its distinctive steps."""
    turns = _turns(workflow)
    steps = [terms for key in workflow.keys if step_keys.is_distinctive(key) and (terms := request_words.terms_in(key))]
    its_name = workflow.terms & frozenset().union(*steps)

    def applies(rule: Rule) -> bool:
        said = request_words.terms_in(rule.quote)
        names_it = bool(said & its_name) or len(said & workflow.terms) > 1 or any(step <= said for step in steps)
        return (rule.session_id, rule.turn) in turns or names_it

    return list(filter(applies, rules))[:_MOST_LESSONS]
