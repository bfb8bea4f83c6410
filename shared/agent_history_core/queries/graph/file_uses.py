"""Where files were changed, read or spoken of: around a subject's turns, and wherever the query spells them out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent_history_core.extract import paths
from agent_history_core.index.blocks import positions_in
from agent_history_core.index.passages import BLOCK_SHIFT
from agent_history_core.index.projections import edits, entities
from agent_history_core.index.projections.edits import EditRow
from agent_history_core.index.selection import BlockRef, Selection
from agent_history_core.queries.common.history import History
from agent_history_core.queries.common.question import Question
from agent_history_core.queries.common.scope import Visible
from agent_history_core.queries.graph.project_files import File, project_of
from agent_history_core.queries.graph.shares import Spot
from agent_history_core.queries.graph.subject import Stretch

_BLOCKS_OF_A_SESSION = 24
_MOST_SPELLED_OUT = 20
_BLOCKS_SEARCHED = 6  # for each of those


@dataclass
class Uses:
    """The messages that name one file."""

    spots: set[Spot] = field(default_factory=set)
    edits: list[EditRow] = field(default_factory=list)  # those of them that changed it

    def add_edit(self, edit: EditRow) -> None:
        self.edits.append(edit)
        self.spots.add(Spot(edit.ref, edit.position))

    def add_mentions(self, ref: BlockRef, messages: int) -> None:
        self.spots.update(Spot(ref, position) for position in positions_in(messages))


def in_blocks(history: History, blocks: list[BlockRef]) -> dict[File, Uses]:
    """A bare name counts for the files that have it."""
    refs = {ref.id: ref for ref in blocks}
    found: dict[File, Uses] = defaultdict(Uses)
    for edit in edits.in_blocks(history.snapshot, refs):
        found[File.of(edit)].add_edit(edit)
    for path, block, messages in entities.paths_in_blocks(history.snapshot, refs):
        found[File(project_of(history, refs[block]), path)].add_mentions(refs[block], messages)
    for file, uses in found.items():
        if (bare := found.get(File(file.project, file.name))) and not bare.edits:
            uses.spots |= bare.spots
    return {file: uses for file, uses in found.items() if not (file.is_scratch if uses.edits else file.is_outside)}


def blocks_near(history: History, stretches: list[Stretch], visible: Visible) -> Iterator[BlockRef]:
    """Of each session, those nearest in time to its best stretch."""
    best_times = {stretch.ref.session: stretch.ref.started for stretch in reversed(stretches)}
    for session, time in best_times.items():
        refs = [ref for ref in history.snapshot.selected_blocks(Selection(session=session)) if ref.id in visible]
        yield from sorted(refs, key=lambda ref: (abs(ref.started - time), ref.order))[:_BLOCKS_OF_A_SESSION]


def spelled_out(history: History, question: Question, visible: Visible) -> dict[File, Uses]:
    """The files of history that a query names by their path, or by a name that ends it."""
    found: dict[File, Uses] = {}
    for spelling in paths.file_names(question.text, _MOST_SPELLED_OUT):
        given = paths.in_main_checkout(spelling).removeprefix("./")
        if changed := _changed(history, given, visible):
            found |= changed
        elif "/" in given and not File("", given).is_outside:
            found |= _mentioned(history, given, visible) or _printed(history, question, given, visible)
    return {file: uses for file, uses in found.items() if not file.is_scratch}


def all_edits(history: History, files: list[File], visible: Visible) -> dict[File, list[EditRow]]:
    """In any checkout of their projects. Other projects' files of the same name, which may be many, are not read."""
    snapshot, projects = history.snapshot, {file.project for file in files}
    recorded = snapshot.project_folders() if files else []
    theirs = Selection([folder for folder in recorded if paths.in_main_checkout(folder) in projects])
    found: dict[File, list[EditRow]] = {file: [] for file in files}
    for file, made in found.items():
        namesakes = edits.of_files_named(snapshot, file.name, theirs)
        made += [edit for edit in namesakes if edit.ref.id in visible and File.of(edit) == file]
    return found


def _changed(history: History, given: str, visible: Visible) -> dict[File, Uses]:
    found: dict[File, Uses] = defaultdict(Uses)
    for edit in edits.of_files_named(history.snapshot, given.rpartition("/")[2], Selection()):
        file = File.of(edit)
        if edit.ref.id in visible and f"/{file.full_path}".endswith("/" + given):
            found[file].add_edit(edit)
    return found


def _mentioned(history: History, path: str, visible: Visible) -> dict[File, Uses]:
    found: dict[File, Uses] = defaultdict(Uses)
    masks = entities.messages_mentioning(history.snapshot, f"path:{path}")
    for ref in history.refs(filter(visible.__contains__, masks)).values():
        found[File(project_of(history, ref), path)].add_mentions(ref, masks[ref.id])
    return found


def _printed(history: History, question: Question, path: str, visible: Visible) -> dict[File, Uses]:
    """A path that only a tool printed, in a listing or a search, is no entity. The text index has its words."""
    found: dict[File, Uses] = defaultdict(Uses)
    blocks = {row >> BLOCK_SHIFT for row in question.phrase_rows(path)}
    latest = history.snapshot.latest_block_ids(filter(visible.__contains__, blocks), _BLOCKS_SEARCHED)
    for ref in history.refs(latest).values():
        for position, message in enumerate(history.messages(ref.id)):
            if path in message.output:
                found[File(project_of(history, ref), path)].spots.add(Spot(ref, position))
    return found
