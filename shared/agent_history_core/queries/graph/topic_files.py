"""Which of the files that a topic's turns used belong to the topic."""

from agent_history_core.extract.git.calls import calls_of
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.commit_state import CommitState
from agent_history_core.queries.graph.file_uses import Uses
from agent_history_core.queries.graph.project_files import File, project_of
from agent_history_core.queries.graph.shares import HALF_THE_WORDS, MOST_WORDS, Spot
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.sources.events import Kind, Message

_TALK = (Kind.PROMPT, Kind.REMARK, Kind.ANSWER)


def for_a_topic(history: History, subject: Subject, used: dict[File, Uses]) -> dict[File, Uses]:
    """Those that were changed for it. Of those that were only looked at, the ones that mattered."""
    removed = {file for stretch in subject.core for file in _made_and_removed(history, stretch, used)}
    kept = {file: uses for file, uses in used.items() if file not in removed}
    changed = {file: tied for file, uses in kept.items() if (tied := _changes_for_it(subject, uses)).edits}
    others = {file: _about_it(subject, uses.spots) for file, uses in kept.items() if file not in changed}
    return changed | {
        file: Uses(spots) for file, spots in others.items() if _mattered(history, subject, file, spots, bool(changed))
    }


def _about_it(subject: Subject, spots: set[Spot]) -> set[Spot]:
    return {spot for stretch in subject.core if stretch.is_about_it for spot in stretch.among(spots)}


def _changes_for_it(subject: Subject, uses: Uses) -> Uses:
    """An edit is the topic's if its turn or its diff is about that."""
    by_words = {spot for spot in uses.spots if subject.shares.at(spot) >= subject.enough_by_itself}
    tied = _about_it(subject, uses.spots) | by_words
    return Uses(tied, [edit for edit in uses.edits if Spot(edit.ref, edit.position) in tied])


def _mattered(history: History, subject: Subject, file: File, spots: set[Spot], others_changed: bool) -> bool:
    """A command may have changed it, if it was staged. Or it was opened, and named in talk of the topic."""
    messages = {spot: history.messages(spot.ref.id)[spot.position] for spot in spots}
    if any(map(_stages, messages.values())):
        return True
    talk = [spot for spot, message in messages.items() if message.kind in _TALK]
    if others_changed and subject.shares.of_text(file.name) < HALF_THE_WORDS:
        return False
    return len(talk) < len(spots) and any(subject.shares.at(spot) >= MOST_WORDS for spot in talk)


def _stages(message: Message) -> bool:
    is_a_command = message.kind is Kind.COMMAND and not message.failed
    return is_a_command and any(call.subcommand == "add" for call in calls_of(message, "git"))


def _made_and_removed(history: History, stretch: Stretch, used: dict[File, Uses]) -> set[File]:
    """Such as a script for one experiment."""
    edits = (edit for uses in used.values() for edit in uses.edits if edit.ref in stretch.blocks)
    made = {File.of(edit) for edit in edits if edit.action == "add"}
    if not made:
        return set()
    undone = CommitState(list(history.shown(stretch.blocks)), project_of(history, stretch.ref)).undone
    return {file for file in made if file.path in undone}
