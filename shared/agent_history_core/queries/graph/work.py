"""The commands, errors and commits of a subject, from the turns that match it well."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from agent_history_core.extract import entities, failures, shell, shell_errors
from agent_history_core.extract.causes import Cause, cause
from agent_history_core.index.projections import commits
from agent_history_core.index.projections.commits import CommitRow
from agent_history_core.index.selection import BlockRef
from agent_history_core.queries.common import checks, command_runs
from agent_history_core.queries.common.check_steps import check_steps
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.graph.subject import BELONGS, Spot, Stretch, Subject
from agent_history_core.queries.graph.types import SubjectCommand, SubjectCommit, SubjectError
from agent_history_core.sources.events import Kind, Message

_LONGEST_COMMAND = 200  # a longer one is a script that was written for its moment
_FOR_ITS_WORDS = 4  # what a line gains by holding the whole query, as a multiple of its weight
_WAS_THERE = 2  # an error from before the first edit is the problem itself, and no slip on the way
_NEAR_THE_BEST = 0.3
_SOME_WORDS, _ALL_WORDS = 0.25, 0.9  # as shares of the query
_OF_A_FAMILY = 2
# Programs that any work runs, and that are listed only when the query asks for them.
_CHORES = frozenset(
    """git gh glab rm cp mv mkdir rmdir touch ln chmod chown kill pkill killall open code cat tee sed echo printf
    mktemp gofmt goimports prettier black apply_patch""".split()  # noqa: SIM905
)
_FORMATS = re.compile(r"\b(?:fmt|format|prettier|tidy)\b")
# A temporary folder or a shell variable, without which a command cannot be run again.
_OF_ITS_MOMENT = re.compile(r"/te?mp/|/var/folders/|\$[\w{(]")


class Occurrence(NamedTuple):
    """A command or an error line, at one of the places where it stands."""

    text: str
    weight: float
    spot: Spot
    message: Message
    family: str  # a command's program and subcommands, or an error's signature


def commands(history: History, subject: Subject) -> list[list[Occurrence]]:
    """Each command's runs, with the closest command first. Its near repeats with other arguments come last."""
    runs: dict[Hashable, list[Occurrence]] = defaultdict(list)
    for stretch, spot, message in _messages(history, subject):
        for words, step in {command_runs.plain_words(step): step for step in _working_steps(message)}.items():
            own_share = subject.share_in(" ".join(words))
            if _is_its_command(subject, stretch, step, own_share) and _can_be_repeated(step, message):
                weight = _weighed(subject, stretch, spot, own_share)
                runs[words].append(Occurrence(_as_run(step, message), weight, spot, message, step.name))
    return _varied(_closest_first(runs.values()))


def errors(history: History, subject: Subject) -> list[list[Occurrence]]:
    """Each error's occurrences, with the closest error first. A message gives its one closest line."""
    seen: dict[Hashable, list[Occurrence]] = defaultdict(list)
    edited: set[BlockRef] = set()  # the stretches in which something has been changed so far
    for stretch, spot, message in _messages(history, subject):
        if message.kind is Kind.EDIT:
            edited.add(stretch.ref)
        elif lines := entities.errors(message):
            line = max(lines, key=lambda line: subject.share_in(failures.signature(line)))
            signature = failures.signature(line)
            own_share = subject.share_in(signature)
            was_there = stretch.ref not in edited
            if _is_its_error(stretch, line, message, own_share, was_there):
                weight = _weighed(subject, stretch, spot, own_share) * (_WAS_THERE if was_there else 1)
                seen[signature].append(Occurrence(line, weight, spot, message, signature))
    return _closest_first(seen.values())


def commits_made(history: History, subject: Subject) -> list[CommitRow]:
    """The closest first. Of several in one stretch, only those count that speak of the subject."""
    weights: dict[CommitRow, float] = {}
    for stretch in subject.core:
        made = commits.in_blocks(history.snapshot, [ref.id for ref in stretch.blocks])
        shares = {row: subject.share_in(f"{row.commit.hash} {row.commit.subject}") for row in made}
        for row, share in shares.items():
            is_its_work = stretch.focus >= BELONGS and (share >= _SOME_WORDS or len(made) == 1)
            if is_its_work or share >= BELONGS:
                weights.setdefault(row, stretch.weight * (1 + _FOR_ITS_WORDS * share))
    latest = {row.commit.subject or row.commit.hash: row for row in sorted(weights, key=lambda row: row.time)}
    return sorted(latest.values(), key=lambda row: (-rounded(weights[row]), -row.time, row.commit))


def described_command(history: History, runs: list[Occurrence]) -> SubjectCommand:
    last = runs[-1]
    place = history.place(last.spot.ref, last.message.time)
    return SubjectCommand(
        **place, command=last.text, runs=len(runs), sessions=_sessions(runs), passed=_passed(last.message)
    )


def described_error(history: History, seen: list[Occurrence]) -> SubjectError:
    last = seen[-1]
    place = history.place(last.spot.ref, last.message.time)
    return SubjectError(**place, error=last.text, occurrences=len(seen), sessions=_sessions(seen))


def described_commit(history: History, row: CommitRow) -> SubjectCommit:
    return SubjectCommit(**history.place(row.ref, row.time), hash=row.commit.hash, subject=row.commit.subject)


def _messages(history: History, subject: Subject) -> Iterator[tuple[Stretch, Spot, Message]]:
    """Each once, although a turn can match by itself and also carry out the one before."""
    read: set[int] = set()
    for stretch in sorted(subject.core, key=lambda stretch: -stretch.focus):
        for ref in stretch.blocks:
            if ref.id not in read:
                read.add(ref.id)
                for position, message in enumerate(history.messages(ref.id)):
                    yield stretch, Spot(ref, position), message


def _weighed(subject: Subject, stretch: Stretch, spot: Spot, own_share: float) -> float:
    return stretch.weight * subject.closeness(stretch, spot) * (1 + _FOR_ITS_WORDS * own_share)


def _closest_first(groups: Iterable[list[Occurrence]]) -> list[list[Occurrence]]:
    """Each in time order, and without those far behind the closest."""
    ordered = [sorted(group, key=lambda at: (at.spot.ref.order, at.spot.ref.sid, at.spot.position)) for group in groups]
    ordered.sort(key=lambda group: (-_weight(group), group[-1].text))
    return [group for group in ordered if _weight(group) >= _NEAR_THE_BEST * _weight(ordered[0])]


def _weight(group: list[Occurrence]) -> float:
    """Each repeat adds ever less."""
    weights = sorted((occurrence.weight for occurrence in group), reverse=True)
    return rounded(sum(weight / number**2 for number, weight in enumerate(weights, 1)))


def _sessions(group: list[Occurrence]) -> int:
    return len({occurrence.spot.ref.session for occurrence in group})


def _working_steps(message: Message) -> list[shell.Step]:
    return [step for step in shell.steps(message.text) if not step.looks] if message.kind is Kind.COMMAND else []


def _is_short(command: str) -> bool:
    return len(command) <= _LONGEST_COMMAND and "\n" not in command.strip()


def _is_its_command(subject: Subject, stretch: Stretch, step: shell.Step, own_share: float) -> bool:
    """Linters and formatters follow any change, so they need words of the query."""
    if _is_a_chore(step):
        return f"command:{step.name}" in [entity.name for entity in subject.named]
    if own_share >= BELONGS:
        return True
    return stretch.focus >= BELONGS and (own_share >= _SOME_WORDS or not _only_tidies(" ".join(step.words)))


def _is_its_error(stretch: Stretch, line: str, message: Message, own_share: float, was_there: bool) -> bool:
    """What goes wrong in any work counts only if the query is about it: a slip, a refusal, or a linter's complaint."""
    if own_share >= _ALL_WORDS:
        return True
    if message.kind is Kind.COMMAND:
        is_routine = all(map(_is_a_chore, _working_steps(message))) or command_runs.passed(message)
        if is_routine or cause(line) in (Cause.BLOCKED, Cause.USAGE) or shell_errors.common_wording(line):
            return False
        is_a_passing_slip = not was_there and any(check.purpose != "test" for check in check_steps(message.text))
        if is_a_passing_slip and own_share < _SOME_WORDS:
            return False
    return stretch.focus >= BELONGS or own_share >= BELONGS


def _is_a_chore(step: shell.Step) -> bool:
    return step.name.partition(" ")[0] in _CHORES


def _only_tidies(command: str) -> bool:
    return bool(_FORMATS.search(command)) or any(check.purpose == "lint" for check in check_steps(command))


def _can_be_repeated(step: shell.Step, run: Message) -> bool:
    text = " ".join(step.words)
    reads_a_script = bool(command_runs.script(run.text)) and step.words[1:] in ((), ("-",))
    return _is_short(text) and not reads_a_script and not _OF_ITS_MOMENT.search(text)


def _as_run(step: shell.Step, run: Message) -> str:
    """A step keeps the folder and the variables that were set before it."""
    text = " ".join(step.words)
    before, found, _ = run.text.strip().partition(text)
    is_only_set_up = all(earlier.name in ("cd", "export", "source") for earlier in shell.steps(before))
    return before + text if found and is_only_set_up and _is_short(before + text) else text


def _varied(groups: list[list[Occurrence]]) -> list[list[Occurrence]]:
    earlier: Counter[str] = Counter()
    first: list[list[Occurrence]] = []
    later: list[list[Occurrence]] = []
    for group in groups:
        earlier[group[0].family] += 1
        (first if earlier[group[0].family] <= _OF_A_FAMILY else later).append(group)
    return first + later


def _passed(run: Message) -> bool | None:
    """A command line that failed does not say which of its steps did."""
    check = checks.as_check(run)
    passed = check.passed if check and len(check.steps) == len(_working_steps(run)) else command_runs.passed(run)
    return None if passed is False and len(_working_steps(run)) > 1 else passed
