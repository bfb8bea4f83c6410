"""Which of the files that a topic's turns used belong to the topic."""

import re
from collections.abc import Iterator

from agent_history_core.extract import paths
from agent_history_core.extract.git.calls import calls_of
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.commit_state import CommitState
from agent_history_core.queries.graph import occurrences
from agent_history_core.queries.graph.file_uses import Uses
from agent_history_core.queries.graph.project_files import File, project_of
from agent_history_core.queries.graph.shares import MOST_WORDS, SOME_WORDS, Spot
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.sources.events import Kind, Message

_PLAIN_FILE = re.compile(r"[\w./@-]+\.\w+")
_FEW_STAGED = 6
_TALK = (Kind.PROMPT, Kind.REMARK, Kind.ANSWER)


def for_a_topic(history: History, subject: Subject, used: dict[File, Uses]) -> dict[File, Uses]:
    """Those that were changed for it. Of those that were only looked at, the ones that mattered."""
    removed = {file for stretch in subject.core for file in _made_and_removed(history, stretch, used)}
    kept = {file: uses for file, uses in used.items() if file not in removed}
    changed = {file: tied for file, uses in kept.items() if (tied := _changes_for_it(subject, uses)).edits}
    others = {file: _about_it(subject, uses.spots) for file, uses in kept.items() if file not in changed}
    looked_at = {
        file: Uses(spots) for file, spots in others.items() if _mattered(history, subject, file, spots, bool(changed))
    }
    staged = {file: Uses({spot}) for file, spot in _staged(history, subject) if not used.get(file, Uses()).edits}
    return looked_at | staged | changed


def _about_it(subject: Subject, spots: set[Spot]) -> set[Spot]:
    return {spot for stretch in subject.core if stretch.is_about_it for spot in stretch.among(spots)}


def _changes_for_it(subject: Subject, uses: Uses) -> Uses:
    """An edit is the topic's if its turn or its diff is about that."""
    by_words = {spot for spot in uses.spots if subject.shares.at(spot) >= subject.enough_by_itself}
    tied = _about_it(subject, uses.spots) | by_words
    return Uses(tied, [edit for edit in uses.edits if Spot(edit.ref, edit.position) in tied])


def _mattered(history: History, subject: Subject, file: File, spots: set[Spot], others_changed: bool) -> bool:
    """Whether it was opened, and named in talk of the topic. Beside changed files, its own name must tell."""
    messages = {spot: history.messages(spot.ref.id)[spot.position] for spot in spots}
    talk = [spot for spot, message in messages.items() if message.kind in _TALK]
    if others_changed and subject.shares.of_text(file.name) < SOME_WORDS:
        return False
    was_opened = any(message.kind not in _TALK and "\n" not in message.text for message in messages.values())
    return was_opened and any(subject.shares.at(spot) >= MOST_WORDS for spot in talk)


def _staged(history: History, subject: Subject) -> Iterator[tuple[File, Spot]]:
    """The files that `git add` names. A command may have changed them, and then no edit shows it."""
    for stretch, spot, message in occurrences.messages(history, subject):
        if stretch.is_about_it and message.kind is Kind.COMMAND and _stages_here(message):
            named = [word for call in calls_of(message, "git") if call.subcommand == "add" for word in call.arguments]
            project = history.session(spot.ref.session).project
            for word in filter(_PLAIN_FILE.fullmatch, named if len(named) <= _FEW_STAGED else []):
                yield File(project_of(history, spot.ref), paths.relative(word, project)), spot


def _stages_here(run: Message) -> bool:
    """In the project's own folder, from which its paths are given."""
    return "git add" in run.text and not (run.failed or run.folder or "cd " in run.text)


def _made_and_removed(history: History, stretch: Stretch, used: dict[File, Uses]) -> set[File]:
    """Such as a script for one experiment."""
    edits = (edit for uses in used.values() for edit in uses.edits if edit.ref in stretch.blocks)
    made = {File.of(edit) for edit in edits if edit.action == "add"}
    if not made:
        return set()
    undone = CommitState(list(history.shown(stretch.blocks)), project_of(history, stretch.ref)).undone
    return {file for file in made if file.path in undone}
