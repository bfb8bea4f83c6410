"""The commands that were run for a subject, and that could be run again."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable

from agent_history_core.extract import shell
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress import checks
from agent_history_core.queries.common.progress.check_steps import check_steps
from agent_history_core.queries.graph import occurrences
from agent_history_core.queries.graph.occurrences import Occurrence, is_a_chore, working_steps
from agent_history_core.queries.graph.shares import SOME_WORDS
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.queries.graph.types import SubjectCommand
from agent_history_core.sources.events import Message

_LONGEST_COMMAND = 200  # a longer one is a script that was written for its moment
_OF_A_FAMILY = 2
_FORMATS = re.compile(r"\b(?:(?:go|rust)?fmt|goimports|format|prettier|black|tidy)\b")
# A temporary folder or a shell variable, without which a command cannot be run again.
_OF_ITS_MOMENT = re.compile(r"/te?mp/|/var/folders/|\$[\w{(]")


def subject_commands(history: History, subject: Subject) -> list[list[Occurrence]]:
    """Each command's runs, with the closest command first. Its near repeats with other arguments come last."""
    runs: dict[Hashable, list[Occurrence]] = defaultdict(list)
    for stretch, spot, message in occurrences.messages(history, subject):
        for words, step in {command_runs.plain_words(step): step for step in working_steps(message)}.items():
            own_share = subject.shares.of_text(" ".join(words))
            if _is_its_command(subject, stretch, step, own_share) and _can_be_repeated(step, message):
                weight = occurrences.weighed(subject, stretch, spot, own_share)
                runs[words].append(Occurrence(_as_run(step, message), weight, spot, message, step.name))
    return _varied(_without_superseded(occurrences.closest_first(runs.values())))


def described(history: History, runs: list[Occurrence]) -> SubjectCommand:
    last = runs[-1]
    place = history.place(last.spot.ref, last.message.time)
    return SubjectCommand(
        **place, command=last.text, runs=len(runs), sessions=occurrences.sessions(runs), passed=_passed(last)
    )


def _is_its_command(subject: Subject, stretch: Stretch, step: shell.Step, own_share: float) -> bool:
    """Linters and formatters follow any change, so they need words of the query."""
    if is_a_chore(step):
        return f"command:{step.name}" in [entity.name for entity in subject.named]
    if own_share >= subject.enough_by_itself:
        return True
    return stretch.is_about_it and (own_share >= SOME_WORDS or not _only_tidies(" ".join(step.words)))


def _only_tidies(command: str) -> bool:
    return bool(_FORMATS.search(command)) or any(check.purpose == "lint" for check in check_steps(command))


def _can_be_repeated(step: shell.Step, run: Message) -> bool:
    text = " ".join(step.words)
    reads_a_script = bool(command_runs.script(run.text)) and step.words[1:] in ((), ("-",))
    return _is_short(text) and not reads_a_script and not _OF_ITS_MOMENT.search(text)


def _is_short(command: str) -> bool:
    return len(command) <= _LONGEST_COMMAND and "\n" not in command.strip()


def _as_run(step: shell.Step, run: Message) -> str:
    """A step keeps the folder and the variables that were set before it."""
    text = " ".join(step.words)
    before, found, _ = run.text.strip().partition(text)
    is_only_set_up = all(earlier.name in ("cd", "export", "source") for earlier in shell.steps(before))
    return before + text if found and is_only_set_up and _is_short(before + text) else text


def _without_superseded(groups: list[list[Occurrence]]) -> list[list[Occurrence]]:
    """A command that last failed, and was then run in another form, is not the one to repeat."""
    latest: dict[str, int] = {}
    for *_, last in groups:
        latest[last.family] = max(latest.get(last.family, 0), last.message.time)
    return [
        runs for runs in groups if runs[-1].message.time == latest[runs[-1].family] or _passed(runs[-1]) is not False
    ]


def _varied(groups: list[list[Occurrence]]) -> list[list[Occurrence]]:
    earlier: Counter[str] = Counter()
    first: list[list[Occurrence]] = []
    later: list[list[Occurrence]] = []
    for group in groups:
        earlier[group[0].family] += 1
        (first if earlier[group[0].family] <= _OF_A_FAMILY else later).append(group)
    return first + later


def _passed(last: Occurrence) -> bool | None:
    """Only a check passes: another program may exit with 0 and do nothing. Of several steps, any may have failed."""
    run = last.message
    check, steps = checks.as_check(run), working_steps(run)
    passed = check.passed if check and len(check.steps) == len(steps) else command_runs.passed(run)
    if passed is False:
        return False if len(steps) == 1 else None
    return passed if check_steps(last.text) else None
