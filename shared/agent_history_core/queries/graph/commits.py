"""The commits of a subject: those of its turns, and others of its sessions that speak of it."""

from agent_history_core.extract import git
from agent_history_core.index.projections import commits, edits
from agent_history_core.index.projections.commits import CommitRow
from agent_history_core.index.selection import Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.progress.commit_state import CommitState
from agent_history_core.queries.common.ranking import rounded
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph import occurrences
from agent_history_core.queries.graph.project_files import project_of
from agent_history_core.queries.graph.shares import HALF_THE_WORDS
from agent_history_core.queries.graph.subject import Stretch, Subject
from agent_history_core.queries.graph.types import SubjectCommit

_FOR_ITS_WORDS = 4  # what a commit gains by holding the whole query, as a multiple of its weight
_NAMES_IT = 0.75  # as a share of the query
_SEEN = "seen"
_BLOCKS_FOLLOWED = 12  # of those with commits, in which an amend or a reset is looked for


def subject_commits(history: History, subject: Subject, visible: Visible) -> list[CommitRow]:
    """The closest first, without those that were amended or reset away."""
    weights: dict[CommitRow, float] = {}
    for session in dict.fromkeys(stretch.ref.session for stretch in subject.core):
        blocks = history.snapshot.selected_block_ids(Selection(session=session))
        made = commits.in_blocks(history.snapshot, filter(visible.__contains__, blocks))
        stretches = [stretch for stretch in subject.core if stretch.ref.session == session]
        next_ones = _next_commits(history, stretches, made)
        own = {row: weight for row in made if (weight := _weight(subject, stretches, row, row in next_ones))}
        own = _without_by_products(subject, own)
        undone = _undone(history, made[min(map(made.index, own)) :]) if own else []
        weights |= {row: weight for row, weight in own.items() if row not in undone}
    standing = _each_once(sorted(weights, key=lambda row: (row.time, row.position)))
    standing.sort(key=lambda row: (-rounded(weights[row]), -row.time, row.commit))
    known = {row.commit.subject for row in weights}
    return standing + [row for row in _seen_in_logs(history, subject) if row.commit.subject not in known]


def described(history: History, row: CommitRow) -> SubjectCommit:
    place, commit = history.place(row.ref, row.time), row.commit
    return SubjectCommit(**place, hash=commit.hash, subject=commit.subject, only_seen=commit.how == _SEEN)


def _next_commits(history: History, stretches: list[Stretch], made: list[CommitRow]) -> list[CommitRow]:
    """The first after each stretch's last edit. It is likely to hold that work, if perhaps among other."""
    changes = (
        edits.in_blocks(history.snapshot, [ref.id for ref in its.blocks]) for its in stretches if its.is_about_it
    )
    following = ([row for row in made if row.time >= rows[-1].time] for rows in changes if rows)
    return [rows[0] for rows in following if rows]


def _weight(subject: Subject, stretches: list[Stretch], row: CommitRow, is_next: bool) -> float:
    """Of one session's stretches, the best first. 0 for a commit of other work."""
    share = subject.shares.of_text(f"{row.commit.hash} {row.commit.subject}")
    about_it = [stretch for stretch in stretches if stretch.is_about_it]
    made_for = next((stretch for stretch in about_it if row.ref in stretch.blocks and row.commit.how != "merge"), None)
    follows_the_work = any(stretch.ref.started <= row.ref.started for stretch in about_it)
    enough = HALF_THE_WORDS if follows_the_work else subject.enough_by_itself
    if made_for or share >= enough or (is_next and share > 0):
        return (made_for or stretches[0]).weight * (1 + _FOR_ITS_WORDS * share)
    return 0


def _seen_in_logs(history: History, subject: Subject) -> list[CommitRow]:
    """Commits that name the subject and that its turns only saw, as a review does. Each as it was last seen."""
    found = {}
    for stretch, spot, message in occurrences.messages(history, subject):
        for seen in git.sightings(message) if stretch.is_about_it else ():
            if subject.shares.of_text(seen.subject) >= _NAMES_IT and not seen.subject.startswith("Merge "):
                commit = git.Commit(seen.hash, seen.subject, "", _SEEN)
                found[seen.subject] = CommitRow(commit, message.time, spot.position, spot.ref)
    return sorted(found.values(), key=lambda row: -rounded(subject.shares.of_text(row.commit.subject)))


def _without_by_products(subject: Subject, weights: dict[CommitRow, float]) -> dict[CommitRow, float]:
    """Where a turn's work was split into commits and one names the subject, those that do not are of other things."""
    shares = {row: subject.shares.of_text(row.commit.subject) for row in weights}
    split = {(row.ref.file, row.ref.turn) for row in weights if shares[row] >= HALF_THE_WORDS}
    return {row: weight for row, weight in weights.items() if shares[row] or (row.ref.file, row.ref.turn) not in split}


def _each_once(made: list[CommitRow]) -> list[CommitRow]:
    """A later commit with the same subject is a retry or a copy, unless one turn made both, as in two repositories."""
    kept: dict[str, list[CommitRow]] = {}
    for row in made:
        name = row.commit.subject or row.commit.hash
        twins = [twin for twin in kept.get(name, []) if twin.ref == row.ref and twin.commit.hash and row.commit.hash]
        kept[name] = [*twins, row]
    return [row for rows in kept.values() for row in rows]


def _undone(history: History, made: list[CommitRow]) -> list[CommitRow]:
    """Of a session's commits, in their order."""
    blocks = list(dict.fromkeys(row.ref for row in made))[:_BLOCKS_FOLLOWED]
    standing = CommitState(list(history.shown(blocks)), project_of(history, blocks[0])).commits
    return [row for row in made if row.ref in blocks and not any(_is_same(row.commit, other) for other in standing)]


def _is_same(one: git.Commit, other: git.Commit) -> bool:
    return git.is_same_hash(one.hash, other.hash) if one.hash and other.hash else one.subject == other.subject
