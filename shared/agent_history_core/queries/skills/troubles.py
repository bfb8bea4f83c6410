"""What went wrong in a workflow's runs, and which of the project's lessons bear on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agent_history_core.extract import entities, paths, shell
from agent_history_core.extract.causes import Cause
from agent_history_core.extract.text import one_line
from agent_history_core.queries.common.curing.cures import messages_after, sequel_of
from agent_history_core.queries.common.curing.failed_run import FailedRun
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.lessons.lesson_types import Pitfall, Rule, Wording
from agent_history_core.queries.skills import request_words, step_keys
from agent_history_core.queries.skills.actions import Action
from agent_history_core.queries.skills.alignment import Column
from agent_history_core.queries.skills.types import SkillFailure
from agent_history_core.queries.skills.workflows import Workflow
from agent_history_core.sources.events import Kind, Message

_MOST_FAILURES = 3
_MOST_TRACED = 4
_MOST_LESSONS = 4
_MOST_RULES = 6
_CURE_CHARS = 200
_ERROR_CHARS = 160
_TELLING_WORDS = 5


class _Failed(NamedTuple):
    """One failure of a step."""

    run: int
    action: Action
    failure: FailedRun


def failures_in(
    history: History, runs: list[list[Action]], columns: list[Column], given_up: list[Column]
) -> list[SkillFailure]:
    """Those that several runs met, or that a distinctive step met, the commonest first. A red check is none.

    `given_up` are the steps that never worked. They come first, since the draft tells of them nowhere else.
    """
    hopeless = {column.key for column in given_up}
    alike: dict[tuple[str, str], list[_Failed]] = defaultdict(list)
    for failed in _failed_steps(history, runs, {column.key for column in columns}, hopeless):
        assert failed.action.step
        alike[shell.without_target(failed.action.step.name), failed.failure.signature].append(failed)
    found = []
    for (step, _), group in alike.items():
        key, count = group[0].action.keys[0], len({failed.run for failed in group})
        if count > 1 or step_keys.is_distinctive(key):
            found.append((SkillFailure(step, _error(group[0].failure), count, "", key in hopeless), group))
    found.sort(key=lambda one: (not one[0].never_passed, -one[0].runs, one[0].step, one[0].error))
    for failure, group in found[:_MOST_FAILURES]:
        failure.cure = _cure(history, group) or _next_form(runs, group)
    return [failure for failure, _ in found[:_MOST_FAILURES]]


def _failed_steps(history: History, runs: list[list[Action]], keys: set[str], hopeless: set[str]) -> Iterator[_Failed]:
    for run, actions in enumerate(runs):
        for action in actions:
            if action.statement and action.failed and (action.keys[0] in keys or action.keys[0] in hopeless):
                error = next(iter(entities.errors(action.message)), "")
                project = history.session(action.ref.session).project
                failure = FailedRun(action.message, error or _last_line(action.message.output), project)
                is_red = failure.is_a_failed_test or (failure.cause is Cause.CODE and len(action.keys) > 1)
                is_its_own = bool(error and failure.suspects) and set(failure.suspects) <= set(action.statement.steps)
                if action.keys[0] in hopeless or (is_its_own and not is_red):
                    yield _Failed(run, action, failure)


def _last_line(output: str) -> str:
    return one_line(output.strip().rpartition("\n")[2], _ERROR_CHARS)


def _error(failure: FailedRun) -> str:
    """A bare code says little, so the line after it is added."""
    if not failure.error:
        return "it failed, and printed nothing"
    if len(failure.signature.split()) >= _TELLING_WORDS:
        return failure.signature
    following = failure.run.output.partition(failure.error)[2].strip().partition("\n")[0]
    return one_line(f"{failure.signature} {following}", _ERROR_CHARS)


def _next_form(runs: list[list[Action]], group: list[_Failed]) -> str:
    """The same step in other words, if that came next and worked."""
    for run, action, _ in group:
        following = (other for other in runs[run][runs[run].index(action) + 1 :] if not other.looks)
        other = next(following, action)
        if other.worked and other.keys == action.keys and other.words != action.words:
            return one_line(" ".join(other.words), _CURE_CHARS)
    return ""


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
    return {(turn.sid, turn.number) for task in workflow.tasks for turn in task.turns}


def _suspected_keys(pitfall: Pitfall) -> list[str]:
    suspects = FailedRun(Message(Kind.COMMAND, pitfall.failed_command, failed=True), pitfall.error).suspects
    return [step_keys.key_of(step) for step in suspects if not step.looks]


def rules_of(workflow: Workflow, rules: list[Rule]) -> list[Rule]:
    """Those that were given in one of its runs, or that name it or its steps. Just after a run, one word will do."""
    turns = _turns(workflow)
    steps = [terms for key in workflow.keys if step_keys.is_distinctive(key) and (terms := _terms_of_step(key))]
    its_name = workflow.terms & frozenset().union(*steps)
    files = (_terms_of_step(key) for key in workflow.keys if step_keys.is_edit(key))
    its_words = workflow.terms.union(*steps, *files)

    def applies(wording: Wording) -> bool:
        said = request_words.terms_in(wording.quote)
        needed = 1 if (wording.session_id, wording.turn - 1) in turns else 2
        names_it = bool(said & its_name) or len(said & its_words) >= needed or any(step <= said for step in steps)
        return (wording.session_id, wording.turn) in turns or names_it

    return [rule for rule in rules if any(map(applies, [rule, *rule.also_said]))][:_MOST_RULES]


def _terms_of_step(key: str) -> frozenset[str]:
    if step_keys.is_edit(key):
        return request_words.terms_in(paths.file_name(key.removeprefix(step_keys.EDIT)).partition(".")[0])
    return request_words.terms_in(key.partition(" ")[2] if step_keys.is_call(key) else key)
