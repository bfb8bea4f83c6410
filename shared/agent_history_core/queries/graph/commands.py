"""The commands that were run for a subject, and that could be run again."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable

from agent_history_core.extract import shell
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.queries.common import command_runs
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress import checks
from agent_history_core.queries.graph import occurrences
from agent_history_core.queries.graph.occurrences import Occurrence, is_a_chore, working_steps
from agent_history_core.queries.graph.repeatable import repeatable
from agent_history_core.queries.graph.shares import ALL_WORDS, HALF_THE_WORDS
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.queries.graph.types import SubjectCommand

_OF_A_FAMILY = 2
_FORMATS = re.compile(r"\b(?:(?:go|rust)?fmt|goimports|format|prettier|black|tidy)\b")
_SETS_UP = re.compile(r"\S+ (?:install|i|ci|sync|restore)(?: -\S+)*")
_VARIABLE = re.compile(r"(?<!\S)[A-Z_]+=\S+")
_OF_THE_AGENT = re.compile(r"/\.\w+/(?:plugins|skills)/")
_LOOKS_UP = re.compile(
    r"^(?:curl|wget) | --version\b|^\S+ (?:\S+ ){0,3}(?:(?:which|why|graph|list|view|info)\b|-{0,2}(?:version|help)$)"
)


def subject_commands(history: History, subject: Subject) -> list[list[Occurrence]]:
    """Each command's runs, with the closest command first. Its near repeats with other arguments come last."""
    runs: dict[Hashable, list[Occurrence]] = defaultdict(list)
    for stretch, spot, message in occurrences.messages(history, subject):
        for text, steps in repeatable(message):
            if its_own := [step for step in steps if _is_its_command(subject, stretch, step)]:
                words = tuple(word for step in steps for word in command_runs.plain_words(step))
                weight = occurrences.weighed(subject, stretch, spot, subject.shares.of_text(" ".join(words)))
                runs[tuple(_VARIABLE.findall(text)), words].append(
                    Occurrence(text, weight, spot, message, its_own[-1].name)
                )
    return _varied(_without_dead_ends(subject, occurrences.closest_first(runs.values())))


def described(history: History, runs: list[Occurrence]) -> SubjectCommand:
    last = runs[-1]
    place = history.place(last.spot.ref, last.message.time)
    return SubjectCommand(
        **place, command=last.text, runs=len(runs), sessions=occurrences.sessions(runs), passed=_passed(last)
    )


def _is_its_command(subject: Subject, stretch: Stretch, step: shell.Step) -> bool:
    if is_a_chore(step):
        return f"command:{step.name}" in [entity.name for entity in subject.named]
    text = " ".join(step.words)
    own_share = subject.shares.of_text(text)
    if own_share >= subject.enough_by_itself:
        return True
    return stretch.is_about_it and (own_share >= HALF_THE_WORDS or not _is_incidental(text))


def _is_incidental(command: str) -> bool:
    """Linters and formatters follow any change, and setting up or looking something up precedes it."""
    lints = any(check.purpose == "lint" for check in check_steps(command))
    return lints or bool(
        _FORMATS.search(command)
        or _SETS_UP.fullmatch(command)
        or _OF_THE_AGENT.search(command)
        or _LOOKS_UP.search(command)
    )


def _without_dead_ends(subject: Subject, groups: list[list[Occurrence]]) -> list[list[Occurrence]]:
    """A command that last failed counts only as a check or by its words, and not if another form of it followed."""
    latest: dict[str, int] = {}
    for *_, last in groups:
        latest[last.family] = max(latest.get(last.family, 0), last.message.time)

    def is_a_dead_end(last: Occurrence) -> bool:
        shows_the_problem = check_steps(last.text) or subject.shares.of_text(last.text) >= ALL_WORDS
        return _passed(last) is False and (last.message.time < latest[last.family] or not shows_the_problem)

    return [runs for runs in groups if not is_a_dead_end(runs[-1])]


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
        is_to_blame = len(steps) == 1 or len(shell.steps(last.text)) >= len(steps)
        return False if is_to_blame and (run.failed or check) else None
    return passed if check_steps(last.text) else None
